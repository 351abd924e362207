"""From what the user asks for to plain settings. docs/training.md has the defaults as a table.

The user's settings win over an earlier model's, those over a preset's, and those over what suits the corpus.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.patterns import HAN
from multivec.base.text.tokenizers import tokenize
from multivec.data.settings import CHOSEN, MAX_GPU_DIM, MAX_WINDOW, Settings
from multivec.data.space import Space
from multivec.data.vectors.subwords import mostly_codes
from multivec.engines.corpus.encoded import Corpus, Part

# The dataclass's own defaults are word2vec's.
_PRESETS = {"paper": {name: getattr(Settings, name) for name in CHOSEN} | {"architecture": "cbow", "skip_linked": True}}
_INHERITED = ("architecture", "window", "negative", "noise_exponent", "hs")
_NEED_WORDS = ("subwords", "phrases", "contrast", "init")
_SHORT_LINE = 50  # tokens, on average


def fixed_settings(asked: Mapping[str, Any], start: Space | None, *, parallel: bool, linked: bool) -> dict[str, Any]:
    """All that does not depend on the text, checked before any reading. `linked` is for a corpus with its own links."""
    if asked.get("documents") == "dm" and asked.get("architecture") == "skipgram":
        raise InputError("documents='dm' is built on cbow; leave architecture out, or use documents='dbow'")
    if linked and asked.get("links") == "diagonal":
        raise InputError("links='diagonal' contradicts the file of links of the parallel corpus; leave one out")
    fixed = _PRESETS.get(asked.get("preset", ""), {}) | (_inherited(asked, start) if start else {}) | {**asked}
    if asked.get("documents") == "dm":
        fixed["architecture"] = "cbow"
    if asked.get("window") == "line":  # its tokens are ids
        fixed.setdefault("tokenizer", "spaces")
    settings = Settings.of(fixed)
    if not settings.negative and not settings.hs:
        raise InputError("with negative=0 and without hs there is nothing to learn; set one of them")
    if not settings.train_words and settings.documents != "dbow":
        raise InputError("train_words can be turned off only with documents='dbow'")
    if not settings.train_words and any(fixed.get(name) for name in _NEED_WORDS):
        raise InputError("subwords, phrases, contrast and init need word training; leave train_words on")
    if (settings.word_ngrams > 1 or settings.one_step) and (settings.documents != "dbow" or settings.hs):
        raise InputError("word_ngrams and one_step need documents='dbow', without hs; for collocations, set phrases")
    if settings.freeze and settings.phrases:
        raise InputError("new phrases would change the vectors of texts, which freeze keeps; leave one of them out")
    if (settings.freeze or settings.anchor) and not start:
        raise InputError("freeze and anchor keep the words of a model that training starts from; name it with init")
    if not parallel and (settings.contrast or settings.retrofit or settings.links != "diagonal"):
        raise InputError(
            "links, contrast and retrofit need a parallel corpus; give one with Parallel(...) or --parallel"
        )
    if settings.device == "cuda":
        _check_for_gpu(settings, by_init="hs" not in asked)
    return fixed


def _check_for_gpu(settings: Settings, *, by_init: bool) -> None:
    uncovered = {
        "hs, which init has; turn hs off and set negative" if by_init else "hs; leave hs out": settings.hs,
        "seed, since a GPU adds changes in no fixed order; leave seed out": settings.seed is not None,
        "cluster; leave cluster out": settings.cluster,
        f"dim above {MAX_GPU_DIM:,}; lower dim": settings.dim > MAX_GPU_DIM,
    }
    for what in filter(uncovered.get, uncovered):
        raise InputError(f"device cuda does not cover {what}, or leave device out to train on the processor")


def _inherited(asked: Mapping[str, Any], start: Space) -> dict[str, Any]:
    """The settings that an earlier model's weights depend on."""
    if start.is_compact:
        raise InputError("init is a compact model, whose rounded weights cannot be trained; start from the full model")
    if asked.get("dim", start.dim) != start.dim:
        raise InputError(f"dim is {asked['dim']}, but the vectors of init have {start.dim} numbers; leave dim out")
    inherited = {name: getattr(start.settings, name) for name in _INHERITED if start.settings}
    if start.subwords:
        inherited["shortest_ngram"] = shortest = min(max(start.subwords.index.shortest, 1), 5)
        if asked.get("shortest_ngram", shortest) != shortest:
            raise InputError("the n-grams of init have their lengths; leave shortest_ngram out")
    has_phrases = any(language.vocabulary.phrases is not None for language in start.languages.values())
    inherited["phrases"] = has_phrases and not asked.get("freeze")
    if not leaves_tokenizer_open(start) or (asked.get("freeze") and _has_capitals(start)):
        inherited["tokenizer"] = start.tokenizer
    return inherited | {"dim": start.dim, "subwords": start.has_subwords}


