"""One module for each format of users' files."""
