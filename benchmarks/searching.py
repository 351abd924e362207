"""Search on 11 collections, across languages and among a million texts, beside bm25s and tantivy; and `compact`."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import glossary
import numpy as np
from common import general_model, lines, print_table, timed

import multivec
from multivec import evaluation

DISCOUNTS = 1 / np.log2(np.arange(2, 12))
STEMMERS = {"en": "english", "de": "german"}
Search = Callable[[str], Any]


def ndcg(rankings: Sequence[Sequence[int]], relevant: Sequence[dict[int, int]]) -> float:
    """nDCG at 10 in percent. `relevant` has the grade of each relevant row, for each query."""

    def gain(grades: Sequence[int]) -> float:
        return DISCOUNTS[: len(grades)] @ grades[:10]

    pairs = zip(rankings, relevant, strict=True)
    scores = [gain([own.get(row, 0) for row in rows]) / gain(sorted(own.values(), reverse=True)) for rows, own in pairs]
    return 100 * float(np.mean(scores))


def ids_of(results: list[list[multivec.Hit]]) -> list[list[Any]]:
    return [[hit.id for hit in hits] for hits in results]


def by_cosine(queries: np.ndarray, texts: np.ndarray) -> np.ndarray:
    return np.argsort(-queries @ (texts / np.linalg.norm(texts, axis=1, keepdims=True).clip(min=1e-9)).T)[:, :10]


class Collection:
    """A folder with documents.txt.xz, dev.tsv and test.tsv, and perhaps pairs.tsv.xz to train on."""

    def __init__(self, folder: Path, split: str, models: Path) -> None:
        self.folder, self.models = folder, models
        self.lang = folder.name[-2:] if folder.name.startswith("xquad") else "en"
        self.documents = list(lines(folder, "documents.txt.xz"))
        grades, self.queries = zip(*(line.split("\t") for line in lines(folder, f"{split}.tsv")), strict=True)
        self.relevant = [dict(map(int, item.split(":")) for item in own.split()) for own in grades]
        self.has_pairs = (folder / "pairs.tsv.xz").exists()

    def model(self, with_pairs: bool = False) -> multivec.Model:
        path = self.models / f"{self.folder.name}{'.pairs' * with_pairs}.multivec"
        if not path.exists():
            sources = [multivec.Text(self.documents, lang=self.lang)]
            if with_pairs:
                pairs = [line.split("\t") for line in lines(self.folder, "pairs.tsv.xz")]
                sources.append(multivec.Related(pairs, lang=self.lang))
            multivec.train(*sources, progress=False).save(path)
        return multivec.Model.load(path)

    def score(self, model: multivec.Model) -> float:
        return ndcg(ids_of(model.index(self.documents).search(self.queries)), self.relevant)


def with_bm25s(texts: list[str], lang: str = "en", backend: str = "numba") -> Search:
    """It stems and drops stop words. Chinese is split into characters and pairs of them."""
    import bm25s
    import Stemmer

    stemmer = Stemmer.Stemmer(STEMMERS.get(lang, "english"))

    def tokenize(texts: list[str], return_ids: bool) -> Any:
        if lang != "zh":
            return bm25s.tokenize(texts, stopwords=lang, stemmer=stemmer, return_ids=return_ids, show_progress=False)
        units = [re.findall(r"[a-z0-9]+|\w", text.lower()) for text in texts]
        return [[*line, *map("".join, pairwise(line))] for line in units]

    index = bm25s.BM25(backend=backend)
    index.index(tokenize(texts, return_ids=True), show_progress=False)
    return lambda query: index.retrieve(tokenize([query], return_ids=False), k=10, show_progress=False)[0][0]


def with_tantivy(texts: list[str]) -> Search:
    """It stems, and keeps no positions. It has no list of stop words, but skips postings by their upper bounds."""
    import tantivy

    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem", index_option="freq").build()
    index = tantivy.Index(schema)
    writer = index.writer(heap_size=1_000_000_000, num_threads=1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, words = index.searcher(), re.compile(r"[^\W_]+").findall
    return lambda query: searcher.search(index.parse_query(" ".join(words(query.lower())), ["text"]), 10, count=False)


def ranking(collections: list[Collection], pairs: bool) -> Iterator[list[object]]:
    table = []
    for collection in collections:
        model, peer = collection.model(), with_bm25s(collection.documents, collection.lang, "numpy")
        by_embed = by_cosine(model.embed(collection.queries), model.embed(collection.documents))
        others = [ndcg(found, collection.relevant) for found in (list(map(peer, collection.queries)), by_embed)]
        with_pairs = collection.score(collection.model(True)) if pairs and collection.has_pairs else None
        table.append([collection.score(model), *others, with_pairs])
        yield [collection.folder.name, *table[-1]]
    yield [f"mean of all {len(table)}", *np.mean([row[:-1] for row in table], axis=0), None]
    if paired := [row for row in table if row[-1] is not None]:
        yield [f"mean of the {len(paired)} with pairs", *np.mean(paired, axis=0)]


def across(data: Path, model: multivec.Model, start: int = 0) -> Iterator[list[object]]:
    """A document is five lines of news. The query is the six longest words of one line's translation."""
    news = {lang: list(lines(data, f"retrieval/newstest2013.{lang}")) for lang in ("en", "de")}
    relevant = [{row: 1} for row in range(600)]
    for lang, to in (("de", "en"), ("en", "de"), ("en", "en")):
        texts = [" ".join(news[to][at : at + 5]) for at in range(0, 3000, 5)]
        queries = [" ".join(sorted(line.split(), key=len)[-6:]) for line in news[lang][start + 2 :: 5]]
        by_search = ids_of(model.index(texts, to).search(queries, lang=lang))
        by_embed = by_cosine(model.embed(queries, lang), model.embed(texts, to))
        yield [f"{lang}>{to}", ndcg(by_search, relevant), ndcg(by_embed, relevant)]


