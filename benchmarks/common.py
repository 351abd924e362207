"""What the benchmarks share: the data folder, the corpora that every tool reads, timing and tables."""

import lzma
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import psutil
import regex

Result = TypeVar("Result")
_TOKEN = regex.compile(r"\w+|[^\w\s]")
_RECOMBINED_BYTES = 50_000_000


def tokens(text: str) -> list[str]:
    """The benchmarks' own tokenizer, so that no tool is scored with a better one than another."""
    return _TOKEN.findall(text.replace("<br />", " ").lower())


def lines(data: str | Path, pattern: str) -> Iterator[str]:
    """The lines of the files in `data` that match, in name order."""
    paths = sorted(Path(data).glob(pattern))
    if not paths:
        sys.exit(f"{Path(data) / pattern} is missing; docs/benchmarks.md says where the data comes from")
    for path in paths:
        opener = lzma.open if path.suffix == ".xz" else open
        with opener(path, "rt", encoding="utf-8", newline="\n") as stream:
            yield from (line.rstrip("\n") for line in stream)


def _shuffled(rows: Iterable[Result]) -> list[Result]:
    rows = list(rows)
    random.Random(1).shuffle(rows)
    return rows


def _reviews(data: str | Path) -> list[tuple[str, ...]]:
    """Split, label and text of each review. They are shuffled because their order gives the label away."""
    rows = [(split, *line.split("\t", 1)) for split in ("train", "test") for line in lines(data, f"imdb/{split}.tsv*")]
    return _shuffled(rows + [("unsup", "-", line) for line in lines(data, "imdb/unsup.txt*")])


def _recombined(data: str | Path, lang: str) -> Iterator[str]:
    """About 50 MB of raw text. We have less, so lines are put together from random stretches of the real ones.

    A stretch is a few words. Whole sentences would repeat, and a cache would then do the tokenizer's work.
    """
    stretch = regex.compile(r"\p{Han}{1,6}\P{Han}*" if lang == "zh" else r"(?:\S+ ?){1,3}")
    stretches = [
        found for line in lines(data, f"parallel-en-{lang}/*.{lang}.xz") for found in stretch.findall(f"{line} ")
    ]
    chooser, size = random.Random(1), 0
    while size < _RECOMBINED_BYTES:
        yield (line := "".join(chooser.choices(stretches, k=7)).strip())
        size += len(line.encode()) + 1


def _corpus(data: str | Path, name: str) -> Iterable[str]:
    match name.split("."):
        case ["imdb", "labels"]:
            return (f"{split}\t{label}" for split, label, _ in _reviews(data))
        case ["recombined", lang]:
            return _recombined(data, lang)
        case ["imdb", "txt"]:
            texts: Iterable[str] = (text for _, _, text in _reviews(data))
        case ["europarl", "en"]:
            texts = lines(data, "europarl/part*.en.xz")
        case ["en-fr", lang]:
            texts = islice(lines(data, f"europarl/part1.{lang}.xz"), 500_000)
        case [pair, lang]:  # sides of equal length are shuffled alike
            texts = _shuffled(lines(data, f"parallel-{pair}/*.{lang}.xz"))
        case _:
            raise ValueError(f"{name!r} is not a corpus file; try en-de.en, europarl.en or imdb.txt")
    return (" ".join(tokens(text)) for text in texts)


def prepared(data: str | Path, name: str) -> Path:
    """A lower-cased, tokenised corpus file, written once to $MULTIVEC_CORPORA (by default ./corpora).

    `name` is europarl.en, en-fr.en, en-fr.fr, en-de.en, en-de.de, en-ru.en, en-ru.ru, imdb.txt or imdb.labels.
    The files recombined.ru and recombined.zh are raw text.
    """
    path = Path(os.environ.get("MULTIVEC_CORPORA", "corpora")) / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{name}.{os.getpid()}.partial")
        with partial.open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(f"{line}\n" for line in _corpus(data, name))
        partial.replace(path)
    return path


def general_model(data: str | Path, saved: Path | None, langs: tuple[str, str] = ("en", "de")) -> Any:
    """Of all of parallel-en-de or its like, as raw text and with no flags. It is kept at `saved`, if that is given."""
    import multivec

    if saved and saved.exists():
        return multivec.load(saved)
    sides = (lines(data, f"parallel-{'-'.join(langs)}/*.{lang}.xz") for lang in langs)
    model = multivec.train(multivec.Parallel(*sides, langs=langs), progress=False)
    if saved:
        model.save(saved)
    return model


def gensim_options(settings: Any) -> dict[str, Any]:
    """The keywords with which gensim's Word2Vec, or Doc2Vec, does the work that a model's settings describe."""
    from multivec.base.system.machine import usable_cores

    shared = {name: getattr(settings, name) for name in ("window", "epochs", "min_count", "sample", "negative", "hs")}
    shared |= {
        "vector_size": settings.dim,
        "alpha": settings.rate,
        "ns_exponent": settings.noise_exponent,
        "workers": settings.threads or usable_cores(),
    }
    if settings.documents is None:
        return shared | {"sg": int(settings.architecture == "skipgram")}
    if settings.documents == "dm":
        return shared | {"dm": 1, "dm_mean": 1}
    return shared | {"dm": 0, "dbow_words": int(settings.train_words)}


def timed(function: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def measured_command(*arguments: object) -> tuple[float, int]:
    """The seconds and the peak megabytes of a `multivec` command, from start to exit."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "multivec", *map(str, arguments), "-q"], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, round(peak / 1e6)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Markdown. Rows from a generator are printed as they come; None is an empty cell."""

    def print_row(cells: Iterable[object]) -> None:
        texts = ("" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("| " + " | ".join(texts) + " |", flush=True)

    print_row(header)
    print_row("---" for _ in header)
    for row in rows:
        print_row(row)
    print()
