"""Speed beside gensim, fastText, model2vec and an earlier commit, as ratios within one run, with both tools' accuracy.

It prints one table of single calls, and one of whole commands. A command is timed from the text file to the saved
model, with its compiled code already cached. With the default rows, it takes about half an hour on two cores.
"""

import argparse
import dataclasses
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from statistics import median

import bilingual
import earlier
import limits
import long_runs
import mining
import numpy as np
import single_calls
import single_pairs
import table2
from common import general_model, gensim_options, lines, prepared, print_table, timed
from long_runs import analogies

import multivec
from multivec import evaluation, sample
from multivec.base.simd.lanes import WIDTH
from multivec.base.system import progress
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary

WORDS = {"preset": "paper", "dim": 100, "window": 5, "negative": 5, "sample": 1e-4, "rate": 0.05}
GENSIM = """import gensim
gensim.models.Word2Vec(corpus_file={corpus!r}, **{options}).wv.save_word2vec_format({out!r}, binary=True)"""
FASTTEXT = "import fasttext; fasttext.train_unsupervised({corpus!r}, verbose=0, **{options}).save_model({out!r})"

Run = Callable[[], tuple[float, float | None]]  # seconds and accuracy


def compare(title: str, peer: str, ours: Run, theirs: Run, options: argparse.Namespace) -> list[object]:
    """The tools take turns, so that a slow spell of the machine hits both."""
    results: list[list] = [[], []]
    for run in range(options.runs):
        results[0].append(ours())
        if run < (options.peer_runs or options.runs):
            results[1].append(theirs())
    own, other = (median(seconds for seconds, _ in runs) for runs in results)
    accuracies = [None if runs[0][1] is None else median(accuracy for _, accuracy in runs) for runs in results]
    return [title, peer, f"{own:.2f}", f"{other:.2f}", f"{other / own:.1f}×", *accuracies]


def beside_earlier(
    name: str, options: argparse.Namespace, folder: Path, commands: list[list], score: Callable, *, cold: bool = False
) -> list[list[object]]:
    """`commands` are ours and the earlier commit's. With `cold`, every run starts with no compiled kernels."""
    sources, out = [earlier.SOURCE, earlier.checked_out(options.earlier, folder)], folder / "model"

    def run(tool: int, command: list) -> tuple[float, float | None]:
        cache = Path(tempfile.mkdtemp(dir=folder)) if cold else None
        source = earlier.without_kernels(sources[tool], cache) if cache else sources[tool]
        seconds = earlier.seconds_of("-m", "multivec", *command, "-o", out, source=source, cache=cache)
        return seconds, score(multivec.load(out))

    def small(corpus: Path) -> Path:
        return sample.ENGLISH if corpus.suffix == ".en" else sample.GERMAN

    for tool, command in enumerate(() if cold else commands):  # A run on the sample compiles the kernels.
        warming = [small(part) if isinstance(part, Path) else part for part in command]
        earlier.seconds_of("-m", "multivec", *warming, "-o", out, source=sources[tool])
    runs = (partial(run, tool, command) for tool, command in enumerate(commands))
    return [[*compare(name, options.earlier, *runs, options), None]]


def one_epoch(name: str, options: argparse.Namespace, folder: Path, lang: str, flags: tuple = ()) -> list[list[object]]:
    """`flags` are for our command alone. The earlier commit has no text level."""
    command = ["train", prepared(options.data, f"recombined.{lang}"), "--epochs=1", f"--threads={options.threads}"]
    return beside_earlier(name, options, folder, [[*command, *flags], command], lambda _: None)


def two_languages(name: str, options: argparse.Namespace, folder: Path) -> list[list[object]]:
    def lexicon(model: multivec.Model) -> float:
        words = bilingual.frequent_words(model)
        return evaluation.lexicon(words, options.data / "dict-muse/en-de.test.tsv", "en", "de").precision_at_1

    sides = [prepared(options.data, f"en-de.{lang}") for lang in ("en", "de")]
    command = ["train", "--parallel", *sides, f"--threads={options.threads}"]
    return beside_earlier(name, options, folder, [command] * 2, lexicon)


def first_demo(name: str, options: argparse.Namespace, folder: Path) -> list[list[object]]:
    return beside_earlier(name, options, folder, [["demo"]] * 2, lambda _: None, cold=True)


def seeded(name: str, options: argparse.Namespace, _folder: Path) -> list[list[object]]:
    """Processor seconds of 16 seeded workers, which take turns on the cores. Their bits are a larger machine's."""
    corpus, seeds = prepared(options.data, "europarl.en"), count()

    def run(threads: int, seed: int | None, text: object = corpus) -> tuple[float, float]:
        start = time.process_time()
        model = multivec.train(text, architecture="skipgram", threads=threads, seed=seed, **long_runs.SETTINGS)
        return time.process_time() - start, analogies(model, options.data)

    run(2, 1, prepared(options.data, "en-de.en"))  # compiles
    runs = lambda: run(16, next(seeds)), partial(run, 2, None)
    return [[*compare(f"{name}, processor seconds", "2 threads, no seed", *runs, options), None]]


