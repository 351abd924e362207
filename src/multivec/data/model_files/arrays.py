"""Store named arrays and one JSON value in a safetensors file, which is written in blocks and read by memory map.

A safetensors file is the header's length in 8 bytes, a JSON header with each array's type, shape and offsets, and
then the arrays' bytes without gaps. The safetensors library is not used, because it needs every array contiguous and
in memory to write it, and copies it to read it.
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

METADATA_KEY = "multivec"  # The header's metadata has our JSON value under this key.
_CHECKSUM_KEY = "xxh3"
_LENGTH_BYTES = 8  # The header's length takes this many bytes.
_SIGNATURE_BYTES = 10  # This many bytes show whether a file is safetensors.
_ALIGNMENT = 64  # The first array starts at a multiple of this many bytes.
_BLOCK_BYTES = 1 << 22
# The keys are safetensors' names of the types, such as I8, U32 and F16.
_DTYPES = {"BOOL": np.dtype(bool)} | {
    f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind, sizes in (("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)), ("f", (2, 4, 8)))
    for size in sizes
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}

_Content = bytes | bytearray | mmap.mmap


def row_blocks(array: np.ndarray, block_bytes: int = _BLOCK_BYTES) -> Iterator[slice]:
    """Yield slices that cut an array into pieces small enough to copy."""
    step = max(1, block_bytes // max(1, array[:1].nbytes))
    return (slice(start, start + step) for start in range(0, len(array), step))


def write_values(stream: IO[bytes], array: np.ndarray, name: str) -> None:
    """Write an array's bare numbers in C order, little-endian. `name` is for the error if one is not finite."""
    stream.writelines(_value_blocks(array, name))


def write_safetensors(
    stream: IO[bytes], arrays: Mapping[str, np.ndarray], metadata: Mapping[str, str], with_checksum: bool = False
) -> None:
    # The layout allows no gaps, so the widest types go first, which keeps every array aligned.
    ordered = sorted(((name, np.asarray(array)) for name, array in arrays.items()), key=lambda item: -item[1].itemsize)
    header: dict[str, Any] = {"__metadata__": dict(metadata)}
    offset = 0
    for name, array in ordered:
        dtype_name = _DTYPE_NAMES[array.dtype.newbyteorder("<")]
        header[name] = {"dtype": dtype_name, "shape": array.shape, "data_offsets": [offset, offset + array.nbytes]}
        offset += array.nbytes
    if with_checksum:
        blocks = (block for name, array in ordered for block in _value_blocks(array, name))
        header["__metadata__"][_CHECKSUM_KEY] = _checksum(header, blocks)
    header_bytes = json.dumps(header, separators=(",", ":")).encode()
    header_bytes += b" " * (-(_LENGTH_BYTES + len(header_bytes)) % _ALIGNMENT)
    stream.write(len(header_bytes).to_bytes(_LENGTH_BYTES, "little") + header_bytes)
    for name, array in ordered:
        write_values(stream, array, name)


def write_arrays(path: str | os.PathLike[str], arrays: Mapping[str, np.ndarray], metadata: Any) -> None:
    """Replace the file in one step, or leave it as it was. `metadata` is anything that JSON can hold."""
    try:
        text = json.dumps(metadata, allow_nan=False)
    except ValueError as error:
        raise _diverged_error("the model") from error
    with atomic_write(path) as stream:
        write_safetensors(stream, arrays, {METADATA_KEY: text}, with_checksum=True)


def read_arrays(path: str | os.PathLike[str], verify: bool = True) -> tuple[dict[str, np.ndarray], Any]:
    """Return a file's arrays, as read-only views of it, and its metadata. `verify` checks the checksum."""
    return parse_arrays(_map_file(path), str(path), verify)


