"""Tables: their rows, and how their header and columns are found."""