def cpu_seconds(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def speed(name: str, model: multivec.Model, texts: list[str], queries: Sequence[str]) -> Iterator[list[object]]:
    """All times are CPU times. Indexing includes a first query, and each timed query is new to the tool."""
    indexes = []

    def with_multivec(texts: list[str]) -> Search:
        indexes.append(index := model.index(texts, "en"))
        return lambda query: index.search(query, lang="en")

    def ready(build: Callable[[list[str]], Search], texts: list[str]) -> Search:
        search = build(texts)
        search("the first query")
        return search

    for tool, build in (("MultiVec", with_multivec), ("bm25s", with_bm25s), ("tantivy", with_tantivy)):
        search = ready(build, texts[:1000])
        for query in ("zymurgical", "cold water " * 100, "größe"):  # These and the line above compile the kernels.
            search(query)
        search, seconds = cpu_seconds(ready, build, texts)
        times = [1000 * cpu_seconds(search, query)[1] for query in dict.fromkeys(queries)]
        milliseconds = [np.median(times), np.mean(times), np.percentile(times, 95)]
        if build is with_multivec:
            index = indexes[-1]
            indexes[0].add(texts[:100])
            milliseconds += [1000 * cpu_seconds(index.add, texts[:100])[1]]
            milliseconds += [1000 * cpu_seconds(index.remove, range(100))[1]]
        yield [name, tool, seconds, *(f"{value:.2f}" for value in milliseconds), *[None] * (5 - len(milliseconds))]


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
    parts = ["ranking", "pairs", "across", "speed", "million", "compact"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--model", type=Path, help="of all of parallel-en-de; by default it is trained")
    parser.add_argument("--models", type=Path, help="a folder that keeps each collection's models between runs")
    parser.add_argument("--dev", action="store_true", help="other queries")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, multivec.quiet(), warnings.catch_warnings(action="ignore"):
        data, only, full, small = options.data, {*options.only}, Path(scratch, "full"), Path(scratch, "small")
        split, models = "dev" if options.dev else "test", options.models or Path(scratch)
        speed_header = ["texts", "tool", "seconds to index", "ms a query, median", "mean", "95th percentile"]
        speed_header += ["ms to add 100", "ms to remove 100"]
        if only & {"ranking", "pairs"}:
            collections = [Collection(folder, split, models) for folder in sorted((data / "search").iterdir())]
            header = ["nDCG at 10", "search", "bm25s", "embed", "search, with pairs"]
            print_table(header, ranking(collections, "pairs" in only))
        if "speed" in only:
            medquad = Collection(data / "search/medquad", split, models)
            print_table(speed_header, speed("MedQuAD", medquad.model(), medquad.documents, medquad.queries))
        if only & {"across", "million", "compact"}:
            general = general_model(data, options.model)
        if "across" in only:
            print_table(["news", "nDCG at 10", "by embed"], across(data, general, options.dev))
        if "million" in only:
            texts = list(islice(lines(data, "europarl/part*.en.xz"), 1_000_000))
            queries = list(islice(lines(data, "retrieval/newstest2013.en"), 500))
            print_table(speed_header, speed("a million lines", general, texts, queries))
        if "compact" in only:
            general.save(full)
            general.compacted().save(small)
            header = ["MB", "retrieval", "lexicon en>de", "de>en", "news pairs that score keeps", "seconds for nearest"]
            print_table(header, (compact(data, path) for path in (full, small)))
