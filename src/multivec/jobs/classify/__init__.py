"""Text classifiers: ours, and fastText's."""
