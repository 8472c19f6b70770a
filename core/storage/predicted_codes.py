"""Predicted codes, and the families that their tagger was trained on. Those must not score a run that uses them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from ..domain.arrays import key_of
from ..domain.errors import InputError
from ..domain.families import family_marks
from ..domain.patents import SCHEMES, Patent, Scheme
from ..domain.wording import counted
from .meta import put_meta
from .model_files import read_arrays, write_arrays
from .patents import replace_patent, revise_patents
from .project import Project
from .server_paths import may_load

FILE_NAME = "trained-on.safetensors"
FILLINGS = "code-fillings"
CODE_TITLES = "scrape-code-titles"


class TrainedOnScoredFamilies(InputError):
    """Scores would be too good, because some of the families behind them were used to train a tagger."""

    def __init__(self, families: int, remedy: str) -> None:
        super().__init__(
            f"A code tagger that feeds this result has learnt from {counted(families, 'family')} "
            f"that would score it, so the scores could be too good. {remedy}"
        )


@dataclass(frozen=True)
class TrainingFamilies:
    """The families that a model was trained on, as digests of their numbers, family ids and texts."""

    marks: frozenset[int] = frozenset()

    @classmethod
    def of(cls, patents: Iterable[Patent]) -> "TrainingFamilies":
        """Those of a model that learns from these patents."""
        return cls(frozenset(key_of(mark) for patent in patents for mark in family_marks(patent)))

    @classmethod
    def in_folder(cls, folder: Path | str) -> "TrainingFamilies":
        """What a model's folder records. A published encoder, by name or in a folder, records nothing."""
        file = Path(folder) / FILE_NAME
        return cls(frozenset(read_arrays(file)["marks"].tolist())) if file.is_file() else cls()

    @classmethod
    def of_encoder(cls, settings: object) -> "TrainingFamilies":
        """Those of the encoder in these settings, if they have one."""
        encoder = getattr(settings, "encoder", "")
        return cls.in_folder(encoder) if encoder and may_load(encoder) else cls()

    def save(self, folder: Path) -> None:
        """Write it into a model's folder."""
        write_arrays(folder / FILE_NAME, {"marks": np.array(sorted(self.marks), np.uint64)})

    def covers(self, patent: Patent) -> bool:
        """Whether the model has learnt from this patent or one of its family."""
        if not self.marks:
            return False
        # The model may have learnt from a family id that was stored without its database.
        marks = (*family_marks(patent), *family_marks(Patent(patent.id, family_id=patent.family_id)))
        return not self.marks.isdisjoint(map(key_of, marks))

    def __or__(self, other: "TrainingFamilies") -> "TrainingFamilies":
        return TrainingFamilies(self.marks | other.marks)


@dataclass(frozen=True)
class Filling:
    """Which tagger, by the name of its folder, gave which patents their codes."""

    tagger: str
    patent_ids: tuple[str, ...]


@dataclass(frozen=True)
class Provenance:
    """The patents whose codes were predicted by a known tagger, and the families that those taggers learnt from."""

    exposure: TrainingFamilies = field(default_factory=TrainingFamilies)
    filled: frozenset[tuple[Scheme, str]] = frozenset()

    def exposed(self, patents: Sequence[Patent]) -> tuple[str, ...]:
        """The patents whose families were used to train a tagger that predicted any of these patents' codes.

        Where the tagger is unknown, as when the codes came in a table, it may have learnt from any patent with codes.
        """
        predicted = {(scheme, p.id) for p in patents for scheme in SCHEMES if p.origin_of(scheme) == "predicted"}
        if not predicted:
            return ()
        unknown = {scheme for scheme, _ in predicted - self.filled}
        return tuple(p.id for p in patents if self.exposure.covers(p) or any(map(p.given_codes, unknown)))


def fillings(project: Project) -> dict[Scheme, Filling]:
    """The current filling of each scheme."""
    return project.meta(FILLINGS, dict[Scheme, Filling], {})


def provenance_of(project: Project) -> Provenance:
    """The provenance of the project's predicted codes."""
    found = Provenance()
    for scheme, filling in fillings(project).items():
        if ((folder := project.models_folder / filling.tagger) / FILE_NAME).is_file():
            filled = {(scheme, patent_id) for patent_id in filling.patent_ids}
            found = Provenance(found.exposure | TrainingFamilies.in_folder(folder), found.filled | filled)
    return found


def set_predicted_codes(project: Project, scheme: Scheme, codes: Mapping[str, tuple[str, ...]], tagger: str) -> None:
    """Replace all of a scheme's predicted codes. A patent that has codes from anywhere else keeps them."""
    decode = msgspec.json.Decoder(Patent).decode
    with project.writing() as connection:
        # Read first: once a large write has spilt to the disk, it locks out other connections, ours too.
        others = {name: filling for name, filling in fillings(project).items() if name != scheme}
        stored = [decode(record) for (record,) in connection.execute("SELECT record FROM patents")]
        for patent in (patent for patent in stored if not patent.given_codes(scheme)):
            record = patent.without_predicted(scheme)
            if guessed := codes.get(patent.id):
                coded = Patent(patent.id, cpc=guessed) if scheme == "cpc" else Patent(patent.id, ipc=guessed)
                record = record.filled_from(coded, "predicted")
            if record != patent:
                replace_patent(connection, record)
        put_meta(connection, FILLINGS, others | ({scheme: Filling(tagger, tuple(codes))} if codes else {}))
        revise_patents(connection)


def remove_predicted_codes(project: Project, scheme: Scheme) -> None:
    """Take a scheme's predicted codes away again, wherever they came from."""
    set_predicted_codes(project, scheme, {}, "")
