"""Measure speech and detectors: quality, the audit, and the paper's experiments."""
