"""`multivec classifier` with no flags, beside tuned fastText in the same run; then carried to another language."""

import argparse
import random
import re
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from common import general_model, lines, measured_command, print_table, timed, tokens
from scipy import sparse

import multivec
from multivec import evaluation
from multivec.base.system import progress
from multivec.data.io.labelled import Labelled, LabelledTableOptions
from multivec.jobs.classify import constants, one_vs_rest
from multivec.jobs.classify.training_set import FeatureMatrix, ShuffledTexts

SETS = {
    "banking77": "classify/banking77.{}.tsv",
    "trec": "classify/trec.{}.tsv",
    "cooking": "classify/cooking.{}.txt",
    "languages": "classify/languages.{}.tsv.xz",
    "imdb": "imdb/{}.tsv.xz",
}
TUNED = {"lr": 1.0, "epoch": 25, "thread": 2, "verbose": 0}
BOOKS, NEWS = "cldc-webis-cls-books/{}.tsv.xz", "cldc-news5/{}.tsv.xz"


def labelled(data: Path, name: str) -> list[tuple[list[str], str]]:
    if name.endswith(".txt"):
        return [(re.findall(r"__label__(\S+)", x), re.sub(r"__label__\S+ ", "", x)) for x in lines(data, name)]
    return [([label], text) for label, text in (line.split("\t", 1) for line in lines(data, name))]


def beside_fasttext(data: Path, name: str, folder: Path, with_peer: bool) -> list[object]:
    """Ours is the whole command, from raw text. fastText is timed on training alone, and is given tokenised text."""
    train, test = (labelled(data, SETS[name].format(split)) for split in ("train", "test"))
    seconds, _ = measured_command("classifier", data / SETS[name].format("train"), "-o", folder / "ours")
    ours, texts = multivec.load(folder / "ours"), [text for _, text in test]
    result = evaluation.classification(ours, test)
    cells = [name, result.accuracy, result.calibration_error, seconds]
    cells += [
        f"{min(timed(lambda: list(ours.top(texts)))[1] for _ in range(3)):.2f}",
        (folder / "ours").stat().st_size / 1e6,
    ]
    if not with_peer:
        return cells
    import fasttext

    plain = (lambda text: text) if name == "languages" else (lambda text: " ".join(tokens(text)))
    rows = [" ".join([*(f"__label__{label}" for label in own), plain(text)]) + "\n" for own, text in train]
    (folder / "train").write_text("".join(np.random.default_rng(0).permutation(np.array(rows, object))), "utf-8")
    features = {"minn": 2, "maxn": 4} if name == "languages" else {"wordNgrams": 2}
    peer, seconds = timed(lambda: fasttext.train_supervised(str(folder / "train"), **TUNED, **features))
    peer.save_model(str(folder / "peer"))
    texts = list(map(plain, texts))
    runs = [timed(lambda: peer.predict(texts)[0]) for _ in range(3)]
    hits = [found[0].removeprefix("__label__") in own for found, (own, _) in zip(runs[0][0], test, strict=True)]
    return [
        *cells,
        100 * np.mean(hits),
        seconds,
        f"{min(s for _, s in runs):.2f}",
        (folder / "peer").stat().st_size / 1e6,
    ]


