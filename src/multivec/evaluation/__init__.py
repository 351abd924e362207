"""Measure a model on standard tasks. Each function takes a `Model` and a test set, from a file or from memory.

Coverage is how much of the test set the model has vectors for, such as 900 of 1,000 word pairs. A result gives it
beside the scores, because a model that skips the hard words looks better than it is.

Correlations run from -1 to 1, and all other scores are percentages. A result is a dataclass, so
`pandas.DataFrame([result, other_result])` makes a table with a row for each.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multivec.evaluation.sentence_links import PairingScores, pairing
    from multivec.evaluation.sentence_retrieval import RetrievalScores, retrieval
    from multivec.evaluation.text_classification import ClassificationScores, classification
    from multivec.evaluation.text_similarity import SimilarityScores, similarity
    from multivec.evaluation.trained_classifier import ClassifierScores
    from multivec.evaluation.word_analogies import AnalogyScores, analogy
    from multivec.evaluation.word_links import AlignmentScores, alignment, alignment_error
    from multivec.evaluation.word_translation import LexiconScores, lexicon

__all__ = [
    "AlignmentScores",
    "AnalogyScores",
    "ClassificationScores",
    "ClassifierScores",
    "LexiconScores",
    "PairingScores",
    "RetrievalScores",
    "SimilarityScores",
    "alignment",
    "alignment_error",
    "analogy",
    "classification",
    "lexicon",
    "pairing",
    "retrieval",
    "similarity",
]

# The public names of each module.
_NAMES = {
    "sentence_links": ["PairingScores", "pairing"],
    "sentence_retrieval": ["RetrievalScores", "retrieval"],
    "text_classification": ["ClassificationScores", "classification"],
    "text_similarity": ["SimilarityScores", "similarity"],
    "trained_classifier": ["ClassifierScores"],
    "word_analogies": ["AnalogyScores", "analogy"],
    "word_links": ["AlignmentScores", "alignment", "alignment_error"],
    "word_translation": ["LexiconScores", "lexicon"],
}

if not TYPE_CHECKING:  # a type checker that saw this function would accept any misspelt name

    def __getattr__(name: str) -> object:
        """Import a public name on first use, so that `--help` and evaluating word vectors do not wait for Numba."""
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
