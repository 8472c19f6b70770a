"""What comes of reading patents from anywhere, with every row accounted for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..domain.labels import WrittenLabel
from ..domain.numbers import full_ids
from ..domain.patents import Patent, without_needless_predictions
from ..domain.tree import CategoryPath, fold

_LISTS = ("cpc", "ipc", "family_members", "family_countries", "citations")
# Two databases spell a name in two ways, so these are joined only within one table.
_NAME_LISTS = ("assignee", "assignee_country", "inventors", "figure_links")


@dataclass(frozen=True)
class Rejection:
    """A row or record that gave no patent. `row` counts from 1, as a spreadsheet shows it."""

    source: str
    row: int
    reason: str


@dataclass(frozen=True)
class Reading:
    """Patents with distinct ids, the labels written beside them, and what became of the other rows."""

    patents: list[Patent]
    labels: list[WrittenLabel] = field(default_factory=list)
    merged: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    # Things worth knowing about rows that were kept, such as a date that could not be read.
    notices: list[str] = field(default_factory=list)
    # Records that the user's filter left out.
    filtered: int = 0

    @property
    def rows(self) -> int:
        """Rows = kept + merged + rejected + filtered."""
        return len(self.patents) + self.merged + len(self.rejections) + self.filtered


def join_rows(rows: Sequence[Patent]) -> Patent:
    """One patent from a table's rows about it, which may each hold one code or one owner."""
    return _join(rows, _LISTS + _NAME_LISTS)


def merge_readings(readings: Sequence[Reading]) -> Reading:
    """Several readings as one. A number without a kind code joins the only publication that it can mean."""
    everything = [patent for reading in readings for patent in reading.patents]
    full = full_ids(patent.id for patent in everything)
    groups: dict[str, list[Patent]] = {}
    for patent in everything:
        known_as = full.get(patent.id, patent.id)
        groups.setdefault(known_as, []).append(patent if known_as == patent.id else replace(patent, id=known_as))
    labels = (
        replace(label, patent_id=full[label.patent_id]) if label.patent_id in full else label
        for reading in readings
        for label in reading.labels
    )
    return Reading(
        patents=[_join(group, _LISTS) for group in groups.values()],
        labels=one_spelling(labels),
        merged=sum(reading.merged for reading in readings) + len(everything) - len(groups),
        rejections=[rejection for reading in readings for rejection in reading.rejections],
        notices=[notice for reading in readings for notice in reading.notices],
        filtered=sum(reading.filtered for reading in readings),
    )


def one_spelling(labels: Iterable[WrittenLabel]) -> list[WrittenLabel]:
    """Distinct labels, in which “Fuel”, “FUEL” and “Fuel.” have become the commonest of the three."""
    labels = list(labels)
    counts = Counter(path for label in labels for path in (label.category, label.second_category))
    commonest: dict[CategoryPath, CategoryPath] = {}
    for path in sorted(counts, key=lambda path: (-counts[path], len("".join(path)), "".join(path).isupper())):
        commonest.setdefault(_spelling_key(path), path)
    spelt = {path: commonest[_spelling_key(path)] for path in counts}
    return list(
        dict.fromkeys(
            replace(label, category=spelt[label.category], second_category=spelt[label.second_category])
            for label in labels
        )
    )


def _spelling_key(path: CategoryPath) -> CategoryPath:
    return tuple(fold(name).rstrip(".") for name in path)


def _join(patents: Sequence[Patent], lists: Sequence[str]) -> Patent:
    if len(patents) == 1:
        return patents[0]
    joined, *others = patents = without_needless_predictions(patents)
    for other in others:
        joined = joined.filled_from(other)
    pooled: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for patent in patents for item in getattr(patent, name))) for name in lists
    }
    return replace(joined, **pooled)
