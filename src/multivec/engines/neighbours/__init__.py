"""Finds a model's nearest words and documents, and suggests spellings for a word that it lacks."""
