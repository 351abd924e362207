"""These compiled loops add up the weights of a text's features.

Indices are cast to unsigned integers, which spares Numba's check for negative ones.
"""

import numpy as np

from multivec.base.system.compiler import inlined, kernel, light_kernel
from multivec.base.text.lines import Lines

_u = np.uint64


@inlined
def _inverse_norm(features: np.ndarray, begin: int, end: int, squared_values: np.ndarray) -> np.float32:
    """Give the factor that scales a text's features to length 1. A text without features gets 0."""
    total = 0.0
    for at in range(begin, end):
        total += squared_values[_u(features[_u(at)])]
    return np.float32(total**-0.5 if total > 0 else 0)


@light_kernel
def fill_inverse_norms(texts: Lines, squared_values: np.ndarray, inverse_norms: np.ndarray) -> None:
    for text in range(len(inverse_norms)):
        inverse_norms[text] = _inverse_norm(texts.tokens, texts.starts[text], texts.starts[text + 1], squared_values)


@kernel
def fill_scores(
    features: np.ndarray,
    starts: np.ndarray,
    squared_values: np.ndarray,
    dense_rows: np.ndarray,
    labels: np.ndarray,
    label_starts: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Write a row of `scores` for each text, by the formula of `FeatureWeights`.

    The most frequent features have a whole row in `dense_rows`. The others are in the sparse `labels` and `weights`.
    """
    for text in range(len(scores)):
        text_scores = scores[text]
        for label in range(len(text_scores)):
            text_scores[label] = 0
        for at in range(starts[text], starts[text + 1]):
            feature = _u(features[_u(at)])
            if feature < len(dense_rows):
                row = dense_rows[feature]
                for label in range(len(text_scores)):
                    text_scores[label] += row[label]
            else:
                for entry in range(label_starts[feature], label_starts[feature + _u(1)]):
                    text_scores[_u(labels[_u(entry)])] += weights[_u(entry)]
        inverse_norm = _inverse_norm(features, starts[text], starts[text + 1], squared_values)
        for label in range(len(text_scores)):
            text_scores[label] = text_scores[label] * inverse_norm + bias[label]
