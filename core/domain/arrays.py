"""The array types that all stages share, and stable digests of values."""

import hashlib
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Probabilities = NDArray[np.float32]

T = TypeVar("T")

_ROWS_PER_BLOCK = 1000


@dataclass(frozen=True)
class Mapped(Sequence[T]):
    """Like a list of a function's results, but each is made when it is read, so that they take no memory."""

    function: Callable[[Any], T]
    items: Sequence[Any]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, at: int | slice) -> Any:
        return list(map(self.function, self.items[at])) if isinstance(at, slice) else self.function(self.items[at])


def blocks_of(rows: Sized, size: int = _ROWS_PER_BLOCK) -> Iterator[slice]:
    """The rows in parts, so that work on them needs no more memory for a large corpus than for a small one."""
    return (slice(start, start + size) for start in range(0, len(rows), size))


def union_of(*rows: Rows) -> Rows:
    """The rows that are in any of these, in order. `np.union1d` hashes them, which takes fifty times as long."""
    return np.flatnonzero(np.bincount(np.concatenate(rows)))


@lru_cache(maxsize=2**16)
def key_of(name: str) -> int:
    """A number that stands for a name, the same in every process."""
    return int.from_bytes(hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest())


def digest_of(value: object) -> str:
    """A short, stable name for any value that can be written as JSON."""
    return hashlib.sha256(_json(value)).hexdigest()[:20]


def digest_of_many(values: Sequence[object]) -> str:
    """The same as `digest_of`, without holding the JSON of all the values at once."""
    digest = hashlib.sha256(b"[")
    for block in blocks_of(values):
        digest.update(b"," * bool(block.start) + _json(values[block])[1:-1])
    digest.update(b"]")
    return digest.hexdigest()[:20]


def _json(value: object) -> bytes:
    return msgspec.json.encode(value, order="deterministic")
