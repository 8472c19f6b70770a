"""Encoding on a cluster. The vectors go into this computer's cache, where training and the pages find them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ..domain.errors import InputError
from ..domain.progress import Progress, Step, silent
from ..domain.runs import Recipe
from ..features.corpus import Corpus, PreparedCorpus
from ..features.embedding import embed, exact_name, keep_vectors, texts_to_encode
from ..features.languages import encoder_for
from ..features.space import embedded_texts
from ..methods.table import METHODS, settings_of
from ..storage.library import open_project
from ..storage.project import Project
from . import queue
from .dask_connection import Cluster, ClusterError, connect

JOB_KIND = "encoding"
LANE = "cluster"
STAGE = "Reading the patents on the cluster"

_TEXTS_PER_TASK = 256
_TEST_TEXT = "A lithium battery whose anode is coated with graphene, and a method of testing its charge."
# Processors round differently, while two models of one name have little in common.
_LEAST_AGREEMENT = 0.99


@dataclass(frozen=True)
class Encoded:
    """Vectors to send between computers, and that of a test text, which shows whether both have the same model."""

    encoder: str
    test_vector: list[float]
    vectors: bytes

    def keep(self, texts: Sequence[str]) -> None:
        """Put the vectors of these texts in this computer's cache."""
        own = embed([_TEST_TEXT], self.encoder)[0]
        if len(own) != len(self.test_vector) or own @ np.array(self.test_vector) < _LEAST_AGREEMENT:
            raise ClusterError(f"“{self.encoder}” is not the same model on every computer. Give them all one copy.")
        keep_vectors(texts, np.frombuffer(self.vectors, "<f4").reshape(len(texts), -1), self.encoder)


def encoders_of(recipes: Iterable[Recipe], corpus: Corpus) -> list[str]:
    """The language models whose embeddings of a corpus these recipes learn from."""
    return sorted({encoder_for(corpus, name) for recipe in recipes for name in chosen_encoders(recipe)})


def chosen_encoders(recipe: Recipe) -> set[str]:
    """A recipe's choices of language model for embeddings. A neural method needs them for its guide."""
    return METHODS[recipe.method].encoders(settings_of(recipe))


def encode_on(cluster: Cluster, corpus: Corpus, encoder: str, progress: Progress = silent) -> int:
    """Have the workers encode the texts that the cache lacks, and return how many those were."""
    encoder = exact_name(encoder)
    missing = texts_to_encode(embedded_texts(corpus.patents), encoder)
    batches = [missing[start : start + _TEXTS_PER_TASK] for start in range(0, len(missing), _TEXTS_PER_TASK)]
    done = 0
    finishing = cluster.map(encode_batch, encoder, batches, lambda: progress(Step(STAGE, done, len(missing))))
    for position, encoded in finishing:
        encoded.keep(batches[position])
        done += len(batches[position])
    return done


def encode_batch(encoder: str, texts: Sequence[str], progress: Progress = silent) -> Encoded:
    """Encode here, or take from this computer's cache. It is a cluster worker's side of `encode_on`."""
    encoder = exact_name(encoder)
    test_vector = embed([_TEST_TEXT], encoder)[0].tolist()
    return Encoded(encoder, test_vector, embed(texts, encoder, progress).astype("<f4").tobytes())


def encode_for(recipe: Recipe, corpus: Corpus, scheduler: str, progress: Progress = silent) -> int:
    """Encode on a cluster all that a recipe will need, and return the number of new texts."""
    if not (encoders := encoders_of([recipe], corpus)):
        raise InputError(
            "For a single training, a cluster computes Instant’s embeddings, and this training uses none. "
            "Leave the cluster out."
        )
    with connect(scheduler) as cluster:
        return sum(encode_on(cluster, corpus, encoder, progress) for encoder in encoders)


def submit_encoding(project: Project, recipe: Recipe, scheduler: str) -> int:
    """Queue `encode_for` on a project's patents."""
    payload = {"project": project.id, "recipe": recipe, "scheduler": scheduler}
    return queue.submit(project.id, JOB_KIND, "Reading on the cluster", encoding_job, payload, LANE)


def encoding_job(payload: dict[str, Any], progress: Progress) -> int:
    """The background process's side of `submit_encoding`."""
    corpus = PreparedCorpus.of_project(open_project(payload["project"])).corpus
    return encode_for(msgspec.convert(payload["recipe"], Recipe), corpus, payload["scheduler"], progress)
