"""Choose the model's words. A continued model's words keep their rows, and new words and languages follow them."""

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

# The counts of a continued model's language that the new corpus lacks.
_NO_TEXT = Vocabulary([], np.zeros(0, np.int64), np.zeros(0, np.int64))


def choose_words(corpus: Corpus, recipe: Recipe, start: Space | None) -> tuple[Corpus, dict[str, Vocabulary]]:
    """Apply `min_count`, and merge the corpus's words with those of a continued model.

    Returns:
        The corpus, renumbered so that its ids are the model's rows, and the model's vocabulary for each language.
        The corpus's own vocabularies count only the new text, while the model's count all text that it has seen.
    """
    old_vocabularies = {lang: language.vocabulary for lang, language in start.languages.items()} if start else {}
    corpus_vocabularies, model_vocabularies, new_ids = {}, {}, {}
    for lang in dict.fromkeys([*old_vocabularies, *corpus.vocabularies]):
        new = corpus.vocabularies.get(lang, _NO_TEXT)
        frequent_count = _count_frequent_words(corpus, recipe, lang, is_continued=lang in old_vocabularies)
        if old := old_vocabularies.get(lang):
            corpus_vocabularies[lang], new_ids[lang] = _with_old_words_first(old, new)
            added_count = int(np.count_nonzero(new_ids[lang][:frequent_count] >= len(old)))
            model_vocabularies[lang] = old.continued(corpus_vocabularies[lang].take(slice(len(old) + added_count)))
        else:
            corpus_vocabularies[lang] = new
            model_vocabularies[lang] = new.take(slice(frequent_count))
    return _renumbered(corpus, corpus_vocabularies, new_ids), model_vocabularies


def add_phrases(corpus: Corpus, recipe: Recipe, start: Space | None, threads: int) -> Corpus:
    """Add collocations to the corpus's vocabularies. The lines keep their single words, which workers join later."""
    if any(vocabulary.integers for vocabulary in corpus.vocabularies.values()):
        raise InputError("phrases are made of words, but the tokens are integers; turn phrases off")
    vocabularies, new_ids = {}, {}
    for lang, vocabulary in corpus.vocabularies.items():
        old_words = start.languages[lang].vocabulary.rows if start and lang in start.languages else ()
        vocabularies[lang], new_ids[lang] = with_phrases(
            vocabulary, corpus.texts(lang), recipe.min_counts[lang], old_words, threads
        )
    return _renumbered(corpus, vocabularies, new_ids)


def _renumbered(corpus: Corpus, vocabularies: dict[str, Vocabulary], new_ids: dict[str, np.ndarray]) -> Corpus:
    """Return the corpus with these vocabularies, and with each token t of a language replaced by `new_ids[lang][t]`."""

    def renumbered(side: Side) -> Side:
        if side.lang not in new_ids:
            return side
        table = np.append(new_ids[side.lang], np.int32(-1))  # The last entry maps -1 to itself.
        return replace(side, lines=Lines(derived_ids(side.lines.tokens, table.take), side.lines.starts))

    parts = [replace(part, sides=tuple(map(renumbered, part.sides))) for part in corpus.parts]
    return Corpus(parts, vocabularies, corpus.tokenizer)


def _count_frequent_words(corpus: Corpus, recipe: Recipe, lang: str, *, is_continued: bool) -> int:
    """Count the language's words that reach `min_count`, and refuse a vocabulary that would be empty."""
    if lang not in corpus.vocabularies:
        return 0
    counts, min_count = corpus.vocabularies[lang].frequencies, recipe.min_counts[lang]
    in_language = f" in {lang}" if len(corpus.vocabularies) > 1 else ""
    if not len(counts):
        raise InputError(f"the vocabulary is empty: the corpus has no text{in_language}; check the files")
    if counts[0] < min_count and not is_continued:
        raise InputError(
            f"the vocabulary is empty: no word{in_language} occurs {min_count} times (the most frequent occurs "
            f"{counts[0]}); lower min_count or add text"
        )
    return int(np.count_nonzero(counts >= min_count))


def _with_old_words_first(old: Vocabulary, new: Vocabulary) -> tuple[Vocabulary, np.ndarray]:
    """Return a vocabulary of the old words and then the new, with the new text's counts, and each new word's row."""
    assert new.counts is not None and new.document_frequency is not None
    rows = dict(old.rows)
    new_ids = np.array([rows.setdefault(word, len(rows)) for word in new.words], np.int32)
    counts, document_frequency = np.zeros((2, len(rows)), np.int64)
    counts[new_ids] = new.counts
    document_frequency[new_ids] = new.document_frequency
    is_phrase = np.isin(np.arange(len(rows)), np.append(old.phrase_rows, new_ids[new.phrase_rows]))
    phrases = is_phrase if is_phrase.any() else None
    return Vocabulary(list(rows), counts, document_frequency, new.lines, new.integers, phrases), new_ids
