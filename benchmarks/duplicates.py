"""Measure `duplicates`: its F1 beside a pandas key, its speed beside rensa, and the share of pairs that it misses.

python benchmarks/duplicates.py DATA [quality] [products] [planted] [speed] [missed]
"""

import gc
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from common import lines, print_table
from scipy import sparse

import multivec
from multivec.engines.near_duplicates import constants
from multivec.engines.near_duplicates.features import KIND_COUNT, NUMERIC, WORD_END, WORD_START, column_features
from multivec.engines.near_duplicates.join import find_matches
from multivec.engines.near_duplicates.weights import WeightedRows, weigh

BIBLIOGRAPHIES = ("cytology-screening", "respiratory", "digital-work")
FIELDS = ["title", "authors", "year", "venue", "pages"]
THRESHOLD = 0.7
LINE_COUNT = 100_000
# The number of rows that the exact reference compares with every earlier row.
CHECKED_ROWS = 2000
FOOTER = (
    " This message and any attachments are confidential and meant only for the addressee. If it reached you in error,"
    " please tell the sender and delete all copies. Any other use, disclosure or distribution is forbidden. Our company"
    " accepts no liability for damage caused by viruses, and opinions expressed here are solely those of their author."
    " Registered office: Mill Lane, Oxford. Please consider the environment before printing."
)
# The name, the label in the data, and the footer that a tenth of the texts get.
PLANTED = [
    ("English", "eng", ""),
    ("English, a tenth with a footer", "eng", FOOTER),
    ("Russian", "rus", ""),
    ("Arabic", "ara", ""),
    ("Hindi", "hin", ""),
    ("Chinese", "zho_simpl", ""),
]


def bibliography(data: str, name: str) -> pd.DataFrame:
    header, *rows = (line.split("\t") for line in lines(data, f"duplicates/{name}.tsv*"))
    return pd.DataFrame(rows, columns=header)


