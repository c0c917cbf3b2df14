"""Arrays in a safetensors file, each with a checksum.

The layout is simple enough to write here, which lets padded matrices stream out without a copy and large ones be
mapped instead of read. The safetensors library does neither. The tests read these files with it.
"""

import json
import math
import mmap
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from w2vtui import system
from w2vtui.errors import W2VError, explaining_os_errors

FORMAT = "w2vtui"
VERSION = 3
_TYPES = {"F32": "<f4", "F64": "<f8", "I64": "<i8", "U8": "|u1"}
_NAMES = {code: name for name, code in _TYPES.items()}
_MOST_HEADER = 2**16
_MAPPED_FROM = 2**28  # bytes. Smaller files are read, so that overwriting one in place cannot disturb its reader.


Arrays = dict[str, NDArray[Any]]


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join([*words, ""]).encode(), np.uint8)


def unpack_words(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]


def pack_json(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def is_container(head: bytes) -> bool:
    """Several signs are tried, so that a file with one damaged is still reported as ours."""
    return b'"__metadata__"' in head[:64] or b'"format":"w2vtui"' in head[:128] or head[2:10] == b'\0\0\0\0\0\0{"'


def holds_model(path: Path) -> bool:
    """Whether a file is one of ours, of any version, whole or not."""
    if not path.is_file():
        return False
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        head = file.read(_MOST_HEADER)
    return is_container(head) and _is_ours(head)


def _is_ours(head: bytes) -> bool:
    """Either sign will do, so that one altered byte does not make a file another tool's."""
    return b'"format":"w2vtui"' in head or b'"crc32:words"' in head


def _parts(array: NDArray[Any]) -> Iterator[memoryview]:
    for part in np.array_split(array, 1 + array.nbytes // 2**20):
        yield np.ascontiguousarray(part).reshape(-1).view(np.uint8).data


def _checksum(array: NDArray[Any]) -> str:
    value = 0
    for part in _parts(array):
        value = crc32(part, value)
    return f"{value:08x}"


def _header(arrays: Mapping[str, NDArray[Any]], version: int) -> bytes:
    metadata = {"format": FORMAT, "version": str(version)}
    header: dict[str, Any] = {"__metadata__": metadata}
    offset = 0
    for name, array in arrays.items():
        metadata[f"crc32:{name}"] = _checksum(array)
        place = [offset, offset := offset + array.nbytes]
        header[name] = {"dtype": _NAMES[array.dtype.str], "shape": array.shape, "data_offsets": place}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    return len(text).to_bytes(8, "little") + text


def write_container(file: BinaryIO, arrays: Mapping[str, NDArray[Any]], version: int = VERSION) -> None:
    arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))  # widest first, so that each is aligned
    file.write(_header(arrays, version))
    for array in arrays.values():
        file.writelines(_parts(array))


def version_of(path: Path) -> int:
    """Of a file that `read_container` has accepted."""
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        return int(json.loads(file.read(int.from_bytes(file.read(8), "little")))["__metadata__"]["version"])


def damaged(path: Path, detail: str) -> W2VError:
    return W2VError(f"{path} is damaged: {detail}.", "Restore it from a copy, or train again.")


def read_container(path: Path, only: tuple[str, ...] = (), mapped: bool = False) -> Arrays:
    """The arrays in a file, checked. With `only`, the others are not touched.

    Windows cannot replace or delete a mapped file, so there none stays mapped unless `mapped` asks for it.
    """
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        size = path.stat().st_size
        mapped = mapped or (size >= _MAPPED_FROM and not (only or system.IS_WINDOWS))
        if not (size and (mapped or only)):
            return checked_arrays(path, file.read(), only, copy=False)
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with nullcontext() if mapped else data:
        return checked_arrays(path, data, only, copy=not mapped)


def checked_arrays(path: Path, data: bytes | mmap.mmap, only: tuple[str, ...] = (), copy: bool = False) -> Arrays:
    try:
        start = 8 + int.from_bytes(data[:8], "little")
        if start > len(data):
            raise damaged(path, "it is cut short")
        if not _is_ours(data[:_MOST_HEADER]) and b'"data_offsets"' in data[:start]:
            raise W2VError(
                f"{path} is another tool's safetensors file, not a w2vtui model.",
                "Export its vectors, with their words, in word2vec format.",
            )
        header = json.loads(data[8 : min(start, _MOST_HEADER)].decode())
        metadata = header.pop("__metadata__")
        _check_version(path, metadata)
        end = start + max(entry["data_offsets"][1] for entry in header.values())
        if end != len(data):
            raise damaged(path, "it is cut short" if end > len(data) else "it has extra bytes at its end")
        source = data if copy else memoryview(data)  # a slice of a map is a copy, and one of a view is not
        arrays = {name: _array(source, start, header[name]) for name in header if name in only or not only}
        for name, array in arrays.items():
            if _checksum(array) != metadata[f"crc32:{name}"]:
                raise damaged(path, f"the checksum of '{name}' is wrong")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise damaged(path, "its header is not that of a w2vtui model") from None
    return arrays


def _check_version(path: Path, metadata: dict[str, str]) -> None:
    if metadata["format"] != FORMAT or int(metadata["version"]) < 1:
        raise ValueError
    if int(metadata["version"]) > VERSION:
        raise W2VError(
            f"{path} is in format {metadata['version']}, newer than this w2vtui reads (up to {VERSION}).",
            "Upgrade w2vtui.",
        )


def _array(data: Any, start: int, entry: dict[str, Any]) -> NDArray[Any]:
    first, last = entry["data_offsets"]
    array = np.frombuffer(data[start + first : start + last], _TYPES[entry["dtype"]])
    if first < 0 or array.size != math.prod(entry["shape"]):
        raise ValueError
    return array.reshape(entry["shape"])
