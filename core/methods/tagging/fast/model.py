"""The regression names each patent's best codes, and the second look ranks them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from ....domain.arrays import Flags, Rows, Vectors
from ....domain.codes import code_matrix, with_ancestors
from ....domain.patents import Patent
from ....domain.progress import Progress, Step, silent
from ..contract import Scores, TaggingTask, load_arrays, packed, save_arrays, unpacked
from ..layers import Layer, packed_layers, through, unpacked_layers
from .clues import Clues, titles_under
from .districts import District, district_centres, district_members, homes_of
from .method import FastSettings
from .second_look import fit_second_look
from .traits import Reader, Traits

_MOST_FOR_SECOND_LOOK = 6000
_PATENTS_PER_BLOCK = 500


@dataclass(frozen=True)
class _Manifest:
    codes: tuple[str, ...]
    encoder: str


@dataclass(frozen=True)
class FastModel:
    """It keeps the traits of its training patents, to compare others with."""

    reader: Reader
    known: Traits
    centres: Vectors
    districts: list[District]
    clues: Clues
    layers: list[Layer]

    @classmethod
    def fit(cls, task: TaggingTask, settings: FastSettings, progress: Progress = silent) -> Self:
        """The second look learns from leave-one-out answers, which are as good as those for a new patent."""
        reader, known = Reader.fit(task.patents, settings.encoder, progress)
        titles, title_codes = titles_under(task.codes, task.titles)
        described = reader.read([Patent("", title) for title in titles], progress) if titles else known[:0]
        clues = Clues(task.codes, task.truth, described, title_codes)
        targets = code_matrix(task.code_lists, with_ancestors(task.codes))
        centres = district_centres(known.meaning, settings.district_size, task.seed)
        homes = homes_of(known.meaning, centres)
        sampled = np.random.default_rng(task.seed).permutation(len(known)) < _MOST_FOR_SECOND_LOOK

        districts, examples, verdicts = [], [], []
        for number, rows in enumerate(district_members(known.meaning, centres, settings.district_size)):
            progress(Step("Comparing the patents", number, len(centres)))
            kernel = known[rows].likeness(known[rows])
            district, left_out = District.fit(rows, kernel, targets)
            districts.append(district)
            np.fill_diagonal(kernel, 0)
            for block in _blocks((homes[rows] == number) & sampled[rows]):
                answers = district.spread(left_out[block], targets.shape[1])
                candidates, found = clues.about(known[rows[block]], answers, kernel[block], rows)
                examples.append(found.reshape(candidates.size, -1))
                verdicts.append(np.take_along_axis(task.truth[rows[block]].toarray(), candidates, axis=1).ravel())
        progress(Step("Weighing the clues"))
        layers = fit_second_look(np.vstack(examples), np.concatenate(verdicts) > 0, task.seed)
        return cls(reader, known, centres, districts, clues, layers)

    def scores(self, patents: Sequence[Patent], progress: Progress = silent) -> Scores:
        """The candidates' probabilities. The other codes follow them in the regression's order."""
        traits, outputs = self.reader.read(patents, progress), self.clues.paths[:, -1]
        homes, scores = homes_of(traits.meaning, self.centres), np.zeros((len(patents), len(outputs)), np.float32)
        for number, district in enumerate(self.districts):
            for block in _blocks(homes == number):
                kernel = traits[block].likeness(self.known[district.rows])
                answers = district.spread(kernel @ district.weights, outputs.max() + 1)
                candidates, found = self.clues.about(traits[block], answers, kernel, district.rows)
                probabilities = through(self.layers, found)[..., 0]
                scores[block] = probabilities.min(axis=1, keepdims=True) * expit(answers[:, outputs])
                scores[block[:, None], candidates] = probabilities
        return scores

    def save(self, folder: Path) -> None:
        """Write every part."""
        arrays = self.reader.arrays() | self.known.arrays("known") | self.clues.titles.arrays("titles")
        arrays |= packed("truth", self.clues.truth) | packed_layers(self.layers)
        arrays |= {"centres": self.centres, "title_codes": self.clues.title_codes}
        for number, district in enumerate(self.districts):
            arrays |= {f"district{number}.{part}": array for part, array in vars(district).items()}
        save_arrays(folder, _Manifest(self.clues.codes, self.reader.encoder), arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_arrays(folder, _Manifest)
        districts = [
            District(*(arrays[f"district{number}.{part}"] for part in ("rows", "outputs", "weights")))
            for number in range(len(arrays["centres"]))
        ]
        known, titles = Traits.from_arrays("known", arrays), Traits.from_arrays("titles", arrays)
        clues = Clues(manifest.codes, unpacked("truth", arrays), titles, arrays["title_codes"])
        reader = Reader.from_arrays(manifest.encoder, arrays)
        return cls(reader, known, arrays["centres"], districts, clues, unpacked_layers(arrays))


def _blocks(chosen: Flags) -> Iterator[Rows]:
    rows = np.flatnonzero(chosen)
    return (rows[start : start + _PATENTS_PER_BLOCK] for start in range(0, len(rows), _PATENTS_PER_BLOCK))
