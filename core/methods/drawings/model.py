"""A trained model of concepts: one classifier for each view, their fusion, and pooling over a patent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from ...domain.arrays import Rows, Vectors
from ...storage.model_files import load_files, restored, save_files
from .ahdh import SIZE
from .features import Features, Lexicon
from .forest import Forest
from .head import Head

# Agreement within a few patents may be chance, so the mean includes this many patents with no agreement.
_PRIOR_PATENTS = 2


@dataclass(frozen=True)
class Manifest:
    """The part of a model that is saved as JSON. `accuracy` weights the views, and a `pooling` of 0 is none."""

    concepts: tuple[str, ...]
    lexicon: Lexicon
    accuracy: dict[str, float]
    pooling: float


@dataclass(frozen=True)
class ConceptModel:
    """A forest for the density histograms, one for any captions, and a head for each pretrained model in use."""

    manifest: Manifest
    visual: Forest
    textual: Forest | None
    encoder: Head | None
    meaning: Head | None

    def probabilities(self, features: Features) -> Vectors:
        """The final probabilities: a row for each figure and a column for each concept."""
        return list(self.by_view(features).values())[-1]

    def by_view(self, features: Features) -> dict[str, Vectors]:
        """The probabilities of each of `VIEWS` that this model has. Those that read a caption are zero without one."""
        accuracy = self.manifest.accuracy
        alone = {"visual": self.visual.probabilities(features.shapes)}
        by_view = dict(alone)
        if self.textual:
            words = self.manifest.lexicon.vectors(features.captions)
            alone["textual"] = self.textual.probabilities(words) * words.any(axis=1, keepdims=True)
            by_view |= {"textual": alone["textual"], "fused": fused(alone, accuracy)}
        if self.encoder and features.encoded is not None:
            by_view["encoder"] = alone["encoder"] = self.encoder.probabilities(features.encoded)
        if self.meaning and features.meanings is not None:
            captioned = features.meanings.any(axis=1, keepdims=True)
            by_view["meaning"] = alone["meaning"] = self.meaning.probabilities(features.meanings) * captioned
        if alone.keys() & {"encoder", "meaning"}:
            by_view["all"] = fused(alone, accuracy)
        if self.manifest.pooling:
            by_view["pooled"] = pooled(fused(alone, accuracy), features.patents, self.manifest.pooling)
        return by_view

    def save(self, folder: Path) -> None:
        """Write the model into a folder."""
        parts = {"visual": self.visual, "textual": self.textual, "encoder": self.encoder, "meaning": self.meaning}
        save_files(folder, self.manifest, parts)

    @classmethod
    def load(cls, folder: Path) -> "ConceptModel":
        """Read what `save` wrote. Raises `ValueError` if its forests do not fit the manifest."""
        manifest, arrays = load_files(folder, Manifest)
        visual, concepts = restored(Forest, "visual", arrays), len(manifest.concepts)
        textual = restored(Forest, "textual", arrays) if "textual.roots" in arrays else None
        text_fits = not textual or textual.fits(len(manifest.lexicon.idf), concepts)
        if not (visual.fits(SIZE, concepts) and text_fits):
            raise ValueError("the forests do not fit their features")
        heads = (restored(Head, view, arrays) if f"{view}.bias" in arrays else None for view in ("encoder", "meaning"))
        return cls(manifest, visual, textual, *heads)


def fused(by_view: Mapping[str, Vectors], accuracy: Mapping[str, float]) -> Vectors:
    """The views' probabilities, weighted by their accuracy. A view abstains with a row of zeros."""
    total = np.sum([max(accuracy[view], 1e-6) * values for view, values in by_view.items()], axis=0)
    return np.asarray(total / total.sum(axis=1, keepdims=True), np.float32)


def sibling_agreement(truth: Rows, patents: Rows) -> float:
    """How far two figures of one patent share a concept beyond chance, from 0 to 1."""
    counts = sparse.coo_array((np.ones(len(truth)), (patents, truth))).toarray()
    counts = counts[counts.sum(axis=1) > 1]
    chance = ((np.bincount(truth) / len(truth)) ** 2).sum()
    if chance == 1:
        return 0.0
    sizes = counts.sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))
    return max(0.0, float(((agreeing - chance) / (1 - chance)).sum() / (len(counts) + _PRIOR_PATENTS)))


def pooled(probabilities: Vectors, patents: Rows, share: float) -> Vectors:
    """Each figure's probabilities, moved by `share` towards the mean of its patent's figures."""
    sums = np.zeros((patents.max() + 1, probabilities.shape[1]))
    np.add.at(sums, patents, probabilities)
    means = sums[patents] / np.bincount(patents)[patents, None]
    return np.asarray((1 - share) * probabilities + share * means, np.float32)
