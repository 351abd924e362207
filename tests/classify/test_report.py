"""The report, and the options for people who review labels."""

import json
import pickle
import random
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import multivec
from multivec import InputError, evaluation
from multivec.data.io.label_cells import as_label_set, parse_label_sets
from multivec.jobs.classify import constants
from multivec.sklearn import TextClassifier

WORDS = {"pets": "dog cat bird fish", "food": "bread milk rice soup", "cars": "wheel door brake engine"}


def text_about(labels, chance):
    fillers = [f"w{chance.randrange(30)}" for _ in range(3)]
    return " ".join([*(chance.choice(WORDS[label].split()) for label in labels), *fillers])


def examples(count, noise, seed=0):
    """Give texts, their labels, and the rows whose label was changed."""
    chance = random.Random(seed)
    labels = chance.choices(list(WORDS), [3, 2, 1], k=count)
    texts = [text_about([label], chance) for label in labels]
    changed = chance.sample(range(count), round(noise * count))
    for row in changed:
        labels[row] = chance.choice([label for label in WORDS if label != labels[row]])
    return texts, labels, changed


def learn(*given, **options):
    return multivec.classifier(*given, progress=False, **options)


@pytest.fixture(scope="module")
def noisy():
    return learn(*examples(300, 0.1)[:2], suspects=True)


@pytest.fixture(scope="module")
def tagged():
    chance = random.Random(0)
    label_sets = [sorted(chance.sample(list(WORDS), chance.choice([0, 0, 1, 2]))) for _ in range(240)]
    texts = [text_about(labels, chance) for labels in label_sets]
    return learn(texts, [["cars", "food", "pets"], *label_sets[1:]], suspects=True), texts, label_sets


def test_the_scores_are_scikit_learns(noisy):
    texts, labels, _ = examples(200, 0.3, seed=1)
    labels[0] = "toys"
    with pytest.warns(UserWarning, match="such as 'toys'"):
        scores = evaluation.classification(noisy, list(zip(labels, texts, strict=True)))
    predicted, names = noisy.predict(texts), [row.label for row in scores.by_label]
    expected = metrics.precision_recall_fscore_support(labels, predicted, labels=names, zero_division=0)
    assert pd.DataFrame(scores.by_label).iloc[:, 1:].to_numpy() / [100, 100, 100, 1] == pytest.approx(np.c_[expected])
    assert names[0] == "toys" and scores.macro_f1 == pytest.approx(100 * expected[2].mean())
    assert scores.majority == labels.count("pets") / 2

    order = sorted(names)
    matrix = metrics.confusion_matrix(labels, predicted, labels=order)
    [axes] = scores.plot_confusion().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == order
    assert [int(text.get_text()) for text in axes.texts] == matrix[matrix > 0].tolist()
    assert "2 most confused of 3" in noisy.report.plot_confusion(max_labels=2).axes[0].get_title()


def test_a_warning_says_if_the_baseline_is_as_good():
    texts, labels, _ = examples(200, 0)
    with pytest.warns(UserWarning, match="no better than the baseline"):
        report = learn(texts, ["ok" if row % 10 else "fraud" for row in range(200)]).report
    assert report.majority == 90 and report.macro_f1 < 55 and report.by_label[0].label == "fraud"
    with warnings.catch_warnings(action="error"):
        learn(texts, labels)


@pytest.mark.parametrize("max_trial_work", [constants.MAX_TRIAL_WORK, 3000])
def test_the_suspects_are_the_changed_rows(monkeypatch, max_trial_work):
    monkeypatch.setattr(constants, "MAX_TRIAL_WORK", max_trial_work)  # The small limit holds out only one fold.
    texts, labels, changed = examples(300, 0.05)
    with pytest.warns(UserWarning, match="left out"):
        suspects = learn(["no label", *texts], [None, *labels], suspects=True).suspects
    assert {suspect.id - 1 for suspect in suspects[:15]} == set(changed)
    assert all((texts[row - 1], labels[row - 1]) == (text, label) for row, label, _, _, text in suspects)
    assert [*pd.DataFrame(suspects)] == ["id", "label", "suggested", "probability", "text"]


def test_suspects_are_pickled_but_never_saved(noisy, tmp_path):
    noisy.predict(["dog"])
    assert pickle.loads(pickle.dumps(noisy)).suspects == noisy.suspects
    noisy.save(tmp_path / "a")
    assert noisy.suspects[0].text.encode() not in (tmp_path / "a").read_bytes()
    with pytest.raises(InputError, match="suspects=True"):
        assert multivec.load(tmp_path / "a").suspects


def test_a_text_may_have_no_label(tagged, tmp_path):
    classifier, texts, label_sets = tagged
    classifier.save(tmp_path / "a")
    predicted = multivec.load(tmp_path / "a").predict(texts)
    assert list(map(sorted, predicted[1:])) == label_sets[1:]  # The first text was labelled wrongly.
    assert (classifier.suspects[0].id, len(classifier.suspects[0].label)) == (0, 3) and classifier.report.accuracy > 97
    scores = evaluation.classification(classifier, list(zip(label_sets, texts, strict=True))[1:])
    assert (scores.accuracy, scores.majority) == (100, pytest.approx(label_sets[1:].count([]) / 2.39))
    only_pets = learn(texts, [["pets"] * ("pets" in labels) for labels in label_sets])
    assert only_pets.predict(["dog w1 w2 w3", "rice w1 w2 w3"]) == [["pets"], []]


