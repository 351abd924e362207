"""What keeps a run from using more cores: starting, its serial stages, and Python's lock while it trains."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from common import prepared, print_table
from earlier import seconds_of

from multivec import sample

# The main thread does every serial stage, and only waits while the others read, align and train.
TIMED = """import sys, time, multivec.cli
from multivec.engines.training.epochs import Epochs
run = Epochs.run
def timed(*arguments):
    before = time.process_time()
    run(*arguments)
    print("seconds", time.process_time() - before)
Epochs.run = timed
multivec.cli.main(sys.argv[1:])
print("seconds", time.thread_time(), time.process_time())"""
SAMPLES_A_SECOND = 500


def shares(arguments: list[object], folder: Path) -> list[object]:
    spy = [Path(sys.executable).with_name("py-spy"), "record", "--gil", "--nonblocking", "--format=raw"]
    spy += [f"--rate={SAMPLES_A_SECOND}", f"--output={folder / 'stacks'}", "--"]
    said = subprocess.run([*spy, sys.executable, "-c", TIMED, *arguments], capture_output=True, text=True).stdout
    lines = [line.split()[1:] for line in said.splitlines() if line.startswith("seconds")]
    training, serial, total = (float(number) for line in lines for number in line)
    stacks = (folder / "stacks").read_text().splitlines()
    locked = sum(
        int(stack.rsplit(" ", 1)[1]) for stack in stacks if "_on_all_threads" in stack or "Epochs.run (" in stack
    )
    return [f"{serial:.2f}", total, f"{serial / total:.0%}", f"{locked / SAMPLES_A_SECOND / training:.2%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    text, pairs = (
        prepared(data, "en-fr.en"),
        ["--parallel", *(prepared(data, f"en-de.{lang}") for lang in ("en", "de"))],
    )
    paths = {
        "en-fr.en, `--preset paper`": ([text], [sample.ENGLISH], ["--preset=paper"]),
        "en-fr.en, `--text-steps 0`": ([text], [sample.ENGLISH], ["--text-steps=0"]),
        "en-de, `--dim 128`": (pairs, ["--parallel", sample.ENGLISH, sample.GERMAN], ["--dim=128"]),
    }
    with tempfile.TemporaryDirectory() as scratch:

        def measure(title: str, source: list, small: list, flags: list) -> list[object]:
            flags = [*flags, "-o", Path(scratch) / "model", "--threads=2"]
            start = min(seconds_of("-m", "multivec", "train", *small, *flags, "--epochs=1") for _ in range(2))
            return [title, f"{start:.2f}", *shares(["train", *source, *flags], Path(scratch))]

        header = ["path", "seconds for one epoch on the sample", "serial processor seconds", "all", "share"]
        print_table([*header, "share of training that holds the GIL"], (measure(key, *paths[key]) for key in paths))
