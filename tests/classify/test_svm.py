"""The classifier's compiled loops against slow references."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from multivec.base.text.block import TextBlock
from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.data.vectors.subwords import hash_ngrams
from multivec.jobs.classify import constants, one_vs_rest
from multivec.jobs.classify.constants import Hyperparameters
from multivec.jobs.classify.features import FeatureIndex, FeatureKind, kinds_of
from multivec.jobs.classify.one_vs_rest import Fold, SvmProblem, TextLabels
from multivec.jobs.classify.training_set import FeatureMatrix, ShuffledTexts


def test_features_are_the_distinct_words_sequences_and_n_grams():
    texts = ["the cat the cat", "", "cat the", "a the cat", "été 猫"]

    def reference(text):
        words = ["^", *text.split()]
        found = {("word", word) for word in words[1:]}
        found |= {(n, *words[max(end - n, 0) : end]) for n in (2, 3) for end in range(2, len(words) + 1)}
        found |= {f"<{w}>"[at : at + n] for w in words[1:] for n in range(2, 6) for at in range(len(w) + 3 - n)}
        return found | {"猫"} & {*text}

    index, scanned = FeatureIndex(1000), scan(TextBlock.of(texts), "unicode")
    found = index.text_features(*scanned)[0].matrix(index.size).toarray()
    assert (found @ found.T).tolist() == [[len(reference(a) & reference(b)) for b in texts] for a in texts]
    assert (FeatureIndex.of(index.keys()).text_features(*scanned)[0].matrix(index.size).toarray() == found).all()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text("ab<é猫あ𠀀😀\n"), min_size=1, max_size=3))
@example(["é" * 999 + "猫xy", "\ud800a"])
def test_the_n_grams_are_fasttexts(words):
    index = FeatureIndex(10_000, [FeatureKind.WORDS, FeatureKind.CHARACTERS])
    index.text_features(words, Lines.joined([]))
    _, hashes = hash_ngrams(words, 2, 5, han=True)
    expected = {int(value) * 0x9E3779B97F4A7C15 % 2**64 >> 26 | 3 << 38 for value in hashes}
    assert set(index.keys()[kinds_of(index.keys()) == FeatureKind.CHARACTERS].tolist()) == expected


@pytest.mark.parametrize("count", [3, 20, 40, 64, 70])
@pytest.mark.parametrize("use_log_count_ratio", [False, True])
def test_it_solves_what_liblinear_solves(cipher, monkeypatch, count, use_log_count_ratio):
    for name, value in (("TOLERANCE", 1e-10), ("MAX_EPOCHS", 300), ("MIN_SCORE_EFFECT", 0)):
        monkeypatch.setattr(constants, name, value)
    texts = ShuffledTexts([row[0] for row in cipher.pairs(210)], "xx", "unicode")
    classes = np.arange(210) % count
    weights = np.random.default_rng(0).uniform(0.2, 2, 210).astype(np.float32)
    features, labels = FeatureMatrix.of_texts(texts), TextLabels(Lines(classes, np.arange(211)), count, weights)
    hyperparameters = Hyperparameters(triples=0.7, use_log_count_ratio=use_log_count_ratio)
    values = SvmProblem(Fold(features, labels, 210), hyperparameters).squared_values ** 0.5
    rows = features.texts.matrix(len(features.keys)).toarray() * values
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = LinearSVC(dual=True, intercept_scaling=0.3, tol=1e-6).fit(rows, classes, weights).decision_function(rows)
    scores, _ = one_vs_rest.fit(features, labels, hyperparameters)[0].scores(next(texts.blocks())[0])
    assert scores == pytest.approx(expected, abs=1e-3)