def test_unsure_texts_stay_unlabelled(noisy, tagged):
    assert noisy.predict(["dog w1 w2 w3", "dog rice wheel"], min_probability=0.7) == ["pets", None]
    [every_label] = tagged[0].predict(["dog w1 w2 w3"], min_probability=0)
    assert every_label[0] == "pets" and len(every_label) == 3
    assert tagged[0].predict(["dog w1 w2 w3"], min_probability=1) == [[]]
    with pytest.raises(InputError, match="from 0 to 1"):
        noisy.predict(["dog"], min_probability=80)


@pytest.mark.filterwarnings("ignore:the classifier is no")
def test_balancing_finds_a_rare_label():
    """A rare label has the word in 80% of its texts, but still only a third of the texts with the word have it."""
    chance = random.Random(0)
    labels = ["fraud" if row % 20 == 0 else "ok" for row in range(1000)]
    texts = [text_about([], chance) + " wire" * (chance.random() < (0.8 if x == "fraud" else 0.08)) for x in labels]
    plain, balanced = (learn(texts, labels, balanced=flag) for flag in (False, True))
    recalls = [{row.label: row.recall for row in own.report.by_label}["fraud"] for own in (plain, balanced)]
    assert recalls[0] < 35 and recalls[1] > 65 and balanced.predict(["w1 w2 w3 wire"]) == ["fraud"]
    weighted = learn(texts, labels, sample_weight=[19 if label == "fraud" else 1 for label in labels])
    assert weighted.probabilities(texts) == pytest.approx(balanced.probabilities(texts), abs=1e-3)


def test_the_report_says_if_it_rests_on_too_few_texts(capsys):
    multivec.classifier(["a dog", "some rice"], ["pets", "food"])
    assert "So few texts cannot measure" in capsys.readouterr().err


@pytest.mark.parametrize("write", [dict, str, json.dumps])
def test_a_dict_marks_its_labels(write):
    marks = [{"a": True, "b": False}, {"a": 0.0, "b": 1.0}, {"a": 1, "b": 1}, {"a": 0, "b": None}]
    cells = [as_label_set(write(row)) for row in marks]
    assert parse_label_sets(cells) == [("a",), ("b",), ("a", "b"), ()]
    with pytest.raises(InputError, match="dict of labels"):
        parse_label_sets([as_label_set(write({"name": "a"}))])


@pytest.mark.filterwarnings("ignore:the classifier is no")
def test_weights_decide_and_a_weight_of_zero_leaves_a_text_out():
    texts, labels, _ = examples(60, 0)
    weights = [1] * 60 + [9] * 60
    assert TextClassifier().fit(texts * 2, labels + ["other"] * 60, weights).predict(["dog w1"]) == ["other"]
    with_zeros = learn(texts * 2, labels + labels[::-1], sample_weight=[5] * 60 + [0] * 60)
    assert (with_zeros.probabilities(texts) == learn(texts, labels).probabilities(texts)).all()
    for wrong in ([1] * 59, [-1] + [1] * 59, [np.nan] * 60, [0] * 60, "heavy"):
        with pytest.raises(InputError, match="sample_weight"):
            learn(texts, labels, sample_weight=wrong)


@pytest.mark.filterwarnings("ignore:.*without a label")
@pytest.mark.parametrize(
    ("y", "classes", "predicted"),
    [
        (["Pets", "pets ", "Pets", "food", "food", None], ["Pets", "food"], "Pets"),
        (np.array([10.5, 10.5, 10.5, 2, 2, np.nan]), [2, 10.5], 10.5),
        (pd.Series([True] * 3 + [False] * 3), [False, True], True),
        (["a", "a", "a", "b", "b", "a|b"], ["a", "b"], [1, 0]),
        ([["a"], ["a"], ["a"], ["b"], ["b"], ["a", "b"]], ["a", "b"], [1, 0]),
        ([[1, 0, 0]] * 3 + [[0, 0, 1]] * 3, [0, 1, 2], [1, 0, 0]),
        (pd.DataFrame({"z": [1] * 3 + [0] * 3, "a": [0] * 3 + [1] * 3}), ["z", "a"], [1, 0]),
    ],
)
def test_the_estimator_reads_labels_as_the_function_does(y, classes, predicted):
    texts = ["dog cat", "dog bird", "dog fish", "rice milk", "rice soup", "rice dog bread"]
    rows = np.arange(24) % 6
    training_set = (
        [f"{texts[row]} w{n}" for n, row in enumerate(rows)],
        y * 4 if type(y) is list else y.take(rows, axis=0),
    )
    fitted = TextClassifier().fit(*training_set)
    assert fitted.classifier_.labels == learn(*training_set).labels
    assert (fitted.classes_.tolist(), fitted.predict(["dog cat"]).tolist()) == (classes, [predicted])
    assert type(fitted.classes_.tolist()[-1]) is type(classes[-1])
    assert fitted.score(texts, y, [1, 1, 1, 1, 1, 0]) == 1 and fitted.score(texts[::-1], y, [0, 1, 1, 1, 1, 0]) == 0
