"""Finding the faulty units of a translation memory."""
