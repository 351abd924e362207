"""`multivec pair`: strict F1 on Text+Berg and MAC, then time and memory on books. It can also refit the weights."""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from common import general_model, lines, measured_command, print_table
from scipy.optimize import minimize

import multivec
from multivec import evaluation
from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.base.text.lines import ranges
from multivec.data.io.documents import Document
from multivec.data.io.formats.links import read_sentence_links
from multivec.engines.bitext.aligner import WordAligner
from multivec.jobs.pair.bootstrapping import bootstrap
from multivec.jobs.pair.crf import WEIGHTS, Lattice
from multivec.jobs.pair.kernels import SHAPES
from multivec.jobs.pair.tokenized import DocumentCollection

SETS = {"Text+Berg": ("sentalign-textberg", ("de", "fr")), "MAC": ("sentalign-mac", ("zh", "en"))}
EXCERPT_CORPORA = {
    "dev": [("de", "multi30k"), ("ru", "tatoeba")],
    "test": [("de", "tatoeba"), ("ru", "tico19"), ("zh", "tatoeba")],
}
START = {"shapes": 0.5, "lengths": 0.5, "words": 1.0, "gap": -1.0, "opening": -3.0}  # and what the fit is drawn to


def documents(data: Path, name: str, split: str) -> tuple[list[list[Path]], dict[str, list]]:
    folder, langs = SETS[name]
    golds = sorted((data / folder).glob(f"{split}*.gold"))
    paths = [[gold.with_suffix(f".{lang}") for gold in golds] for lang in langs]
    return paths, {path.name: list(read_sentence_links(gold)) for path, gold in zip(paths[0], golds, strict=True)}


def links_of(first: Path | list[str], second: Path | list[str], model: multivec.Model | None) -> list:
    try:
        return multivec.pair(first, second, model, lines=True)
    except multivec.InputError:  # taken for unrelated
        return []


def accuracy(data: Path, name: str, split: str, model: multivec.Model | None) -> list[object]:
    paths, gold = documents(data, name, split)
    together = multivec.pair(*paths, model, lines=True)
    alone = [link for pair in zip(*paths, strict=True) for link in links_of(*pair, model)]
    pairs = [link for link in together if link.first and link.second]
    right = np.array([(link.first, link.second) in gold[link.document] for link in pairs])
    scores = np.array([link.score for link in pairs])
    sure = f"{100 * right[scores >= 0.9].mean():.1f} of {np.mean(scores >= 0.9):.0%}"
    return [name, "yes" if model else "no", *(evaluation.pairing(found, gold).f1 for found in (together, alone)), sure]


def edited(pairs: list[tuple[str, str]], seed: int, rate: float, passages: float = 0) -> tuple[list, list, list]:
    """Two documents and their links. Sentences are joined, cut elsewhere or lost, and passages lost or replaced."""
    chance, texts, links, at = random.Random(seed), ([], []), [], 0

    def add(*both: list[str]) -> None:
        links.append([list(range(len(old) + 1, len(old) + len(new) + 1)) for old, new in zip(texts, both, strict=True)])
        for old, new in zip(texts, both, strict=True):
            old.extend(new)

    while at < len(pairs):
        draw, step, count = chance.random(), chance.choice([1, -1]), 1
        if draw < passages:
            count, other = chance.randint(3, 25), chance.randrange(len(pairs))
            for pair in pairs[at : at + count]:
                add(*([pair[::step][0]], [])[::step])
            for pair in pairs[other : other + chance.choice([0, chance.randint(3, 25)]) * (abs(other - at) > 100)]:
                add(*([], [pair[::step][1]])[::step])
        elif draw < passages + rate / 4:
            add(*([pairs[at][::step][0]], [])[::step])
        else:
            count += draw < passages + rate
            one, other = list(zip(*pairs[at : at + count], strict=True))[::step]
            words = " ".join(one).split()
            cut = len(one[0].split()) + chance.choice([-1, 1]) * chance.randint(4, 12)
            is_moved = count > 1 and chance.random() < 0.25 and 2 < cut < len(words) - 2
            add(*(list(map(" ".join, (words[:cut], words[cut:]) if is_moved else [words])), list(other))[::step])
        at += count
    return *texts, links


