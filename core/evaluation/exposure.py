"""The families that a code tagger or its encoder has learnt from, which must not score a run that it feeds."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import read_arrays, write_arrays
from ..errors import InputError
from ..methods.terms import key_of
from ..patents.families import family_marks
from ..patents.record import Patent
from ..wording import counted

FILE_NAME = "trained-on.safetensors"


class AlreadySeen(InputError):
    """Scores would be too good, because some of the families behind them have taught a tagger."""

    def __init__(self, families: int, remedy: str) -> None:
        super().__init__(
            f"A code tagger that feeds this result has learnt from {counted(families, 'family', 'families')} "
            f"that would score it, so the scores could be too good. {remedy}"
        )


@dataclass(frozen=True)
class Exposure:
    """Digests of numbers, family ids and texts, so that a family is known again under any of its publications."""

    marks: frozenset[int] = frozenset()

    @classmethod
    def of(cls, patents: Iterable[Patent]) -> "Exposure":
        """The exposure of a model that learns from these patents."""
        return cls(frozenset(key_of(mark) for patent in patents for mark in family_marks(patent)))

    @classmethod
    def in_folder(cls, folder: Path | str) -> "Exposure":
        """What a model's folder records. A published encoder, by name or in a folder, records nothing."""
        file = Path(folder) / FILE_NAME
        if not file.is_file():
            return cls()
        return cls(frozenset(read_arrays(file)["marks"].tolist()))

    @classmethod
    def of_encoder(cls, settings: object) -> "Exposure":
        """What the encoder that some settings name has seen, if they name one."""
        encoder = getattr(settings, "encoder", "")
        return cls.in_folder(encoder) if encoder else cls()

    def save(self, folder: Path) -> None:
        """Record it in a model's folder, with which it then travels."""
        write_arrays(folder / FILE_NAME, {"marks": np.array(sorted(self.marks), np.uint64)})

    def covers(self, patent: Patent) -> bool:
        """Whether the model has learnt from this patent or one of its family."""
        if not self.marks:
            return False
        # The model may have learnt from a family id that was stored without its database.
        marks = (*family_marks(patent), *family_marks(Patent(patent.id, family_id=patent.family_id)))
        return not self.marks.isdisjoint(map(key_of, marks))

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(self.marks | other.marks)