def _has_capitals(start: Space) -> bool:
    """Marks such as <UNK> aside. Lower-casing would merge words, and frozen ones must all stay."""
    words = (word for language in start.languages.values() for word in language.vocabulary.words)
    return any(word.isalpha() and word != word.lower() for word in words)


def leaves_tokenizer_open(start: Space) -> bool:
    """A vector file does not say how its text was split. But keys that are no words, such as URLs, must stay whole."""
    if start.settings or start.pairs or start.tokenizer != "spaces":
        return False
    keys = [key for language in start.languages.values() for key in language.vocabulary.frequent_words(1000)]
    return 2 * sum(len(tokenize(key)) == 1 for key in keys) > len(keys)


class _Kind(NamedTuple):
    """Bounds on the defaults that follow the size of the text."""

    effort: int = 16_000  # epochs times the root of the tokens
    least_epochs: int = 5
    extra_epochs: int = 0  # like `least_epochs`, but it fades out on a huge text
    least_sample: float = 1e-4
    most_min_count: int = 5


@dataclass(frozen=True)
class Recipe:
    """`settings` suit the largest source. A smaller language keeps rarer words, and its sources are read more often."""

    settings: Settings
    min_counts: dict[str, int]
    samples: dict[str, float]
    repeats: tuple[int, ...]  # of each part in an epoch

    @classmethod
    def of(cls, fixed: Mapping[str, Any], corpus: Corpus, continuing: bool) -> "Recipe":
        sizes = {lang: max(corpus.size_in(lang), 1) for lang in corpus.vocabularies}
        parallel = any(len(part.sides) == 2 for part in corpus.parts)

        def size_of(part: Part) -> int:
            return min(sizes[side.lang] for side in part.sides)

        def epochs_of(part: Part) -> int:
            return fixed.get("epochs") or _epochs(max(size_of(part), part.size / 20), kind)

        if fixed.get("window") == "line":
            _check_lines(corpus)
        largest = max(corpus.parts, key=lambda part: part.size)
        is_short = corpus.size < _SHORT_LINE * corpus.line_count
        chosen = _for_task(fixed, size_of(largest), parallel, continuing, is_short)
        if (chosen | {**fixed}).get("train_words", True):
            chosen |= _for_words(fixed, corpus, parallel)
        chosen |= {**fixed, "tokenizer": corpus.tokenizer}
        kind = _kind_of_run(chosen, parallel)
        chosen["epochs"] = epochs_of(largest)
        if chosen.get("links") == "diagonal" and any(part.sides[0].links is not None for part in corpus.parts):
            chosen["links"] = "file"
        own = {lang: _for_size(min(size, size_of(largest)), kind) | {**fixed} for lang, size in sizes.items()}
        return cls(
            Settings.of(_for_size(size_of(largest), kind) | chosen),
            min_counts={lang: values["min_count"] for lang, values in own.items()},
            samples={lang: values["sample"] for lang, values in own.items()},
            repeats=tuple(max(round(epochs_of(part) / chosen["epochs"]), 1) for part in corpus.parts),
        )


