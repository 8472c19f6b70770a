"""Named arrays on disk, as safetensors, because nothing is pickled."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ..domain.errors import GroveError

Arrays = dict[str, NDArray[Any]]

_CHECKSUM = "crc32"


class DamagedArrays(GroveError, ValueError):
    """A model's file does not hold what was written to it."""

    def __init__(self) -> None:
        super().__init__("A saved model's file is damaged. Train again, which replaces it.")


def write_arrays(file: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write them with a checksum, and in C order: safetensors would scramble any other."""
    ordered = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    safetensors.numpy.save_file(ordered, file, {_CHECKSUM: _checksum(ordered)})


def read_arrays(file: Path) -> Arrays:
    """Read what `write_arrays` wrote."""
    stated = _stated_checksum(file)
    arrays = safetensors.numpy.load_file(file)
    if stated and stated != _checksum(arrays):
        raise DamagedArrays
    return arrays


def check_arrays(file: Path) -> None:
    """Raise `DamagedArrays` unless a safetensors file, whoever wrote it, is whole and fits any checksum that it has."""
    if _stated_checksum(file):
        read_arrays(file)


def _stated_checksum(file: Path) -> str:
    try:
        with safe_open(file, "numpy") as opened:
            return str((opened.metadata() or {}).get(_CHECKSUM, ""))
    except SafetensorError as error:
        raise DamagedArrays from error


def _checksum(arrays: Arrays) -> str:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, zlib.crc32(name.encode(), checksum))
    return f"{checksum:08x}"