def pair_count(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def pairwise_scores(found: Sequence[Hashable], true: Sequence[Hashable]) -> tuple[float, float]:
    """Give the F1 and the precision of the pairs of rows that share a label."""
    right = pair_count(zip(found, true, strict=True))
    return 200 * right / (pair_count(found) + pair_count(true)), 100 * right / max(pair_count(found), 1)


def our_labels(table: pd.DataFrame | list[str]) -> list[int]:
    labels = list(range(len(table)))
    for group in multivec.duplicates(table, progress=False).groups:
        for row in group:
            labels[row] = int(group[0])
    return labels


def pandas_key(table: pd.DataFrame) -> list[str]:
    return list(table["title"].str.lower().map(lambda title: "".join(filter(str.isalnum, title))) + table["year"])


def rensa_labels(texts: Iterable[str]) -> list[int]:
    """Group texts with rensa's deduplicator, which like ours checks its candidates against the threshold."""
    from rensa import RMinHashDeduplicator

    deduplicator = RMinHashDeduplicator(THRESHOLD, 128, True, 16)
    words = [text.lower().split() for text in texts]
    is_new = deduplicator.add_pairs([(str(row), text) for row, text in enumerate(words)])
    repeats = [row for row, new in enumerate(is_new) if not new]
    labels = list(range(len(words)))
    for row, originals in zip(repeats, deduplicator.get_duplicate_sets([words[row] for row in repeats]), strict=True):
        labels[row] = min(map(int, originals), default=row)
    return labels


def rensa_flags(texts: Iterable[str]) -> list[bool]:
    """Run rensa's fastest way. It tells which texts share a bucket with another, but not with which or how closely."""
    from rensa import RMinHash, RMinHashLSH

    sketches = RMinHash.digest_matrix_from_token_sets_rho([text.lower().split() for text in texts], 128, 42)
    return RMinHashLSH(THRESHOLD, 128, 8).query_duplicate_flags_matrix_one_shot(sketches)


def quality(data: str) -> None:
    tables = [bibliography(data, name) for name in BIBLIOGRAPHIES]
    methods: dict[str, Callable[[pd.DataFrame], Sequence[Hashable]]] = {
        "MultiVec": lambda table: our_labels(table[FIELDS]),
        "MultiVec, also given volume and number": lambda table: our_labels(table.drop(columns=["group", "id"])),
        "pandas, the same normalised title and year": pandas_key,
        "rensa, on the joined columns": lambda table: rensa_labels(table[FIELDS].agg(" ".join, axis=1)),
    }
    rows = []
    for name, method in methods.items():
        scores = np.array([pairwise_scores(method(table), list(table["group"])) for table in tables])
        rows.append([name, *scores[:, 0], *scores.mean(axis=0)])
    print_table(["pairwise F1", *BIBLIOGRAPHIES, "mean", "mean precision"], rows)


def products(data: str, split: str = "test") -> None:
    """Match one shop's products with another's. Each has a name and two more fields."""

    def table(texts: Iterable[str]) -> pd.DataFrame:
        return pd.DataFrame([f"{text}||".split("|")[:3] for text in texts], columns=["name", "details", "price"])

    thresholds, rows = (0.7, 0.5, 0.3, 0.1), []
    for name in ("abt-buy", "amazon-google"):
        catalogue = table(lines(data, f"search/{name}/documents.txt*"))
        answers, texts = zip(*(line.split("\t") for line in lines(data, f"search/{name}/{split}.tsv")), strict=True)
        true = [{int(item.split(":")[0]) for item in answer.replace(",", " ").split()} for answer in answers]
        cells = []
        for threshold in thresholds:
            found = multivec.duplicates(table(texts), catalogue, threshold, column="name", progress=False)
            right = sum(row["match row"] in true[row["row"]] for row in found)
            cells.append(f"{100 * right / max(len(found), 1):.0f} / {100 * right / len(true):.0f}")
        joined = np.mean(~multivec.duplicates(catalogue, progress=False).kept)
        rows.append([name, *cells, f"{joined:.1%}"])
    header = ["precision / recall by name", *(f"threshold {t}" for t in thresholds), "joined within one shop"]
    print_table(header, rows)


def planted(data: str) -> None:
    """Plant edited copies among sentences that all differ. One edit changes a word, or in Chinese a character."""
    sentences: dict[str, list[str]] = {}
    for line in lines(data, "classify/languages.train.tsv*"):
        lang, sentence = line.split("\t")
        sentences.setdefault(lang, []).append(sentence)

    rows = []
    for name, lang, footer in PLANTED:
        chance, texts, space = random.Random(0), sentences[lang], "" if name == "Chinese" else " "
        sources = chance.sample(range(len(texts)), 200)
        pieces = [text.split() if space else list(text) for text in texts]
        for source in sources:
            copy = pieces[source].copy()
            copy[chance.randrange(len(copy))] = chance.choice(chance.choice(pieces))
            pieces.append(copy)
        true = [*range(len(texts)), *sources]
        texts = [
            space.join(own) + (footer if source % 10 == 0 else "") for own, source in zip(pieces, true, strict=True)
        ]
        rows.append([name, *pairwise_scores(our_labels(texts), true), *pairwise_scores(rensa_labels(texts), true)])
    print_table(["planted copies", "F1", "precision", "rensa's F1", "rensa's precision"], rows)


def europarl(data: str, count: int) -> list[str]:
    return list(islice(lines(data, "europarl/part1.en.xz"), count))


def speed(data: str) -> None:
    texts = europarl(data, LINE_COUNT)
    methods: dict[str, Callable[[list[str]], Any]] = {
        "MultiVec": lambda texts: multivec.duplicates(texts, progress=False),
        "rensa's deduplicator": rensa_labels,
        "rensa's rho flags, without groups": rensa_flags,
        "pandas, exact copies only": lambda texts: pd.Series(texts).str.lower().duplicated(),
    }
    rows = []
    for name, method in methods.items():
        method(texts[:2000])  # This loads the libraries and the kernels.
        times = []
        for _ in range(5):
            gc.collect()
            start = time.perf_counter(), time.process_time()
            method(texts)
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        rows.append([name, *(f"{seconds:.2f}" for seconds in np.median(times, axis=0))])
    print_table([f"{LINE_COUNT:,} lines, {os.cpu_count()} cores", "seconds", "CPU seconds"], rows)


def exact_similarities(rows: WeightedRows, checked: np.ndarray) -> Iterator[np.ndarray]:
    """Compare each checked row with every row, by the formulas of `similarity.py` but without its code."""
    row_count, column_count = rows.rarities.shape
    weights = sparse.csr_array((rows.weights, *rows.features), (row_count, len(rows.kinds)))
    by_feature = weights.tocsc()
    # Multiplying by this matrix sums weights by their column and kind.
    slots = np.eye(column_count * KIND_COUNT, dtype=np.float32)[rows.column_of_feature * KIND_COUNT + rows.kinds]
    totals = (weights @ slots).reshape(row_count, column_count, KIND_COUNT)
    replacement_factors = np.where(rows.holds_names, constants.REPLACED_NAME_FACTOR, constants.REPLACED_WORD_FACTOR)
    for row in checked:
        own = weights[[row]]
        common = by_feature[:, own.indices]
        own_weights = np.repeat(own.data, np.diff(common.indptr))
        shared, others_part, own_part = (
            (sparse.csc_array((values, common.indices, common.indptr), common.shape) @ slots[own.indices]).reshape(
                totals.shape
            )
            for values in (np.minimum(common.data, own_weights), common.data, own_weights)
        )
        conflicts = np.minimum(totals - others_part, totals[row] - own_part)
        union = (
            np.einsum("rck->rc", totals + totals[row] - shared) + constants.NUMBER_CONFLICT * conflicts[..., NUMERIC]
        )
        similarity = np.einsum("rck->rc", shared) / np.maximum(union, 1e-9)
        has_replaced_word = np.minimum(conflicts[..., WORD_START], conflicts[..., WORD_END]) > 1e-3
        similarity *= np.where(has_replaced_word & (column_count > 1), replacement_factors, 1)

        rarity = np.maximum(rows.rarities, rows.rarities[row])
        is_empty = np.minimum(rows.rarities, rows.rarities[row]) == 0
        weight = np.where(is_empty, constants.EMPTY_CELL_WEIGHT * rarity, rarity * similarity + 1 - similarity)
        similarity = np.where(is_empty, constants.EMPTY_CELL_SIMILARITY, similarity.clip(constants.MIN_CELL_SIMILARITY))
        total = np.maximum(weight.sum(axis=1), 1e-9)
        divisor = np.minimum(total * np.maximum(total / constants.FORGIVING_WEIGHT, 1), constants.MAX_DIVISOR)
        yield np.exp((weight * np.log(similarity)).sum(axis=1) / divisor)


def missed_pairs(columns: list[list[str]]) -> list[object]:
    """Count the last rows that are similar to an earlier original, and the share of them that got no match."""
    start = time.process_time()
    rows, _ = weigh([column_features(column) for column in columns])
    row_count = len(rows.rarities)
    with multivec.quiet():
        is_original = find_matches(rows, np.arange(row_count), THRESHOLD).originals < 0
    seconds = time.process_time() - start
    # A row that got a match has a true pair, since its similarity was computed. Only the others need the reference.
    last_rows = np.arange(max(row_count - CHECKED_ROWS, 0), row_count)
    unmatched = last_rows[is_original[last_rows] & rows.rarities[last_rows].any(axis=1)]
    similarities = zip(unmatched, exact_similarities(rows, unmatched), strict=True)
    missed = sum((similarity[:row][is_original[:row]] >= THRESHOLD).any() for row, similarity in similarities)
    pairs = missed + np.count_nonzero(~is_original[last_rows])
    return [f"{len(columns[0]):,}", f"{pairs:,}", f"{100 * missed / max(pairs, 1):.1f}%", seconds]


def with_edited_copies(columns: list[list[str]], edit: Callable[[str], str]) -> list[list[str]]:
    """Append copies of random rows, with `edit` applied to one cell or, in a table, to two."""
    chance, rows = random.Random(0), list(zip(*columns, strict=True))
    for row in chance.sample(rows, CHECKED_ROWS):
        edited = chance.sample(range(len(row)), min(len(row), 2))
        rows.append(tuple(edit(cell) if index in edited else cell for index, cell in enumerate(row)))
    return [list(column) for column in zip(*rows, strict=True)]


def missed(data: str) -> None:
    chance, texts = random.Random(0), europarl(data, LINE_COUNT)
    words = sorted({word for text in texts for word in text.split() if word.isalpha() and len(word) > 3})

    def replace_words(text: str) -> str:
        """Replace about a tenth of the words, which puts many pairs near the threshold."""
        return " ".join(chance.choice(words) if chance.random() < 0.1 else word for word in text.split())

    def make_typo(cell: str) -> str:
        at = chance.randrange(len(cell) + 1)
        return "" if chance.random() < 0.15 else cell[:at] + cell[at + 1 :]

    def draw(values: Sequence[str], count: int) -> list[str]:
        """Draw from `count` of the values by Zipf's law, as names are distributed."""
        return chance.choices(chance.sample(values, count), 1 / np.arange(10, count + 10), k=LINE_COUNT)

    template = "Dear {} {}, your order of {} and {} has left our store in {} with {} and should reach you by {} in {}."
    filled_in = [template.format(*fields) for fields in zip(*(draw(words, 3000) for _ in range(8)), strict=True)]
    names = [f"{first} {last}" for first, last in zip(draw(words, 2000), draw(words, 10_000), strict=True)]
    streets = [f"{chance.randrange(1, 200)} {street} Street" for street in draw(words, 5000)]
    phones = [f"555 {chance.randrange(10**7):07}" for _ in names]
    inputs = {
        "Europarl": with_edited_copies([texts], replace_words),
        "texts of one template": with_edited_copies([filled_in], replace_words),
        "names": with_edited_copies([names], make_typo),
        "customers, 4 columns": with_edited_copies([names, streets, draw(words, 300), phones], make_typo),
    }
    inputs |= {name: [list(bibliography(data, name)[field]) for field in FIELDS] for name in BIBLIOGRAPHIES}
    rows = ([name, *missed_pairs(columns)] for name, columns in inputs.items())
    print_table(["input", "rows", "pairs checked", "missed", "CPU seconds"], rows)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (quality, products, planted, speed, missed)}
    for part_name in sys.argv[2:] or parts:
        parts[part_name](sys.argv[1])
