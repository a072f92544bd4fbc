"""Built-in test sets."""
