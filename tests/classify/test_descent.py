"""The classifier's compiled loops against slow references."""

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.jobs.classify import one_vs_rest
from multivec.jobs.classify.features import FeatureIndex
from multivec.jobs.classify.one_vs_rest import Labels, Problem, Recipe, Split
from multivec.jobs.classify.training_set import Examples, Tokens


def test_features_are_the_distinct_words_sequences_and_n_grams():
    texts = ["the cat the cat", "", "cat the", "a the cat", "été 猫"]

    def reference(text):
        words = ["^", *text.split()]
        found = {("word", word) for word in words[1:]}
        found |= {(n, *words[max(end - n, 0) : end]) for n in (2, 3) for end in range(2, len(words) + 1)}
        found |= {f"<{w}>"[at : at + n] for w in words[1:] for n in range(2, 6) for at in range(len(w) + 3 - n)}
        return found | {"猫"} & {*text}

    index, scanned = FeatureIndex(1000), scan("".join(f"{text}\n" for text in texts), "unicode")
    found = index.of_texts(*scanned)[0].matrix(index.size).toarray()
    assert (found @ found.T).tolist() == [[len(reference(a) & reference(b)) for b in texts] for a in texts]
    assert (FeatureIndex.of(index.keys()).of_texts(*scanned)[0].matrix(index.size).toarray() == found).all()


@pytest.mark.parametrize("count", [3, 20, 40, 64, 70])
@pytest.mark.parametrize("by_labels", [False, True])
def test_it_solves_what_liblinear_solves(cipher, monkeypatch, count, by_labels):
    for name, value in (("_SETTLED", 1e-10), ("_MOST_EPOCHS", 300), ("_LEAST_EFFECT", 0)):
        monkeypatch.setattr(one_vs_rest, name, value)
    texts = [row[0] for row in cipher.pairs(210)]
    tokens, classes = Tokens(texts, "xx", "unicode"), np.arange(210) % count
    examples, labels = Examples.of(tokens), Labels(Lines(classes, np.arange(211)), count)
    recipe = Recipe(triples=0.7, by_labels=by_labels)
    rows = (
        examples.texts.matrix(len(examples.keys)).toarray()
        * Problem(Split(examples, labels, 210), recipe).squares ** 0.5
    )
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = LinearSVC(dual=True, intercept_scaling=0.3, tol=1e-6).fit(rows, classes).decision_function(rows)
    assert one_vs_rest.fit(examples, labels, recipe)[0].scores(next(tokens.blocks()))[0] == pytest.approx(
        expected, abs=1e-3
    )
