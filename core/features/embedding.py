"""Texts as unit vectors, each computed once."""

import importlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from ..domain.arrays import Vectors
from ..domain.progress import Progress, Step, silent
from .onnx_encoder import OnnxEncoder
from .vector_cache import VectorCache

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STAGE = "Reading the patents with the language model"

_TEXTS_PER_STEP = 128
# Far past every encoder's token limit. It spares tokenising a whole description to keep its first page.
_CHARACTER_LIMIT = 6000

NO_ENCODER = "none"


class Encoder(Protocol):
    """Turns texts into vectors with one model."""

    identity: str  # all that a vector depends on besides its text: model revision, back end, precision, token limit

    def encode(self, texts: list[str]) -> Vectors:
        """One vector for each text, whatever the other texts are."""


def needs_torch(encoder_name: str) -> bool:
    """Whether this encoder has to run in a worker process."""
    return encoder_name.removeprefix("sentence-transformers/") != "all-MiniLM-L6-v2"


def embed(texts: Sequence[str], encoder_name: str = DEFAULT_ENCODER, progress: Progress = silent) -> Vectors:
    """One unit vector for each text, or `EncoderUnavailable`. Work that is interrupted is not lost."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    texts = _as_read(texts)
    encoder = _encoder_named(encoder_name)
    cache = VectorCache(encoder.identity)
    known = cache.read(texts)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(missing), _TEXTS_PER_STEP):
        progress(Step(STAGE, start, len(missing)))
        batch = missing[start : start + _TEXTS_PER_STEP]
        vectors = encoder.encode(batch)
        fresh = dict(zip(batch, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
        cache.write(fresh)
        known.update(fresh)
    if missing:
        progress(Step(STAGE, len(missing), len(missing)))
    return np.stack([known[text] for text in texts])


def texts_to_encode(texts: Sequence[str], encoder_name: str) -> list[str]:
    """The distinct texts that `embed` would not find in the cache."""
    texts = _as_read(texts)
    known = VectorCache(_encoder_named(encoder_name).identity).read(texts)
    return [text for text in dict.fromkeys(texts) if text not in known]


def keep_vectors(texts: Sequence[str], vectors: Vectors, encoder_name: str) -> None:
    """Cache what `embed` gave for these texts on another computer."""
    VectorCache(_encoder_named(encoder_name).identity).write(dict(zip(_as_read(texts), vectors, strict=True)))


def _as_read(texts: Sequence[str]) -> list[str]:
    return [text[:_CHARACTER_LIMIT].encode(errors="replace").decode() for text in texts]


@lru_cache(maxsize=2)
def _encoder_named(name: str) -> Encoder:
    if not needs_torch(name):
        return OnnxEncoder()
    # By name, so that the dashboard's import graph stays free of torch.
    encoder: Encoder = importlib.import_module(".pretrained", __package__).TorchEncoder(name)
    return encoder
