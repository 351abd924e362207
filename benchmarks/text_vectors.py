"""Text vectors from documents, from related pairs and from a static model, beside bm25s and pretrained models."""

import argparse
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import lines, print_table
from searching import Collection, by_cosine, cpu_seconds, ndcg, with_bm25s

import multivec
from multivec import evaluation

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# A method gives the rankings of a collection's queries, or None if it does not apply to the collection.
Method = Callable[[Collection], Any]


def ranked(embed: Callable[[list[str]], np.ndarray], collection: Collection) -> np.ndarray:
    return by_cosine(embed(list(collection.queries)), embed(collection.documents))


def by_bm25s(collection: Collection) -> list[Any]:
    return list(map(with_bm25s(collection.documents, collection.lang, "numpy"), collection.queries))


def exported(collection: Collection) -> np.ndarray:
    from model2vec import StaticModel

    with tempfile.TemporaryDirectory() as scratch:
        collection.model().export(Path(scratch, "export"), format="model2vec")
        return ranked(StaticModel.from_pretrained(Path(scratch, "export")).encode, collection)


def in_english(method: Method) -> Method:
    return lambda collection: method(collection) if collection.lang == "en" else None


def methods(options: argparse.Namespace) -> dict[str, Method]:
    def adapted(collection: Collection) -> np.ndarray:
        model = multivec.train(multivec.Text(collection.documents, lang="en"), init=options.static, progress=False)
        return ranked(model.embed, collection)

    chosen: dict[str, Method] = {
        "documents": lambda collection: ranked(collection.model().embed, collection),
        "with pairs": lambda collection: (
            ranked(collection.model(with_pairs=True).embed, collection) if collection.has_pairs else None
        ),
        "exported": exported,
        "word vectors": lambda collection: ranked(partial(collection.model().embed, method="idf"), collection),
        "bm25s": by_bm25s,
    }
    if options.static:
        chosen["from static"] = in_english(adapted)
        chosen["static"] = in_english(partial(ranked, multivec.load(options.static).embed))
    if options.minilm:
        from sentence_transformers import SentenceTransformer

        chosen["MiniLM"] = in_english(partial(ranked, SentenceTransformer(MINILM, device="cpu").encode))
    return chosen


def retrieval(collections: list[Collection], chosen: dict[str, Method]) -> Iterator[list[object]]:
    """Each cell has nDCG@10, and the CPU seconds of training, encoding and ranking."""
    scores = np.full((len(collections), len(chosen)), np.nan)
    for collection, row in zip(collections, scores, strict=True):
        cells: list[object] = [collection.folder.name]
        for column, method in enumerate(chosen.values()):
            rankings, seconds = cpu_seconds(method, collection)
            if rankings is not None:
                row[column] = ndcg(rankings, collection.relevant)
            cells.append(None if rankings is None else f"{row[column]:.1f} ({seconds:.0f} s)")
        yield cells
    groups = {
        "all": [True] * len(collections),
        "English": [collection.lang == "en" for collection in collections],
        "with pairs": [collection.has_pairs for collection in collections],
    }
    for name, members in groups.items():
        if any(members):
            means = scores[members].mean(axis=0)
            yield [f"mean of {sum(members)}: {name}", *(None if np.isnan(mean) else mean for mean in means)]


def general_knowledge(data: Path, static: Path, split: str) -> Iterator[list[object]]:
    news = [line.split("\t", 1)[1] for line in lines(data, "cldc-news5/en.tsv.xz")]
    adapted = multivec.train(multivec.Text(news, lang="en"), init=static, progress=False)
    for name, model in {"static": multivec.load(static), "adapted to BBC news": adapted}.items():
        yield [name, 100 * evaluation.similarity(model, data / f"stsb/en.{split}.tsv").spearman]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--collections", default="*", help="a pattern for the folders of DATA/search")
    parser.add_argument("--static", type=Path, help="the folder of a static model")
    parser.add_argument("--minilm", action="store_true", help="download MiniLM, which needs sentence-transformers")
    parser.add_argument("--models", type=Path, help="a folder that keeps the trained models for `searching.py`")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # A few documents have no word.

    chosen = methods(options)
    with tempfile.TemporaryDirectory() as scratch:
        folders = sorted((options.data / "search").glob(options.collections))
        collections = [Collection(folder, options.split, options.models or Path(scratch)) for folder in folders]
        print_table(["collection", *chosen], retrieval(collections, chosen))
    if options.static:
        print_table(["model", "STS Benchmark"], general_knowledge(options.data, options.static, options.split))


if __name__ == "__main__":
    main()
