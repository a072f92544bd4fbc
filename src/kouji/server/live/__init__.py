"""Protocols that keep a connection open, and speak text as it arrives."""
