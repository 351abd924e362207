"""Writing files and folders so that a path never holds half of its new content."""

import errno
import os
import shutil
import socket
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, cause_of, compression_named, is_pipe


def check_writable(path: PathLike) -> None:
    """Fail now, not after the work, if `atomic_write` could not write here."""
    with _writing(path):
        if not is_pipe(path):
            with _draft(_target_file(path)) as draft:
                draft.touch()


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """The path keeps its old content until the new is complete. It is compressed if its name says so."""
    with _writing(path), ExitStack() as stack:
        stream: Any
        if os.fspath(path) == "-":
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif is_pipe(path):
            stream = stack.enter_context(Path(path).open("wb"))
        else:
            stream = stack.enter_context(_replacing(_target_file(path)))
        compression: Any = compression_named(path)
        if compression == "zip":
            import zipfile

            archive = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            stream = stack.enter_context(archive.open(Path(path).stem, "w", force_zip64=True))
        elif compression:
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
        yield stream


def save_lines(path: PathLike, lines: Iterable[str]) -> None:
    with atomic_write(path) as stream:
        stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """An empty folder whose content then moves to the path. Files of other names that are already there stay."""
    with _writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_dir():
            raise InputError(f"cannot write the folder {path}: a file has that name")
        with _draft(target) as draft:
            draft.mkdir()
            yield draft
            _move_into(draft, target)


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
    with _draft(target) as draft:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield stream
        with draft.open("r+b") as written:  # the writer may have closed the stream
            os.fsync(written.fileno())
        draft.replace(target)


def _target_file(path: PathLike) -> Path:
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"cannot write {path}: it names a folder; give a file name")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    return target


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A free, hidden name beside the target.

    It is always the same for one target, user and host. So the next writer takes over what a killed one left, and
    none touches the draft of another host, whose lock a network disk may not show.
    """
    from filelock import FileLock

    home = os.path.expanduser("~")  # noqa: PTH111 (unlike Path's, it never raises)
    owner = zlib.crc32(os.fsencode(f"{socket.gethostname()}/{home}/{target.name}"))
    draft = target.with_name(f".{target.name[:50]}.{owner:08x}.part")
    target.parent.stat()  # the lock would make a missing folder
    with FileLock(lock := draft.with_suffix(".lock")):
        try:
            _remove(draft)
            yield draft
        finally:
            _remove(draft)
            with suppress(PermissionError):  # on Windows, its release removes it
                lock.unlink(missing_ok=True)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
