"""Writing files and folders so that a path never holds half of its new content."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from multivec.errors import InputError
from multivec.system.files import COMPRESSIONS, PathLike, cause_of, is_pipe


def check_writable(path: PathLike) -> None:
    """Fail now, not after the work, if `atomic_write` could not write here."""
    with _writing(path):
        if not is_pipe(path):
            draft = _draft(_target_file(path))
            draft.touch(exist_ok=False)
            draft.unlink()


@contextmanager
def atomic_write(path: PathLike, compress: bool = False) -> Iterator[BinaryIO]:
    """The path keeps its old content until the new is complete. `compress` follows the path's extension."""
    with _writing(path), ExitStack() as stack:
        stream: Any
        if os.fspath(path) == "-":
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif is_pipe(path):
            stream = stack.enter_context(Path(path).open("wb"))
        else:
            stream = stack.enter_context(_replacing(_target_file(path)))
        compression: Any = Path(path).suffix[1:].lower()
        if compress and compression == "zip":
            import zipfile

            archive = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            stream = stack.enter_context(archive.open(Path(path).stem, "w", force_zip64=True))
        elif compress and compression in COMPRESSIONS:
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
        yield stream


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """An empty folder whose content then moves to the path. Files of other names that are already there stay."""
    with _writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_dir():
            raise InputError(f"cannot write the folder {path}: a file has that name")
        draft = _draft(target)
        draft.mkdir()
        try:
            yield draft
            _move_into(draft, target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _move_into(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in list(source.iterdir()):
            _move_into(entry, target / entry.name)
    else:
        source.replace(target)


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        causes = {errno.ENOENT: "its folder does not exist", errno.ENOSPC: "the disk is full"}
        raise InputError(f"cannot write {path}: {causes.get(error.errno or 0) or cause_of(error)}") from None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = _draft(target)
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield stream
        with draft.open("r+b") as written:  # the writer may have closed the stream
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _target_file(path: PathLike) -> Path:
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"cannot write {path}: it names a folder; give a file name")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    return target


def _draft(target: Path) -> Path:
    """A free name beside the target. Drafts that killed processes left there are removed."""
    import psutil

    prefix = f".{target.name[:50]}."
    for entry in target.parent.iterdir():
        left = re.fullmatch(re.escape(prefix) + r"(\d{1,9})-[0-9a-f]{8}\.part", entry.name)
        if left and not psutil.pid_exists(int(left[1])):
            with suppress(OSError):  # someone else's, or gone already
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return target.with_name(f"{prefix}{os.getpid()}-{os.urandom(4).hex()}.part")
