"""Speed beside gensim, fastText and model2vec, as ratios within one run, with the accuracy of both tools.

Word vectors are timed as whole commands, from text file to saved model, with compiled code already cached.
"""

import argparse
import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import limits
import numpy as np
import table2
from common import gensim_options, lines, prepared, print_table, timed

import multivec
from multivec import evaluation
from multivec.space import Space
from multivec.system import progress
from multivec.vectors.language import Language
from multivec.vectors.vocabulary import Vocabulary

WORDS = {"preset": "paper", "dim": 100, "epochs": 5, "window": 5, "negative": 5, "sample": 1e-4, "rate": 0.05}
GENSIM = """import gensim
gensim.models.Word2Vec(corpus_file={corpus!r}, **{options}).wv.save_word2vec_format({out!r}, binary=True)"""
FASTTEXT = "import fasttext; fasttext.train_unsupervised({corpus!r}, verbose=0, **{options}).save_model({out!r})"

Run = Callable[[], tuple[float, float | None]]  # seconds and accuracy


def compare(title: str, peer: str, ours: Run, theirs: Run, options: argparse.Namespace) -> list[object]:
    """The tools take turns, so that a slow spell of the machine hits both."""
    results: list[list] = [[], []]
    for run in range(options.runs):
        results[0].append(ours())
        if run < (options.peer_runs or options.runs):
            results[1].append(theirs())
    own, other = (median(seconds for seconds, _ in runs) for runs in results)
    accuracies = [None if runs[0][1] is None else median(accuracy for _, accuracy in runs) for runs in results]
    return [title, peer, f"{own:.2f}", f"{other:.2f}", f"{other / own:.1f}×", *accuracies]


def words(name: str, options: argparse.Namespace, folder: Path, **changes: object) -> list[list[object]]:
    settings = multivec.Settings(**(chosen := WORDS | {"threads": options.threads} | changes))
    corpus, out = str(prepared(options.data, "en-fr.en")), str(folder / name)

    def run(*command: str) -> tuple[float, float]:
        _, seconds = timed(
            lambda: subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
        )
        return seconds, evaluation.analogy(
            multivec.load(out), options.data / "analogy/en.questions-words.txt"
        ).total.accuracy

    if settings.subwords:
        from multivec.training.objectives.subwords import LONGEST

        same = {
            "dim": settings.dim,
            "epoch": settings.epochs,
            "ws": settings.window,
            "neg": settings.negative,
            "t": settings.sample,
        }
        same |= {"lr": settings.rate, "thread": settings.threads, "minn": settings.shortest_ngram, "maxn": LONGEST}
        peer, program = "fastText", FASTTEXT.format(corpus=corpus, options=same, out=out)
    else:
        peer, program = "gensim", GENSIM.format(corpus=corpus, options=gensim_options(settings), out=out)
    command = ["-m", "multivec", "train", corpus, "-o", out, *(f"--{key}={value}" for key, value in chosen.items())]
    ends: list[float] = []  # this run compiles, and times the epochs after its first
    warm_up = multivec.train(corpus, callback=lambda *_: ends.append(time.perf_counter()), **chosen | {"epochs": 3})
    training = (ends[2] - ends[0]) / 2 * settings.epochs
    cells = compare(name, peer, partial(run, *command), partial(run, "-c", program), options)
    return [[*cells, limits.shares(dataclasses.replace(warm_up.space, settings=settings), corpus, training)]]


def documents(name: str, options: argparse.Namespace, folder: Path, **chosen: object) -> list[list[object]]:
    """Accuracy is of the batch vectors, and of inferred ones for a part of the labelled reviews."""
    reviews, corpus, models = table2.Reviews(options.data, folder), prepared(options.data, "imdb.txt"), {}
    chosen |= {"threads": options.threads, "epochs": options.document_epochs}
    multivec.train(reviews.texts[:1000], **chosen).embed(["a"], method="infer")  # compiles
    tools = {
        "ours": (lambda: timed(lambda: multivec.train(corpus, **chosen)), table2.our_vectors),
        "gensim": (lambda: table2.train_gensim(corpus, models["ours"].settings), table2.gensim_vectors),
    }
    training = []

    def train(tool: str) -> tuple[float, float]:
        models[tool], seconds = tools[tool][0]()
        training.extend([seconds] * (tool == "ours"))
        return seconds, reviews.accuracy(tools[tool][1](models[tool], "batch", reviews)[0])

    def infer(tool: str) -> tuple[float, float]:
        vectors, seconds = tools[tool][1](models[tool], "infer", some := reviews.first(options.inferred))
        return seconds, some.accuracy(vectors)

    rows = [
        compare(f"{name}, {title}", "gensim", partial(work, "ours"), partial(work, "gensim"), options)
        for title, work in (("training", train), ("inference", infer))
    ]
    return [[*rows[0], limits.shares(models["ours"].space, corpus, median(training))], [*rows[1], None]]


