"""The parts of a language's vectors, and the arithmetic that all jobs on them share."""
