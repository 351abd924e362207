"""Raw text: word boundaries without spaces, finding words in it with another tool's vectors, and a Japanese lexicon."""

import argparse
import tempfile
import warnings
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

from common import lines, prepared, print_table, tokens

import multivec
from multivec import Parallel, evaluation
from multivec.base.system import progress
from multivec.base.text.tokenizers import locate

TOKENIZERS = ("unicode", "words")


def spans(words: Iterable[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


def boundaries(data: Path) -> None:
    def f1(lang: str, tokenizer: str) -> float:
        right = total = 0
        for text, gold in (line.split("\t") for line in lines(data, f"segment-ud/{lang}.tsv")):
            found, wanted = spans(token.spelling for token in locate(text, tokenizer)), spans(gold.split())
            right, total = right + len(found & wanted), total + len(found) + len(wanted)
        return 200 * right / total

    langs = ("th", "zh", "ja")
    print_table(["word F1", *langs], ([name, *(f1(lang, name) for lang in langs)] for name in TOKENIZERS))


def lookup(data: Path) -> None:
    from gensim.models import Word2Vec

    rows = (line.split("\t") for line in lines(data, "stsb/en.test.tsv"))
    raw = [(first, second, float(score)) for score, first, second in rows]
    tokenised = [(" ".join(tokens(first)), " ".join(tokens(second)), score) for first, second, score in raw]
    corpus = prepared(data, "en-de.en")
    with tempfile.TemporaryDirectory() as folder:
        Word2Vec(corpus_file=str(corpus), workers=2).wv.save_word2vec_format(path := f"{folder}/gensim.vec")
        models = {"gensim's file": multivec.load(path)}
    with corpus.open(encoding="utf-8") as stream:
        models["from token lists"] = multivec.train(line.split() for line in stream)
    print_table(
        ["Spearman on STS", "raw text", "tokenised"],
        (
            [name, *(100 * evaluation.similarity(model, pairs).spearman for pairs in (raw, tokenised))]
            for name, model in models.items()
        ),
    )


def unspaced(data: Path) -> None:
    """A twentieth of each corpus is held out for retrieval."""
    words = ["file", "image", "color", "table", "delete", "print", "window", "select", "layer", "error"]
    corpora = {
        "ja": [tuple(line.split("\t")) for line in lines(data, "software/en-ja.tsv.xz")],
        "zh": list(zip(*(lines(data, f"parallel-en-zh/*.{lang}.xz") for lang in ("en", "zh")), strict=True)),
    }

    def measure(lang: str, tokenizer: str) -> list[object]:
        pairs, langs = corpora[lang], ("en", lang)
        seen = Parallel([pair for number, pair in enumerate(pairs) if number % 20], langs=langs)
        model = multivec.train(seen, tokenizer=tokenizer)
        entries = " ".join(best for _, best, _ in model.lexicon(*langs, words))
        return [lang, tokenizer, evaluation.retrieval(model, pairs[::20], *langs).mean, entries]

    print_table(
        ["English and", "tokenizer", "retrieval", " ".join(words)],
        (measure(lang, tokenizer) for lang in corpora for tokenizer in TOKENIZERS),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (boundaries, lookup, unspaced)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=list(parts))
    options = parser.parse_args()
    with progress.shown(False), warnings.catch_warnings(action="ignore"):
        for name in [options.only] if options.only else parts:
            parts[name](options.data)
