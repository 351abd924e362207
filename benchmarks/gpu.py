"""Training on a GPU beside training on all of the same machine's cores, and how threads scale beside gensim's."""

import argparse
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bilingual
import defaults
import numpy as np
import speed
from common import gensim_options, measured_command, prepared, print_table, timed
from table2 import Reviews

import multivec
from multivec import sample
from multivec.base.system.machine import usable_cores

SKIPGRAM = speed.WORDS | {"architecture": "skipgram", "dim": 128, "epochs": 5}
Work = tuple[list[Path], dict[str, Any], Callable[[multivec.Model], list[float]]]  # files, settings and scores


def europarl(data: Path, _folder: Path, **settings: Any) -> Work:
    return [prepared(data, "europarl.en")], settings, lambda model: [speed.analogies(model, data)]


def small(data: Path, folder: Path) -> Work:
    corpus, lang = defaults.word_corpus(data, folder, "small")
    return [corpus], {"text_steps": 0}, lambda model: defaults.word_scores(model, data, lang)[:2]


def two_languages(data: Path, _folder: Path) -> Work:
    def scores(model: multivec.Model) -> list[float]:
        return bilingual.lexicons(bilingual.frequent_words(model), "de", data)

    return [prepared(data, f"en-de.{lang}") for lang in ("en", "de")], {"dim": 128}, scores


def long_pairs(data: Path, folder: Path) -> Work:
    """Join every 300 pairs of English and German into one, of about 4,000 tokens a side."""
    paths, settings, scores = two_languages(data, folder)
    for path in paths:
        lines = path.read_bytes().splitlines()
        joined = (b" ".join(lines[start : start + 300]) for start in range(0, len(lines), 300))
        (folder / path.name).write_bytes(b"\n".join(joined))
    return [folder / path.name for path in paths], settings, scores


def long_baskets(_data: Path, folder: Path) -> Work:
    """Make up 20,000 baskets of 10 items and 3 of 3,000. Half of a basket's items come from one of 100 groups."""
    random, path = np.random.default_rng(0), folder / "baskets.txt"
    with path.open("w") as stream:
        for size in random.permutation([10] * 20_000 + [3000] * 3):
            groups = np.where(random.random(size) < 0.5, random.integers(100), random.integers(100, size=size))
            print(*100 * groups + random.integers(50, size=size), file=stream)

    def nearest_in_same_group(model: multivec.Model) -> list[float]:
        return [100 * np.mean([int(model.nearest(item)[0][0]) // 100 == int(item) // 100 for item in model.words()])]

    return [path], {"window": "line", "epochs": 5}, nearest_in_same_group


def documents(data: Path, folder: Path, **settings: Any) -> Work:
    reviews = Reviews(data, folder)
    return [reviews.corpus("all")], settings, lambda model: [reviews.accuracy(model.documents[reviews.labelled])]


ROWS = {
    "skipgram": partial(europarl, **SKIPGRAM),
    "cbow": partial(europarl, **SKIPGRAM | {"architecture": "cbow"}),
    "no-flags": partial(europarl, text_steps=0),
    "small": small,
    "en-de": two_languages,
    "long-pairs": long_pairs,
    "long-baskets": long_baskets,
    "dm": partial(documents, documents="dm"),
    "dbow": partial(documents, documents="dbow"),
}


def train(paths: list[Path], **settings: Any) -> tuple[multivec.Model, float, float]:
    """The model, millions of corpus words a second in the epochs after the first, and the whole call's seconds."""
    source, ends = multivec.Parallel(*paths) if len(paths) == 2 else paths[0], []
    model, seconds = timed(
        lambda: multivec.train(source, callback=lambda *_: ends.append(time.perf_counter()), **settings)
    )
    words = sum(count_words(path) for path in paths)
    return model, words / np.diff(ends).mean() / 1e6, seconds


def command_seconds(paths: list[Path], **settings: Any) -> float:
    """Time `multivec train` in a new process, from its start until the model is saved and it has ended."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    with tempfile.TemporaryDirectory() as folder:
        inputs = ["--parallel", *paths] if len(paths) == 2 else paths
        return measured_command("train", *inputs, *flags, "-o", Path(folder, "model.multivec"))[0]


def count_words(path: Path) -> int:
    text = path.read_bytes()
    return text.count(b" ") + text.count(b"\n")


def beside_processor(name: str, work: Work, runs: int) -> list[object]:
    """The devices take turns, and each figure is the mean of their runs."""
    paths, settings, score = work
    results: dict[str, list[list[float]]] = {"cuda": [], "cpu": []}
    for device in results:  # This compiles the kernels.
        train([sample.ENGLISH, sample.GERMAN][: len(paths)], **settings | {"device": device, "epochs": 2})
    for device in list(results) * runs:
        model, words_per_second, seconds = train(paths, device=device, **settings)
        command = command_seconds(paths, device=device, **settings)
        results[device].append([words_per_second, seconds, command, *score(model)])
    speeds, calls, commands, *scores = np.mean(list(results.values()), axis=1).T
    return [
        name,
        f"{speeds[0]:.3g} / {speeds[1]:.3g} ({speeds[0] / speeds[1]:.1f}×)",
        *(f"{gpu:.2f} / {cpu:.2f} ({cpu / gpu:.1f}×)" for gpu, cpu in (calls, commands)),
        "; ".join(f"{gpu:.1f} / {cpu:.1f}" for gpu, cpu in scores),
    ]


def scaling(data: Path) -> Iterator[list[object]]:
    from gensim.models import Word2Vec

    corpus, settings = prepared(data, "en-fr.en"), SKIPGRAM | {"epochs": 3}
    peer = Word2Vec(**gensim_options(multivec.Settings(**settings)))
    peer.build_vocab(corpus_file=str(corpus))
    for threads in (2**power for power in range(usable_cores().bit_length())):
        peer.workers, words = threads, peer.corpus_total_words
        epoch = timed(partial(peer.train, corpus_file=str(corpus), total_words=words, epochs=1))[1]
        ours, theirs = train([corpus], threads=threads, **settings)[1], words / epoch / 1e6
        yield [threads, ours, f"{theirs:.2f}", f"{ours / theirs:.1f}×"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="*", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--no-scaling", dest="scaling", action="store_false", help="the table that needs no GPU")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, multivec.quiet(), warnings.catch_warnings(action="ignore"):
        if options.rows:
            subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
            print(f"Each cell is the GPU's figure / that of {usable_cores()} cores.")
            header = ["work", "million words a second", "seconds of the call", "seconds of the command", "accuracy"]
            works = ((name, ROWS[name](options.data, Path(scratch))) for name in options.rows)
            print_table(header, (beside_processor(*work, options.runs) for work in works))
        if options.scaling:
            print_table(["threads", "million words a second", "gensim's", "ratio"], scaling(options.data))
