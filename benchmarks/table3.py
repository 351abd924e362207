"""Table 3 of Bérard et al. (2016): a classifier carried across languages, by the published protocol.

The paper's Reuters corpus is licensed, so by default this uses other news and a smaller parallel corpus, and its
figures are not comparable with the published ones. With your own copy, give --labelled and --parallel.
"""

import argparse
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import prepared, print_table, timed

import multivec
from multivec import evaluation
from multivec.data.io.datasets import read_labelled

SETTINGS = {"preset": "paper", "architecture": "skipgram", "negative": 30, "beta": 4, "rate": 0.025}
METHODS = {"bag of words": {"method": "tfidf", "weights": "sum"}, "inferred": {"method": "infer"}}
PUBLISHED = {  # on Reuters, en>de / de>en: bivec, and the C++ MultiVec
    (40, "bag of words"): ("86.1 / 74.4", "88.1 / 75.3"),
    (40, "inferred"): (None, "88.4 / 77.6"),
    (128, "bag of words"): ("89.0 / 78.6", "88.9 / 76.4"),
    (128, "inferred"): (None, "88.2 / 79.1"),
}
TRAINING_DOCUMENTS = 1000


def rows(options: argparse.Namespace, langs: list[str]) -> Iterator[list[object]]:
    labelled = options.labelled or [options.data / f"cldc-news5/{lang}.tsv.xz" for lang in langs]
    documents = dict(zip(langs, map(read_labelled, labelled), strict=True))
    samples = {
        lang: random.Random(1).sample(rows, min(len(rows), TRAINING_DOCUMENTS)) for lang, rows in documents.items()
    }
    sides = options.parallel or [prepared(options.data, f"{'-'.join(langs)}.{lang}") for lang in langs]
    corpus = multivec.Parallel(*sides, langs=langs)
    for dim in options.dims:
        settings = SETTINGS | {"dim": dim, "epochs": options.epochs, "threads": options.threads}
        model, seconds = timed(partial(multivec.train, corpus, progress=False, **settings))
        for name, method in METHODS.items():
            results = [
                evaluation.classification(
                    model, samples[lang], documents[to], lang, to, classifier="perceptron", raw=raw, **method
                )
                for raw in (True, False)
                for lang, to in (langs, langs[::-1])
            ]
            scores = (f"{there.accuracy:.1f} / {back.accuracy:.1f}" for there, back in (results[:2], results[2:]))
            yield [dim, name, *scores, seconds, *PUBLISHED.get((dim, name), (None, None))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="not needed with both --labelled and --parallel")
    parser.add_argument("--labelled", nargs=2, metavar="FILE", help="a label and a text on each line")
    parser.add_argument("--parallel", nargs=2, metavar="FILE", help="the two sides of a corpus")
    parser.add_argument("--langs", default="en,de", help="the languages of each two files, in order")
    parser.add_argument("--dims", nargs="+", type=int, default=[40, 128])
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    if not arguments.data and not (arguments.labelled and arguments.parallel):
        parser.error("give the data folder, or both --labelled and --parallel")
    first, second = arguments.langs.split(",")
    print(f"Accuracy, {first}>{second} / {second}>{first}. Only figures on Reuters compare with the published ones.\n")
    header = [
        "dim",
        "vectors",
        "as published",
        "centred",
        "seconds to train",
        "bivec, Reuters",
        "C++ MultiVec, Reuters",
    ]
    print_table(header, rows(arguments, [first, second]))
