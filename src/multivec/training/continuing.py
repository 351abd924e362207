"""Starting from an earlier model: its words keep their rows, and the corpus's new words and languages follow."""

import dataclasses
from typing import Any

import numpy as np

from multivec.corpus.encoded import Corpus, Side
from multivec.errors import InputError, warn
from multivec.space import Space
from multivec.system import progress
from multivec.system.scratch import derived_ids
from multivec.text.languages import UNNAMED
from multivec.training.job import Job
from multivec.training.weights import add_ngrams
from multivec.vectors.vocabulary import Vocabulary

_INHERITED = ("architecture", "window", "negative", "hs")


def inherited_settings(chosen: dict[str, Any], start: Space) -> dict[str, Any]:
    """The user's settings, and the earlier model's where its weights depend on them."""
    if chosen.get("dim", start.dim) != start.dim:
        raise InputError(f"dim is {chosen['dim']}, but the vectors of init have {start.dim} numbers; leave dim out")
    inherited = {name: getattr(start.settings, name) for name in _INHERITED if start.settings}
    if chosen.get("documents") == "dm":
        inherited.pop("architecture", None)
    return inherited | {"dim": start.dim, "tokenizer": start.tokenizer, "subwords": bool(start.subwords)} | chosen


def with_named_language(start: Space, corpus: Corpus) -> Space:
    """An earlier model whose only language has no name takes that of the corpus's language with most of its words."""
    new = list(corpus.vocabularies)
    if list(start.languages) != [UNNAMED] or UNNAMED in new:
        return start
    known = start.languages[UNNAMED].vocabulary.rows
    lang = max(new, key=lambda lang: np.mean([word in known for word in corpus.vocabularies[lang].words[:2000]] or 0))
    if len(new) > 1:
        progress.note(f"The vectors of init name no language; their words best fit {lang}.")
    return dataclasses.replace(start, languages={lang: start.languages[UNNAMED]})


def renumbered(corpus: Corpus, sizes: dict[str, int], start: Space) -> tuple[Corpus, dict[str, int]]:
    """The corpus with the earlier model's words first in each vocabulary, and the sizes of the new model's."""
    vocabularies, new_sizes, numbers = {}, {}, {}
    for lang in dict.fromkeys([*start.languages, *sizes]):
        rows = dict(start.languages[lang].vocabulary.rows) if lang in start.languages else {}
        new = corpus.vocabularies.get(lang) or Vocabulary([], np.zeros(0, np.int64), np.zeros(0, np.int64))
        old_size = len(rows)
        number = np.array([rows.setdefault(word, len(rows)) for word in new.words], np.int32)
        counts = np.zeros((2, len(rows)), np.int64)
        assert new.counts is not None and new.line_counts is not None
        counts[0, number], counts[1, number] = new.counts, new.line_counts
        vocabularies[lang] = Vocabulary(list(rows), counts[0], counts[1], new.lines)
        new_sizes[lang] = old_size + int(np.count_nonzero(number[: sizes.get(lang, 0)] >= old_size))
        numbers[lang] = np.append(number, np.int32(-1))
        if not new_sizes[lang]:
            raise InputError(f"the vocabulary is empty: no word in {lang} is frequent enough; lower min_count")
    parts = [
        dataclasses.replace(part, sides=tuple(_renumbered(side, numbers[side.lang]) for side in part.sides))
        for part in corpus.parts
    ]
    return Corpus(parts, vocabularies, corpus.tokenizer), new_sizes


def _renumbered(side: Side, numbers: np.ndarray) -> Side:
    return dataclasses.replace(side, tokens=derived_ids(side.tokens, numbers.take))


def take_weights(job: Job, weights: np.ndarray, start: Space) -> None:
    """Copy the earlier weights in, and mark them as frozen if the settings say so."""

    def take(rows: np.ndarray | slice, values: np.ndarray) -> None:
        weights[rows, : start.dim] = values
        job.frozen[rows] = job.settings.freeze

    if job.ngrams and start.subwords:
        old_hashes, hashes = start.subwords.hashes, job.ngrams.table.hashes
        rows: np.ndarray | slice = job.ngrams.rows
        if hashes is not None and old_hashes is not None:
            rows = job.ngrams.first_row + hashes.searchsorted(old_hashes)
        take(rows, start.subwords.vectors)
    for lang, old in start.languages.items():
        words, size = job.languages[lang], len(old.vocabulary)
        take(slice(words.inputs.start, words.inputs.start + size), old.input)
        if job.ngrams:
            add_ngrams(job, weights, lang, size, -1)
        if job.settings.negative and old.output is not None:
            take(slice(words.outputs.start, words.outputs.start + size), old.output)
        if old.nodes is not None and words.tree is old.tree:
            take(words.nodes, old.nodes[: size - 1])
    if start.documents is not None:
        warn("the paragraph vectors of init are not kept, since the words move; embed(method='infer') makes new ones")


def hold_back(space: Space, start: Space) -> None:
    """An old word keeps as much of its move as the new text has of all its occurrences.

    Not beside a new language or paragraph vectors, which were fitted to the words as they moved.
    """
    if space.documents is not None or space.languages.keys() != start.languages.keys():
        return
    for lang, old in start.languages.items():
        new, size = space.languages[lang], len(old.vocabulary)
        if old.vocabulary.counts is None or new.vocabulary.counts is None:
            continue
        seen = new.vocabulary.counts[:size]
        shares = (seen / np.maximum(seen + old.vocabulary.counts, 1)).astype(np.float32)[:, None]
        moved = new.input[:size]
        moved -= old.input
        moved *= shares
        moved += old.input


def with_old_statistics(space: Space, start: Space) -> Space:
    """Word statistics cover both corpora. A vector file's words have no counts, so then the model has none."""
    languages = dict(space.languages)
    for lang, old_language in start.languages.items():
        old, new = old_language.vocabulary, languages[lang].vocabulary
        counts, line_counts = (
            None if before is None or now is None else now + np.pad(before, (0, len(new) - len(old)))
            for before, now in ((old.counts, new.counts), (old.line_counts, new.line_counts))
        )
        vocabulary = Vocabulary(new.words, counts, line_counts, old.lines + new.lines)
        languages[lang] = dataclasses.replace(
            languages[lang], vocabulary=vocabulary, statistics=old_language.statistics
        )
    pairs = dict(space.pairs)
    for pair, tables in start.pairs.items():  # of two aligners for a pair, the one that saw more text stays
        new_lines, old_lines = (min(s.languages[lang].vocabulary.lines for lang in pair) for s in (space, start))
        if old_lines > new_lines or not {pair, pair[::-1]} & set(pairs):
            pairs.pop(pair[::-1], None)
            pairs[pair] = tables
    return dataclasses.replace(space, languages=languages, pairs=pairs)