def embedders(data: Path, threads: int) -> tuple[list[str], Callable, Callable]:
    """Raw lines, and our function and model2vec's from lines to their mean vectors."""
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    from model2vec import StaticModel
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    model = multivec.train(prepared(data, "en-de.en"), architecture="cbow", dim=100, epochs=1, threads=threads)
    rows = {word: row for row, word in enumerate([*model.words(), "[UNK]"])}
    tokenizer = Tokenizer(models.WordLevel(rows, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+|[^\w\s]"), "removed", invert=True)
    peer = StaticModel(np.vstack([model.matrix(), np.zeros((1, 100), np.float32)]), tokenizer, normalize=False)
    raw = list(islice(lines(data, "europarl/part1.en.xz"), 100_000))

    def ours(batch: list[str]) -> np.ndarray:
        return model.embed(batch, method="mean", threads=threads)

    def theirs(batch: list[str]) -> np.ndarray:
        return peer.encode(batch, max_length=None)

    assert np.isclose(ours(raw[:2000]), theirs(raw[:2000]), atol=1e-4).all(axis=1).mean() > 0.99
    return raw, ours, theirs


def embedding(name: str, options: argparse.Namespace, _folder: Path) -> list[list[object]]:
    raw, *tools = embedders(options.data, options.threads)
    ours, theirs = (lambda tool=tool: (timed(lambda: tool(raw))[1], None) for tool in tools)
    return [[*compare(name, "model2vec", ours, theirs, options), None]]


def neighbours(name: str, options: argparse.Namespace, _folder: Path) -> list[list[object]]:
    from gensim.models import KeyedVectors

    matrix, keys = np.random.default_rng(0).standard_normal((200_000, 100), np.float32), list(map(str, range(200_000)))
    model, peer, found = multivec.Model(Space({"en": Language.of(Vocabulary(keys), matrix)})), KeyedVectors(100), {}
    peer.add_vectors(keys, matrix)

    def run(tool: str, ask: Callable[[list[str]], list]) -> tuple[float, None]:
        answers, seconds = timed(lambda: ask(keys[:10_000]))
        found[tool] = [answer[0][0] for answer in answers]
        return seconds, None

    theirs = partial(run, "gensim", lambda words: list(map(peer.most_similar, words)))
    cells = compare(name, "gensim", partial(run, "ours", model.nearest), theirs, options)
    assert np.mean(np.array(found["ours"]) == found["gensim"]) > 0.999
    return [[*cells, None]]


ROWS = {
    "skipgram": partial(words, architecture="skipgram"),
    "cbow": partial(words, architecture="cbow"),
    "skipgram-300": partial(words, architecture="skipgram", dim=300),
    "cbow-300": partial(words, architecture="cbow", dim=300),
    "skipgram-hs": partial(words, architecture="skipgram", hs=True, negative=0),
    "cbow-hs": partial(words, architecture="cbow", hs=True, negative=0),
    "subwords": partial(words, architecture="skipgram", subwords=True),
    "dm": partial(documents, **table2.PAPER),
    "dbow": partial(documents, **table2.DBOW),
    "embed": embedding,
    "neighbours": neighbours,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-runs", type=int, help="fewer runs for the peers, which take most of the time")
    parser.add_argument("--document-epochs", type=int, default=10)
    parser.add_argument("--inferred", type=int, default=10_000, help="reviews")
    arguments = parser.parse_args()
    header = ["work", "peer", "seconds", "peer's", "ratio", "accuracy", "peer's", "share of the limits"]
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False):
        print_table(header, (cells for row in arguments.rows for cells in ROWS[row](row, arguments, Path(scratch))))
