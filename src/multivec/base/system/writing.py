"""Write files and folders so that a path never holds half of its new content.

The new content goes to a hidden *draft* beside the *target*, and the draft is renamed to the target once it is
complete. Within `replaced_together`, the renaming waits until every output of the block is complete.
"""

import errno
import os
import shutil
import socket
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, cause_of, compression_named, is_pipe
from multivec.base.system.signals import signals_deferred
from multivec.base.system.terminal import TerminalWriter

# Clearer words for the system's errors that are common when writing.
_CAUSES = {errno.ENOENT: "its folder does not exist", errno.ENOSPC: "the disk is full"}


class _FinishedDraft(NamedTuple):
    name: PathLike  # the output as the user named it, for messages
    draft: Path
    target: Path
    cleanup: ExitStack  # removes what is left of the draft, and releases its lock


# The drafts that wait for the end of the outermost `replaced_together` block, or None outside such a block.
_waiting: ContextVar[list[_FinishedDraft] | None] = ContextVar("waiting_drafts", default=None)


def check_writable(path: PathLike) -> None:
    """Raise `InputError` if `atomic_write` could not write to the path. Call it before the work, to fail early."""
    with _reporting_errors(path):
        if not is_pipe(path):
            with _locked_draft(_target_file(path)) as draft:
                draft.touch()


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary stream whose content replaces the file when the block ends without an error.

    The content is compressed if the name ends in .gz, .zip or the like. `-` is standard output. Pipes and devices
    cannot be replaced, so they are written directly. If the output is a terminal, control characters are escaped.
    """
    with _reporting_errors(path), ExitStack() as stack:
        stream: Any
        if os.fspath(path) == "-":
            sys.stdout.flush()
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif is_pipe(path):
            stream = stack.enter_context(Path(path).open("wb"))
        else:
            stream = stack.enter_context(_replacing_file(path))
        if stream.isatty():
            stream = TerminalWriter(stream)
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
    """Write lines in UTF-8 through `atomic_write`, and end each with LF."""
    with atomic_write(path) as stream:
        stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Give an empty folder whose content moves to the path when the block ends without an error.

    If the path is a folder already, files of the same names are replaced and the others are kept.
    """
    with _reporting_errors(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_dir():
            raise InputError(f"cannot write the folder {path}: a file has that name")
        with _replacing(path, target) as draft:
            draft.mkdir()
            yield draft


@contextmanager
def replaced_together() -> Iterator[None]:
    """Replace all the outputs that the block writes when it ends, or none of them if it raises.

    Within the block, `atomic_write` and `atomic_folder` only finish their drafts, so the new content cannot be read
    back yet. Blocks nest, and the outermost one does the replacing. Pipes, and what other threads write, do not wait.
    """
    enclosing = _waiting.get()
    drafts = [] if enclosing is None else enclosing
    first_new = len(drafts)
    token = _waiting.set(drafts)
    try:
        yield
    except BaseException:
        _clean_up(drafts[first_new:])
        del drafts[first_new:]
        raise
    finally:
        _waiting.reset(token)
    if enclosing is None:
        _replace_targets(drafts)


@contextmanager
def _reporting_errors(path: PathLike) -> Iterator[None]:
    """Turn the system's errors into an `InputError` that names the output."""
    try:
        yield
    except BrokenPipeError:  # the reader has stopped reading, which is not a fault
        raise
    except OSError as error:
        name = "standard output" if os.fspath(path) == "-" else path
        raise InputError(f"cannot write {name}: {_CAUSES.get(error.errno or 0) or cause_of(error)}") from None


@contextmanager
def _replacing_file(path: PathLike) -> Iterator[BinaryIO]:
    target = _target_file(path)
    with _replacing(path, target) as draft:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield stream
        with draft.open("r+b") as written:  # opened again, because the writer may have closed the stream
            os.fsync(written.fileno())


@contextmanager
def _replacing(name: PathLike, target: Path) -> Iterator[Path]:
    """Give a draft's path. The draft replaces the target after this block, or after `replaced_together`'s."""
    with ExitStack() as cleanup:
        draft = cleanup.enter_context(_locked_draft(target))
        yield draft
        with signals_deferred():  # A signal must not come while nothing is responsible for the draft's lock.
            finished = _FinishedDraft(name, draft, target, cleanup.pop_all())
            waiting = _waiting.get()
            if waiting is None:
                _replace_targets([finished])
            else:
                waiting.append(finished)


def _replace_targets(drafts: list[_FinishedDraft]) -> None:
    """Rename every draft to its target. If one renaming fails, undo the earlier ones.

    That happens on Windows, for example, when a spreadsheet program has one of the targets open.
    """
    with signals_deferred(), ExitStack() as cleanup, ExitStack() as undo:
        cleanup.callback(_clean_up, drafts)
        moves = [(draft.name, *move) for draft in drafts for move in _moves(draft.draft, draft.target)]
        for name, source, target in moves:
            with _reporting_errors(name):
                if len(moves) > 1 and target.is_file():
                    _back_up(target, _backup_of(source))
                    undo.callback(_backup_of(source).replace, target)
                is_new = not target.exists()
                source.replace(target)
                if is_new:
                    undo.callback(target.replace, source)
        undo.pop_all()


def _moves(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    """List the renamings that put a draft in place. A folder is merged into an existing one entry by entry."""
    if source.is_dir() and target.is_dir():
        for entry in sorted(source.iterdir()):
            yield from _moves(entry, target / entry.name)
    else:
        yield source, target


def _back_up(target: Path, backup: Path) -> None:
    try:
        os.link(target, backup)  # the target stays in place meanwhile
    except OSError:  # the file system has no hard links
        target.replace(backup)


def _backup_of(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.old")


def _clean_up(drafts: list[_FinishedDraft]) -> None:
    with ExitStack() as stack:
        for draft in drafts:
            stack.push(draft.cleanup)


def _target_file(path: PathLike) -> Path:
    """Follow symbolic links to the file that will be replaced, and check that it may be."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"cannot write {path}: it names a folder; give a file name")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    return target


@contextmanager
def _locked_draft(target: Path) -> Iterator[Path]:
    """Reserve a hidden name beside the target, and remove whatever has that name when the block ends.

    The name is always the same for one target, user and host. The next writer therefore cleans up after one that was
    killed. No writer touches the draft of another host, whose lock may not be visible on a network disk.
    """
    from filelock import FileLock

    if any(waiting.target == target for waiting in _waiting.get() or ()):  # its lock would never be released
        raise InputError(f"{target.name} is given for two outputs, so one would be lost; give each its own name")
    home = os.path.expanduser("~")  # noqa: PTH111 (unlike Path's, it never raises)
    draft_id = zlib.crc32(os.fsencode(f"{socket.gethostname()}/{home}/{target.name}"))
    draft = target.with_name(f".{target.name[:50]}.{draft_id:08x}.part")  # The whole name might make it too long.
    lock = draft.with_suffix(".lock")
    target.parent.stat()  # raises if the folder is missing, which the lock would otherwise create
    with FileLock(lock):
        try:
            _remove(draft)
            yield draft
        finally:
            _remove(draft)
            with suppress(PermissionError):  # on Windows, releasing the lock removes its file
                lock.unlink(missing_ok=True)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    draft.unlink(missing_ok=True)
    _backup_of(draft).unlink(missing_ok=True)
