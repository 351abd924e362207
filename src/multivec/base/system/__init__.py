"""What any program needs of the machine: files, threads, progress and the compiler."""
