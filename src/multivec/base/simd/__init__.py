"""Vector instructions for the compiled kernels."""
