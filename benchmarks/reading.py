"""Reading text into ids, and counting very many distinct words."""

import argparse
import statistics
import tempfile
import threading
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
from common import lines, print_table, timed

import multivec
from multivec.base.system import progress
from multivec.data.io.naming import name_languages
from multivec.data.settings import Settings
from multivec.engines.corpus.encode import encode


def median_time(function: Callable[[], object], runs: int = 3) -> float:
    function()  # compiles
    return statistics.median(timed(function)[1] for _ in range(runs))


def read(path: Path, threads: int, tokenizer: str = "unicode") -> None:
    with tempfile.TemporaryDirectory() as folder:
        encode(
            name_languages([multivec.Text(path)]),
            Path(folder),
            tokenizer=tokenizer,
            threads=threads,
            max_words=Settings().max_words,
        )


def reading(data: Path, threads: int) -> None:
    """Raw text, since a tokenised corpus has no capitals, apostrophes or hyphens to deal with."""

    def measure(pattern: str, copies: int, path: Path) -> list[object]:
        path.write_text("".join(f"{line}\n" for line in lines(data, pattern)) * copies, encoding="utf-8")
        times = (median_time(partial(read, path, threads, name), 5) for name in ("unicode", "words"))
        return [pattern, *(path.stat().st_size / 1e6 / seconds for seconds in times)]

    corpora = {"europarl/part1.en.xz": 1, "europarl/part1.fr.xz": 1, "parallel-en-zh/*.zh.xz": 5}
    with tempfile.TemporaryDirectory() as folder:
        rows = (measure(*corpus, Path(folder) / "text") for corpus in corpora.items())
        print_table(["MB a second", "unicode", "words"], rows)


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
