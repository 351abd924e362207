"""Check and complete the settings of a run that starts from a static model, or from one that was adapted from it."""

from collections.abc import Mapping
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.data.settings import Settings
from multivec.data.space import ADAPTING_SETTINGS, Space
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.pretrained import constants

# These ask for something that only word training gives. The settings that merely tune it are ignored.
_REFUSED = ("documents", "phrases", "freeze", "preset", "checkpoint", "cluster")


def pretrained_settings(requested: Mapping[str, Any], start: Space, *, parallel: bool) -> dict[str, Any]:
    """Return the settings that are known before the corpus is read, and refuse those that cannot be met."""
    if parallel:
        raise InputError("a pretrained init is adapted in one language; give text or related pairs, or leave init out")
    if refused := [name for name in _REFUSED if requested.get(name)]:
        raise InputError(f"{refused[0]} does not work with a pretrained init; leave one of them out")
    if ignored := [name for name in requested if name not in ADAPTING_SETTINGS and name not in _REFUSED]:
        warn(f"a pretrained init trains only the text level, which text_steps sets; it ignores {', '.join(ignored)}")

    fixed = {name: value for name, value in requested.items() if name in ADAPTING_SETTINGS} | {"subwords": False}
    if start.is_static:
        if fixed.setdefault("dim", start.dim + constants.SPELLING_DIM) < start.dim:
            raise InputError(f"dim is {fixed['dim']}, but the vectors of init have {start.dim} numbers; leave dim out")
        return fixed
    inherited = {"dim": start.dim, "tokenizer": start.tokenizer}
    for name, value in inherited.items():
        if fixed.get(name, value) != value:
            raise InputError(f"{name} is {fixed[name]}, but that of init is {value}; leave {name} out")
    return {"anchor": 1} | fixed | inherited


def complete_settings(fixed: Mapping[str, Any], corpus: Corpus, lang: str) -> Settings:
    """Add the defaults that depend on the corpus."""
    counts = corpus.vocabularies[lang].frequencies
    defaults = {
        "min_count": int(counts[constants.MAX_CORPUS_WORDS]) + 1 if len(counts) > constants.MAX_CORPUS_WORDS else 1,
        "text_steps": min(max(corpus.size // constants.TOKENS_PER_STEP, 1), constants.MAX_STEPS),
    }
    return Settings.of({**defaults, **fixed, "tokenizer": corpus.tokenizer})