def mine(_name: str, options: argparse.Namespace, folder: Path) -> list[list[object]]:
    title, seconds, megabytes, f1, exact_f1 = mining.large(options.data, folder)
    return [[f"{title}, {megabytes:,} MB", "exact search", f"{seconds:.0f}", None, None, f1, exact_f1, None]]


def words(name: str, options: argparse.Namespace, folder: Path, **changes: object) -> list[list[object]]:
    chosen = WORDS | {"threads": options.threads, "epochs": options.epochs} | changes
    settings = multivec.Settings(**chosen)
    corpus, out = str(prepared(options.data, "en-fr.en")), str(folder / name)

    def run(*command: str) -> tuple[float, float]:
        Path(out).unlink(missing_ok=True)
        return earlier.seconds_of(*command), analogies(multivec.load(out), options.data)

    ends: list[float] = []  # this run compiles, and times the epoch after its first
    warm_up = multivec.train(corpus, callback=lambda *_: ends.append(time.perf_counter()), **chosen | {"epochs": 2})
    training = (ends[1] - ends[0]) * settings.epochs
    if settings.subwords:
        from multivec.engines.training.objectives.subwords import MAX_NGRAM_LENGTH

        same = {
            "dim": settings.dim,
            "epoch": settings.epochs,
            "ws": settings.window,
            "neg": settings.negative,
            "t": settings.sample,
        }
        same |= {
            "lr": settings.rate,
            "thread": settings.threads,
            "minn": settings.shortest_ngram,
            "maxn": MAX_NGRAM_LENGTH,
        }
        same["bucket"] = 2 * warm_up.info()["subwords"]  # of its default 2 million, most would be saved unused
        peer, program = "fastText", FASTTEXT.format(corpus=corpus, options=same, out=out)
    else:
        peer, program = "gensim", GENSIM.format(corpus=corpus, options=gensim_options(settings), out=out)
    command = ["-m", "multivec", "train", corpus, "-o", out, *(f"--{key}={value}" for key, value in chosen.items())]
    cells = compare(name, peer, partial(run, *command), partial(run, "-c", program), options)
    return [[*cells, limits.shares(dataclasses.replace(warm_up.space, settings=settings), corpus, training)]]


def documents(name: str, options: argparse.Namespace, folder: Path, **chosen: object) -> list[list[object]]:
    """Accuracy is of the batch vectors, and of inferred ones for a part of the labelled reviews."""
    reviews, corpus, models = table2.Reviews(options.data, folder), prepared(options.data, "imdb.txt"), {}
    chosen |= {"threads": options.threads, "epochs": options.document_epochs}
    multivec.train(reviews.texts[:1000], **chosen).embed(["a"], method="infer")  # compiles
    tools = {
        "ours": (lambda: timed(lambda: multivec.train(corpus, **chosen)), table2.our_vectors),
        "gensim": (lambda: table2.train_gensim(corpus, models["ours"].settings), table2.gensim_vectors),
    }
    training = []

    def train(tool: str) -> tuple[float, float]:
        models[tool], seconds = tools[tool][0]()
        training.extend([seconds] * (tool == "ours"))
        return seconds, reviews.accuracy(tools[tool][1](models[tool], "batch", reviews)[0])

    def infer(tool: str) -> tuple[float, float]:
        vectors, seconds = tools[tool][1](models[tool], "infer", some := reviews.first(options.inferred))
        return seconds, some.accuracy(vectors)

    rows = [
        compare(f"{name}, {title}", "gensim", partial(work, "ours"), partial(work, "gensim"), options)
        for title, work in (("training", train), ("inference", infer))
    ]
    return [[*rows[0], limits.shares(models["ours"].space, corpus, median(training))], [*rows[1], None]]


def dbow(name: str, options: argparse.Namespace, folder: Path) -> list[list[object]]:
    """Time to equal accuracy, since the tools' steps differ: ours gets as many epochs as it needs to reach gensim's."""
    reviews, corpus = table2.Reviews(options.data, folder), prepared(options.data, "imdb.txt")
    chosen = table2.DBOW | {"threads": options.threads}
    settings = multivec.train(reviews.texts[:1000], **chosen, train_words=False).settings  # compiles
    best = {"negative": 5, "sample": 1e-3, "min_count": 2, "epochs": options.document_epochs}
    peer, other = table2.train_gensim(corpus, dataclasses.replace(settings, **best))
    goal = reviews.accuracy(peer.dv.vectors[reviews.labelled])
    for epochs in range(options.document_epochs, 4 * options.document_epochs):
        model, own = timed(lambda epochs=epochs: multivec.train(corpus, epochs=epochs, **chosen))
        if (accuracy := reviews.accuracy(model.documents[reviews.labelled])) >= goal:
            break
    title = f"{name}, {epochs} epochs against {options.document_epochs}"
    return [[title, "gensim", f"{own:.2f}", f"{other:.2f}", f"{other / own:.1f}×", accuracy, goal, None]]


