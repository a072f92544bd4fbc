"""Built-in test sets for what everyday sentences lack."""
