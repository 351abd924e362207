"""Choose defaults that suit the corpus, for every setting that `fixed_settings.py` leaves open.

"Defaults" in docs/reference/training.md states the same rules. `benchmarks/defaults.py` measures the defaults for
one language and for documents, and `benchmarks/bilingual.py` those for parallel corpora. "With no flags" in
docs/benchmarks.md names the data that they were chosen on.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.patterns import HAN
from multivec.data.settings import MAX_WINDOW, Settings
from multivec.data.space import Space
from multivec.data.vectors.subwords import mostly_codes
from multivec.engines.corpus.encoded import Corpus, Part
from multivec.engines.training.fixed_settings import NEED_WORD_TRAINING

# The defaults when a model is continued. At the usual learning rate, a small corpus would undo the model.
_WHEN_CONTINUING = {"anchor": 1, "rate": 0.02}
# The defaults with a parallel corpus.
_WITH_PARALLEL_TEXT = {"rate": 0.03, "beta": 2, "links": "learned", "contrast": 0.4, "retrofit": 0.5}
# The defaults for DBOW in one language, with negative sampling.
_FOR_DBOW = {"word_ngrams": 3, "one_step": True}
# The defaults for DBOW without word training. A step's 3 words and 13 negative samples are 16 output rows, which fill
# two of the update's tiles (see `kernels/update_shape.py`).
_FOR_DBOW_ALONE = {"rate": 0.035, "noise_exponent": 1, "negative": 13}
# DBOW trains no word vectors if the corpus has at least this many tokens,
_DBOW_ALONE_TOKENS = 2_000_000
# and its lines have at least this many on average.
_DBOW_ALONE_LINE_LENGTH = 50
# DM's window. In a mean with more words, the paragraph vector has too little influence.
_DM_WINDOW = 2
# Skip-gram's learning rate with hierarchical softmax, where every word of a window updates the tree's root.
_HS_SKIPGRAM_LEARNING_RATE = 0.025
# Each pair is a number of tokens, and the `min_count` of a corpus with at least so many.
_MIN_COUNTS = ((2_000_000, 5), (300_000, 3), (30_000, 2), (0, 1))
# `sample` is this count divided by the tokens, so that subsampling never drops a word that occurs up to 250 times.
_SAMPLE_COUNT = 100
# The highest default of `sample`.
_MAX_SAMPLE = 0.01
# `discount_rare` is on from this many tokens.
_DISCOUNT_RARE_TOKENS = 100_000
# The highest default of `epochs`.
_MAX_EPOCHS = 50
# A run gets at least min(this / sqrt(tokens), `_SizeRules.extended_epochs`) epochs.
_EXTENDED_EPOCH_BUDGET = 40_000
# A part's epochs follow from the tokens of its smaller language, but from no fewer than the part's tokens / this.
_MAX_SIDE_RATIO = 20
# The text-level objective gets a step for this many tokens,
_TOKENS_PER_TEXT_STEP = 20
# but at most this many steps.
_MAX_TEXT_STEPS = 1200
# With fewer documents than this, the steps are multiplied by the cube of their share of it.
_ENOUGH_DOCUMENTS = 1000
# For that rule, a corpus of long lines has a document for this many tokens.
_TOKENS_PER_DOCUMENT = 1000
# A corpus counts as Han script if more than one in this many of its frequent words has two consecutive Han characters.
_HAN_ONE_IN = 20


class _SizeRules(NamedTuple):
    """How one kind of run's defaults follow from the number of tokens."""

    epoch_budget: int = 16_000  # epochs = epoch_budget / sqrt(tokens)
    min_epochs: int = 5
    extended_epochs: int = 0  # a higher minimum, which fades out on a huge corpus
    min_sample: float = 1e-4  # the lowest default of `sample`
    max_min_count: int = 5  # the highest default of `min_count`


