"""Classifying with few labelled texts and a pretrained static model, beside logistic regression on its vectors."""

import argparse
import random
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from common import lines, print_table
from model2vec import StaticModel
from sklearn.linear_model import LogisticRegression

import multivec

# The training and test files of each task, and whether its draw is imbalanced.
TASKS = {
    "banking77, 20 a label": ("classify/banking77.{}.tsv", False),
    "banking77, imbalanced": ("classify/banking77.{}.tsv", True),
    "sib200-en, 20 a label": ("classify/sib200-en.{}.tsv", False),
    "sib200-en, imbalanced": ("classify/sib200-en.{}.tsv", True),
    "trec, 20 a label": ("classify/trec.{}.tsv", False),
    "book reviews, 20 a label": ("cldc-webis-cls-books/en.{}.tsv.xz", False),
}
Rows = list[list[str]]  # each is a label and a text


def draw(rows: Rows, imbalanced: bool, seed: int) -> Rows:
    """Keep 20 texts for each label or, if imbalanced, from 150 for the first label down to 3 for the last."""
    shuffler, taken, kept = random.Random(seed), Counter(), []
    labels = sorted({label for label, _ in rows})
    shuffler.shuffle(labels)
    quota = {label: max(3, int(150 / (1 + rank / 2))) if imbalanced else 20 for rank, label in enumerate(labels)}
    for label, text in shuffler.sample(rows, len(rows)):
        taken[label] += 1
        if taken[label] <= quota[label]:
            kept.append([label, text])
    return kept


def held_out(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """Split a balanced development set off the training rows. It takes half of the rarest label's texts, or 200."""
    size = min(min(Counter(label for label, _ in rows).values()) // 2, 200)
    taken, rest, development = Counter(), [], []
    for row in random.Random(seed).sample(rows, len(rows)):
        taken[row[0]] += 1
        (development if taken[row[0]] <= size else rest).append(row)
    return rest, development


def one_draw(data: Path, task: str, seed: int, dev: bool, model: multivec.Model, peer: StaticModel) -> list[float]:
    pattern, imbalanced = TASKS[task]
    train, test = ([line.split("\t", 1) for line in lines(data, pattern.format(split))] for split in ("train", "test"))
    if dev:
        train, test = held_out(train, seed)
    labels, texts = map(list, zip(*draw(train, imbalanced, seed), strict=True))
    answers, questions = map(list, zip(*test, strict=True))

    alone = multivec.classifier(texts, labels, balanced=imbalanced, progress=False)
    start = time.process_time()
    with_model = multivec.classifier(texts, labels, model, balanced=imbalanced, progress=False)
    seconds = time.process_time() - start
    regression = LogisticRegression(C=10, class_weight="balanced", max_iter=1000).fit(peer.encode(texts), labels)
    predictions = (alone.predict(questions), regression.predict(peer.encode(questions)), with_model.predict(questions))
    return [*(100 * np.mean(np.array(predicted) == answers) for predicted in predictions), seconds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, help="the folder of a static model")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="the table has the mean over these draws")
    parser.add_argument("--dev", action="store_true", help="score on texts that are held out of the training files")
    options = parser.parse_args()
    models = multivec.Model.load(options.model), StaticModel.from_pretrained(options.model)
    with warnings.catch_warnings(action="ignore"):
        results = (
            [task, *np.mean([one_draw(options.data, task, seed, options.dev, *models) for seed in options.seeds], 0)]
            for task in TASKS
        )
        print_table(["task", "no model", "logistic regression", "with the model", "its CPU seconds"], results)
