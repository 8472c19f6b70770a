"""What a consultant says of a family besides its label: whether it is a key patent, and notes on it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .labels import Families
from .patents import distinct

Listing = Literal["", "pinned", "left out"]
LONGEST_NOTE = 240  # what a row of a slide can hold
LONGEST_PRIVATE_NOTE = 2000


@dataclass(frozen=True)
class FamilyNote:
    """A family's pin and notes. They are stored on one member, and follow it when families are regrouped."""

    patent_id: str
    listing: Listing = ""  # among the key patents. Empty leaves that to the ranking
    note: str = ""  # for the client
    private_note: str = ""  # never in a report or a presentation

    def __bool__(self) -> bool:
        return bool(self.listing or self.note or self.private_note)


def for_the_client(notes: Iterable[FamilyNote]) -> tuple[FamilyNote, ...]:
    """The notes without what is private."""
    return tuple(filter(None, (replace(note, private_note="") for note in notes)))


def notes_by_family(notes: Sequence[FamilyNote], families: Families) -> dict[int, FamilyNote]:
    """One note for each family that has any, by its row, in the order of the notes."""
    noted = {note.patent_id for note in notes}
    row_of = {id_: row for row, family in enumerate(families if noted else ()) for id_ in family if id_ in noted}
    by_row = defaultdict(list)
    for note in notes:
        if note.patent_id in row_of:
            by_row[row_of[note.patent_id]].append(note)
    return {row: _joined(own) for row, own in by_row.items()}


def _joined(notes: Sequence[FamilyNote]) -> FamilyNote:
    """Where families have become one, no text is lost, and a pin outweighs leaving out."""
    listings = {note.listing for note in notes}
    return FamilyNote(
        notes[0].patent_id,
        "pinned" if "pinned" in listings else "left out" if "left out" in listings else "",
        " ".join(distinct(note.note for note in notes)),
        " ".join(distinct(note.private_note for note in notes)),
    )