_WORDS = _SizeRules()
# With subwords, stronger subsampling saves the time for more epochs.
_WORDS_WITH_SUBWORDS = _SizeRules(min_sample=2e-5, extended_epochs=10)
# In a parallel corpus each word is predicted twice, so fewer epochs are enough. The contrastive objective reads every
# token, so the other objectives can do with stronger subsampling.
_PARALLEL_WORDS = _SizeRules(epoch_budget=9000, min_sample=3e-5)
# A paragraph vector is trained only once in an epoch, so it needs more epochs.
_DOCUMENTS = _SizeRules(min_epochs=20)
_ONE_STEP_DOCUMENTS = _SizeRules(min_epochs=10)


@dataclass(frozen=True)
class Recipe:
    """The complete settings of a run.

    `settings` suit the largest part of the corpus. A language with less text keeps rarer words, is subsampled less,
    and has its parts read several times in an epoch.
    """

    settings: Settings
    min_counts: dict[str, int]  # each language's `min_count`
    samples: dict[str, float]  # each language's `sample`
    repeats: tuple[int, ...]  # for each part of the corpus, how often an epoch reads it

    @classmethod
    def of(cls, fixed: Mapping[str, Any], corpus: Corpus, start: Space | None) -> "Recipe":
        """Complete the result of `fixed_settings` with defaults that suit the corpus."""
        if fixed.get("window") == "line":
            _check_line_lengths(corpus)
        language_tokens = {lang: max(corpus.size_in(lang), 1) for lang in corpus.vocabularies}
        parallel = any(part.is_parallel for part in corpus.parts)

        def smaller_language_tokens(part: Part) -> int:
            return min(language_tokens[side.lang] for side in part.sides)

        largest_part = max(corpus.parts, key=lambda part: part.size)
        tokens = smaller_language_tokens(largest_part)

        has_short_lines = corpus.size < _DBOW_ALONE_LINE_LENGTH * corpus.line_count
        chosen = _objective_defaults(fixed, tokens, parallel, bool(start), has_short_lines)
        if {**chosen, **fixed}.get("train_words", True):
            chosen |= _subword_defaults(fixed, corpus, parallel)
        chosen |= {**fixed, "tokenizer": corpus.tokenizer}
        if chosen.get("links") == "diagonal" and any(part.sides[0].links is not None for part in corpus.parts):
            chosen["links"] = "file"

        if "text_steps" not in fixed and _trains_text_level(chosen, corpus, start):
            chosen["text_steps"] = _default_text_steps(corpus)

        rules = _size_rules(chosen, parallel)

        def epochs_for(part: Part) -> int:
            part_tokens = max(smaller_language_tokens(part), part.size / _MAX_SIDE_RATIO)
            return fixed.get("epochs") or _default_epochs(part_tokens, rules)

        chosen["epochs"] = epochs_for(largest_part)
        by_language = {
            lang: {**_size_defaults(min(size, tokens), rules), **fixed} for lang, size in language_tokens.items()
        }
        return cls(
            Settings.of(_size_defaults(tokens, rules) | chosen),
            min_counts={lang: values["min_count"] for lang, values in by_language.items()},
            samples={lang: values["sample"] for lang, values in by_language.items()},
            repeats=tuple(max(round(epochs_for(part) / chosen["epochs"]), 1) for part in corpus.parts),
        )


def _check_line_lengths(corpus: Corpus) -> None:
    """Refuse a line that is too long to be one window, since the work grows with the square of its length."""
    for side in corpus.sides:
        lengths = np.diff(side.lines.starts)
        if lengths.max(initial=0) > MAX_WINDOW:
            raise InputError(
                f"line {lengths.argmax() + 1:,} has {lengths.max():,} tokens, past the limit of {MAX_WINDOW:,} "
                "for window='line'; split it, or give a number as the window"
            )


def _objective_defaults(
    fixed: Mapping[str, Any], tokens: int, parallel: bool, continuing: bool, has_short_lines: bool
) -> dict[str, Any]:
    """Choose the objectives, their weights and the learning rate."""
    defaults: dict[str, Any] = dict(_WHEN_CONTINUING) if continuing else {}
    if fixed.get("hs") and fixed.get("architecture") != "cbow":
        defaults.setdefault("rate", _HS_SKIPGRAM_LEARNING_RATE)
    if fixed.get("documents") == "dm":
        defaults["window"] = _DM_WINDOW
    if fixed.get("documents") == "dbow":
        too_little_text = has_short_lines or tokens < _DBOW_ALONE_TOKENS
        needs_words = parallel or too_little_text or any(fixed.get(name) for name in NEED_WORD_TRAINING)
        defaults["train_words"] = needs_words
        if not (parallel or fixed.get("hs")):
            defaults |= _FOR_DBOW
        if not fixed.get("train_words", needs_words):
            return defaults | _FOR_DBOW_ALONE
    if parallel:
        defaults |= _WITH_PARALLEL_TEXT
    return defaults


