"""From lines of text to int32 ids on disk."""
