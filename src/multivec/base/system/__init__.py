"""The services of the machine: reading and writing files, threads, signals, progress, and the kernel compiler."""
