"""Adapt a pretrained static model to the user's text. The result has our tokenizer, and a row for each word.

1. `starting.py` turns the static model into one of words. A word starts from the sum `s` of its pieces' vectors, as
   `s / sqrt(|s|)`, and weighs `sqrt(idf + 0.5)` in a text. The length of `s` is the static model's own weight for
   the word, so the word's influence is the geometric mean of that general weight and the corpus's.
2. Each text-level vector is lengthened by a spelling vector (`data/vectors/word_pieces.py`). It keeps apart the rare
   names and codes that the pieces confuse.
3. The text-level objective (`text_level/`) trains the pieces' dimensions, but may move each vector only so far.
   Skip-gram is not run, since it added almost nothing.

`adapting.py` runs these steps, and `settings.py` says which settings apply. An adapted model keeps the pieces for
unseen words, and is continued in the same way.
"""
