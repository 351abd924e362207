"""Reading users' files and objects as lines, pairs and labelled rows, and writing results in their formats."""
