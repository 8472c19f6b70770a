"""The array types that all stages share, and stable digests of values."""

import hashlib
from functools import lru_cache

import msgspec
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Probabilities = NDArray[np.float32]


@lru_cache(maxsize=2**18)
def key_of(name: str) -> int:
    """A number that stands for a name, the same in every process."""
    return int.from_bytes(hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest())


def digest_of(value: object) -> str:
    """A short, stable name for any value that can be written as JSON."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:20]
