"""Training: from the user's text to a model.

`pipeline.py` is the whole run, and the place to start reading. These terms are used throughout:

- The *weight matrix* holds every trained vector as a row. `layout.py` says which rows are which.
- A *part* of the corpus is one source. It has one *side* for a text, and two for a parallel corpus.
- A *piece* is a run of lines that one *worker* trains on in one call. In a *round*, every worker takes one piece.
- A *trainer* runs the workers: on threads, on a cluster, or on a GPU.
- `start` is the model that training continues from, which the user gives as `init`.
"""
