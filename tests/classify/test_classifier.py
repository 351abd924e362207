import itertools
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import multivec
from multivec import InputError, evaluation
from multivec.jobs.classify import constants, training_set
from multivec.jobs.classify.features import FeatureKind, kinds_of
from multivec.sklearn import TextClassifier

TOPICS = {"pets": "dog cat bird fish", "food": "bread milk rice soup", "car parts": "wheel door brake engine"}


def rows(count, seed=0, noise=0.0, most=1):
    chance, found = random.Random(seed), []
    for _ in range(count):
        labels = chance.sample(list(TOPICS), chance.randint(1, most))
        words = [chance.choice(TOPICS[label].split()) for label in labels] + chance.sample(
            ["the", "a", "my", "is", "so,"], 3
        )
        found.append((sorted(labels) if chance.random() >= noise else [chance.choice(list(TOPICS))], " ".join(words)))
    return found


def learn(*given, **options):
    return multivec.classifier(*given, progress=False, **options)


def of_rows(found, model=None, **options):
    return learn([text for _, text in found], [labels for labels, _ in found], model, **options)


@pytest.fixture(scope="module")
def classifier():
    return of_rows(rows(300))


def test_it_labels_and_explains(classifier):
    assert classifier.labels == ["car parts", "food", "pets"] and classifier.report.accuracy == 100
    assert classifier.predict(["My Dog.", "the breads"]) == ["pets", "food"]
    assert classifier.explain("So, the Wheel is a wheel")[0][0] == "Wheel"
    [ranked] = classifier.top(["milk"], k=9)
    assert ranked[0][0] == "food" and sum(chance for _, chance in ranked) == pytest.approx(1)


def test_punctuation_explains_nothing():
    learned = learn(["what is it ?", "who is he ?", "it is red", "he is old"], ["asks", "asks", "tells", "tells"])
    assert [word for word, _ in learned.explain("what ?")] == ["what"]


@pytest.mark.filterwarnings("ignore:.*had nothing")
def test_one_text_gets_what_it_gets_in_a_batch_on_any_thread(classifier):
    texts = [text for _, text in rows(50, most=3)]
    texts += ["", ", ,", "xqzv", "__label__dog milk", "Dog\nBRÉAD &amp; 猫 \ud800", "a " * 8191 + "b", "é dog " * 2800]
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: classifier.probabilities([text]), texts)))
    assert (alone == classifier.probabilities(texts)).all()
    assert [classifier.predict([text])[0] for text in texts] == classifier.predict(texts)
    for k in (1, 3):
        assert [next(classifier.top([text], k)) for text in texts] == list(classifier.top(texts, k))


def test_an_unknown_text_gets_the_shares(classifier):
    with pytest.warns(UserWarning, match="4 of 5 texts"):
        found = classifier.probabilities(["", "xqzv", "кошка", ", ,", "dog"])
    assert (found[:4] == classifier.label_priors).all() and classifier.label_priors.sum() == pytest.approx(1)


def test_probabilities_come_true():
    result = evaluation.classification(of_rows(rows(1500, noise=0.45)), rows(3000, seed=1, noise=0.45))
    assert result.accuracy == pytest.approx(70, abs=3) and result.calibration_error < 5


@pytest.mark.parametrize("last", ["food", ["food", "pets"]])
def test_a_handful_of_texts_makes_nothing_sure(last):
    texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
    classifier = multivec.classifier(texts, ["pets", "pets", "food", last])
    assert classifier.probabilities(["The train is late.", "We drink water."]).max() < 0.92


def test_a_large_corpus_sorted_by_label(monkeypatch):
    monkeypatch.setattr(constants, "MAX_TRIAL_WORK", 5000)
    monkeypatch.setattr(training_set, "_TOKENS_PER_BLOCK", 500)
    monkeypatch.setattr(training_set, "_FEATURES_PER_BATCH", 3000)
    assert evaluation.classification(of_rows(sorted(rows(900))), rows(100, seed=1)).accuracy == 100


def test_many_labels(cipher):
    texts = [f"{cipher.first[n % 300]} {row[1]}" for n, row in enumerate(cipher.pairs(1800, lengths=(2, 4)))]
    assert np.mean(np.array(learn(texts, np.arange(1800) % 300).predict(cipher.first[:300])) == np.arange(300)) > 0.97


def csv(found, cell):
    return pd.DataFrame(
        {"id": range(len(found)), "Tags": [cell(own) for own, _ in found], "text": [t for _, t in found]}
    )


