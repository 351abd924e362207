"""Tier 1: text, files, threads and the compiler. Nothing here knows about models."""
