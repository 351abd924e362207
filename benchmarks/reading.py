"""Reading text into ids, and counting very many distinct words."""

import argparse
import statistics
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from common import prepared, print_table, timed

import multivec
from multivec.corpus.encode import encode
from multivec.inputs.naming import name_languages
from multivec.settings import Settings
from multivec.system import progress


def median_time(function: Callable[[], object], runs: int = 3) -> float:
    function()  # compiles
    return statistics.median(timed(function)[1] for _ in range(runs))


def read(path: Path, threads: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        encode(
            name_languages([multivec.Text(path)]),
            Path(folder),
            tokenizer="words",
            threads=threads,
            max_words=Settings().max_words,
        )


def reading(data: Path, threads: int) -> None:
    def rows() -> Iterator[list[object]]:
        for name in ("en-fr.en", "en-fr.fr", "en-ru.ru"):
            path = prepared(data, name)
            seconds = [median_time(lambda path=path, count=count: read(path, count)) for count in (1, threads)]
            yield [name, path.stat().st_size / 1e6, *(f"{time:.2f}" for time in seconds)]

    print_table(["corpus", "MB", "seconds, 1 thread", f"seconds, {threads} threads"], rows())


def counting(distinct: int, threads: int) -> None:
    """Private memory is sampled, since the peak that the system records includes mapped files."""
    process, done, peak = psutil.Process(), threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            memory = process.memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "distinct.txt"
        with path.open("w") as stream:
            for first in range(10**8, 10**8 + distinct, 20):
                stream.write(" ".join(map(str, range(first, first + 20))) + "\n")
        threading.Thread(target=watch, daemon=True).start()
        seconds = timed(lambda: read(path, threads))[1]
        done.set()
    print_table(["distinct words", "seconds", "peak private MB"], [[f"{distinct:,}", seconds, peak / 1e6]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=["counting", "reading"])
    parser.add_argument("--distinct", type=int, default=50_000_000, help="words to count")
    options = parser.parse_args()
    with progress.shown(False), warnings.catch_warnings(action="ignore"):
        if options.only in (None, "counting"):
            counting(options.distinct, options.threads)
        if options.only in (None, "reading"):
            reading(options.data, options.threads)


if __name__ == "__main__":
    main()
