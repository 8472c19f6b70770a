"""Codes that a tagger has filled in: storing them, removing them, and knowing what that tagger had seen."""

import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from ..evaluation.exposure import FILE_NAME, Exposure
from ..patents.record import SCHEMES, Patent, Scheme
from .store import Project, put_meta, replace_patent

FILLINGS = "code-fillings"


@dataclass(frozen=True)
class Filling:
    """Which tagger, by the name of its folder, gave which patents their codes."""

    tagger: str
    patent_ids: tuple[str, ...]


@dataclass(frozen=True)
class Provenance:
    """What is known of the taggers behind some predicted codes."""

    exposure: Exposure = field(default_factory=Exposure)
    filled: frozenset[tuple[Scheme, str]] = frozenset()

    def exposed(self, patents: Sequence[Patent]) -> tuple[str, ...]:
        """The patents whose families have taught a tagger that predicted any of these patents' codes.

        Where the tagger is unknown, as when the codes came in a table, it may have learnt from any patent with codes.
        """
        predicted = {(scheme, p.id) for p in patents for scheme in SCHEMES if p.origin_of(scheme) == "predicted"}
        if not predicted:
            return ()
        unknown = {scheme for scheme, _ in predicted - self.filled}
        return tuple(p.id for p in patents if self.exposure.covers(p) or any(map(p.given_codes, unknown)))


def fillings(project: Project) -> dict[Scheme, Filling]:
    """The filling that stands in each scheme."""
    return project.meta(FILLINGS, dict[Scheme, Filling], {})


def provenance_of(project: Project) -> Provenance:
    """The provenance of the project's predicted codes."""
    found = Provenance()
    for scheme, filling in fillings(project).items():
        if ((folder := project.models_folder / filling.tagger) / FILE_NAME).is_file():
            filled = {(scheme, patent_id) for patent_id in filling.patent_ids}
            found = Provenance(found.exposure | Exposure.in_folder(folder), found.filled | filled)
    return found


def set_predicted_codes(project: Project, scheme: Scheme, codes: Mapping[str, tuple[str, ...]], tagger: str) -> None:
    """Replace all of a scheme's predicted codes. A patent that has codes from anywhere else keeps them."""
    with project.writing() as connection:
        # Read first: once a large write has spilt to the disk, it locks out other connections, ours too.
        others = {name: filling for name, filling in fillings(project).items() if name != scheme}
        for patent in _candidates(connection, scheme):
            record = patent.without_predicted(scheme)
            if guessed := codes.get(patent.id):
                coded = Patent(patent.id, cpc=guessed) if scheme == "cpc" else Patent(patent.id, ipc=guessed)
                record = record.filled_from(coded, "predicted")
            if record != patent:
                replace_patent(connection, record)
        put_meta(connection, FILLINGS, others | ({scheme: Filling(tagger, tuple(codes))} if codes else {}))
        put_meta(connection, "patents_revision", uuid.uuid4().hex)


def remove_predicted_codes(project: Project, scheme: Scheme) -> None:
    """Take a scheme's predicted codes away again, wherever they came from."""
    set_predicted_codes(project, scheme, {}, "")


def _candidates(connection: sqlite3.Connection, scheme: Scheme) -> list[Patent]:
    decode = msgspec.json.Decoder(Patent).decode
    patents = (decode(record) for (record,) in connection.execute("SELECT record FROM patents"))
    return [patent for patent in patents if not patent.given_codes(scheme)]
