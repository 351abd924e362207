"""Text without any model: tokenizers, arrays of tokenised lines, and language tags."""
