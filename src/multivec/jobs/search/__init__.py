"""Finding the nearest words and documents."""
