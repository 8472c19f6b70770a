"""A trained model of concepts, and how it is kept: JSON and safetensors."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ...domain.arrays import Vectors
from ...storage.arrays import read_arrays, write_arrays
from .ahdh import SIZE
from .features import Features
from .forest import Forest
from .formulas import fused, pooled
from .head import Head
from .lexicon import Lexicon

Part = TypeVar("Part", Forest, Head)


@dataclass(frozen=True)
class Manifest:
    """All of a model that is not an array. `accuracy` weighs the views; `pooling` is 0 where figures stand alone."""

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
        """The model's last word: a row for each figure and a column for each concept."""
        return list(self.opinions(features).values())[-1]

    def opinions(self, features: Features) -> dict[str, Vectors]:
        """The probabilities of each of `VIEWS` that this model has. Those that read a caption are zero without one."""
        accuracy = self.manifest.accuracy
        alone = {"visual": self.visual.probabilities(features.shapes)}
        opinions = dict(alone)
        if self.textual:
            words = self.manifest.lexicon.vectors(features.captions)
            alone["textual"] = self.textual.probabilities(words) * words.any(axis=1, keepdims=True)
            opinions |= {"textual": alone["textual"], "fused": fused(alone, accuracy)}
        if self.encoder and features.encoded is not None:
            opinions["encoder"] = alone["encoder"] = self.encoder.probabilities(features.encoded)
        if self.meaning and features.meanings is not None:
            captioned = features.meanings.any(axis=1, keepdims=True)
            opinions["meaning"] = alone["meaning"] = self.meaning.probabilities(features.meanings) * captioned
        if alone.keys() & {"encoder", "meaning"}:
            opinions["all"] = fused(alone, accuracy)
        if self.manifest.pooling:
            opinions["pooled"] = pooled(fused(alone, accuracy), features.patents, self.manifest.pooling)
        return opinions

    def save(self, folder: Path) -> None:
        """Write the model into a folder."""
        parts = {"visual": self.visual, "textual": self.textual, "encoder": self.encoder, "meaning": self.meaning}
        arrays = {
            f"{view}.{entry.name}": getattr(part, entry.name)
            for view, part in parts.items()
            if part
            for entry in fields(part)
        }
        write_arrays(folder / "model.safetensors", arrays)
        (folder / "model.json").write_bytes(msgspec.json.encode(self.manifest))

    @classmethod
    def load(cls, folder: Path) -> "ConceptModel":
        """Read what `save` wrote. Raises `ValueError` if its forests are not sound."""
        manifest = msgspec.json.decode((folder / "model.json").read_bytes(), type=Manifest)
        arrays, concepts = read_arrays(folder / "model.safetensors"), len(manifest.concepts)
        visual, textual = _part(Forest, "visual", arrays), _part(Forest, "textual", arrays)
        text_fits = not textual or textual.fits(len(manifest.lexicon.idf), concepts)
        if not (visual and visual.fits(SIZE, concepts) and text_fits):
            raise ValueError("the forests do not fit their features")
        return cls(manifest, visual, textual, _part(Head, "encoder", arrays), _part(Head, "meaning", arrays))


def _part(kind: type[Part], view: str, arrays: dict[str, Any]) -> Part | None:
    own = {name.removeprefix(f"{view}."): array for name, array in arrays.items() if name.startswith(f"{view}.")}
    return kind(**own) if own else None
