"""Networks that judge generated speech in training, and are no part of a model."""
