"""This package holds all of training's compiled code for the CPU.

Read it in this order:

1. `walk.py` goes through the lines of a piece of the corpus, and runs each objective on them.
2. `objectives.py` has the objectives. Each only chooses which input rows predict which words.
3. `steps.py` adds the negative samples or the Huffman path, and queues the step in a buffer (`step_buffer.py`).
4. `update.py` runs the queued steps of stochastic gradient descent.

A *step* is one update of stochastic gradient descent. A *tile* is a group of up to eight of a step's output rows,
which are updated together in the vector registers.

Three conventions hold throughout. A row of the weight matrix is passed as its address, and `row_bytes` is its length.
Indices are cast to unsigned integers, because Numba adds a test for negative ones otherwise. Conditions in hot loops
are written as arithmetic on booleans, because the processor cannot predict a branch that depends on a random number.
"""