def embedders(data: Path, threads: int) -> tuple[list[str], Callable, Callable]:
    """Raw lines, and our function and model2vec's from lines to their mean vectors."""
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    model = multivec.train(prepared(data, "en-de.en"), architecture="cbow", dim=100, epochs=1, threads=threads)
    peer = single_calls.model2vec_of(model)
    raw = list(islice(lines(data, "europarl/part1.en.xz"), 100_000))

    def ours(batch: list[str]) -> np.ndarray:
        return model.embed(batch, method="mean", threads=threads)

    def theirs(batch: list[str]) -> np.ndarray:
        return peer.encode(batch, max_length=None)

    assert np.isclose(ours(raw[:2000]), theirs(raw[:2000]), atol=1e-4).all(axis=1).mean() > 0.99
    return raw, ours, theirs


def embedding(name: str, options: argparse.Namespace, _folder: Path) -> list[list[object]]:
    raw, *tools = embedders(options.data, options.threads)
    ours, theirs = (lambda tool=tool: (timed(lambda: tool(raw))[1], None) for tool in tools)
    return [[*compare(name, "model2vec", ours, theirs, options), None]]


def neighbours(name: str, options: argparse.Namespace, _folder: Path) -> list[list[object]]:
    from gensim import matutils
    from gensim.models import KeyedVectors

    matrix, keys = np.random.default_rng(0).standard_normal((200_000, 100), np.float32), list(map(str, range(200_000)))
    model, peer, found = multivec.Model(Space({"en": Language.of(Vocabulary(keys), matrix)})), KeyedVectors(100), {}
    peer.add_vectors(keys, matrix)

    def run(tool: str, ask: Callable[[list[str]], list]) -> tuple[float, None]:
        answers, seconds = timed(lambda: ask(keys[:10_000]))
        found[tool] = [answer[0][0] for answer in answers]
        return seconds, None

    def batched(words: list[str]) -> list:
        """gensim answers one word at a time; this is what its users write to do better."""
        units, answers = peer.get_normed_vectors(), []
        for rows in np.array_split([peer.key_to_index[word] for word in words], len(words) // 250):
            for row, cosines in zip(rows, units[rows] @ units.T, strict=True):
                best = matutils.argsort(cosines, 11, reverse=True)
                answers.append([(keys[found], cosines[found]) for found in best if found != row])
        return answers

    theirs = partial(run, "gensim", batched)
    cells = compare(name, "gensim", partial(run, "ours", model.nearest), theirs, options)
    assert np.mean(np.array(found["ours"]) == found["gensim"]) > 0.999
    return [[*cells, None]]


ROWS = {
    "skipgram": partial(words, architecture="skipgram"),
    "cbow": partial(words, architecture="cbow"),
    "russian": partial(one_epoch, lang="ru"),
    "russian-words": partial(one_epoch, lang="ru", flags=("--text-steps=0",)),
    "chinese": partial(one_epoch, lang="zh"),
    "en-de": two_languages,
    "first-demo": first_demo,
    "seeded": seeded,
    "mine": mine,
    "skipgram-300": partial(words, architecture="skipgram", dim=300),
    "cbow-300": partial(words, architecture="cbow", dim=300),
    "skipgram-hs": partial(words, architecture="skipgram", hs=True, negative=0),
    "cbow-hs": partial(words, architecture="cbow", hs=True, negative=0),
    "subwords": partial(words, architecture="skipgram", subwords=True),
    "dm": partial(documents, **table2.PAPER),
    "dbow": dbow,
    "embed": embedding,
    "neighbours": neighbours,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", choices=["calls", *ROWS], default=["calls", *list(ROWS)[:9]])
    parser.add_argument("--earlier", default="21acb71", help="the commit to compare with")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=5, help="for the rows beside gensim and fastText on words")
    parser.add_argument("--peer-runs", type=int, help="fewer runs for the peers, which take most of the time")
    parser.add_argument("--document-epochs", type=int, default=10)
    parser.add_argument("--inferred", type=int, default=10_000, help="reviews")
    arguments = parser.parse_args()
    header = ["work", "peer", "seconds", "peer's", "ratio", "accuracy", "peer's", "share of the limits"]
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False), warnings.catch_warnings(action="ignore"):
        print(f"Vector registers of {32 * WIDTH} bits\n")
        earlier.compile_byte_code(earlier.SOURCE)
        if "calls" in arguments.rows:
            calls = single_calls.rows(arguments.data, 5)
            pairs = single_pairs.rows(arguments.data, 5, general_model(arguments.data, None))
            print_table(["call", "peer", "µs", "peer's", "ratio"], chain(calls, pairs))
        chosen = (row for row in arguments.rows if row in ROWS)
        print_table(header, (cells for row in chosen for cells in ROWS[row](row, arguments, Path(scratch))))
