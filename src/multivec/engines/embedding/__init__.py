"""Compute the vectors of whole texts, and the similarity between texts.

- `methods` gives the formula of each method, and chooses one that a model supports.
- `reading` turns texts into the words of a model.
- `texts` embeds a stream of texts, and `short` does the same faster for one short text, with `short_pooling`.
- `static` embeds texts with a pretrained static model's own tokenizer.
- `similarity` compares pairs of texts, by their vectors or with the measures of `word_order`.
"""
