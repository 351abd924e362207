"""Tokens, lines of them, and language tags."""
