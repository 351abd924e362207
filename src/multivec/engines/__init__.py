"""Tier 3: the algorithms that several jobs share."""