def book(data: Path, size: int, missing: bool, model: Path | None, folder: Path) -> list[object]:
    """Europarl, in its order. The missing chapter is a twentieth of the French side."""
    pairs = zip(*(lines(data, f"europarl/part1.{lang}.xz") for lang in ("en", "fr")), strict=False)
    first, second, links = edited(list(islice(filter(all, pairs), size)), 0, 0.04)
    start, count = len(links) // 3, len(links) // 20 * missing
    lost = [number for link in links[start : start + count] for number in link[1]]
    links[start : start + count] = [([number], []) for link in links[start : start + count] for number in link[0]]
    links = [(one, [n - len(lost) * (n > lost[0]) for n in other] if lost else other) for one, other in links]
    second = second[: lost[0] - 1] + second[lost[-1] :] if lost else second
    for lang, texts in (("en", first), ("fr", second)):
        (folder / f"book.{lang}").write_text("\n".join(texts), "utf-8")
    command = ["pair", folder / "book.en", folder / "book.fr", "--lines", "-o", folder / "book.json"]
    cost = measured_command(*command, *(["--model", model] if model else []))
    f1 = evaluation.pairing(folder / "book.json", {"book.en": links}).f1
    return [f"{size:,}", "yes" if model else "no", "yes" if missing else "no", f1, *cost]


def shuffled(data: Path, size: int, share: float) -> list[object]:
    """English and Russian news with no model, cut into sections of which a share have changed places."""
    first, second = (list(islice(lines(data, f"retrieval/newstest2013.{lang}"), 1500, None)) for lang in ("en", "ru"))
    chance, starts = random.Random(0), list(range(0, len(first), size))
    moved = chance.sample(starts, int(share * len(starts)))
    places = dict(zip(moved, chance.sample(moved, len(moved)), strict=True))
    order = [places.get(start, start) + n for start in starts for n in range(size)]
    links = multivec.pair(first, [second[n] for n in order], lines=True)
    gold = {links[0].document: [([n + 1], [place]) for place, n in enumerate(order, 1)]}
    return [size, f"{share:.0%}", evaluation.pairing(links, gold).f1]


def excerpts(data: Path, size: int, dev: bool) -> list[object]:
    """How many short documents are accepted with no model, beside their translation and beside that of the next."""
    accepted = []
    for lang, name in EXCERPT_CORPORA["dev" if dev else "test"]:
        sides = (lines(data, f"parallel-en-{lang}/{name}.{side}.xz") for side in ("en", lang))
        pairs, chance = list(zip(*sides, strict=True)), random.Random(0)
        if name == "tatoeba":  # Its sentences are sorted, so neighbours are nearly the same.
            chance.shuffle(pairs)
        for start in chance.sample(range(len(pairs) - 2 * size), 30):
            first, second = map(list, zip(*pairs[start : start + 2 * size], strict=True))
            accepted.append([bool(links_of(first[:size], other, None)) for other in (second[:size], second[size:])])
    return [size, *(100 * np.mean(accepted, axis=0)).tolist()]


def examples(data: Path, models: dict) -> Iterator[tuple[Lattice, list, float]]:
    """The development files, then edited news and interface strings for cleaner text and lost passages."""
    groups = []
    for name, (_, langs) in SETS.items():
        paths, gold = documents(data, name, "dev")
        texts = [[list(lines(path.parent, path.name)) for path in side] for side in paths]
        groups += [(list(zip(*texts, gold.values(), strict=True)), model, langs) for model in (models[name], None)]
    for langs, model in ((("de", "fr"), models["Text+Berg"]), (("en", "ru"), None)):
        news = list(zip(*(lines(data, f"retrieval/newstest2013.{lang}") for lang in langs), strict=True))
        groups.append(([edited(news[n * 500 : n * 500 + 500], n, 0.06, 0.008) for n in range(3)], model, langs))
    labels = [tuple(line.split("\t")) for line in islice(lines(data, "software/en-de.tsv.xz"), 0, 20_000, 20)]
    groups.append(([edited(labels, 0, 0.02, 0.002)], None, ("en", "de")))
    for number, (found, model, langs) in enumerate(groups):
        both = [DocumentCollection([Document.from_lines("", one[n]) for one in found], "unicode") for n in (0, 1)]
        lattices = bootstrap(both, WordAligner.of(model.space, *langs) if model else None)
        weight = (1, 1, 0.5, 0.1, 0.2, 0.2, 0.3)[number]
        yield from ((lattice, one[2], weight) for lattice, one in zip(lattices, found, strict=True) if lattice)


