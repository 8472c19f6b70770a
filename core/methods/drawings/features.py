"""Figures as numbers. A picture's numbers are computed once, and cached."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...domain.arrays import Vectors
from ...domain.errors import EncoderUnavailable
from ...domain.figures import Figure
from ...domain.numbers import without_kind
from ...domain.progress import Progress, Step, silent
from ...features.embedding import embed
from ...features.vector_cache import VectorCache
from ...readers.figures.pictures import ImageFile, ink_of
from .ahdh import DENSITY_LEVELS, LEVELS, ahdh
from .forest import Codes
from .settings import Settings

ImageOf = Callable[[Figure], bytes]

_ENCODER_FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
_PICTURES_PER_STEP = 8


@dataclass(frozen=True)
class Features:
    """Figures, with a row each of density histograms and, where those models are used, of their vectors."""

    figures: Sequence[Figure]
    shapes: Vectors
    encoded: Vectors | None = None
    meanings: Vectors | None = None

    @classmethod
    def of(
        cls, figures: Sequence[Figure], image_of: ImageOf, settings: Settings, progress: Progress = silent
    ) -> "Features":
        """Raises `EncoderUnavailable` if a model cannot be had."""
        reads = settings.language_model and any(figure.caption for figure in figures)
        meanings = caption_vectors(figures, settings.language_model, progress) if reads else None
        encoded = encoder_vectors(figures, image_of, settings.encoder, progress) if settings.encoder else None
        return cls(figures, shape_vectors(figures, image_of, progress), encoded, meanings)

    def take(self, rows: Codes) -> "Features":
        """Some of the figures."""
        encoded, meanings = (None if vectors is None else vectors[rows] for vectors in (self.encoded, self.meanings))
        return Features([self.figures[row] for row in rows], self.shapes[rows], encoded, meanings)

    @property
    def captions(self) -> list[str]:
        """Empty where there is none."""
        return [figure.caption for figure in self.figures]

    @property
    def patents(self) -> Codes:
        """A number for each figure's patent."""
        return np.unique([patent_key(figure) for figure in self.figures], return_inverse=True)[1]

    @property
    def groups(self) -> Codes:
        """A number for the figures that no split may part: those of one patent or family, and identical pictures."""
        keys = [(patent_key(f), f"picture {f.digest}", f"family {f.family or f.digest}") for f in self.figures]
        columns = np.unique(keys, return_inverse=True)[1].ravel()
        has_key = sparse.csr_array((np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, 3)))
        return np.asarray(connected_components(has_key @ has_key.T)[1], np.intp)


def patent_key(figure: Figure) -> str:
    """The same for all figures of a patent. Where that is unknown, the pages of one file are taken for one patent."""
    if figure.patent:
        return f"patent {without_kind(figure.patent)}"
    return f"file {figure.file}" if figure.page else f"figure {figure.id}"


def shape_vectors(figures: Sequence[Figure], image_of: ImageOf, progress: Progress = silent) -> Vectors:
    """Each figure's density histograms."""

    def measure(pictures: list[Image.Image]) -> Vectors:
        return np.stack([ahdh(ink_of(picture)) for picture in pictures])

    identity = f"AHDH of tidied ink, negatives inverted, {LEVELS} levels, {DENSITY_LEVELS} of densities"
    return _cached(figures, image_of, identity, measure, "Measuring the figures", progress)


def caption_vectors(figures: Sequence[Figure], name: str, progress: Progress = silent) -> Vectors:
    """Each caption's unit vector from a language model, or zeros where there is no caption."""
    captions = [figure.caption for figure in figures]
    vectors = embed(captions, name, lambda step: progress(replace(step, stage="Reading the captions")))
    vectors[[not caption for caption in captions]] = 0
    return vectors


def encoder_vectors(figures: Sequence[Figure], image_of: ImageOf, name: str, progress: Progress = silent) -> Vectors:
    """Each figure's unit vector from a DINOv2 model. Torch is imported only if some are not in the cache."""
    progress(Step("Loading the image encoder"))
    folder = encoder_folder(name)

    @cache
    def encoder() -> Callable[[list[Image.Image]], Vectors]:
        # By name, so that the dashboard's import graph stays free of torch.
        return importlib.import_module(".dinov2", __package__).Dinov2(folder).encode  # type: ignore[no-any-return]

    files = [(stat.st_size, stat.st_mtime_ns) for stat in ((folder / file).stat() for file in _ENCODER_FILES)]
    identity = f"{folder} {files} float32, whole drawing dark on a white square, class token and mean patch"
    stage = "Looking at the figures with the image encoder"
    return _cached(figures, image_of, identity, lambda pictures: encoder()(pictures), stage, progress)


def encoder_folder(name: str) -> Path:
    """Where an image encoder's files are, once downloaded."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (folder := Path(name).resolve()).is_dir():
        if missing := [file for file in _ENCODER_FILES if not (folder / file).is_file()]:
            raise EncoderUnavailable(f"The image encoder's folder “{name}” lacks {missing[0]}.")
        return folder
    if Path(name).is_absolute() or name.startswith("."):
        raise EncoderUnavailable(f"There is no folder “{name}”. Give the one that holds the model's config.json.")
    try:
        known = [try_to_load_from_cache(name, file) for file in _ENCODER_FILES]
        if not all(isinstance(path, str) for path in known):
            known = [hf_hub_download(name, file) for file in _ENCODER_FILES]
    except Exception as error:  # the client passes on the errors of its HTTP library as well as its own
        raise EncoderUnavailable(
            f"The image encoder “{name}” could not be downloaded from huggingface.co. "
            "Check the name and the internet connection."
        ) from error
    return Path(str(known[0])).parent


def _cached(
    figures: Sequence[Figure],
    image_of: ImageOf,
    identity: str,
    compute: Callable[[list[Image.Image]], Vectors],
    stage: str,
    progress: Progress,
) -> Vectors:
    store = VectorCache(identity)
    known = store.read([figure.digest for figure in figures])
    missing = list({figure.digest: figure for figure in figures if figure.digest not in known}.values())
    for start in range(0, len(missing), _PICTURES_PER_STEP):
        progress(Step(stage, start, len(missing)))
        batch = missing[start : start + _PICTURES_PER_STEP]
        vectors = compute([ImageFile(image_of(figure)).page(1) for figure in batch])
        fresh = {figure.digest: vector for figure, vector in zip(batch, vectors, strict=True)}
        store.write(fresh)
        known.update(fresh)
    return np.stack([known[figure.digest] for figure in figures])
