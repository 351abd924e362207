"""Learning from unlabelled texts: each label draws the texts that are like those it has been given.

A label's texts are averaged, not counted, so that a label which is common among them gains nothing by that.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from multivec.base.errors import warn
from multivec.base.text.lines import Lines
from multivec.jobs.classify.calibration import probabilities
from multivec.jobs.classify.feature_weights import Linear
from multivec.jobs.classify.features import MOST_FEATURES, FeatureIndex, Kind
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.training_set import Tokens

_ROUNDS, _SHARPNESS, _LEAST_SHARE = 8, 2, 0.01
_PULL, _FEW = 0.25, 20  # of the scores' own spread; texts of a label that earn it half of that
# If the texts have about the training mix of labels, they pull harder, and a label's lead over all texts is cut.
_SAME_MIX, _MORE_PULL, _LEVELLING = 0.15, 0.7, 0.25
_MOST_TEXTS, _MOST_SCORES = 100_000, 10_000_000


def adapted(trained: LinearClassifier, tokens: Tokens, lang: str) -> LinearClassifier:
    keys, words, before = _read(trained, tokens, lang)
    holders = words.sum(axis=0)
    rarities = np.log((len(before) + 1) / (holders + 1)) * (holders > 1)
    if not rarities.any():
        warn(f"the unlabelled texts in {lang} are too few or too strange to learn from; give one text on each line")
        return trained
    texts = words @ sparse.diags_array(rarities)
    texts = sparse.diags_array((texts.power(2).sum(axis=1) + 1e-9) ** -0.5) @ texts
    before -= before.mean(axis=1, keepdims=True)
    spread, logits, mix = before.std(axis=0).mean(), before, np.ones(len(trained.labels))
    for _ in range(_ROUNDS):
        chances = probabilities(_SHARPNESS * logits + np.log(mix), several=False)
        chances[chances < _LEAST_SHARE] = 0
        counts = chances.sum(axis=0) + 1e-9
        sums, mix = texts.T @ sparse.csr_array(chances), (counts + 1) / (counts + 1).sum()
        likeness = ((texts @ sums).toarray() - chances) / (counts + 2 - chances)  # to a label's other texts
        halfway = (chances * likeness).sum(axis=0) / counts / 2
        centred = likeness - halfway - (likeness - halfway).mean(axis=1, keepdims=True)
        means = chances.T @ np.stack([centred, before]) / counts[:, None]
        is_same = np.clip(2 - np.abs(mix - trained.shares / trained.shares.sum()).sum() / 2 / _SAME_MIX, 0, 1)
        pull = _PULL * (1 + _MORE_PULL * is_same) * np.mean(counts / (counts + _FEW)) ** 2
        pull *= spread / (np.sqrt(np.square(centred - chances @ means[0]).mean()) + 1e-4)
        lead = np.average(means[1] + pull * means[0], axis=0, weights=counts / (counts + _FEW / 2))
        bias = -pull * (halfway + (likeness - halfway).mean()) - is_same * _LEVELLING * lead
        logits = before + pull * likeness + bias
    # The texts bring no labels, so they give no reason to be surer than before.
    calibration = trained.calibrations[lang]
    scale = (
        1 if trained.several else min(spread / ((logits - logits.mean(axis=1)[:, None]).std(axis=0).mean() + 1e-9), 1)
    )
    weights = (sparse.diags_array(rarities) @ sums @ sparse.diags_array(scale * pull / (counts + 2))).tocsr()
    weights, kept = weights[np.flatnonzero(rarities)].astype(np.float32), rarities > 0
    rows, squares = Lines(weights.indices, weights.indptr).for_kernels(), np.square(rarities[kept], dtype=np.float32)
    return replace(
        trained,
        calibrations=trained.calibrations | {lang: calibration.scaled(float(scale))},
        adaptations=trained.adaptations
        | {lang: Linear(keys[kept], squares, rows, weights.data, (scale * bias).astype(np.float32))},
    )


def _read(trained: LinearClassifier, tokens: Tokens, lang: str) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """The words' keys, which words each text has, and its log odds so far."""
    index, texts, logits = FeatureIndex(min(tokens.size + 1, MOST_FEATURES), [Kind.WORDS]), [], []
    left = min(_MOST_TEXTS, _MOST_SCORES // len(trained.labels))
    for block in tokens.blocks():
        block = block._replace(lines=block.lines.take(np.arange(min(left, block.lines.line_count))))
        found, known = trained.logits(block, lang)
        texts.append(index.of_texts(*block)[0].take(np.flatnonzero(known)))
        logits.append(found[known])
        if not (left := left - block.lines.line_count):
            break
    return (
        index.keys(),
        Lines.joined(texts).matrix(index.size),
        np.vstack([np.empty((0, len(trained.labels))), *logits]),
    )
