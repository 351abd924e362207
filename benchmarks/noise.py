"""Precision and recall of `score` for each kind of noise, with a model trained on the noisy corpus itself."""

import argparse
import json
import random
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from common import lines, print_table, timed

import multivec
from multivec.data.io.naming import name_languages
from multivec.engines.alignment.calibration import fit_coefficients
from multivec.engines.alignment.vector_lexicon import COEFFICIENTS, VectorLexicon
from multivec.engines.corpus.encode import encode

SHARES = {"shifted": 0.1, "cut off": 0.06, "copied": 0.03, "third language": 0.03, "swapped": 0.03}
HELD_OUT = 5000


def spoil(pairs, french, seed, share):
    """(kind, first, second) for each pair. `french` holds true English-French pairs: right, but in a third language."""
    chance, rows = random.Random(seed), []
    for number, pair in enumerate(pairs):
        kind = chance.choices(["good", *SHARES], [sum(SHARES.values()) * (1 / share - 1), *SHARES.values()])[0]
        sides, side = list(pair), chance.randrange(2)
        if kind == "shifted":
            sides[1] = pairs[number - 1][1]
        elif kind == "cut off":
            words = sides[side].split()
            sides[side] = " ".join(words[: max(1, int(len(words) * chance.uniform(0.3, 0.7)))])
        elif kind == "copied":
            sides = [sides[side]] * 2
        elif kind == "third language":
            sides = french[number % len(french)]
        elif kind == "swapped":
            sides.reverse()
        rows.append(("good" if tuple(sides) == pair else kind, *sides))
    return rows


def test_sets(data, lang, size, share):
    def pairs(pattern, other):
        return zip(lines(data, pattern.format("en")), lines(data, pattern.format(other)), strict=False)

    corpus = list(dict.fromkeys(pairs(f"parallel-en-{lang}/*.{{}}.xz", lang)))
    random.Random(1).shuffle(corpus)
    held, corpus = corpus[:HELD_OUT], corpus[HELD_OUT : HELD_OUT + size]
    french = list(islice(pairs("europarl/part1.{}.xz", "fr"), HELD_OUT + size))
    news = [list(pairs("retrieval/newstest2013.{}", other)) for other in (lang, "fr")]
    return {
        "trained on": spoil(corpus, french[HELD_OUT:], 1, share),
        "held out": spoil(held, french, 2, share),
        "newstest2013": spoil(*news, 3, share),  # in its own order, so a shifted line is on the same topic
    }


def calibration_error(scores, good):
    bins = np.minimum(scores * 10, 9).astype(int)
    return np.abs(np.bincount(bins, scores - good)).sum() / len(scores)


def measure(model, name, rows):
    """A pair is dropped below 0.5. A kind's precision counts every good pair that is dropped against that kind."""
    kinds = np.array([row[0] for row in rows])
    scores, seconds = timed(lambda: np.array(list(model.score([row[1:] for row in rows]))))
    good, dropped = kinds == "good", scores < 0.5
    cells = []
    for noise in [*(kinds == kind for kind in SHARES), ~good]:
        caught = (dropped & noise).sum()
        cells.append(f"{100 * caught / (caught + (dropped & good).sum()):.1f} / {100 * caught / noise.sum():.1f}")
    return name, *cells, 100 * np.mean(~dropped[good]), 100 * calibration_error(scores, good), int(len(rows) / seconds)


def refit(model, rows):
    """Write the coefficients that serve models without tables, from good pairs that the model has not seen."""
    pairs = multivec.Parallel([row[1:] for row in rows if row[0] == "good"], langs=model.languages)
    with tempfile.TemporaryDirectory() as folder:
        corpus = encode(
            name_languages([pairs]), Path(folder), tokenizer=model.space.tokenizer, threads=1, max_words=10**6
        )
        langs = tuple(sorted(model.languages))  # the order in which `score` takes two languages that have no table
        lexicon = VectorLexicon([model.space.lookup(lang) for lang in langs])
        unfitted = replace(lexicon.scorer, coefficients={})
        fitted = fit_coefficients(unfitted, corpus.bitexts([langs])[langs], [lexicon] * 2, threads=1).coefficients
    entries = (f'  "{name}": {json.dumps(row.round(2).tolist())}' for name, row in fitted.items())
    COEFFICIENTS.write_text("{\n" + ",\n".join(entries) + "\n}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--lang", default="de", choices=["de", "ru"])
    parser.add_argument("--pairs", type=int, default=100_000, help="to train on")
    parser.add_argument("--share", type=float, default=0.25, help="of the pairs that are spoilt")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--paper", action="store_true", help="train with preset=paper, which learns no word links")
    parser.add_argument(
        "--refit", action="store_true", help="like --paper, but first rewrite the package's " + COEFFICIENTS.name
    )
    options = parser.parse_args()
    sets = test_sets(options.data, options.lang, options.pairs, options.share)
    corpus = multivec.Parallel([row[1:] for row in sets["trained on"]], langs=("en", options.lang))
    preset = "paper" if options.paper or options.refit else None
    model = multivec.train(
        corpus, preset=preset, epochs=options.epochs, threads=options.threads, seed=1, progress=False
    )
    if options.refit:
        refit(model, sets["held out"])
    if pair := model.space.pairs.get(("en", options.lang)):
        print(f"Training estimates {sum(pair.scorer.noise):.1%} of noise.")
    print("Precision / recall of dropping the pairs that score below 0.5, in percent.\n")
    header = ["pairs", *SHARES, "all noise", "good kept", "calibration error", "pairs a second"]
    print_table(header, (measure(model, name, rows) for name, rows in sets.items()))


if __name__ == "__main__":
    main()
