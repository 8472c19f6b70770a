"""Vectors on disk, so that a text is encoded once. Losing them only costs time."""

import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from ..domain.arrays import Vectors
from ..storage.database import StorageError, is_damage
from ..storage.folders import cache_folder

_KEYS_PER_QUERY = 500
# SQLite quotes a garbled table definition in its message, which Python then cannot decode.
_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError, OSError, StorageError)
_log = logging.getLogger(__name__)


class VectorCache:
    """The unit vectors of one encoder: a SQLite file of raw floats under the digests of their texts."""

    def __init__(self, encoder_identity: str) -> None:
        self._file_name = f"{_digest(encoder_identity).hex()}.sqlite"

    def read(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """The vectors that are there and intact."""
        text_of = {_digest(text): text for text in texts}
        keys = sorted(text_of)
        found = {}
        with suppress(*_FAILURES), self._database() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                asked = keys[start : start + _KEYS_PER_QUERY]
                # The key is read from the row itself, because a damaged index can lead to another text's vector.
                rows = f"SELECT rowid FROM vectors WHERE key IN ({','.join('?' * len(asked))})"
                query = f"SELECT key, vector, checksum FROM vectors WHERE rowid IN ({rows})"
                for key, raw, checksum in database.execute(query, asked):
                    if key in text_of and isinstance(raw, bytes) and zlib.crc32(raw) == checksum:
                        found[text_of[key]] = np.frombuffer(raw, "<f4")
        return found

    def write(self, vectors: Mapping[str, Vectors]) -> None:
        """Keep vectors under their texts."""
        raw = {_digest(text): vector.astype("<f4").tobytes() for text, vector in vectors.items()}
        rows = [(key, floats, zlib.crc32(floats)) for key, floats in raw.items()]
        with suppress(*_FAILURES), self._database() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction. The file is opened afresh each time, because it may be deleted at any moment."""
        path = cache_folder("embeddings") / self._file_name
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INT)")
                yield database
        except _FAILURES as error:
            _log.warning("The embedding cache %s could not be used (%s), so texts are encoded again.", path, error)
            if is_damage(error):
                path.unlink(missing_ok=True)
            raise


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
