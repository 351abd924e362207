"""Users' files and objects as lines, pairs and labelled rows."""
