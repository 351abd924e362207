"""Table 2 of Bérard et al. (2016): IMDb sentiment from paragraph vectors, beside gensim's Doc2Vec and the paper."""

import argparse
import copy
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

import numpy as np
from common import gensim_options, prepared, print_table, timed

import multivec
from multivec.evaluation.linear import logistic_regression, predict

PAPER = {"preset": "paper", "tokenizer": "spaces", "documents": "dm", "dim": 100, "epochs": 40, "negative": 15}
PAPER |= {"window": 10, "rate": 0.05, "sample": 1e-4}
DBOW = {"documents": "dbow", "dim": 100, "word_ngrams": 1, "one_step": False, "rate": 0.025, "noise_exponent": 0.75}
ROWS = {  # a model's settings and training text, and its ways to a review's vector with their published accuracies
    "dm-batch": (PAPER, "all", {"batch": "87.8"}),
    "dm-online": (PAPER, "train", {"infer": "86.2", "mean": "88.3"}),
    "dm-europarl": (PAPER | {"documents": None, "architecture": "cbow"}, "europarl", {"infer": "78", "mean": "77.7"}),
    "dbow-batch": (DBOW, "all", {"batch": None}),
    "dbow-online": (DBOW, "train", {"infer": None}),
}


class Reviews:
    """The 50,000 labelled reviews among all of imdb.txt, and the corpora to train on."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        self.splits, labels = np.loadtxt(prepared(data, "imdb.labels"), dtype=str, delimiter="\t", unpack=True)
        self.labelled = self.splits != "unsup"
        self.texts = [line.rstrip("\n") for line in self._lines(self.labelled)]
        self._classes, self._train = (labels[self.labelled] == "pos").astype(int), self.splits[self.labelled] == "train"

    def _lines(self, chosen: np.ndarray) -> Iterator[str]:
        with prepared(self.data, "imdb.txt").open(encoding="utf-8", newline="\n") as stream:
            yield from compress(stream, chosen)

    def corpus(self, name: str) -> Path:
        if name != "train":
            return prepared(self.data, "imdb.txt" if name == "all" else "europarl.en")
        with (self.folder / "train.txt").open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(self._lines(self.splits != "test"))
        return self.folder / "train.txt"

    def first(self, count: int) -> "Reviews":
        """With only that many labelled reviews."""
        some = copy.copy(self)
        some.texts, some._classes, some._train = self.texts[:count], self._classes[:count], self._train[:count]
        return some

    def accuracy(self, vectors: np.ndarray) -> float:
        weights = logistic_regression(vectors[self._train], self._classes[self._train])
        return 100 * float(np.mean(predict(weights, vectors[~self._train]) == self._classes[~self._train]))


def our_vectors(model: multivec.Model, method: str, reviews: Reviews) -> tuple[np.ndarray, float | None]:
    if method == "batch":
        return model.documents[reviews.labelled], None
    return timed(lambda: model.embed(reviews.texts, method=method, threads=model.settings.threads))


def train_gensim(corpus: Path, settings: multivec.Settings) -> tuple[object, float]:
    from gensim.models import Doc2Vec

    return timed(lambda: Doc2Vec(corpus_file=str(corpus), **gensim_options(settings)))


def gensim_vectors(model, method: str, reviews: Reviews) -> tuple[np.ndarray, float | None]:
    from multivec.engines.training.inference import MAX_PASSES, MIN_PASSES

    def vector(text: str) -> np.ndarray:
        if method == "infer":  # as many passes as ours makes
            return model.infer_vector(text.split(), epochs=min(max(model.epochs, MIN_PASSES), MAX_PASSES))
        rows = [model.wv.key_to_index[word] for word in text.split() if word in model.wv.key_to_index]
        return model.wv.vectors[rows].sum(axis=0) / max(len(rows), 1)

    if method == "batch":
        return model.dv.vectors[reviews.labelled], None
    with ThreadPoolExecutor(model.workers) as pool:
        return timed(lambda: np.array(list(pool.map(vector, reviews.texts))))


def measure(row: str, reviews: Reviews, options: argparse.Namespace) -> Iterator[list[object]]:
    settings, text, methods = ROWS[row]
    settings = settings | {"threads": options.threads} | ({"epochs": options.epochs} if options.epochs else {})
    corpus = reviews.corpus(text)
    model, training = timed(lambda: multivec.train(corpus, progress=False, **settings))
    title = f"{model.settings.documents or 'cbow'}, {model.settings.epochs} epochs on {text}"
    for method, published in methods.items():
        vectors, inference = our_vectors(model, method, reviews)
        yield [title, method, "MultiVec", reviews.accuracy(vectors), published, training, inference]
    if options.gensim and settings["documents"]:  # gensim cannot infer with a model of words alone
        peer, training = train_gensim(corpus, model.settings)
        for method, published in methods.items():
            vectors, inference = gensim_vectors(peer, method, reviews)
            yield [title, method, "gensim", reviews.accuracy(vectors), published, training, inference]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--epochs", type=int, help="instead of the paper's 40 and of dbow's default")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--no-gensim", dest="gensim", action="store_false")
    arguments = parser.parse_args()
    print('"train" is all reviews but the test ones. Training includes reading; vectors are of all labelled reviews.\n')
    header = ["model", "vectors", "tool", "accuracy", "published", "seconds to train", "seconds for vectors"]
    with tempfile.TemporaryDirectory() as scratch:
        imdb = Reviews(arguments.data, Path(scratch))
        print_table(header, (cells for row in arguments.rows for cells in measure(row, imdb, arguments)))
