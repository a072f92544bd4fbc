"""Corpora in their own layouts to prepared data: pitch, alignment and splits."""
