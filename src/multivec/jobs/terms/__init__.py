"""Extract a bilingual glossary: the spans of words that the word aligner links with each other again and again.

1. `sampling` chooses the pairs, and `sides` tokenises them. `dictionaries` and `lemmas` find base forms.
2. `links` aligns the words of every pair, and `token_classes` tells content words from the rest.
3. `spans` extracts phrase pairs, and `boundaries` corrects them by the other occurrences of the same term.
4. `entries` counts each term's translations, and `selection` keeps the entries that are terms.
5. `rows` ranks them by their `scores`, in the form that `citation` and `spelling` choose.

`glossary` runs these steps, and `constants` holds what was tuned. The first side of the translation memory is called
the source, and the second the target. Nearly all the work is done on arrays that have an item for each token or span.
"""

from multivec.jobs.terms.glossary import Glossary, Term, find_terms

__all__ = ["Glossary", "Term", "find_terms"]