def _check_lines(corpus: Corpus) -> None:
    """With the whole line as the window, the work grows with the square of its length."""
    for side in (side for part in corpus.parts for side in part.sides):
        if (lengths := np.diff(side.lines.starts)).max(initial=0) > MAX_WINDOW:
            raise InputError(
                f"line {lengths.argmax() + 1:,} has {lengths.max():,} tokens, past the limit of {MAX_WINDOW:,} "
                "for window='line'; split it, or give a number as the window"
            )


def _for_words(fixed: Mapping[str, Any], corpus: Corpus, parallel: bool) -> dict[str, Any]:
    """The spelling of ids says nothing. Subwords were tuned for skip-gram, but Han characters help any model."""
    vocabularies = [vocabulary.words for vocabulary in corpus.vocabularies.values()]
    if fixed.get("window") == "line" or any(map(mostly_codes, vocabularies)):
        return {"subwords": False}
    frequent = [word for words in vocabularies for word in words[:1000]]
    is_han = sum(bool(re.search(f"[{HAN}]{{2}}", word)) for word in frequent) > len(frequent) / 20
    is_skipgram = fixed.get("architecture") != "cbow"
    return {"subwords": parallel or is_han or is_skipgram, "shortest_ngram": 4 if parallel else 3}


def _kind_of_run(chosen: Mapping[str, Any], parallel: bool) -> _Kind:
    if chosen.get("documents"):  # one is met only once an epoch
        kind = _Kind(least_epochs=10 if chosen.get("one_step") else 20)
        return kind if chosen.get("train_words", True) else kind._replace(least_sample=1e-3, most_min_count=2)
    if parallel:  # each word is predicted twice
        return _Kind(effort=12_000)
    # With subwords, skipping more of the frequent words pays for more passes.
    return _Kind(least_sample=2e-5, extra_epochs=10) if chosen.get("subwords") else _Kind()


def _epochs(tokens: float, kind: _Kind) -> int:
    extra = min(40_000 / tokens**0.5, kind.extra_epochs)
    return min(round(max(kind.effort / tokens**0.5, extra, kind.least_epochs)), 50)


def _for_size(tokens: int, kind: _Kind) -> dict[str, Any]:
    min_count = 5 if tokens >= 2_000_000 else 3 if tokens >= 300_000 else 2 if tokens >= 30_000 else 1
    sample = float(f"{min(max(100 / tokens, kind.least_sample), 0.01):.1g}")  # a word seen 250 times is never skipped
    return {"min_count": min(min_count, kind.most_min_count), "sample": sample, "discount_rare": tokens >= 100_000}


def _for_task(
    fixed: Mapping[str, Any], tokens: int, parallel: bool, continuing: bool, is_short: bool
) -> dict[str, Any]:
    defaults: dict[str, Any] = {"anchor": 1, "rate": 0.02} if continuing else {}
    if fixed.get("hs") and fixed.get("architecture") != "cbow":
        defaults.setdefault("rate", 0.025)  # every word of a window pushes the tree's root
    if fixed.get("documents") == "dm":
        defaults["window"] = 2  # beside more words, the document has too little say
    if fixed.get("documents") == "dbow":  # alone, documents need much text, and long lines
        needs_words = parallel or is_short or tokens < 2_000_000 or any(fixed.get(name) for name in _NEED_WORDS)
        defaults["train_words"] = needs_words
        if not (parallel or fixed.get("hs")):
            defaults |= {"word_ngrams": 3, "one_step": True}
        if not fixed.get("train_words", needs_words):
            return defaults | {"rate": 0.035, "noise_exponent": 1, "negative": 13}  # and 3 words: two whole tiles
    if parallel:
        defaults |= {"rate": 0.03, "beta": 2, "links": "learned", "contrast": 0.4, "retrofit": 0.5}
    return defaults