def suspects_found(data: Path, name: str, seed: int) -> list[object]:
    """Change 5% of the labels at random, and see how many of as many top suspects are the changed rows."""
    rows, chance = labelled(data, SETS[name].format("train")), random.Random(seed)
    labels = [label for [label], _ in rows]
    names, changed = sorted(set(labels)), set(chance.sample(range(len(rows)), len(rows) // 20))
    for row in sorted(changed):
        labels[row] = chance.choice([other for other in names if other != labels[row]])
    suspects = multivec.classifier([text for _, text in rows], labels, suspects=True).suspects
    return [name, len(changed), 100 * np.mean([suspect.id in changed for suspect in suspects[: len(changed)]])]


def solvers(data: Path, name: str) -> list[object]:
    """Time our solver and LinearSVC on the same features, in CPU seconds."""
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import LinearSVC

    rows = labelled(data, SETS[name].format("train"))
    source = Labelled([text for _, text in rows], [own for own, _ in rows], LabelledTableOptions())
    texts = ShuffledTexts(source.texts(), "en", "unicode")
    names, of_texts, _ = source.labels()
    labels = one_vs_rest.TextLabels(of_texts.take(texts.order), len(names), np.ones(len(rows), np.float32))
    features, held_out = FeatureMatrix.of_texts(texts), range(len(rows) // 5)
    fold = one_vs_rest.Fold(features, labels, len(rows), held_out)
    has_label = labels.targets(range(len(rows))).has_label

    def measured(scores_of_held_out: Callable[[], np.ndarray]) -> list[float]:
        start = time.process_time()
        scores = scores_of_held_out()
        return [time.process_time() - start, 100 * has_label[held_out, scores.argmax(axis=1)].mean()]

    with mock.patch.object(constants, "TRIAL_TOLERANCE", constants.TOLERANCE):
        cells = measured(lambda: one_vs_rest.held_out_scores([fold], constants.Hyperparameters()))
    problem = one_vs_rest.SvmProblem(fold, constants.Hyperparameters())
    matrix = features.texts.matrix(len(features.keys)) @ sparse.diags_array(problem.squared_values**0.5)
    matrix = sparse.csr_array(sparse.diags_array(problem.inverse_norms) @ matrix, dtype=np.float64)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    peer = LinearSVC(dual=True, tol=0.5, intercept_scaling=0.3)  # as loose a tolerance as keeps its accuracy
    fit = partial(OneVsRestClassifier(peer).fit, matrix[held_out.stop :], has_label[held_out.stop :])
    return [name, len(names), *cells, *measured(lambda: fit().decision_function(matrix[: held_out.stop]))]


def skewed(rows: list, label: list[str]) -> list:
    """Four texts in five have one label."""
    own, others = ([row for row in rows if (row[0] == label) == wanted] for wanted in (True, False))
    return own + others[:: max(4 * len(others) // len(own), 1)]


def carried(data: Path, model: multivec.Model, dev: bool) -> Iterator[list[object]]:
    """For development, sentiment is scored on the unlabelled texts, and topics on every other article."""
    tasks = {
        "sentiment en>de": (
            BOOKS.format("en.train"),
            BOOKS.format("de.train"),
            BOOKS.format("de.train" if dev else "de.test"),
        ),
        "topics en>de": (NEWS.format("en"), NEWS.format("de"), NEWS.format("de")),
        "topics de>en": (NEWS.format("de"), NEWS.format("en"), NEWS.format("en")),
    }
    for title, names in tasks.items():
        (lang, to), (train, unlabelled, test) = title.split()[1].split(">"), (labelled(data, name) for name in names)
        if dev and "topics" in title:
            unlabelled = test = test[::2]

        def trained(rows: list, train: list = train, lang: str = lang, to: str = to) -> object:
            texts, labels = [text for _, text in train], [label for label, _ in train]
            return multivec.classifier(texts, labels, model, lang=lang, unlabelled=rows and {to: [t for _, t in rows]})

        plain, adapted = (evaluation.classification(trained(rows), test, lang=to) for rows in ([], unlabelled))
        kinds = sorted({label[0] for label, _ in unlabelled})
        others = [evaluation.classification(trained(skewed(unlabelled, [kind])), test, lang=to) for kind in kinds]
        scores = [result.accuracy for result in others]
        yield [
            title,
            plain.accuracy,
            adapted.accuracy,
            np.mean(scores),
            min(scores),
            plain.calibration_error,
            adapted.calibration_error,
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="*", choices=list(SETS), default=list(SETS))
    parser.add_argument("--no-peer", dest="peer", action="store_false")
    parser.add_argument("--no-carrying", dest="carrying", action="store_false")
    parser.add_argument("--model", type=Path, help="of all of parallel-en-de; by default it is trained")
    parser.add_argument("--dev", action="store_true", help="for carrying")
    parser.add_argument("--suspects", nargs="*", choices=list(SETS), default=["banking77", "trec"])
    parser.add_argument("--seed", type=int, default=0, help="of the labels that are changed for --suspects")
    parser.add_argument("--solvers", nargs="*", choices=list(SETS), default=[], help="time LinearSVC on these")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False), warnings.catch_warnings(action="ignore"):
        multivec.classifier(["compile", "first"], [0, 1]).predict(["this"])
        header = ["set", "accuracy", "calibration error", "seconds", "to label", "MB"]
        header += ["fastText's accuracy", "seconds", "to label", "MB"] * options.peer
        print_table(header, (beside_fasttext(options.data, name, Path(scratch), options.peer) for name in options.sets))
        found = (suspects_found(options.data, name, options.seed) for name in options.suspects)
        print_table(["set", "changed labels", "% among as many suspects"], found)
        if options.solvers:
            header = ["set", "labels", "CPU seconds", "accuracy", "LinearSVC's seconds", "accuracy"]
            print_table(header, (solvers(options.data, name) for name in options.solvers))
        if options.carrying:
            header = ["task", "accuracy", "adapted", "to skewed texts", "at worst", "calibration error", "adapted"]
            print_table(header, carried(options.data, general_model(options.data, options.model), options.dev))
