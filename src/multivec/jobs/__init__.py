"""Tier 4: one package or module for each job. A job never imports another."""
