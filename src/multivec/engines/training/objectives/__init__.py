"""What is trained beside the windows and documents of `kernels/walk.py`."""