FORMS = {
    "a.txt": lambda found: "".join(
        f"{' '.join('__label__' + x.replace(' ', '_') for x in own)} {t}\r\n" for own, t in found
    ),
    "last.txt": lambda found: "".join(
        f"{t.replace(',', '')} __label__{' __label__'.join(own)}\n".replace("r p", "r_p") for own, t in found
    ),
    "a.jsonl": lambda found: "".join(json.dumps({"text": text, "labels": own}) + "\n" for own, text in found),
    "bars.csv": lambda found: csv(found, "|".join).to_csv(index=False, sep=";"),
    "commas.csv": lambda found: csv(found, ", ".join).to_csv(index=False),
    "lists.csv": lambda found: csv(found, str).to_csv(index=False),
    "a.parquet": lambda found: csv(found, list).to_parquet(),
}


@pytest.mark.parametrize("most", [1, 2])
@pytest.mark.parametrize("name", [*FORMS, "frame"])
def test_one_label_or_several_in_every_form(write, name, most):
    found = rows(200, most=most)
    source = csv(found, list) if name == "frame" else write(name, FORMS[name](found))
    learned = learn(source)
    assert [label.replace("_", " ") for label in learned.labels] == sorted(TOPICS) and learned.is_multilabel == (
        most > 1
    )
    assert learned.predict(["dog the a my"]) == [["pets"] if learned.is_multilabel else "pets"]
    assert not learned.is_multilabel or sorted(learned.predict(["rice dog the a my"])[0]) == ["food", "pets"]
    assert evaluation.classification(learned, source).accuracy == 100


def test_labels_as_people_type_them():
    with pytest.warns(UserWarning, match="1 texts without a label"):
        learned = learn(["a b", "a c", "a d", "e f", "g"], ["Pets", "pets ", "Pets", "Food, drink", None])
    assert learned.labels == ["Food, drink", "Pets"] and not learned.is_multilabel
    levels = [f"{a}|{b}" for a in ("in", "out", "up") for b in ("low", "mid", "high")]
    assert learn(levels, levels).labels == sorted(levels)
    assert learn(["a", "b"], pd.Series([1.0, 2.0])).labels == [1, 2]
    assert learn(pd.DataFrame({"text": ["a b", "c d"], "label": [True, False]})).predict(np.array([["a b"]])) == [True]
    assert learn(["a", "b"], ["1.0", "2.0"]).labels == ["1", "2"]


def test_fasttexts_marks_are_no_evidence(classifier):
    assert (
        classifier.probabilities(["__label__dog milk", "a __label__x"]) == classifier.probabilities(["milk", "a"])
    ).all()


def test_columns_can_be_named(write):
    path = write(
        "a.csv",
        "team,mood,note\n" + "".join(f"{own[0]},{n % 2},{t.replace(',', '')}\n" for n, (own, t) in enumerate(rows(60))),
    )
    with pytest.raises(InputError, match="--label-column"):
        learn(path)
    assert learn(path, label_column="Team").labels == sorted(TOPICS)


@pytest.mark.parametrize(
    ("given", "cause"),
    [((["a", "b"], ["x"]), "2 texts, but 1 labels"), ((["a", "b"], ["xy", "XY"]), "two or more"), ((["a"],), "labels")],
)
def test_refusals(given, cause):
    with pytest.raises(InputError, match=cause):
        learn(*given)


@pytest.fixture(scope="module")
def task(cipher):
    """A text's label is that of most of its words, whose vectors know nothing of it."""
    pairs = cipher.pairs(1500, seed=3, lengths=(20, 40))
    votes = [sum(1 - 2 * (cipher.first.index(word) % 2) for word in set(row[0].split())) for row in pairs]
    return [
        (["even" if vote > 0 else "odd"], *row[:2]) for vote, row in zip(votes, pairs, strict=True) if abs(vote) > 3
    ]


@pytest.fixture(scope="module")
def carried(cipher, task):
    model = cipher.train(cipher.pairs(3000))
    unlabelled = [row[2] for row in task[:500] if row[0] == ["odd"] or len(row[2]) % 4 == 0]
    return [
        of_rows([row[:2] for row in task[:400]], model, lang="xx", unlabelled=own) for own in ({}, {"aa": unlabelled})
    ]


@pytest.mark.filterwarnings("ignore:.*had nothing")
@pytest.mark.parametrize("lang", [None, "xx", "aa"])
def test_one_text_gets_what_it_gets_in_a_batch_with_a_model(task, carried, lang):
    texts = [text for row in task[500:505] for text in row[1:]]
    for classifier in carried:
        alone = np.vstack([classifier.probabilities([text], lang) for text in texts])
        np.testing.assert_allclose(alone, classifier.probabilities(texts, lang), atol=1e-6)


def test_a_model_carries_it_to_another_language(task, carried):
    test = [(row[0], row[2]) for row in task[500:]]
    plain, adapted = (evaluation.classification(own, test, lang="aa").accuracy for own in carried)
    assert plain > 85 and adapted > plain - 2
    with pytest.raises(InputError, match="no language 'fr'"):
        carried[0].predict(["a"], "fr")


