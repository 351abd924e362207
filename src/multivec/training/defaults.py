"""The settings that the user leaves out, chosen to suit the corpus. docs/training.md has them as a table."""

import math
from typing import Any

from multivec.corpus.encoded import Corpus
from multivec.errors import InputError
from multivec.settings import Settings
from multivec.space import Space

_NEED_WORDS = ("subwords", "contrast", "init")


def check(chosen: dict[str, Any], parallel: bool) -> None:
    """Refuse settings that contradict each other, before any reading."""
    settings = Settings.of(chosen)
    if not settings.negative and not settings.hs:
        raise InputError("with negative=0 and without hs there is nothing to learn; set one of them")
    if settings.documents == "dm" and chosen.get("architecture") and settings.architecture != "cbow":
        raise InputError("documents='dm' is built on cbow; leave architecture out, or use documents='dbow'")
    if not settings.train_words and settings.documents != "dbow":
        raise InputError("train_words can be turned off only with documents='dbow'")
    if not settings.train_words and any(chosen.get(name) for name in _NEED_WORDS):
        raise InputError("subwords, contrast and init need word training; leave train_words on")
    if settings.freeze and not settings.init:
        raise InputError("freeze keeps the words of a model that training starts from; name it with init")
    if not parallel and (settings.contrast or settings.links != "diagonal"):
        raise InputError("links and contrast need a parallel corpus; give one with Parallel(...) or --parallel")


def complete(chosen: dict[str, Any], corpus: Corpus, start: Space | None) -> Settings:
    """Under preset="paper" the defaults are word2vec's, which are those of `Settings`, whatever the corpus."""
    paper = chosen.get("preset") == "paper"
    defaults = {"architecture": "cbow"} if paper else _for_corpus(chosen, corpus)
    if chosen.get("documents") == "dm":
        defaults |= {"architecture": "cbow"}
    if start and not paper and not chosen.get("documents"):
        share, usual = _share_of_new_text(corpus, start), Settings.of(defaults)
        defaults |= {name: float(f"{getattr(usual, name) * share:.2g}") for name in ("rate", "contrast")}
    settings = defaults | chosen | {"tokenizer": corpus.tokenizer}
    given = any(part.sides[0].links is not None for part in corpus.parts)
    if given and chosen.get("links") == "diagonal":
        raise InputError("links='diagonal' contradicts the file of links of the parallel corpus; leave one out")
    return Settings.of(({"links": "file"} if given else {}) | settings)


def _share_of_new_text(corpus: Corpus, start: Space) -> float:
    """At the full rate, a small corpus would undo what a large one taught. A new language needs the full rate."""
    if not corpus.vocabularies.keys() <= start.languages.keys():
        return 1
    counts = [start.languages[lang].vocabulary.counts for lang in corpus.vocabularies]
    old = sum(math.inf if known is None else int(known.sum()) for known in counts)
    return max(corpus.words / max(corpus.words + old, 1), 0.1)


def _for_corpus(chosen: dict[str, Any], corpus: Corpus) -> dict[str, Any]:
    sizes = dict.fromkeys(corpus.vocabularies, 0)
    for side in (side for part in corpus.parts for side in part.sides):
        sizes[side.lang] += len(side.tokens)
    words = max(min(sizes.values()), 1)
    defaults: dict[str, Any] = {
        "min_count": 5 if words >= 2_000_000 else 3 if words >= 300_000 else 2 if words >= 30_000 else 1,
        "sample": float(f"{min(max(100 / words, 1e-4), 0.01):.1g}"),  # a word seen 250 times is never skipped
        "epochs": min(max(round(16_000 / max(words, max(sizes.values()) / 10) ** 0.5), 5), 50),
    }
    parallel = any(len(part.sides) == 2 for part in corpus.parts)
    if chosen.get("hs") and chosen.get("architecture") != "cbow" and chosen.get("documents") != "dm":
        defaults["rate"] = 0.025  # every word of a window pushes the tree's root
    if chosen.get("documents"):
        defaults["epochs"] = max(defaults["epochs"], 20)  # a document is met only once an epoch
    if chosen.get("documents") == "dm":
        defaults["window"] = 2  # beside more words, the document has too little say
    if chosen.get("documents") == "dbow":  # alone, documents need much text
        defaults["train_words"] = parallel or words < 1_000_000 or any(chosen.get(name) for name in _NEED_WORDS)
        if not (defaults | chosen)["train_words"]:
            gentler = {"sample": max(defaults["sample"], 1e-3), "min_count": min(defaults["min_count"], 2)}
            return defaults | gentler | {"rate": 0.025, "negative": 13}  # and 3 words: two whole tiles
    if parallel:
        defaults |= {"rate": 0.025, "beta": 2, "links": "learned", "contrast": 0.3, "subwords": True}
    return defaults
