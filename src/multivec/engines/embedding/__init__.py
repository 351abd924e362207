"""Vectors of whole texts, and similarity between texts."""
