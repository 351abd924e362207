"""`terms` against a dictionary's noun phrases, and `lexicon` against MUSE. It can also print entries to judge."""

import argparse
import random
import re
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import general_model, lines, print_table, timed

import multivec
from multivec.base.system import progress

MEMORIES = {
    "cs": "memories/install-guide.en-cs.tsv.xz",
    "de": "software/en-de.tsv.xz",
    "ja": "software/en-ja.tsv.xz",
    "ko": "memories/install-guide.en-ko.tsv.xz",
}
# The 50 commonest nouns of the two installation guides. Names, abbreviations and words that are mostly verbs were left
# out of the frequency list by a language model.
GUIDE_NOUNS = """
system installation installer boot partition file network disk device section package information software program
hardware default user parameter option example kernel server image configuration firmware command menu case question
time partitioning setting name computer support list mail driver space desktop volume root memory language drive value
license task method data
"""


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def dictionary(data: Path, name: str, spelling=str) -> dict[str, set[str]]:
    found = defaultdict(set)
    for word, translation in (line.split("\t") for line in lines(data, name)):
        found[spelling(word)].add(translation)
    return found


def terms(data: Path, split: str) -> list[object]:
    """The terms are not given. Every one counts, found or not, and only its first translation."""
    sides = (lines(data, f"parallel-en-de/*.{lang}.xz") for lang in ("en", "de"))
    glossary, seconds = timed(lambda: multivec.terms(multivec.Parallel(*sides, langs=("en", "de"))))
    gold = dictionary(data, f"dict-terms/en-de.{split}.tsv", plain)
    found = {plain(entry.term): entry.translation for entry in reversed(glossary)}
    right = [term for term in gold if plain(found.get(term, "")) in map(plain, gold[term])]
    shares = [term in found for term in gold], [term in right for term in gold], [found[t] in gold[t] for t in right]
    return [f"{len(found):,}", *(100 * np.mean(share) for share in shares), seconds]


def lexicon(model: multivec.Model, data: Path, lang: str, to: str, split: str) -> float:
    """Of the words that occur at least 5 times, and have a translation that does."""
    first, second = (
        {w for w, n in zip(v.words, v.counts, strict=True) if n >= 5}
        for v in (model.space.languages[name].vocabulary for name in (lang, to))
    )
    gold = {
        word: found
        for word, found in dictionary(data, f"dict-muse/{lang}-{to}.{split}.tsv").items()
        if word in first and found & second
    }
    return 100 * np.mean([translation in gold[word] for word, translation, _ in model.lexicon(lang, to, gold)])


def print_sample(data: Path, lang: str, seed: int) -> None:
    """Print random entries to judge. For an installation guide, also print the entries of its commonest nouns."""
    pairs = (line.split("\t") for line in lines(data, MEMORIES[lang]))
    glossary = multivec.terms(multivec.Parallel(pairs, langs=("en", lang)))
    print(f"100 of {len(glossary):,} entries")
    for entry in random.Random(seed).sample(glossary, 100):
        print(f"{entry.term}\t{entry.translation}\t{entry.score:.2f}")
    if "install-guide" in MEMORIES[lang]:
        best = {entry.term.lower(): entry.translation for entry in reversed(glossary)}
        print("\nThe commonest nouns")
        for noun in GUIDE_NOUNS.split():
            print(f"{noun}\t{best.get(noun, '(no entry)')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="of all of parallel-en-de; by default it is trained")
    parser.add_argument("--dev", action="store_true", help="the development files, and another sample")
    parser.add_argument(
        "--sample", choices=MEMORIES, help="only print entries to judge, from the memory in that language"
    )
    options = parser.parse_args()
    with progress.shown(False), warnings.catch_warnings(action="ignore"):
        if options.sample:
            print_sample(options.data, options.sample, 4 if options.dev else 5)
        else:
            header = ["terms", "listed", "right", "of those in the right case", "seconds"]
            print_table(header, [terms(options.data, "dev" if options.dev else "test")])
            general, split = general_model(options.data, options.model), "train" if options.dev else "test"
            row = [lexicon(general, options.data, *langs, split) for langs in (("en", "de"), ("de", "en"))]
            print_table(["lexicon, en>de", "de>en"], [row])
