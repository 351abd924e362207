"""Writing a user's parallel corpus again, with some units removed or marked."""
