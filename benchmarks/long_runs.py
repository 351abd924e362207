"""What seeds, more text, continuing and clusters cost."""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import islice
from pathlib import Path

import psutil
from common import lines, prepared, print_table, timed

import multivec
from multivec import Parallel, evaluation
from multivec.base.system import progress
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary

SETTINGS = {"preset": "paper", "dim": 100, "epochs": 5}


def analogies(model: multivec.Model, data: Path) -> float:
    return evaluation.analogy(model, data / "analogy/en.questions-words.txt").total.accuracy


def growth(data: Path, folder: Path) -> None:
    """Private memory is sampled, since the peak that the system records includes mapped files."""

    def measure(copies: int, *flags: str) -> list[object]:
        with (folder / "copies.txt").open("wb") as stream:
            stream.writelines([prepared(data, "en-fr.en").read_bytes()] * copies)
        command = ["train", folder / "copies.txt", "-o", folder / "model", "--epochs=2", "--no-subwords"]
        command.append(f"--min-count={5 * copies}")
        process, start, peak = (
            subprocess.Popen([sys.executable, "-m", "multivec", *command, "--quiet", *flags]),
            time.perf_counter(),
            0,
        )
        while process.poll() is None:
            memory = psutil.Process(process.pid).memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.02)
        return [copies, " ".join(flags), time.perf_counter() - start, round(peak / 1e6)]

    cases = [(1, "--threads=2"), (10, "--threads=2"), (1, "--threads=2", "--seed=1"), (1, "--threads=32", "--seed=1")]
    print_table(["copies of the text", "flags", "seconds", "private MB"], (measure(*case) for case in cases))


def continuing(data: Path, folder: Path) -> None:
    """A model of parliament's language, continued on 3,000 film reviews."""
    general = multivec.train(prepared(data, "en-fr.en"))
    general.save(folder / "general")
    with prepared(data, "imdb.txt").open(encoding="utf-8") as stream:
        reviews = list(islice(stream, 3000))
    old = len(general.words())

    def measure(title: str, model: multivec.Model) -> list[object]:
        near = [
            f"{word}: {model.nearest(word, k=1)[0][0]}"
            for word in ("zombie", "screenplay", "hilarious")
            if word in model
        ]
        old_words = Vocabulary(general.words())
        among_old = multivec.Model(Space({"en": Language.of(old_words, model.matrix()[:old])}, "unicode"))
        return [title, len(model.words()) - old, analogies(among_old, data), ", ".join(near)]

    rows = [measure("general", general)]
    rows += [
        measure(f"freeze={freeze}", multivec.train(reviews, init=folder / "general", freeze=freeze))
        for freeze in (False, True)
    ]
    print_table(["model", "new words", "analogies among the old words", "neighbours"], rows)


def adapting(data: Path, _folder: Path) -> None:
    """A general English-German model, continued on a software memory."""
    langs, words = ("en", "de"), ["table", "driver", "cancel", "record"]
    general = multivec.train(Parallel(*(lines(data, f"parallel-en-de/*.{lang}.xz") for lang in langs), langs=langs))
    memory = [line.split("\t") for line in lines(data, "software/en-de.tsv.xz")]
    seen = [pair for number, pair in enumerate(memory) if number % 20]
    news = Parallel(*(data / f"retrieval/newstest2013.{lang}" for lang in langs))

    def measure(title: str, model: multivec.Model) -> list[object]:
        senses = ", ".join(best for _, best, _ in model.lexicon("en", "de", words))
        return [title, senses, *(evaluation.retrieval(model, pairs, *langs).mean for pairs in (news, memory[::20]))]

    rows = [
        measure("general", general),
        measure("continued", multivec.train(Parallel(seen, langs=langs), init=general)),
    ]
    print_table(["model", ", ".join(words), "retrieval of news", "of held-out software"], rows)


def cluster(data: Path, _folder: Path) -> None:
    """One and two worker processes of one thread, which share this machine with the scheduler and the driver."""
    from distributed import LocalCluster

    from multivec.engines.training.cluster import Cluster

    trainers, close = [], Cluster.close
    Cluster.close = lambda trainer: trainers.append(trainer) or close(trainer)

    def measure(count: int) -> list[object]:
        options = {"processes": True, "host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=count, **options) as hosts:
            settings = SETTINGS | {"architecture": "skipgram", "cluster": hosts.scheduler_address}
            multivec.train(["a b"] * 50_000, **settings)  # compiles
            model, seconds = timed(lambda: multivec.train(prepared(data, "europarl.en"), **settings))
        trainer = trainers[-1]
        megabytes = (total / trainer.merges / 1e6 for total in (trainer.bytes_received / count, trainer.bytes_sent))
        return [count, seconds, analogies(model, data), trainer.merges, *megabytes]

    print_table(["hosts", "seconds", "analogies", "merges", "MB from each", "MB to each"], map(measure, (1, 2)))


PARTS = {part.__name__: part for part in (growth, continuing, adapting, cluster)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, progress.shown(False), warnings.catch_warnings(action="ignore"):
        for architecture in ("skipgram", "cbow"):  # compiles
            multivec.train(["a b"] * 50_000, seed=1, threads=2, architecture=architecture, **SETTINGS)
        for name in arguments.only:
            PARTS[name](arguments.data, Path(scratch))
