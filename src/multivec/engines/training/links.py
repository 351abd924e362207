"""Align the words of parallel text. bivec trains on the links, and the model keeps the aligner as a `LanguagePair`.

Taking the links from a word aligner is the variant UnsupAlign of Luong, Pham and Manning (2015). The aligner itself
is in `engines/alignment`.
"""

from dataclasses import replace

import numpy as np

from multivec.base.system import progress
from multivec.base.system.machine import usable_cores
from multivec.base.system.scratch import derived_ids, scratch_folder
from multivec.data.io.naming import NamedSource
from multivec.data.io.sources import Parallel
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment.fitting import fit_language_pair
from multivec.engines.corpus.encode import encode
from multivec.engines.corpus.encoded import Corpus, Part

# From this many tokens a side, an aligner links words better than vectors that were trained on more text.
_ENOUGH_TOKENS = 100_000


def learn_links(
    corpus: Corpus, vocabularies: dict[str, Vocabulary], start: Space | None, threads: int
) -> tuple[Corpus, dict[tuple[str, str], LanguagePair]]:
    """Fit an aligner for each pair of languages, and link the words of every parallel part.

    A part that brings its own links keeps them. The aligner still learns from it, because `align` and `score` use it.

    Returns:
        The corpus with its links, and the model's `LanguagePair` for each pair of languages.
    """
    corpus = replace(corpus, parts=list(map(_with_room_for_links, corpus.parts)))
    pairs = dict(start.pairs) if start else {}
    for langs, bitext in corpus.bitexts(pairs).items():
        pair = fit_language_pair(bitext, [vocabularies[lang] for lang in langs], pairs.get(langs), threads)
        # A model without an aligner aligns by its vectors, and an aligner from a small glossary would do worse.
        if langs in pairs or bitext.tokens >= min(_tokens_seen(start, langs), _ENOUGH_TOKENS):
            pairs[langs] = pair
    return corpus, pairs


def learn_pair(pairs: Parallel) -> LanguagePair:
    """Fit only the aligner and the pair scorer, for a job that needs no vectors."""
    threads, source = usable_cores(), NamedSource(pairs, pairs.langs)
    with progress.shown(False):
        corpus = encode([source], scratch_folder(None), tokenizer=None, threads=threads, max_words=Settings.max_words)
    progress.note("Learning which words translate each other.")
    [(langs, bitext)] = corpus.bitexts().items()
    return fit_language_pair(bitext, [corpus.vocabularies[lang] for lang in langs], None, threads)


def _with_room_for_links(part: Part) -> Part:
    """Give each side of a parallel part a scratch array for the aligner to fill, unless the part has links."""
    if not part.is_parallel or part.sides[0].links is not None:
        return part
    sides = (replace(side, links=derived_ids(side.lines.tokens, np.zeros_like)) for side in part.sides)
    return replace(part, sides=tuple(sides))


def _tokens_seen(start: Space | None, langs: tuple[str, str]) -> float:
    """Return the tokens that the continued model has seen in the smaller of two languages, or 0 if it lacks one."""
    if not start or not start.languages.keys() >= set(langs):
        return 0
    return min(start.languages[lang].vocabulary.frequencies.sum() for lang in langs)