def contradictions(lattice: Lattice, gold: list) -> np.ndarray:
    """Which steps cannot be right. Where the right link is no candidate, any will do."""
    starts, counts, _ = lattice.candidates
    known = {(*one, 0, *other) for one, other in gold}
    spans = zip(*(starts + 1).tolist(), *(starts + counts + 1).tolist(), strict=True)
    is_right = np.array([(*range(i, p), 0, *range(j, q)) in known for i, j, p, q in spans])
    wrong = np.zeros((lattice.problem.band.size, len(SHAPES)), bool)
    for side in (0, 1):
        taken = np.zeros(len(lattice.gap_features[side]["gap"]), bool)
        taken[ranges(starts[side, is_right], counts[side, is_right])] = True
        wrong[:, side] = taken[lattice.problem.band.cuts[side]]
        taken[[link[side][0] - 1 for link in gold if not link[1 - side]]] = True
        totals = np.append(0, np.cumsum(taken))
        wrong[lattice.candidate_indices] |= ~is_right & (totals[starts[side] + counts[side]] > totals[starts[side]])
    return wrong


def refit(data: Path, models: dict) -> None:
    cases = [(lattice, contradictions(lattice, gold), weight) for lattice, gold, weight in examples(data, models)]
    names = [*cases[0][0].link_features, *cases[0][0].gap_features[0], "opening"]
    start = np.array([START.get(name, 0) for name in names])

    def expected(lattice: Lattice, scores: np.ndarray, opening: float) -> np.ndarray:
        """The log of the sum over all paths, then its gradient."""
        further = lattice.problem.band.forward_backward(scores.copy(), opening + 1e-3)
        total = lattice.problem.band.forward_backward(scores, opening)
        gaps = [
            np.array([*lattice.gap_features[n].values()]) @ np.bincount(lattice.problem.band.cuts[n], scores[:, n])
            for n in (0, 1)
        ]
        links = np.array([*lattice.link_features.values()]) @ scores[lattice.candidate_indices]
        return np.hstack([total, links, sum(gaps), (further - total) / 1e-3])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        def of_case(case: tuple) -> np.ndarray:
            lattice, wrong, weight = case
            scores = lattice.scores(dict(zip(names, values, strict=True)))
            right = expected(lattice, scores - np.float32(10) * wrong, values[-1])
            return weight * (expected(lattice, scores, values[-1]) - right)

        total = sum(in_order(of_case, cases, None), np.append(np.square(values - start).sum(), 2 * (values - start)))
        return total[0], total[1:]

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
    WEIGHTS.write_text(json.dumps(dict(zip(names, fitted.round(2).tolist(), strict=True)), indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path, help="a folder in which the trained models are kept")
    parser.add_argument("--dev", action="store_true", help="the development files")
    parser.add_argument("--refit", action="store_true", help="first fit weights.json anew, on the development files")
    parser.add_argument("--books", nargs="*", type=int, default=[20_000, 200_000], help="sentences a side")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False):
        kept, data = options.models or Path(scratch), options.data
        corpora = {"Text+Berg": ("de", "fr"), "MAC": ("en", "zh")}
        models = {name: general_model(data, kept / f"{'-'.join(to)}.multivec", to) for name, to in corpora.items()}
        if options.refit:
            refit(data, models)
        split = "dev" if options.dev else "test"
        rows = (accuracy(data, name, split, model) for name in SETS for model in (models[name], None))
        print_table(["set", "model", "F1", "each document alone", "right, of the pairs from 0.9"], rows)
        rows = (shuffled(data, size, share) for size, share in ((30, 0.2), (30, 1), (10, 1)))
        print_table(["sentences in a section", "moved", "F1"], rows)
        rows = (excerpts(data, size, options.dev) for size in (5, 10, 20))
        print_table(["sentences", "translations accepted, %", "unrelated accepted, %"], rows)
        if options.books and not (french := kept / "en-fr.multivec").exists():
            later = (islice(lines(data, f"europarl/part1.{lang}.xz"), 400_000, 500_000) for lang in ("en", "fr"))
            multivec.train(multivec.Parallel(*later, langs=("en", "fr"))).save(french)
        cases = [(size, True, kept / "en-fr.multivec") for size in options.books]
        cases = (
            [(size, False, model) for size, _, model in cases[:1]] + cases + [(n, True, None) for n, *_ in cases[:1]]
        )
        header = ["sentences a side", "model", "a chapter missing", "F1", "seconds", "peak memory, MB"]
        print_table(header, (book(data, *case, Path(scratch)) for case in cases))
