"""Cross-lingual quality: the defaults beside bivec, gensim with an orthogonal map, and a pretrained encoder."""

import argparse
import dataclasses
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import gensim_options, lines, prepared, print_table, timed

import multivec
from multivec import Model, Parallel, evaluation
from multivec.base.system import progress
from multivec.data.space import Space
from multivec.data.vectors.csls import by_csls_both_ways
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import unit
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.evaluation.linear import logistic_regression, predict

PAPER = {"preset": "paper", "architecture": "skipgram", "epochs": 10, "rate": 0.025, "beta": 4}
OURS = {"default": {}, "no-subwords": {"subwords": False}, "paper": PAPER}
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NEWS = "cldc-news5/{}.tsv.xz"


def classification_tasks(lang: str) -> list[tuple[str, str, str, str] | None]:
    """Topics in both directions, and sentiment: the files to learn from and to test on, and their languages."""
    topics = [(NEWS.format(a), NEWS.format(b), a, b) if lang == "de" else None for a, b in (("en", lang), (lang, "en"))]
    books = ("cldc-webis-cls-books/en.train.tsv.xz", f"cldc-webis-cls-books/{lang}.test.tsv.xz", "en", lang)
    return [*topics, books if lang != "ru" else None]


def frequent_words(model: Model) -> Model:
    """Those seen at least 5 times, so that every tool is asked the same words."""
    languages = {}
    for lang, language in model.space.languages.items():
        size = int((language.vocabulary.counts >= 5).sum())
        frequent = language.most_frequent(size)
        languages[lang] = Language.of(frequent.vocabulary, frequent.vectors[:])
    return Model(Space(languages, "unicode"))


def newstest(data: Path, *langs: str) -> list[list[str]]:
    return [list(lines(data, f"retrieval/newstest2013.{lang}")) for lang in langs]


def lexicons(words: Model, lang: str, data: Path) -> list[float]:
    """From English and to it, for a model's `frequent_words`."""
    ways = ("en", lang), (lang, "en")
    return [evaluation.lexicon(words, data / f"dict-muse/{a}-{b}.test.tsv", a, b).precision_at_1 for a, b in ways]


def scores(model: Model, lang: str, data: Path) -> list[object]:
    words, sides = frequent_words(model), newstest(data, "en", lang)
    classes = [
        task and evaluation.classification(words, data / task[0], data / task[1], *task[2:]).accuracy
        for task in classification_tasks(lang)
    ]
    retrieval = evaluation.retrieval(model, zip(*sides, strict=True), "en", lang).mean
    return [
        *lexicons(words, lang, data),
        retrieval,
        *classes,
        f"{3000 / timed(lambda: model.embed(sides[0], 'en'))[1]:,.0f}",
    ]


def gensim_and_map(data: Path, lang: str, settings: multivec.Settings) -> tuple[Model, float]:
    """Skip-gram on each side, then `map` from the training dictionary, with self-learning. Only training is timed."""
    from gensim.models import Word2Vec

    options, languages, seconds = (
        gensim_options(dataclasses.replace(settings, architecture="skipgram", rate=0.025, epochs=10)),
        {},
        0.0,
    )
    for side in ("en", lang):
        corpus = prepared(data, f"en-{lang}.{side}")
        peer, took = timed(lambda corpus=corpus: Word2Vec(corpus_file=str(corpus), **options).wv)
        counts, seconds = np.array(peer.expandos["count"], np.int64), seconds + took
        vocabulary = Vocabulary(
            peer.index_to_key, counts, counts, int(counts.sum())
        )  # counts stand in for lines in IDF
        languages[side] = Language.of(vocabulary, peer.vectors)
    models = (Model(Space({side: language}, "unicode")) for side, language in languages.items())
    return multivec.map(*models, dictionary=data / f"dict-muse/en-{lang}.train.tsv"), seconds


def encoder_scores(data: Path, lang: str, classify: bool) -> list[object]:
    from sentence_transformers import SentenceTransformer

    encode: Callable[[list[str]], np.ndarray] = SentenceTransformer(ENCODER, device="cpu").encode
    (first, seconds), (second, _) = (timed(lambda side=side: encode(side)) for side in newstest(data, "en", lang))
    retrieval = 100 * float(np.mean(np.array(by_csls_both_ways(first, second))[:, :, 0] == np.arange(len(first))))

    def features(name: str) -> tuple[np.ndarray, np.ndarray]:
        labels, texts = zip(*(line.split("\t", 1) for line in lines(data, name)), strict=True)
        vectors = unit(encode(list(texts)))
        return unit(vectors - vectors.mean(axis=0)), np.unique(labels, return_inverse=True)[1]

    def accuracy(train: str, test: str) -> float:
        vectors, labels = features(test)
        return 100 * float(np.mean(predict(logistic_regression(*features(train), 10), vectors) == labels))

    classes = [accuracy(*task[:2]) if task and classify else None for task in classification_tasks(lang)]
    return [None, None, retrieval, *classes, f"{3000 / seconds:,.0f}", None]


def corpus(data: Path, lang: str, pairs: int | None, folder: Path) -> Parallel:
    paths = [prepared(data, f"en-{lang}.{side}") for side in ("en", lang)]
    for path in paths if pairs else ():
        (folder / path.name).write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:pairs]))
    return Parallel(*(folder / path.name if pairs else path for path in paths))


def rows(options: argparse.Namespace, folder: Path) -> Iterator[list[object]]:
    data, lang, settings = options.data, options.lang, None
    for row in options.rows:
        if row in OURS:
            chosen = OURS[row] | {"dim": 128, "threads": options.threads}
            multivec.train(corpus(data, lang, 100, folder), **chosen | {"epochs": 1, "min_count": 1})  # compiles
            source = corpus(data, lang, options.pairs, folder)
            model, seconds = timed(lambda source=source, chosen=chosen: multivec.train(source, **chosen))
            settings = settings or model.settings
            yield [f"{row}, {model.settings.epochs} epochs", *scores(model, lang, data), seconds]
        elif row == "gensim":
            settings = settings or multivec.Settings(dim=128, threads=options.threads, **PAPER)
            model, seconds = gensim_and_map(data, lang, settings)
            yield ["gensim and a map, 10 epochs", *scores(model, lang, data), seconds]
        elif row == "encoder":
            yield [ENCODER.split("/")[1], *encoder_scores(data, lang, options.encoder_classes)]
        else:
            model, seconds = timed(
                lambda: multivec.train(*(corpus(data, lang, options.pairs, folder) for lang in ("de", "fr")), dim=128)
            )
            retrieval = evaluation.retrieval(model, zip(*newstest(data, "de", "fr"), strict=True), "de", "fr").mean
            yield ["de-fr, from en-de and en-fr", None, None, retrieval, None, None, None, None, seconds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", choices=["de", "fr", "ru"], default="de")
    parser.add_argument("--rows", nargs="+", choices=[*OURS, "gensim", "encoder", "pivot"], default=[*OURS, "gensim"])
    parser.add_argument("--pairs", type=int, help="train on only the first so many")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--no-encoder-classes", dest="encoder_classes", action="store_false", help="they take minutes")
    arguments = parser.parse_args()
    header = ["model", "lexicon from en", "to en", "retrieval", "topics from en", "to en", "sentiment from en"]
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False), warnings.catch_warnings(action="ignore"):
        print_table([*header, "sentences a second", "seconds to train"], rows(arguments, Path(scratch)))
