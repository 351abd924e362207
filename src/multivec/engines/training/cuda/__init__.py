"""This package trains on an NVIDIA GPU.

The `.cu` files mirror the modules of `kernels/`, and CuPy compiles them on first use. A *warp* of 32 threads takes
the place of a worker's thread. "How it differs" in docs/gpu.md describes the design, and `benchmarks/gpu.py`
measures it. The tests in `tests/training/cuda` use the same NumPy references as the processor's kernels, and run in
an emulator where there is no GPU.

A *lane* is one of a warp's threads. A *tile* is up to eight output vectors of one step, which a warp keeps in its
registers while it updates them.
"""
