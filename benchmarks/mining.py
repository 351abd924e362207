"""`multivec mine`: F1 on newstest2013 hidden among other lines, then time and memory on large files."""

import argparse
import random
import tempfile
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from common import lines, measured_command, prepared, print_table

import multivec
from multivec.base.system import progress

# Lines a side, and the share of them with a partner. Up to 1,500, all lines come from newstest2013; beyond that,
# the rest are sentences of unrelated English and German news and reviews.
CASES = [(1_500, 0.9), (1_500, 0.3), (1_500, 0.03), (15_000, 0.1), (15_000, 0.03)]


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="an English-German model; by default one is trained at dim 128")
    parser.add_argument("--lines", nargs="*", type=int, default=[100_000], help="sizes to time")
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
