"""Which words the model gets. An earlier model's keep their rows, and the corpus's new words and languages follow."""

from dataclasses import replace

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.scratch import derived_ids
from multivec.base.text.lines import Lines
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus, Side
from multivec.engines.corpus.phrases import with_phrases
from multivec.engines.training.recipe import Recipe

_NO_TEXT = Vocabulary([], np.zeros(0, np.int64), np.zeros(0, np.int64))


def choose_words(corpus: Corpus, recipe: Recipe, start: Space | None) -> tuple[Corpus, dict[str, Vocabulary]]:
    """The model's vocabularies, which count all text that it has seen, and the corpus with their rows as its ids."""
    earlier = {lang: language.vocabulary for lang, language in start.languages.items()} if start else {}
    counted, chosen, numbers = {}, {}, {}
    for lang in dict.fromkeys([*earlier, *corpus.vocabularies]):
        new, size = corpus.vocabularies.get(lang, _NO_TEXT), _frequent_enough(corpus, recipe, lang, lang in earlier)
        if old := earlier.get(lang):
            counted[lang], numbers[lang] = _after(old, new)
            size = len(old) + int(np.count_nonzero(numbers[lang][:size] >= len(old)))
            chosen[lang] = old.continued(counted[lang].take(slice(size)))
        else:
            counted[lang], chosen[lang] = new, new.take(slice(size))
    return _renumbered(corpus, counted, numbers), chosen


def add_phrases(corpus: Corpus, recipe: Recipe, start: Space | None, threads: int) -> Corpus:
    """They join the vocabularies. The lines keep their single words, and workers find the phrases in them."""
    if any(vocabulary.integers for vocabulary in corpus.vocabularies.values()):
        raise InputError("phrases are made of words, but the tokens are integers; leave phrases out")
    vocabularies, numbers = {}, {}
    for lang, words in corpus.vocabularies.items():
        earlier = start.languages[lang].vocabulary.rows if start and lang in start.languages else ()
        vocabularies[lang], numbers[lang] = with_phrases(
            words, corpus.texts(lang), recipe.min_counts[lang], earlier, threads
        )
    return _renumbered(corpus, vocabularies, numbers)


def _renumbered(corpus: Corpus, vocabularies: dict[str, Vocabulary], numbers: dict[str, np.ndarray]) -> Corpus:
    def renumbered(side: Side) -> Side:
        if side.lang not in numbers:
            return side
        tokens = derived_ids(side.lines.tokens, np.append(numbers[side.lang], np.int32(-1)).take)
        return replace(side, lines=Lines(tokens, side.lines.starts))

    parts = [replace(part, sides=tuple(map(renumbered, part.sides))) for part in corpus.parts]
    return Corpus(parts, vocabularies, corpus.tokenizer)


def _frequent_enough(corpus: Corpus, recipe: Recipe, lang: str, has_words: bool) -> int:
    if lang not in corpus.vocabularies:
        return 0
    counts, least = corpus.vocabularies[lang].frequencies, recipe.min_counts[lang]
    which = f" in {lang}" if len(corpus.vocabularies) > 1 else ""
    if not len(counts):
        raise InputError(f"the vocabulary is empty: the corpus has no text{which}; check the files")
    if counts[0] < least and not has_words:
        raise InputError(
            f"the vocabulary is empty: no word{which} occurs {least} times (the most frequent occurs {counts[0]}); "
            "lower min_count or add text"
        )
    return int(np.count_nonzero(counts >= least))


def _after(old: Vocabulary, new: Vocabulary) -> tuple[Vocabulary, np.ndarray]:
    """The new text's counts, with the old words first; and where each of its words went."""
    rows = dict(old.rows)
    numbers = np.array([rows.setdefault(word, len(rows)) for word in new.words], np.int32)
    counts, line_counts = np.zeros((2, len(rows)), np.int64)
    assert new.counts is not None and new.line_counts is not None
    counts[numbers], line_counts[numbers] = new.counts, new.line_counts
    phrases = np.isin(np.arange(len(rows)), np.append(old.phrase_rows, numbers[new.phrase_rows]))
    counted = Vocabulary(list(rows), counts, line_counts, new.lines, new.integers, phrases if phrases.any() else None)
    return counted, numbers
