"""Runs the `multivec` command of this tree or of an earlier commit."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from common import timed

SOURCE = Path(__file__).parents[1] / "src"


def checked_out(commit: str, folder: Path) -> Path:
    """The commit's source folder, with its byte code compiled as an installation would."""
    if not (source := folder / commit / "src").exists():
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / commit, filter="data")
        compile_byte_code(source)
    return source


def compile_byte_code(source: Path) -> None:
    subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)


def without_kernels(source: Path, folder: Path) -> Path:
    """Copy a source folder without the compiled kernels that earlier runs have left in it."""
    return shutil.copytree(source, folder / "src", ignore=shutil.ignore_patterns("*.nb[ci]"))


def seconds_of(*arguments: object, source: Path | None = None, cache: Path | None = None) -> float:
    """Of Python with these arguments. `cache` is where compiled kernels are kept."""
    chosen = {"PYTHONPATH": source, "NUMBA_CACHE_DIR": cache}
    environment = os.environ | {name: str(value) for name, value in chosen.items() if value}
    command = [sys.executable, *map(str, arguments)]
    done, seconds = timed(lambda: subprocess.run(command, env=environment, capture_output=True, text=True))
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return seconds
