"""Writing a user's parallel corpus or table again, with some units removed or marked."""
