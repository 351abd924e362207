"""A model's facts, as plain values."""

from typing import Any

from multivec.space import Language, Space


def facts(space: Space) -> dict[str, Any]:
    return {
        "languages": {name: _sizes(language) for name, language in space.languages.items()},
        "dim": space.dim,
        "tokenizer": space.tokenizer,
        "documents": 0 if space.documents is None else len(space.documents),
        "subwords": 0 if space.subwords is None else len(space.subwords.vectors),
        "pairs": [list(pair) for pair in space.pairs],
        "losses": [float(loss) for loss in space.losses],
        "settings": None if space.settings is None else space.settings.stored(),
    }


def _sizes(language: Language) -> dict[str, int | None]:
    """`tokens` counts the occurrences of the words that were kept. A vector file has only `words`."""
    vocabulary = language.vocabulary
    tokens = None if vocabulary.counts is None else int(vocabulary.counts.sum())
    return {"words": len(vocabulary), "tokens": tokens, "lines": int(vocabulary.lines) or None}