def _subword_defaults(fixed: Mapping[str, Any], corpus: Corpus, parallel: bool) -> dict[str, Any]:
    """Decide whether to train subwords. They were tuned for skip-gram, but Han characters help any architecture."""
    vocabularies = [vocabulary.words for vocabulary in corpus.vocabularies.values()]
    if fixed.get("window") == "line" or any(map(mostly_codes, vocabularies)):
        return {"subwords": False}  # The spelling of an id says nothing about its meaning.
    frequent_words = [word for words in vocabularies for word in words[:1000]]
    han_words = [word for word in frequent_words if re.search(f"[{HAN}]{{2}}", word)]
    is_han = len(han_words) > len(frequent_words) / _HAN_ONE_IN
    is_skipgram = fixed.get("architecture") != "cbow"
    return {"subwords": parallel or is_han or is_skipgram, "shortest_ngram": 4 if parallel else 3}


def _trains_text_level(chosen: Mapping[str, Any], corpus: Corpus, start: Space | None) -> bool:
    """Decide whether the run has the text-level objective.

    A parallel corpus and paragraph vectors already train the level of texts. A run without subwords is one of ids, or
    one that wants plain word2vec at its full speed.
    """
    if corpus.related_sides or (start and start.has_text_vectors and chosen.get("freeze")):
        return True
    if chosen.get("documents") or len({*corpus.vocabularies, *(start.languages if start else ())}) > 1:
        return False
    return start.has_text_vectors if start else bool(chosen.get("subwords"))


def _default_text_steps(corpus: Corpus) -> int:
    """Choose the number of steps. A few documents get hardly any, unless there are pairs to learn.

    The objective would push a few hundred documents evenly apart, which halved the quality of their clusters.
    """
    steps = min(corpus.size / _TOKENS_PER_TEXT_STEP, _MAX_TEXT_STEPS)
    if not corpus.related_sides and not any(part.is_parallel for part in corpus.parts):
        documents = max(corpus.line_count, corpus.size / _TOKENS_PER_DOCUMENT)
        steps *= min(documents / _ENOUGH_DOCUMENTS, 1) ** 3
    return max(int(steps), 1)


def _size_rules(chosen: Mapping[str, Any], parallel: bool) -> _SizeRules:
    if chosen.get("documents"):
        rules = _ONE_STEP_DOCUMENTS if chosen.get("one_step") else _DOCUMENTS
        if not chosen.get("train_words", True):
            return rules._replace(min_sample=1e-3, max_min_count=2)
        return rules
    if parallel:
        return _PARALLEL_WORDS
    return _WORDS_WITH_SUBWORDS if chosen.get("subwords") else _WORDS


def _default_epochs(tokens: float, rules: _SizeRules) -> int:
    by_budget = rules.epoch_budget / tokens**0.5
    extended = min(_EXTENDED_EPOCH_BUDGET / tokens**0.5, rules.extended_epochs)
    return min(round(max(by_budget, extended, rules.min_epochs)), _MAX_EPOCHS)


def _size_defaults(tokens: int, rules: _SizeRules) -> dict[str, Any]:
    min_count = next(count for min_tokens, count in _MIN_COUNTS if tokens >= min_tokens)
    sample = min(max(_SAMPLE_COUNT / tokens, rules.min_sample), _MAX_SAMPLE)
    return {
        "min_count": min(min_count, rules.max_min_count),
        "sample": float(f"{sample:.1g}"),  # rounded to one significant digit
        "discount_rare": tokens >= _DISCOUNT_RARE_TOKENS,
    }
