"""Alignment error on Hansards, and time, beside eflomal; and on XL-WA.

Both learn from the first pairs of Europarl English-French followed by the 447 lower-cased test pairs. The first 37 of
those were development data for MultiVec, so the error on the other 410 is given too.
"""

import argparse
import re
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from common import lines, prepared, print_table, timed

import multivec
from multivec.base.system.machine import usable_cores
from multivec.data.io.naming import name_languages
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment.em import fit_table
from multivec.engines.bitext.align import align
from multivec.engines.corpus.encode import encode

DEVELOPMENT = 37


def parse(text, separators="-", first=0):
    return {(int(i) - first, int(j) - first) for i, j in re.findall(rf"(\d+)[{separators}](\d+)", text)}


def error_rate(found, gold):
    right = total = 0
    for links, text in zip(found, gold, strict=True):
        sure, possible = parse(text, "-", 1), parse(text, "p-", 1)
        right += len(set(links) & sure) + len(set(links) & possible)
        total += len(links) + len(sure)
    return 100 * (1 - right / total)


def ours(files, test, tokenizer, threads):
    """Only the aligner is trained: word vectors and the scorer play no part in the links."""
    with tempfile.TemporaryDirectory() as folder:
        pairs = multivec.Parallel(*files, langs=("en", "fr"))
        corpus = encode(
            name_languages([pairs]), Path(folder), tokenizer=tokenizer, threads=threads, max_words=5_000_000
        )
        learned = {
            langs: LanguagePair(fit_table(text, None, threads), None) for langs, text in corpus.bitexts().items()
        }
    languages = {lang: Language.of(Vocabulary([]), np.empty((0, 1), np.float32)) for lang in ("en", "fr")}
    return list(
        align(Space(languages, tokenizer, pairs=learned), multivec.Parallel(test, langs=("en", "fr")).open("spaces"))
    )


def eflomal_links(files, count):
    import eflomal

    outputs = [f"{files[0]}.{direction}" for direction in ("forward", "reverse")]
    with files[0].open(encoding="utf-8") as first, files[1].open(encoding="utf-8") as second:
        eflomal.Aligner().align(first, second, links_filename_fwd=outputs[0], links_filename_rev=outputs[1])
    forward, reverse = ([parse(text) for text in Path(path).read_text().splitlines()[-count:]] for path in outputs)
    return {"forward": forward, "reverse": reverse, "intersection": list(map(set.intersection, forward, reverse))}


def rows(options, folder):
    test = [[text.lower() for text in lines(options.data, f"gold-align/hansards.{lang}")] for lang in ("en", "fr")]
    gold, pairs = list(lines(options.data, "gold-align/hansards.gold")), list(zip(*test, strict=True))

    def write(name, *sides):
        files = [folder / f"{name}.{lang}" for lang in ("en", "fr")]
        for path, texts in zip(files, sides, strict=True):
            path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        return files

    def row(name, found, seconds):
        return name, error_rate(found, gold), error_rate(found[DEVELOPMENT:], gold[DEVELOPMENT:]), seconds

    paths = [prepared(options.data, f"en-fr.{lang}") for lang in ("en", "fr")]
    europarl = [list(islice(lines(path.parent, path.name), options.pairs)) for path in paths]
    seen = write("seen", europarl[0] + test[0], europarl[1] + test[1])
    ours(write("warm", *test), pairs, "unicode", 1)  # compiles
    for name, files, tokenizer in (
        ("MultiVec", seen, "unicode"),
        ("MultiVec, tokenizer=spaces", seen, "spaces"),
        ("MultiVec, test pairs not trained on", write("unseen", *europarl), "unicode"),
    ):
        yield row(name, *timed(partial(ours, files, pairs, tokenizer, options.threads)))
    if not options.no_peer:
        results, seconds = timed(lambda: eflomal_links(seen, len(gold)))
        yield from (row(f"eflomal, {name}", found, seconds) for name, found in results.items())


def xlwa(data, lang):
    """Learned from the language's 1,350 pairs, without their links."""
    splits = [
        [line.split("\t") for line in lines(data, f"align-xlwa/{lang}.{name}.tsv")] for name in ("train", "dev", "test")
    ]
    model = multivec.train(
        multivec.Parallel([row[:2] for rows in splits for row in rows], langs=("en", lang)), epochs=1, progress=False
    )
    found, gold = list(map(set, model.align([row[:2] for row in splits[2]]))), [parse(row[2]) for row in splits[2]]
    right, made, wanted = (sum(map(len, sets)) for sets in (map(set.intersection, found, gold), found, gold))
    return lang, 100 * (1 - 2 * right / (made + wanted)), 100 * made / wanted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--pairs", type=int, default=100_000, help="of Europarl")
    parser.add_argument("--threads", type=int, default=usable_cores(), help="for MultiVec")
    parser.add_argument("--no-peer", action="store_true", help="leave eflomal out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(["aligner", "error, 447 pairs", "error, last 410", "seconds"], rows(options, Path(folder)))
    print_table(
        ["XL-WA", "error", "links for 100 gold ones"], (xlwa(options.data, lang) for lang in ("es", "hu", "ru"))
    )


if __name__ == "__main__":
    main()
