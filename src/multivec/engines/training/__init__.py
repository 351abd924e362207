"""This package trains a model on the user's text. docs/how-it-works.md gives the formulas.

`pipeline.py` is the whole run, and the place to start reading. These terms are used throughout:

- The *weight matrix* holds every trained vector as a row. `layout.py` says which rows are which.
- A *part* of the corpus is one source. It has one *side* for a text, and two for a parallel corpus.
- A *piece* is a chunk of consecutive lines, which one *worker* (a thread, or a whole GPU) trains on in one call.
- In a *round*, every worker trains on one piece. An epoch is a fixed number of rounds.
- A *decay* is the current learning rate divided by the initial one. It falls from 1 to nearly 0 during a run.
- A row's *uses* are the number of times that training updates it.
- A row's *plasticity* says how far it may move from a continued model's value: 0 is frozen, and 1 is free.
- A *trainer* runs the workers: on threads, on a cluster, or on a GPU.
- `start` is the model that training continues from, which the user gives as `init`.
"""
