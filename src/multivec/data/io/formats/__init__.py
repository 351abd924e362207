"""Reading and writing the formats of users' files, with a module for each."""
