"""The nearest words and documents of a model."""
