"""What a user gets with no flags: words, phrases and documents, beside gensim's and fastText's defaults."""

import argparse
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import lines, prepared, print_table, timed, tokens
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from table2 import Reviews

import multivec
from multivec import evaluation
from multivec.base.system import progress
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import unit

THREADS = 2


def labelled(data: Path, pattern: str) -> tuple[np.ndarray, list[str]]:
    labels, texts = zip(*(line.split("\t", 1) for line in lines(data, pattern)), strict=True)
    return np.array(labels), list(texts)


def word_corpus(data: Path, folder: Path, name: str) -> tuple[Path, str]:
    """Tokenised, so that every tool reads the same words. Returns its language too."""
    if name == "large":
        return prepared(data, "en-fr.en"), "en"
    if name == "german":
        texts, lang = lines(data, "parallel-en-de/wmt-news.de.xz"), "de"
    else:
        texts, lang = labelled(data, "cldc-news5/en.tsv.xz")[1], "en"
    (folder / name).write_text("".join(" ".join(tokens(text)) + "\n" for text in texts), encoding="utf-8")
    return folder / name, lang


def with_counts(peer: multivec.Model, counted: multivec.Model) -> multivec.Model:
    """A peer's vectors with our word counts, so that its texts are weighted as ours are."""
    words = counted.space.languages[counted.languages[0]].vocabulary
    known = set(peer.words())
    words = words.take(np.flatnonzero([word in known for word in words.words]))
    language = Language.of(words, peer.vector(words.words))
    return multivec.Model(Space({"und": language}, counted.space.tokenizer, subwords=peer.space.subwords))


def gensim_words(corpus: Path, output: Path) -> None:
    from gensim.models import Word2Vec

    Word2Vec(corpus_file=str(corpus), workers=THREADS).wv.save_word2vec_format(str(output), binary=True)


def fasttext_words(corpus: Path, output: Path) -> None:
    import fasttext

    fasttext.train_unsupervised(str(corpus), thread=THREADS, verbose=0).save_model(str(output))


def word_scores(model: multivec.Model, data: Path, lang: str) -> list[object]:
    vocabulary = model.space.languages[model.languages[0]].vocabulary
    counts = dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))
    correlations = []
    for path in sorted(data.glob(f"wordsim/{lang}.*")):
        rows = (line.lower().split("\t") for line in lines(path.parent, path.name))
        seen = [row for row in rows if min(counts.get(word, 0) for word in row[:2]) >= 5]
        firsts, seconds, gold = map(list, zip(*seen, strict=True))
        cosines = (unit(model.vector(firsts)) * unit(model.vector(seconds))).sum(axis=1)
        correlations.append(spearmanr(cosines, np.array(gold, float)).statistic)
    neighbours = model.nearest(vocabulary.words[100:2000], k=10)
    familiar = np.mean([counts[word] >= 10 for found in neighbours for word, _ in found])
    sentences = evaluation.similarity(model, data / f"stsb/{lang}.test.tsv").spearman
    analogies = evaluation.analogy(model, next(data.glob(f"analogy/{lang}.*")))
    return [
        100 * np.mean(correlations),
        100 * sentences,
        100 * familiar,
        analogies.semantic.accuracy,
        analogies.total.accuracy,
    ]


def words(data: Path, folder: Path, options: argparse.Namespace) -> None:
    def rows(name: str) -> Iterator[list[object]]:
        corpus, lang = word_corpus(data, folder, name)
        ours, seconds = timed(lambda: multivec.train(corpus, threads=THREADS))
        yield [name, "MultiVec", *word_scores(ours, data, lang), seconds]
        for tool, train in {"gensim": gensim_words, "fastText": fasttext_words}.items() if options.peers else ():
            seconds = timed(lambda train=train: train(corpus, folder / "peer.bin"))[1]
            yield [name, tool, *word_scores(with_counts(multivec.load(folder / "peer.bin"), ours), data, lang), seconds]

    header = ["corpus", "tool", "words", "sentences", "familiar", "semantic analogies", "all analogies", "seconds"]
    print_table(header, (row for name in options.corpora for row in rows(name)))


def phrases(data: Path, folder: Path, _options: argparse.Namespace) -> None:
    corpus, lang = word_corpus(data, folder, "small")
    model, seconds = timed(lambda: multivec.train(corpus, phrases=True, text_steps=0, threads=THREADS))
    found = [word for word in model.words() if " " in word]
    nearest = ", ".join(word for word, _ in model.nearest("new york", k=5))
    print_table(
        ["phrases", "the commonest", "nearest to new york", "words", "sentences", "seconds"],
        [[len(found), ", ".join(found[:5]), nearest, *word_scores(model, data, lang)[:2], seconds]],
    )


def documents(data: Path, _folder: Path, options: argparse.Namespace) -> None:
    """Vectors are trained on all texts, without their labels."""
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    news, tests = labelled(data, "cldc-news5/en.tsv.xz"), len(labelled(data, "classify/banking77.test.tsv")[0])
    banking = labelled(data, "classify/banking77.t*.tsv")  # the test texts come first
    shuffled = np.random.default_rng(0).permutation
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(news[0], news[0]))
    split = [(np.arange(tests, len(banking[0])), np.arange(tests))]

    def measure(name: str, labels: np.ndarray, texts: list[str], splits: list) -> Iterator[list[object]]:
        order = shuffled(len(texts))  # the files are sorted by label
        texts, back = [" ".join(tokens(texts[row])) for row in order], np.argsort(order)
        found = {
            "MultiVec DBOW": multivec.train(texts, documents="dbow", threads=THREADS).documents,
            "MultiVec, mean of words": multivec.train(texts, text_steps=0, threads=THREADS).embed(texts, method="mean"),
        }
        tagged = [TaggedDocument(text.split(), [row]) for row, text in enumerate(texts)]
        for epochs in (10, 20, 40) if options.peers else ():
            peer = Doc2Vec(tagged, dm=0, epochs=epochs, min_count=2, workers=THREADS)
            found[f"gensim DBOW, {epochs} epochs"] = peer.dv.vectors
        for tool, vectors in found.items():
            forms = ((vectors[back], 1), (unit(vectors[back]), 10))
            scores = (cross_val_score(LogisticRegression(C=c, max_iter=1000), x, labels, cv=splits) for x, c in forms)
            yield [name, tool, *(100 * score.mean() for score in scores)]

    rows = (row for task in (("news", *news, folds), ("banking77", *banking, split)) for row in measure(*task))
    print_table(["texts", "vectors", "accuracy", "at length 1, with C = 10"], rows)


def imdb(data: Path, folder: Path, _options: argparse.Namespace) -> None:
    reviews = Reviews(data, folder)
    model, seconds = timed(lambda: multivec.train(reviews.corpus("all"), documents="dbow", threads=THREADS))
    print_table(["IMDb accuracy", "seconds"], [[reviews.accuracy(model.documents[reviews.labelled]), seconds]])


if __name__ == "__main__":
    parts, corpora = {part.__name__: part for part in (words, phrases, documents, imdb)}, ["small", "large", "german"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--corpora", nargs="+", choices=corpora, default=corpora, help="for words")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False), warnings.catch_warnings(action="ignore"):
        for part in arguments.only:
            parts[part](arguments.data, Path(scratch), arguments)
