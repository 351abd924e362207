"""The probability that a pair is a translation."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from multivec.bitext.evidence import KINDS, Features, all_features
from multivec.bitext.pairing import Pairing, read_batch
from multivec.errors import warn
from multivec.inputs.sources import Opened
from multivec.space import Arrays, Space
from multivec.text.tokenizers import Block

# What is expected of a pair before it is read: one in four is noise.
NOISE = dict(zip(KINDS, (0.1, 0.03, 0.03, 0.03, 0.03, 0.03), strict=True))
FOR_VECTORS = Path(__file__).with_name("vector_scorer.json")  # written by benchmarks/noise.py --refit


def score(space: Space, pairs: Opened) -> Iterator[float]:
    """One number from 0 to 1 for each pair, whatever pairs come with it. A pair with an empty side gets 0."""
    lang, to = pairs.langs
    pairing = Pairing(space, lang, to, discount=1)  # a pair that was trained on must not vouch for itself
    coefficients = pairing.arrays
    if f"against_{KINDS[0]}" not in coefficients:
        warn(
            f"the model has no word links learned between {lang} and {to}, so the scores come from its vectors and are "
            "only roughly calibrated; for better ones, train on these pairs with links='learned', the default"
        )
        pairing = Pairing(replace(space, pairs={}), lang, to)
        coefficients = {name: np.array(row) for name, row in json.loads(FOR_VECTORS.read_bytes()).items()}

    def work(*blocks: Block) -> list[float]:
        first, second = (read_batch(block, space.tokenizer)[0] for block in blocks)
        good = chances(all_features(pairing, first, second), coefficients, NOISE)[0]
        return list(map(float, good * (first.lines.lengths * second.lines.lengths > 0)))

    return pairing.stream(pairs, work)


def chances(features: Features, coefficients: Arrays, noise: dict[str, float]) -> np.ndarray:
    """A row for a translation, then one for each kind of noise. `noise` holds the kinds' prior probabilities."""
    # Not a matrix product, whose rounding depends on the batch.
    logs = np.array([(features[kind] * coefficients[f"against_{kind}"]).sum(axis=1) for kind in KINDS])
    odds = np.exp(logs.clip(max=100)) * np.array([noise[kind] for kind in KINDS])[:, None] / (1 - sum(noise.values()))
    return np.vstack([np.ones(odds.shape[1]), odds]) / (1 + sum(odds))
