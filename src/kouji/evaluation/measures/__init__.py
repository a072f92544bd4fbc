"""Measures of single clips: what is said, by whom, and how well."""
