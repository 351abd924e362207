"""Standard tests of a model. Each takes a `Model` and files or data in memory, and gives coverage beside its scores."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multivec.evaluation.sentence_links import pairing
    from multivec.evaluation.text_classification import classification
    from multivec.evaluation.text_similarity import retrieval, similarity
    from multivec.evaluation.word_analogies import analogy, lexicon
    from multivec.evaluation.word_links import alignment, alignment_error

__all__ = ["alignment", "alignment_error", "analogy", "classification", "lexicon", "pairing", "retrieval", "similarity"]
_MODULES = {
    **dict.fromkeys(["alignment", "alignment_error"], "word_links"),
    **dict.fromkeys(["analogy", "lexicon"], "word_analogies"),
    **dict.fromkeys(["retrieval", "similarity"], "text_similarity"),
    "classification": "text_classification",
    "pairing": "sentence_links",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the help and the tests of words do not wait for Numba."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
