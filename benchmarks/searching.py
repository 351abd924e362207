"""Search on SciFact, across languages and among a million texts; and what `compact` costs."""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import glossary
import numpy as np
from common import general_model, lines, measured_command, print_table, timed

import multivec
from multivec import evaluation


def ndcg(found: list, relevant: list[str]) -> float:
    discounts = 1 / np.log2(np.arange(2, 12))
    gains = (
        discounts[: len(own)] @ [name in wanted for name, _ in own] / discounts[: len(wanted)].sum()
        for own, wanted in zip(found, map(str.split, relevant), strict=True)
    )
    return 100 * np.mean(list(gains))


def scifact(data: Path, split: str) -> Iterator[list[object]]:
    ids, texts = zip(*(line.split("\t", 1) for line in lines(data, "scifact/documents.tsv.xz")), strict=True)
    relevant, queries = zip(*(line.split("\t", 1) for line in lines(data, f"scifact/queries.{split}.tsv")), strict=True)
    yield ["index", ndcg(multivec.train(texts).index(texts, ids=ids).search(queries), relevant)]
    model = multivec.train(multivec.Text(texts, ids=ids), documents="dbow")
    yield ["nearest_documents", ndcg(model.nearest_documents(queries), relevant)]
    vectors = model.embed(texts)
    best = np.argsort(-model.embed(queries) @ (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).T)[:, :10]
    yield ["that model's embed", ndcg([[(ids[row], 0) for row in rows] for rows in best], relevant)]


def across(data: Path, model: multivec.Model, start: int = 0) -> Iterator[list[object]]:
    """A document is five lines of news. The query is the six longest words of one line's translation."""
    news = {lang: list(lines(data, f"retrieval/newstest2013.{lang}")) for lang in ("en", "de")}
    for lang, to in (("de", "en"), ("en", "de"), ("en", "en")):
        texts = [" ".join(news[to][at : at + 5]) for at in range(0, 3000, 5)]
        queries = [" ".join(sorted(line.split(), key=len)[-6:]) for line in news[lang][start + 2 :: 5]]
        ids, vectors = list(map(str, range(600))), model.embed(texts, to)
        best = np.argsort(-model.embed(queries, lang) @ (vectors / np.linalg.norm(vectors, axis=1)[:, None]).T)[:, :10]
        by_cosine = ndcg([[(ids[row], 0) for row in rows] for rows in best], ids)
        yield [f"{lang}>{to}", ndcg(model.index(texts, to, ids).search(queries, lang=lang), ids), by_cosine]


def million(data: Path, model: Path, folder: Path) -> list[object]:
    (folder / "texts").write_text("\n".join(islice(lines(data, "europarl/part*.en.xz"), 1_000_000)), "utf-8")
    cost = measured_command("search", model, folder / "texts", "a query", "--lang=en", "--save", folder / "index")
    index, queries = multivec.load(folder / "index"), list(islice(lines(data, "retrieval/newstest2013.en"), 201))
    times = [1000 * timed(lambda query=query: index.search(query))[1] for query in queries][1:]
    return [*cost, *np.percentile(times, [50, 95]), timed(index.duplicates)[1]]


def compact(data: Path, path: Path) -> list[object]:
    model, news = multivec.load(path), [data / f"retrieval/newstest2013.{lang}" for lang in ("en", "de")]
    lexicons = [glossary.lexicon(model, data, *langs, "test") for langs in (("en", "de"), ("de", "en"))]
    kept = 100 * np.mean(np.array(list(model.score(multivec.Parallel(*news)))) >= 0.5)
    command = [sys.executable, "-m", "multivec", "nearest", path, "dog", "--lang=en"]
    seconds = min(timed(lambda: subprocess.run(command, capture_output=True, check=True))[1] for _ in range(3))
    return [
        path.stat().st_size / 1e6,
        evaluation.retrieval(model, multivec.Parallel(*news)).mean,
        *lexicons,
        kept,
        f"{seconds:.2f}",
    ]


if __name__ == "__main__":
    parts = ["scifact", "across", "million", "compact"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--model", type=Path, help="of all of parallel-en-de; by default it is trained")
    parser.add_argument("--dev", action="store_true", help="other queries")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, multivec.quiet(), warnings.catch_warnings(action="ignore"):
        data, full, small = options.data, Path(scratch, "full"), Path(scratch, "small")
        (general := general_model(data, options.model)).save(full)
        if "scifact" in options.only:
            print_table(["SciFact", "nDCG at 10"], scifact(data, "dev" if options.dev else "test"))
        if "across" in options.only:
            print_table(["news", "nDCG at 10", "by embed"], across(data, general, options.dev))
        if "million" in options.only:
            header = ["seconds to index", "peak MB", "ms a query", "95th percentile", "seconds for duplicates"]
            print_table(header, [million(data, full, Path(scratch))])
        if "compact" in options.only:
            general.compacted().save(small)
            header = ["MB", "retrieval", "lexicon en>de", "de>en", "news pairs that score keeps", "seconds for nearest"]
            print_table(header, (compact(data, path) for path in (full, small)))