def test_a_text_gets_the_same_alone_in_a_batch_and_after_saving(task, carried, tmp_path):
    texts = [row[2] for row in task[:40]]
    carried[1].save(tmp_path / "a.multivec.gz")
    loaded, together = multivec.load(tmp_path / "a.multivec.gz"), carried[1].probabilities(texts, "aa")
    assert np.vstack([loaded.probabilities([text], "aa") for text in texts]) == pytest.approx(together, abs=1e-6)
    assert loaded.report == carried[1].report
    with pytest.raises(InputError, match="is a classifier"):
        multivec.train(["a b"], init=tmp_path / "a.multivec.gz")


def test_a_damaged_file_never_reaches_compiled_code(classifier, tmp_path):
    from multivec.data.model_files.arrays import read_arrays, write_arrays

    classifier.save(tmp_path / "a")
    arrays, metadata = read_arrays(tmp_path / "a")
    for name in ("features/labels", "features/starts"):
        write_arrays(tmp_path / "b", arrays | {name: arrays[name] + 9}, metadata)
        with pytest.raises(InputError, match="damaged"):
            multivec.load(tmp_path / "b")


def test_the_estimator():
    labels, texts = map(list, zip(*rows(90), strict=True))
    assert cross_val_score(TextClassifier(), texts, np.ravel(labels), cv=2).min() > 0.9
    marks = [[name in own for name in TOPICS] for own, _ in rows(200, most=2)]
    fitted = TextClassifier().fit(pd.DataFrame({"a": [text for _, text in rows(200, most=2)], "b": None}), marks)
    new = pd.DataFrame({"a": ["rice dog the a my"], "b": None})
    assert pickle.loads(pickle.dumps(fitted)).predict(new).tolist() == [[1, 1, 0]]


@pytest.mark.filterwarnings("ignore:the classifier is no")
@pytest.mark.parametrize("again", [["{}"], ["Re: {}"], ["{}"] * 6])
def test_repeated_texts_do_not_flatter_the_report(again):
    chance, words = random.Random(0), ["".join(pair) for pair in itertools.product("abcdefghijklmnopqrst", repeat=2)]
    texts, labels = [" ".join(chance.sample(words, 8)) for _ in range(300)], chance.choices("ab", k=300)
    found = learn([form.format(text) for form in ["{}", *again] for text in texts], labels * (len(again) + 1))
    assert found.report.accuracy < 60
    assert found.probabilities([" ".join(chance.sample(words, 8)) for _ in range(50)]).max(axis=1).mean() < 0.6


def test_a_shared_signature_makes_no_repeats():
    signature = " ".join(f"word{n}" for n in range(100))
    texts = [f"{n}a {n}b {n}c {'dog' if n % 2 else 'rice'} {signature}" for n in range(100)]
    tokens = training_set.ShuffledTexts(texts, "en", "unicode")
    order = tokens.order
    assert tokens.group_repeats(2) == 100 and (tokens.order == order).all()


@pytest.mark.parametrize("method", ["predict", "probabilities", "top"])
@pytest.mark.parametrize("vector", [np.float32([0.5, -1, 0.25]), [0.5, -1.0], np.ones((3, 1)), np.ones((2, 4))])
def test_a_vector_is_not_taken_for_a_list_of_texts(classifier, method, vector):
    with pytest.raises(InputError, match="floating-point numbers"):
        list(getattr(classifier, method)(vector))


def test_a_text_may_be_the_name_of_a_file(classifier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dog").write_text("bread\n")
    assert classifier.predict(["dog"]) == ["pets"]


def test_stored_features_are_not_in_order_of_appearance(tmp_path):
    """Here every word occurs once in each order, so both classifiers must list the same words in the same order."""
    words = ["".join(letters) for letters in itertools.permutations("abcd")]
    listed = []
    for step in (1, -1):
        learn([" ".join(words[:12][::step]), " ".join(words[12:][::step])], ["x", "y"]).save(tmp_path / "a")
        keys = multivec.Classifier.load(tmp_path / "a").feature_weights.keys
        listed.append(keys[kinds_of(keys) == FeatureKind.WORDS].tolist())
    assert listed[0] == listed[1] == sorted(listed[0]) and len(listed[0]) == 24


def test_a_classifier_and_its_results_print_pickle_and_fill_a_data_frame():
    noisy = [(["\x1b[2J" + labels[0]], text) for labels, text in rows(200, noise=0.4)]
    classifier = of_rows(noisy)
    report, effects = classifier.report, classifier.explain("my dog")
    assert "pets" in repr(classifier) and "\x1b" not in repr(classifier) + repr(report) + str(report.confused)
    assert [*pd.DataFrame([report])][:3] == ["accuracy", "calibration_error", "held_out"]
    assert [*pd.DataFrame(report.confused)] == ["label", "predicted", "texts"]
    assert [*pd.DataFrame(effects)] == ["word", "log_odds"]
    copy = pickle.loads(pickle.dumps(classifier))
    assert copy.report == report and copy.explain("my dog") == pickle.loads(pickle.dumps(effects)) == effects
