"""A model on disk: a JSON manifest, and its arrays as safetensors under dotted names. Nothing is pickled."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from scipy.sparse import csr_array

from ..domain.errors import GroveError, InputError
from .atomic import DRAFT

Arrays = dict[str, NDArray[Any]]

_CHECKSUM = "crc32"
_BYTES_AT_ONCE = 2**20

T = TypeVar("T")
_SPARSE_PARTS = "data", "indices", "indptr", "shape"

# How reading a model fails if a file of it, or of a part that it shares, is missing or damaged.
UNREADABLE = FileNotFoundError, SafetensorError, ValueError, KeyError, TypeError


class DamagedArrays(GroveError, ValueError):
    """A model's file does not hold what was written to it."""

    def __init__(self) -> None:
        super().__init__("A saved model's file is damaged. Train again, which replaces it.")


def write_arrays(file: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write them with a checksum, and in C order: safetensors would scramble any other."""
    ordered = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    safetensors.numpy.save_file(ordered, file, {_CHECKSUM: _checksum(_bytes_of(ordered))})


def read_arrays(file: Path) -> Arrays:
    """Read what `write_arrays` wrote."""
    stated = _stated_checksum(file)
    arrays = safetensors.numpy.load_file(file, backend="pread")  # mapping it would hold it in memory twice
    if stated and stated != _checksum(_bytes_of(arrays)):
        raise DamagedArrays
    return arrays


def add_checksums(folder: Path) -> None:
    """Give a checksum to the weights that transformers has saved, which it goes on reading."""
    for file in folder.glob("*.safetensors"):
        arrays = safetensors.numpy.load_file(file)
        safetensors.numpy.save_file(arrays, file, {"format": "pt", _CHECKSUM: _checksum(_bytes_of(arrays))})


def verify_checksums(folder: Path) -> None:
    """Raise `DamagedArrays` before a library reads a damaged folder."""
    if not _is_sound(folder):
        raise DamagedArrays


def save_files(folder: Path, manifest: object, parts: Mapping[str, Any], stem: str = "model") -> None:
    """Write both files. A part is an array, a sparse matrix, a dataclass of those, or None."""
    (folder / f"{stem}.json").write_bytes(msgspec.json.encode(manifest))
    write_arrays(folder / f"{stem}.safetensors", flattened(parts))


def load_files(folder: Path, kind: type[T], stem: str = "model") -> tuple[T, Arrays]:
    """The manifest and the arrays that `save_files` wrote."""
    manifest = msgspec.json.decode((folder / f"{stem}.json").read_bytes(), type=kind)
    return manifest, read_arrays(folder / f"{stem}.safetensors")


def flattened(parts: Mapping[str, Any]) -> Arrays:
    """The parts as plain arrays, with names such as `known.words.indices`."""
    arrays: Arrays = {}
    for name, part in parts.items():
        if is_dataclass(part) or isinstance(part, csr_array):
            inner = [field.name for field in fields(part)] if is_dataclass(part) else _SPARSE_PARTS
            arrays |= flattened({f"{name}.{field}": getattr(part, field) for field in inner})
        elif part is not None:
            arrays[name] = part
    return arrays


def restored(kind: type[T], name: str, arrays: Arrays) -> T:
    """The dataclass that was saved under a name."""
    keys = [f"{name}.{field.name}" for field in fields(kind)]  # type: ignore[arg-type]
    return kind(*(arrays[key] if key in arrays else restored_sparse(key, arrays) for key in keys))


def restored_sparse(name: str, arrays: Arrays) -> csr_array:
    """The sparse matrix that was saved under a name. It is validated, since a project file may come from anywhere."""
    data, indices, starts, shape = (arrays[f"{name}.{part}"] for part in _SPARSE_PARTS)
    matrix = csr_array((data, indices, starts), shape=tuple(shape))
    matrix.check_format()
    return matrix


@contextmanager
def damage_reported(message: str) -> Iterator[None]:
    """Turn a failure to read a model's files into an `InputError`."""
    try:
        yield
    except (*UNREADABLE, OSError, IndexError) as error:
        raise InputError(message) from error


def damaged_models(store: Path) -> list[Path]:
    """The model folders that are empty or hold a file that cannot be read."""
    folders = (folder for folder in sorted(store.glob("*")) if folder.is_dir() and not folder.name.startswith(DRAFT))
    return [folder for folder in folders if not _is_sound(folder)]


def with_their_parts(names: set[str], folders: dict[str, Path]) -> set[str]:
    """Some models' folders, and the folders of shared parts that their manifests name."""
    found: set[str] = set()
    while names := (names & folders.keys()) - found:
        found |= names
        manifests = b"".join(file.read_bytes() for name in names for file in folders[name].glob("*.json"))
        names = {name for name in folders if f'"{name}"'.encode() in manifests}
    return found


def _stated_checksum(file: Path) -> str:
    try:
        with safe_open(file, "numpy") as opened:
            return str((opened.metadata() or {}).get(_CHECKSUM, ""))
    except SafetensorError as error:
        raise DamagedArrays from error


def _checksum(parts: Iterable[bytes | memoryview]) -> str:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return f"{checksum:08x}"


def _bytes_of(arrays: Arrays) -> Iterator[bytes | memoryview]:
    for name in sorted(arrays):
        yield from (name.encode(), arrays[name].reshape(-1).view(np.uint8).data)


def _stored_bytes(file: Path) -> Iterator[bytes]:
    """`_bytes_of` a file's arrays, a little at a time. Loaded, a large corpus's features would take gigabytes."""
    with file.open("rb") as stream:
        header = msgspec.json.decode(stream.read(int.from_bytes(stream.read(8), "little")))
        after_header = stream.tell()
        for name in sorted(header.keys() - {"__metadata__"}):
            start, end = header[name]["data_offsets"]
            stream.seek(after_header + start)
            yield name.encode()
            yield from (stream.read(min(_BYTES_AT_ONCE, end - at)) for at in range(start, end, _BYTES_AT_ONCE))


def _is_sound(folder: Path) -> bool:
    try:
        return bool([_check(file, file.stat().st_ctime_ns, file.stat().st_mtime_ns) for file in folder.iterdir()])
    except UNREADABLE:
        return False


@lru_cache(maxsize=100_000)
def _check(file: Path, *times: int) -> Path:
    """The times are in the cache's key, so that a file is read again only once it has changed."""
    if file.suffix == ".json":
        msgspec.json.decode(file.read_bytes())
    elif file.suffix == ".safetensors":
        stated = _stated_checksum(file)  # older neural models have none
        if stated and stated != _checksum(_stored_bytes(file)):
            raise DamagedArrays
    return file
