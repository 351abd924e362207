"""Tier 2: the parts of a model, the files that store them, and the files that users bring."""
