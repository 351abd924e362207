"""Find a model's nearest words and documents, and suggest spellings for a word that it lacks."""
