"""Named arrays and one JSON value in a safetensors file, written in blocks and opened by memory map.

The safetensors library wants every array contiguous and in memory to write it, and copies it to read it.
"""

import json
import math
import mmap
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from multivec.base.errors import InputError
from multivec.base.system.signatures import SAFETENSORS_KINDS, kind_of_head
from multivec.base.system.writing import atomic_write

METADATA_KEY = "multivec"
_CHECKSUM = "xxh3"
_BLOCK_BYTES = 1 << 22
_TYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind in "iuf"
    for size in (1, 2, 4, 8)
    if (kind, size) != ("f", 1)
}
_CODES = {dtype: code for code, dtype in _TYPES.items()}


def row_blocks(array: np.ndarray, block_bytes: int = _BLOCK_BYTES) -> Iterator[slice]:
    """Slices that cut an array into pieces small enough to copy."""
    step = max(1, block_bytes // max(1, array[:1].nbytes))
    return (slice(start, start + step) for start in range(0, len(array), step))


def write_values(stream: IO[bytes], array: np.ndarray, name: str) -> None:
    stream.writelines(_value_blocks(array, name))


def _value_blocks(array: np.ndarray, name: str) -> Iterator[memoryview]:
    """An array's bare numbers in C order, little-endian."""
    array = np.atleast_1d(array)
    for rows in row_blocks(array):
        block = np.ascontiguousarray(array[rows], array.dtype.newbyteorder("<"))
        if block.dtype.kind == "f" and not np.isfinite(block).all():
            raise InputError(f"nothing was saved, as {name} holds NaN or infinity; train again with a lower rate")
        yield block.reshape(-1).view(np.uint8).data


def write_safetensors(
    stream: IO[bytes], arrays: Mapping[str, np.ndarray], metadata: Mapping[str, str], checked: bool = False
) -> None:
    # The layout allows no gaps, so the widest types go first, which keeps every array aligned.
    ordered = sorted(((name, np.asarray(array)) for name, array in arrays.items()), key=lambda item: -item[1].itemsize)
    header: dict[str, Any] = {"__metadata__": dict(metadata)}
    end = 0
    for name, array in ordered:
        code = _CODES[array.dtype.newbyteorder("<")]
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": [end, end := end + array.nbytes]}
    if checked:
        header["__metadata__"][_CHECKSUM] = _checksum(
            header, (b for name, a in ordered for b in _value_blocks(a, name))
        )
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(8 + len(text)) % 64)
    stream.write(len(text).to_bytes(8, "little") + text)
    for name, array in ordered:
        write_values(stream, array, name)


def _checksum(header: Any, blocks: Iterable[memoryview]) -> str:
    running = xxhash.xxh3_64(json.dumps(header).encode())
    for block in blocks:
        running.update(block)
    return running.hexdigest()


def write_arrays(path: str | os.PathLike[str], arrays: Mapping[str, np.ndarray], metadata: Any) -> None:
    """Replace the file in one step, or leave it as it was. `metadata` is anything that JSON holds."""
    try:
        text = json.dumps(metadata, allow_nan=False)
    except ValueError as error:
        raise InputError("nothing was saved, as the model holds NaN or infinity; train with a lower rate") from error
    with atomic_write(path) as stream:
        write_safetensors(stream, arrays, {METADATA_KEY: text}, checked=True)


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn whatever stored data of the wrong shape raises into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name} is damaged ({cause}); restore it from a copy, or make it again") from error


def newer(name: str, part: str) -> InputError:
    return InputError(
        f"{name} has {part}, which this MultiVec does not know; upgrade it: pip install --upgrade multivec-toolkit"
    )


def read_arrays(path: str | os.PathLike[str], verify: bool = True) -> tuple[dict[str, np.ndarray], Any]:
    """The arrays are read-only views of the file. Except on Windows, it is mapped, not copied."""
    try:
        with Path(path).open("rb") as file:
            # Windows would not replace a mapped file, so a model could not be saved where it was loaded from.
            is_mapped = os.name != "nt" and file.peek(1)
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_mapped else file.read()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return parse_arrays(content, str(path), verify)


def parse_arrays(
    content: bytes | bytearray | mmap.mmap, name: str, verify: bool = True
) -> tuple[dict[str, np.ndarray], Any]:
    foreign = InputError(f"{name} was not written by MultiVec; give a file that MultiVec saved")
    truncated = InputError(f"{name} is truncated at {len(content):,} bytes; copy or download it again")
    start = 8 + int.from_bytes(content[:8], "little")
    if len(content) >= 10 and kind_of_head(bytes(content[:10])) not in SAFETENSORS_KINDS:
        raise foreign
    if len(content) < max(start, 10):
        raise truncated
    with reporting_damage(name):
        header = json.loads(content[8:start])
        metadata = header.get("__metadata__", {})
        if METADATA_KEY not in metadata:
            raise foreign
        stated, entries = metadata.pop(_CHECKSUM, None), {k: v for k, v in header.items() if k != "__metadata__"}
        if start + max((entry["data_offsets"][1] for entry in entries.values()), default=0) > len(content):
            raise truncated
        # Before format 4 there was no checksum, nor any other key.
        if verify and (stated or len(metadata) > 1) and stated != _checksum(header, [memoryview(content)[start:]]):
            raise ValueError("its checksum does not match")
        if strange := {entry["dtype"] for entry in entries.values()} - _TYPES.keys():
            raise newer(name, f"numbers of the type {min(strange)}")
        arrays, end = {}, 0
        for key, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
            dtype, size = _TYPES[entry["dtype"]], math.prod(map(int, entry["shape"]))
            if min(entry["shape"], default=0) < 0 or entry["data_offsets"] != [end, end + size * dtype.itemsize]:
                raise ValueError(f"the shape of {key} does not fit its bytes")
            arrays[key] = np.frombuffer(content, dtype, size, start + end).reshape(entry["shape"])
            end += size * dtype.itemsize
        if start + end != len(content):
            raise ValueError("bytes follow its last array")
        return arrays, json.loads(metadata[METADATA_KEY])
