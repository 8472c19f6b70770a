"""A model on disk: a JSON manifest, and a safetensors file of its arrays under dotted names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from scipy.sparse import csr_array

from ..domain.errors import InputError
from .arrays import Arrays, read_arrays, write_arrays
from .models import UNREADABLE

T = TypeVar("T")
_SPARSE_PARTS = "data", "indices", "indptr", "shape"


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
