"""The additions to word2vec that need Python: subwords, word n-grams, anchoring and retrofitting.

The objectives that are wholly compiled are in `kernels/objectives.py` and `kernels/contrast.py`.
"""