def read_foreign_arrays(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """Return the arrays of a safetensors file that another tool wrote, as read-only views of it."""
    content, name = _map_file(path), str(path)
    with reporting_damage(name):
        _, entries, data_start = _parse_header(content, name, InputError(f"{name} is not a safetensors file"))
        if unknown := {entry["dtype"] for entry in entries.values()} - _DTYPES.keys():
            raise InputError(f"{name} has numbers of the type {min(unknown)}; save the model as float32 or float16")
        return _array_views(content, data_start, entries)


def _map_file(path: str | os.PathLike[str]) -> _Content:
    try:
        with Path(path).open("rb") as file:
            # Windows does not replace a mapped file, so there a model could not be saved where it was loaded from.
            can_map = os.name != "nt" and file.peek(1)  # An empty file cannot be mapped.
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if can_map else file.read()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def parse_arrays(content: _Content, name: str, verify: bool = True) -> tuple[dict[str, np.ndarray], Any]:
    """Do what `read_arrays` does, for a file's content."""
    not_ours = InputError(
        f"{name} was not written by MultiVec; give a file that MultiVec saved, or a static model's whole folder"
    )
    with reporting_damage(name):
        header, entries, data_start = _parse_header(content, name, not_ours)
        metadata = header.get("__metadata__", {})
        if METADATA_KEY not in metadata:
            raise not_ours
        stated_checksum = metadata.pop(_CHECKSUM_KEY, None)
        # Files before format 4 have no checksum and no other key. So a second key is a checksum with a damaged name.
        has_checksum = stated_checksum or len(metadata) > 1
        if verify and has_checksum and stated_checksum != _checksum(header, [memoryview(content)[data_start:]]):
            raise ValueError("its checksum does not match")
        if unknown := {entry["dtype"] for entry in entries.values()} - _DTYPES.keys():
            raise upgrade_error(name, f"numbers of the type {min(unknown)}")
        return _array_views(content, data_start, entries), json.loads(metadata[METADATA_KEY])


def _parse_header(content: _Content, name: str, wrong_kind: InputError) -> tuple[Any, dict[str, Any], int]:
    """Return a file's whole header, its entries for arrays, and the offset of the first array."""
    truncated = InputError(f"{name} is truncated at {len(content):,} bytes; copy or download it again")
    if len(content) < _SIGNATURE_BYTES:
        raise truncated
    if kind_of_head(bytes(content[:_SIGNATURE_BYTES])) not in SAFETENSORS_KINDS:
        raise wrong_kind
    data_start = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "little")
    if len(content) < data_start:
        raise truncated
    header = json.loads(content[_LENGTH_BYTES:data_start])
    entries = {key: entry for key, entry in header.items() if key != "__metadata__"}
    if data_start + max((entry["data_offsets"][1] for entry in entries.values()), default=0) > len(content):
        raise truncated
    return header, entries, data_start


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn the exceptions that malformed stored data raises into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name} is damaged ({cause}); restore it from a copy, or make it again") from error


def upgrade_error(name: str, part: str) -> InputError:
    """Make the error for a file that has a part from a later release."""
    return InputError(
        f"{name} has {part}, which this MultiVec does not know; upgrade it: pip install --upgrade multivec-toolkit"
    )


def _diverged_error(name: str) -> InputError:
    return InputError(f"nothing was saved, as {name} holds NaN or infinity; train again with a lower learning rate")


def _value_blocks(array: np.ndarray, name: str) -> Iterator[memoryview]:
    array = np.atleast_1d(array)
    for rows in row_blocks(array):
        block = np.ascontiguousarray(array[rows], array.dtype.newbyteorder("<"))
        if block.dtype.kind == "f" and not np.isfinite(block).all():
            raise _diverged_error(name)
        yield block.reshape(-1).view(np.uint8).data


def _checksum(header: Any, blocks: Iterable[memoryview]) -> str:
    hasher = xxhash.xxh3_64(json.dumps(header).encode())
    for block in blocks:
        hasher.update(block)
    return hasher.hexdigest()


def _array_views(content: _Content, data_start: int, entries: dict[str, Any]) -> dict[str, np.ndarray]:
    """View the content as arrays, and check that they follow each other and fill it."""
    arrays, offset = {}, 0
    for key, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        dtype, size = _DTYPES[entry["dtype"]], math.prod(map(int, entry["shape"]))
        end = offset + size * dtype.itemsize
        if min(entry["shape"], default=0) < 0 or entry["data_offsets"] != [offset, end]:
            raise ValueError(f"the shape of {key} does not fit its bytes")
        arrays[key] = np.frombuffer(content, dtype, size, data_start + offset).reshape(entry["shape"])
        offset = end
    if data_start + offset != len(content):
        raise ValueError("bytes follow its last array")
    return arrays
