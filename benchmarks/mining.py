"""`multivec mine`: F1 on newstest2013 hidden among other lines, then time and memory on large files.

`--million` also runs `large`, which mines a million lines a side with the `faiss` extra.
"""

import argparse
import json
import random
import tempfile
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
from common import lines, measured_command, prepared, print_table

import multivec
from multivec.base.system import progress
from multivec.data.vectors.top_k import top_k
from multivec.jobs.mine import mining

# Lines a side, and the share of them with a partner. Up to 1,500, all lines come from newstest2013; beyond that,
# the rest are sentences of unrelated English and German news and reviews.
CASES = [(1_500, 0.9), (1_500, 0.3), (1_500, 0.03), (15_000, 0.1), (15_000, 0.03)]

# `large` trains on this many pairs of Europarl, and plants a translation for this share of the lines.
TRAINING_PAIRS = 100_000
PLANTED_SHARE = 0.01


def other_sentences(data: Path, lang: str) -> list[str]:
    documents = (line.split("\t", 1)[1] for line in lines(data, f"cldc-*/{lang}.*tsv.xz"))
    sentences = sorted({f"{part}." for text in documents for part in text.split(". ") if 5 <= len(part.split()) <= 60})
    random.Random(1).shuffle(sentences)
    return sentences


def quality(model: multivec.Model, data: Path, pairs: list[tuple[str, str]]) -> Iterator[list[object]]:
    random.Random(1).shuffle(pairs)
    others = [other_sentences(data, lang) for lang in ("en", "de")]
    for size, share in CASES:
        gold, rest = set(pairs[: round(size * share)]), pairs[round(size * share) :]
        sides = [sorted(([pair[side] for pair in [*gold, *rest[side::2]]] + others[side])[:size]) for side in (0, 1)]
        found = np.array([match[3:] in gold for match in model.mine(*sides, "en", "de")], bool)
        scores = found.sum() / max(len(found), 1), found.sum() / len(gold), 2 * found.sum() / (len(found) + len(gold))
        yield [f"{len(sides[0]):,}", f"{share:.0%}", *(100 * float(score) for score in scores)]


def cost(model: Path, data: Path, size: int, folder: Path) -> list[object]:
    """The whole command, from start to exit, on distinct lines of the corpus."""
    for lang in ("en", "de"):
        with prepared(data, f"en-de.{lang}").open("rb") as stream:
            (folder / f"lines.{lang}").write_bytes(b"".join(islice(dict.fromkeys(stream), size)))
    return [f"{size:,}", *measured_command("mine", model, *sorted(folder.glob("lines.*"))[::-1])]


def planted_sides(english: list[str], french: list[str], size: int) -> tuple[list[list[str]], set[tuple[str, ...]]]:
    """Make two sides of `size` distinct lines, and return them with the pairs that are planted in them.

    `french` translates the start of `english`. The other English lines come from beyond that start. There are too few
    other French lines, so the rest of that side joins the first half of one to the second half of another.
    """
    chance = random.Random(1)
    pairs = list(zip(english, french, strict=False))
    chance.shuffle(pairs)
    planted, others = pairs[: round(size * PLANTED_SHARE)], [line for _, line in pairs[round(size * PLANTED_SHARE) :]]
    first = dict.fromkeys([line for line, _ in planted] + english[len(french) :])
    second = dict.fromkeys([line for _, line in planted] + others)
    while len(second) < size:
        start, end = (line.split() for line in chance.sample(others, 2))
        second[" ".join(start[: len(start) // 2] + end[len(end) // 2 :])] = None
    return [chance.sample(list(side)[:size], size) for side in (first, second)], set(planted)


def f1(found: set[tuple[str, ...]], gold: set[tuple[str, ...]]) -> float:
    return 200 * len(found & gold) / (len(found) + len(gold))


def mined_with_exact_neighbours(model: multivec.Model, paths: list[Path], pairs: set[tuple[str, ...]]) -> set[tuple]:
    """Mine the files, but give the lines of `pairs` their exact nearest neighbours among all lines."""
    without_copies, exact_texts = mining._without_copies, set().union(*pairs)

    def corrected(neighbours, queries, targets):
        rows = np.flatnonzero([text in exact_texts for text in queries.lines.texts])
        exact = top_k(queries.vectors[rows], targets.vectors, neighbours.rows.shape[1])
        neighbours.rows[rows], neighbours.scores[rows] = exact
        return without_copies(neighbours, queries, targets)

    with mock.patch.object(mining, "_without_copies", corrected), progress.shown(False):
        return {match[3:] for match in model.mine(*paths)}


def large(data: Path, folder: Path, size: int = 1_000_000) -> list[object]:
    """Run the command once on English and French lines of Europarl, and estimate what exact search would find.

    Exact search of all lines would take up to an hour. But only the lines of the planted pairs and of the found pairs
    count towards F1. So the estimate mines the files again, and gives those lines their exact neighbours.

    Returns:
        A title, the command's seconds, its peak megabytes, its F1, and the estimated F1 of exact search.
    """
    english, french = list(lines(data, "europarl/part*.en.xz")), list(lines(data, "europarl/part1.fr.xz"))
    corpus = multivec.Parallel(english[:TRAINING_PAIRS], french[:TRAINING_PAIRS], langs=("en", "fr"))
    model = multivec.train(corpus, seed=1, progress=False)
    model.save(folder / "en-fr.multivec")
    sides, gold = planted_sides(english[TRAINING_PAIRS:], french[TRAINING_PAIRS:], size)
    paths, output = [folder / "large.en", folder / "large.fr"], folder / "large.json"
    for path, side in zip(paths, sides, strict=True):
        path.write_text("".join(f"{line}\n" for line in side), "utf-8")
    seconds, megabytes = measured_command("mine", folder / "en-fr.multivec", *paths, "-o", output)
    found = {(match["first_text"], match["second_text"]) for match in json.loads(output.read_bytes())}
    exact = mined_with_exact_neighbours(model, paths, gold | found)
    return [f"`mine` on {size:,} lines a side", seconds, megabytes, f1(found, gold), f1(exact, gold)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="an English-German model; by default one is trained at dim 128")
    parser.add_argument("--lines", nargs="*", type=int, default=[100_000], help="sizes to time")
    parser.add_argument("--million", action="store_true", help="also mine a million lines a side")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".*no known word")
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False):
        path = arguments.model or Path(scratch, "en-de.multivec")
        if not arguments.model:
            corpus = multivec.Parallel(*(prepared(arguments.data, f"en-de.{lang}") for lang in ("en", "de")))
            multivec.train(corpus, dim=128, progress=False).save(path)
        news = (lines(arguments.data, f"retrieval/newstest2013.{lang}") for lang in ("en", "de"))
        header = ["lines a side", "with a partner", "precision", "recall", "F1"]
        print_table(header, quality(multivec.load(path, progress=False), arguments.data, list(zip(*news, strict=True))))
        costs = (cost(path, arguments.data, size, Path(scratch)) for size in arguments.lines)
        print_table(["lines a side", "seconds", "peak memory, MB"], costs)
        if arguments.million:
            header = ["command", "seconds", "peak memory, MB", "F1", "estimated F1 of exact search"]
            print_table(header, [large(arguments.data, Path(scratch))])
