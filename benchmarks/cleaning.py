"""`multivec clean` on real memories and on planted errors, and `score` on a web crawl. All figures are percentages."""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import general_model, lines, print_table, timed
from planting import GROSS_ERRORS, MEANING_ERRORS, QUANTITY_ERRORS, plant
from sklearn.metrics import roc_auc_score

import multivec

Pairs = list[tuple[str, str]]

SOUND_MEMORIES = ["gnucash.en-tr", "postgres.en-zh", "tico19.en-hi"]
QUANTITY_KINDS = ["other number", "x1000", "days>months", "month"]
MEANING_KINDS = ["name", "negation", "opposite", "last clause"]
SUBTLE_ERRORS = QUANTITY_ERRORS | MEANING_ERRORS
SIZE = 6000  # pairs of a larger corpus


def table(data: Path, name: str) -> Pairs:
    return [tuple(line.split("\t")) for line in lines(data, name)]


def two_files(data: Path, pattern: str, lang: str, start: int = 0) -> Pairs:
    pairs = list(zip(lines(data, pattern.format("en")), lines(data, pattern.format(lang)), strict=True))
    return pairs[start : start + SIZE]


def development_memories(data: Path) -> Iterator[tuple[str, str, Pairs]]:
    for lang, start in (("de", 10_000), ("ru", 10_000), ("zh", 0)):
        yield f"wmt-news.en-{lang}", lang, two_files(data, f"parallel-en-{lang}/wmt-news.{{}}.xz", lang, start)
    yield "tico19.en-ru", "ru", two_files(data, "parallel-en-ru/tico19.{}.xz", "ru")
    yield "newstest2013.en-fr", "fr", two_files(data, "retrieval/newstest2013.{}", "fr")
    for lang in ("cs", "ko"):
        yield f"install-guide.en-{lang}", lang, table(data, f"memories/install-guide.en-{lang}.tsv.xz")


def test_memories(data: Path) -> Iterator[tuple[str, str, Pairs]]:
    for name in SOUND_MEMORIES:
        yield name, name[-2:], table(data, f"memories/{name}.tsv.xz")


def clean(pairs: Pairs, lang: str) -> multivec.Cleaned:
    return multivec.clean(multivec.Parallel(pairs, langs=("en", lang)), keep=["duplicate"])


def is_flagged(cleaned: multivec.Cleaned) -> np.ndarray:
    return ~cleaned.kept | cleaned.review


def real_memory(name: str, lang: str, pairs: Pairs) -> list[object]:
    """Clean a memory as it is, with a stretch of it shifted by one line, and with subtle errors planted in it."""
    cleaned = clean(pairs, lang)
    rejected = sum(count for reason, count in cleaned.counts.items() if reason != "untranslated")
    stretch = range(1000, 1200)
    shifted = [(source, pairs[row + 1][1] if row in stretch else target) for row, (source, target) in enumerate(pairs)]
    planted, kinds = plant(pairs, lang, SUBTLE_ERRORS, 0.04, seed=1)
    flagged = is_flagged(clean(planted, lang))
    caught = [100 * flagged[kinds == kind].mean() if (kinds == kind).sum() >= 5 else None for kind in SUBTLE_ERRORS]
    stretch_rejected = 100 * np.mean(~clean(shifted, lang).kept[stretch])
    return [name, f"{100 * rejected / len(pairs):.2f}", 100 * cleaned.review.mean(), stretch_rejected, *caught]


def medical_memory(data: Path) -> list[object]:
    """The French TICO-19 has a misaligned stretch of its own, and comes with a file of planted errors."""
    pairs = table(data, "memories/tico19.en-fr.tsv.xz")
    cleaned = clean(pairs, "fr")
    in_stretch = int(np.convolve(~cleaned.kept, np.ones(300), "valid").max())
    planted, kinds = list(pairs), np.full(len(pairs), "good", object)
    for row, source, target, kind in table(data, "memories/planted.en-fr.tsv"):
        planted[int(row) - 1], kinds[int(row) - 1] = (source, target), kind
    flagged = is_flagged(clean(planted, "fr"))
    groups = [QUANTITY_KINDS, MEANING_KINDS, *([kind] for kind in QUANTITY_KINDS + MEANING_KINDS)]
    return [in_stretch, *(100 * flagged[np.isin(kinds, group)].mean() for group in groups)]


def software_memory(data: Path, lang: str, seed: int) -> list[object]:
    pairs, kinds = plant(table(data, f"software/en-{lang}.tsv.xz"), lang, GROSS_ERRORS, 0.02, seed)
    cleaned, seconds = timed(lambda: clean(pairs, lang))
    is_good, flagged = kinds == "good", is_flagged(cleaned)
    caught = [100 * flagged[kinds == kind].mean() for kind in GROSS_ERRORS]
    return [f"en-{lang}", 100 * cleaned.kept[is_good].mean(), 100 * np.mean(~flagged[is_good]), *caught, seconds]


def crawl(model: multivec.Model, data: Path, split: str) -> list[object]:
    """Score valid and free translations against misaligned pairs and wrong languages."""
    rows = [row for row in table(data, f"crawl/en-de.{split}.tsv") if row[2] in ("V", "F", "A", "L")]
    scores = np.array(list(model.score([row[:2] for row in rows], "en", "de")))
    is_good = np.array([row[2] in ("V", "F") for row in rows])
    good, bad = scores[is_good], scores[~is_good]
    shares = [np.mean(bad < np.quantile(good, 0.08)), np.mean(good >= 0.5), np.mean(bad < 0.5)]
    return [100 * roc_auc_score(is_good, scores), *(100 * share for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="a model of all of parallel-en-de; by default it is trained")
    parser.add_argument("--dev", action="store_true", help="use the development data, on which the constants were set")
    parser.add_argument(
        "--tables", nargs="+", default=["real", "software", "crawl"], choices=["real", "software", "crawl"]
    )
    options = parser.parse_args()
    data = options.data
    if "real" in options.tables:
        memories = development_memories(data) if options.dev else test_memories(data)
        header = ["memory", "rejected", "for review", "shifted stretch rejected", *SUBTLE_ERRORS]
        print_table(header, (real_memory(*memory) for memory in memories))
        if not options.dev:
            header = ["rejects in the stretch", "quantities", "meaning", *QUANTITY_KINDS, *MEANING_KINDS]
            print_table(header, [medical_memory(data)])
    if "software" in options.tables:
        header = ["memory", "good kept", "good neither rejected nor listed", *GROSS_ERRORS, "seconds"]
        print_table(header, (software_memory(data, lang, int(options.dev)) for lang in ("de", "ja")))
    if "crawl" in options.tables:
        header = ["area under the curve", "bad dropped with 92% of good kept", "good kept at 0.5", "bad dropped at 0.5"]
        print_table(header, [crawl(general_model(data, options.model), data, "dev" if options.dev else "test")])


if __name__ == "__main__":
    with multivec.quiet(), warnings.catch_warnings(action="ignore"):
        main()
