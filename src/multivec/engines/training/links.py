"""Word links for the corpus, and what the model keeps of each pair of languages."""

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

_ENOUGH_TOKENS = 100_000  # of a side, for a table to do better than vectors that were learned from more


def learn_links(
    corpus: Corpus, vocabularies: dict[str, Vocabulary], start: Space | None, threads: int
) -> tuple[Corpus, dict[tuple[str, str], LanguagePair]]:
    """Parts that bring their own links keep them, but the aligner learns from those too, for `align` and `score`."""
    corpus = replace(corpus, parts=list(map(_with_room_for_links, corpus.parts)))
    pairs = dict(start.pairs) if start else {}
    for langs, bitext in corpus.bitexts(pairs).items():
        pair = fit_language_pair(bitext, [vocabularies[lang] for lang in langs], pairs.get(langs), threads)
        if langs in pairs or bitext.tokens >= min(_tokens_behind_vectors(start, langs), _ENOUGH_TOKENS):
            pairs[langs] = pair
    return corpus, pairs


def learn_pair(pairs: Parallel) -> LanguagePair:
    """The aligner and the scorer alone, for a job that needs no vectors."""
    threads, source = usable_cores(), NamedSource(pairs, pairs.langs)
    with progress.shown(False):
        corpus = encode([source], scratch_folder(None), tokenizer=None, threads=threads, max_words=Settings.max_words)
    progress.note("Learning which words translate each other.")
    [(langs, bitext)] = corpus.bitexts().items()
    return fit_language_pair(bitext, [corpus.vocabularies[lang] for lang in langs], None, threads)


def _with_room_for_links(part: Part) -> Part:
    if len(part.sides) == 1 or part.sides[0].links is not None:
        return part
    sides = (replace(side, links=derived_ids(side.lines.tokens, np.zeros_like)) for side in part.sides)
    return replace(part, sides=tuple(sides))


def _tokens_behind_vectors(start: Space | None, langs: tuple[str, str]) -> float:
    """A model that has both languages but no table aligns by its vectors, which a glossary must not displace."""
    if not start or not start.languages.keys() >= set(langs):
        return 0
    return min(start.languages[lang].vocabulary.frequencies.sum() for lang in langs)
