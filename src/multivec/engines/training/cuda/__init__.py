"""Training on an NVIDIA GPU. The `.cu` files mirror those of `kernels/`, and CuPy compiles them on first use."""
