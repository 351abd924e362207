"""Vector (SIMD) instructions for the compiled kernels.

`lanes.py` generates the instructions for the processor at hand, and `arithmetic.py` uses it for operations on rows.
"""
