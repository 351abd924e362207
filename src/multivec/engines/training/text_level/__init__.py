"""The text-level objective learns vectors that are good for whole texts, after the word vectors have been trained.

A text's vector is the idf-weighted mean of its words' *text-level vectors*. They start from the word vectors, and are
trained with the contrastive loss of `kernels/contrast.py`, on two kinds of pair:

- A short span of a document and the rest of that document. This is the inverse cloze task of Lee et al. (2019).
- The user's `Related` pairs, such as a query and its answer.

They are a second table beside the word vectors, because training one table for both uses cost 5 points of word
similarity. `stage.py` runs the steps, `batches.py` draws the pairs, `rows.py` lays out the weights, `starting.py`
initialises them, `adjusting.py` corrects them afterwards, and `held_out.py` measures what related pairs gained.
"""
