"""`multivec clean` on a software memory with planted errors, and `score` on a web crawl."""

import argparse
import random
import re
import warnings
from pathlib import Path

import numpy as np
from common import general_model, lines, print_table, timed
from sklearn.metrics import roc_auc_score

import multivec
from multivec.base.system import progress

# Not the product's own patterns, so that what it does not recognise counts against it.
PLACEHOLDER = re.compile(r"%\d*\$?[sdu]\b|%\d|%[A-Z]{3,}|\$\(\w+\)|\$\w+\$|\{\w+\}")
NUMBER = re.compile(r"(?<![%$\d])\d+")


def other_number(text: str, _pairs: list, chance: random.Random) -> str:
    found = chance.choice(list(NUMBER.finditer(text)))
    digits, at = found[0], chance.randrange(len(found[0]))
    changed = digits[:at] + chance.choice("123456789".replace(digits[at], "")) + digits[at + 1 :]
    return (
        text[: found.start()]
        + chance.choice([changed, changed, digits + "0" * bool(int(digits)) or changed])
        + text[found.end() :]
    )


def other_placeholder(text: str, _pairs: list, chance: random.Random) -> str:
    found = chance.choice(list(PLACEHOLDER.finditer(text)))
    return text[: found.start()] + chance.choice(["", "%d" if found[0].endswith("s") else "%s"]) + text[found.end() :]


def cut_off(text: str, _pairs: list, chance: random.Random) -> str:
    return " ".join(text.split()[: round(len(text.split()) * chance.uniform(0.3, 0.6))])


ERRORS = {  # which units can have one, and how it is made
    "changed number": (lambda a, b: NUMBER.search(a) and NUMBER.search(b), other_number),
    "changed placeholder": (lambda a, b: PLACEHOLDER.search(a) and PLACEHOLDER.search(b), other_placeholder),
    "wrong sentence": (lambda a, b: True, lambda _text, pairs, chance: chance.choice(pairs)[1]),
    "cut off": (lambda a, b: len(b.split()) >= 6, cut_off),
    "garbled": (lambda a, b: not b.isascii(), lambda text, *_: text.encode().decode("cp1252", "replace")),
}


def planted(pairs: list, share: float, seed: int) -> tuple[list, np.ndarray]:
    chance, spoilt, kinds = random.Random(seed), list(pairs), ["good"] * len(pairs)
    for kind, (fits, spoil) in ERRORS.items():
        free = [number for number, pair in enumerate(pairs) if kinds[number] == "good" and fits(*pair)]
        for number in chance.sample(free, min(round(share * len(pairs) / len(ERRORS)), len(free) // 2)):
            if (text := spoil(pairs[number][1], pairs, chance)) != pairs[number][1]:
                spoilt[number], kinds[number] = (pairs[number][0], text), kind
    return spoilt, np.array(kinds)


def memory(data: Path, lang: str, seed: int) -> list[object]:
    pairs, kinds = planted([tuple(line.split("\t")) for line in lines(data, f"software/en-{lang}.tsv.xz")], 0.02, seed)
    cleaned, seconds = timed(lambda: multivec.clean(multivec.Parallel(pairs, langs=("en", lang)), keep=["duplicate"]))
    good, short = kinds == "good", np.array([len(first.split()) <= 3 for first, _ in pairs])
    caught = (100 * np.mean(~cleaned.kept[kinds == kind]) for kind in ERRORS)
    return [f"en-{lang}", 100 * cleaned.kept[good].mean(), 100 * cleaned.kept[good & short].mean(), *caught, seconds]


def crawl(model: multivec.Model, data: Path, split: str, noise: float | None) -> list[object]:
    """Valid and free translations against misaligned pairs and wrong languages."""
    rows = [line.split("\t") for line in lines(data, f"crawl/en-de.{split}.tsv")]
    scores = np.array(list(model.score([row[:2] for row in rows], "en", "de", noise=noise)))
    good, bad = (np.array([row[2] in labels for row in rows]) for labels in (("V", "F"), ("A", "L")))
    area = roc_auc_score(good[good | bad], scores[good | bad])
    return [noise and f"{noise:g}", 100 * area, 100 * np.mean(scores[good] >= 0.5), 100 * np.mean(scores[bad] < 0.5)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="of all of parallel-en-de; by default it is trained")
    parser.add_argument("--dev", action="store_true", help="the crawl's development file, and other planted errors")
    options = parser.parse_args()
    with progress.shown(False), warnings.catch_warnings(action="ignore"):
        header = ["memory", "good kept", "of up to three words", *ERRORS, "seconds"]
        print_table(header, (memory(options.data, lang, int(options.dev)) for lang in ("de", "ja")))
        general, split = general_model(options.data, options.model), "dev" if options.dev else "test"
        header = ["noise", "area under the curve", "good kept", "bad dropped"]
        print_table(header, (crawl(general, options.data, split, noise) for noise in (None, 0.25)))
