"""Texts as unit vectors, each computed once and kept on disk. The built-in encoders run without torch."""

import hashlib
import importlib
import logging
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from typing import Protocol

import numpy as np

from ..domain.arrays import Mapped, Vectors, blocks_of
from ..domain.errors import InputError
from ..domain.pretrained import MINILM, SHORT_MINILM
from ..domain.progress import Progress, Step, silent
from ..storage.atomic import delete_leftover
from ..storage.database import StorageError, is_damage
from ..storage.folders import cache_folder
from .encoder_names import resolved
from .libraries import require_torch
from .onnx_encoders import EnglishEncoder, MultilingualEncoder

ENGLISH_ENCODER = MINILM
MULTILINGUAL_ENCODER = MultilingualEncoder.repository
AUTOMATIC = "auto"  # one of those two, by the patents' languages
NO_ENCODER = "none"
_BUILT_IN: dict[str, Callable[[], "Encoder"]] = {
    ENGLISH_ENCODER: EnglishEncoder,
    SHORT_MINILM: EnglishEncoder,
    MULTILINGUAL_ENCODER: MultilingualEncoder,
}
STAGE = "Reading the patents with the language model"

_TEXTS_PER_STEP = 128
# Far past every encoder's token limit. It spares tokenising a whole description to keep its first page.
_CHARACTER_LIMIT = 6000

_KEYS_PER_QUERY = 500
# SQLite quotes a garbled table definition in its message, which Python then cannot decode.
_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError, OSError, StorageError)
_log = logging.getLogger(__name__)


class Encoder(Protocol):
    """Turns texts into vectors with one model."""

    @property
    def identity(self) -> str:
        """All that a vector depends on besides its text: model revision, back end, precision and token limit."""

    def encode(self, texts: list[str]) -> Vectors:
        """One vector for each text, whatever the other texts are."""


def needs_torch(encoder_name: str) -> bool:
    """Whether this encoder has to run in a worker process."""
    return encoder_name not in {*_BUILT_IN, NO_ENCODER, AUTOMATIC}


def exact_name(encoder_name: str) -> str:
    """The name for a new model to embed with and store, so that its vectors stay the same when the encoder changes."""
    return resolved(encoder_name) if needs_torch(encoder_name) else encoder_name


def embed(texts: Sequence[str], encoder_name: str = ENGLISH_ENCODER, progress: Progress = silent) -> Vectors:
    """One unit vector for each text, or `EncoderUnavailable`. Work that is interrupted is not lost."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    encoder = _encoder_named(encoder_name)

    def encode(batch: list[str]) -> Vectors:
        vectors = encoder.encode(batch)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    return VectorCache(encoder.identity).vectors(Mapped(_as_read, texts), encode, _TEXTS_PER_STEP, STAGE, progress)


def texts_to_encode(texts: Sequence[str], encoder_name: str) -> list[str]:
    """The distinct texts that `embed` would not find in the cache."""
    texts = list(map(_as_read, texts))
    known = VectorCache(_encoder_named(encoder_name).identity).read(texts)
    return [text for text in dict.fromkeys(texts) if text not in known]


def keep_vectors(texts: Sequence[str], vectors: Vectors, encoder_name: str) -> None:
    """Cache what `embed` gave for these texts on another computer."""
    VectorCache(_encoder_named(encoder_name).identity).write(dict(zip(map(_as_read, texts), vectors, strict=True)))


class VectorCache:
    """One encoder's vectors: a SQLite file of raw floats under their texts' digests. Losing it only costs time."""

    def __init__(self, encoder_identity: str) -> None:
        self._file_name = f"{_digest(encoder_identity).hex()}.sqlite"

    def vectors(
        self, keys: Sequence[str], compute: Callable[[list[str]], Vectors], size: int, stage: str, progress: Progress
    ) -> Vectors:
        """A vector for each key. The missing ones are computed and kept in batches of `size`."""
        found = self._each(keys, compute, size, stage, progress)
        first = next(found)
        table = np.empty((len(keys), len(first[1])), np.float32)
        for row, vector in chain([first], found):
            table[row] = vector
        return table

    def _each(
        self, keys: Sequence[str], compute: Callable[[list[str]], Vectors], size: int, stage: str, progress: Progress
    ) -> Iterator[tuple[int, Vectors]]:
        """Each row with its vector, in any order. Only a block of keys and vectors is in memory at a time."""
        rows_by_digest = defaultdict(list)
        for block in blocks_of(keys):
            known = self.read(asked := keys[block])
            for row, key in enumerate(asked, block.start):
                if key in known:
                    yield row, known[key]
                else:
                    rows_by_digest[_digest(key)].append(row)
        missing = list(rows_by_digest.values())
        for batch in blocks_of(missing, size):
            progress(Step(stage, batch.start, len(missing)))
            wanted = [keys[rows[0]] for rows in missing[batch]]
            fresh = compute(wanted)
            self.write(dict(zip(wanted, fresh, strict=True)))
            yield from ((row, vector) for rows, vector in zip(missing[batch], fresh, strict=True) for row in rows)
        if missing:
            progress(Step(stage, len(missing), len(missing)))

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
                delete_leftover(path)
            raise


def _as_read(text: str) -> str:
    cut = text[:_CHARACTER_LIMIT]
    return cut if cut.isascii() else cut.encode(errors="replace").decode()  # most need no copy


@lru_cache(maxsize=2)
def _encoder_named(name: str) -> Encoder:
    if name in _BUILT_IN:
        return _BUILT_IN[name]()
    if not needs_torch(name):
        raise InputError(f"“{name}” is a choice for Instant. Here, give a language model's name or folder.")
    require_torch()
    # By name, so that the dashboard's import graph stays free of torch.
    encoder: Encoder = importlib.import_module(".torch_encoder", __package__).TorchEncoder(name)
    return encoder


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
