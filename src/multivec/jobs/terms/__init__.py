"""Extract a bilingual glossary: the spans of words that the word aligner links with each other again and again.

1. `aligned_corpus` links the words of every pair, and `token_classes` tells content words from the rest.
2. `spans` extracts phrase pairs, and `boundaries` corrects them by the other occurrences of the same term.
3. `entries` counts each term's translations, and merges their inflected forms.
4. `selection` keeps the entries that are terms, and `spelling` chooses how to write them.

`glossary` runs these steps, and `constants` holds what was tuned. The first side of the translation memory is called
the source, and the second the target. Nearly all the work is done on arrays that have an item for each token or span.
"""

from multivec.jobs.terms.glossary import Glossary, Term, find_terms

__all__ = ["Glossary", "Term", "find_terms"]
