"""This package has the additions to word2vec that are written in Python: subwords, word n-grams, the anchor
and retrofitting.

The objectives that are wholly compiled are in `kernels/objectives.py` and `kernels/contrast.py`.
"""
