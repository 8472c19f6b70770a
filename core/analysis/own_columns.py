"""The columns that a user's files brought along, as values by which families can be filtered and counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import chain

import pandas as pd

from ..domain.patents import Patent, in_order
from ..domain.tree import fold
from .facts import FamilyFacts, cached_per_facts

# A column with more values, or with longer ones, holds numbers or notes and does not group families.
MOST_VALUES = 200
LONGEST_VALUE = 100
FEW_VALUES = 12  # so few make groups even where most of them occur only once
_BETWEEN_VALUES = re.compile(r"[;|\n]")


class OwnColumns:
    """A family has the values of all its members. A cell may list several, and their letter case does not matter."""

    def __init__(self, facts: FamilyFacts, order: Sequence[str], shown: Container[str] | None) -> None:
        """A client is `shown` only some columns. The others can still be counted for a slide that was added."""
        self._facts, self._order, self._shown = facts, order, shown
        self._values: dict[str, pd.Series] = {}

    @property
    def headings(self) -> list[str]:
        """The headings that are shown, in the files' order."""
        return [heading for heading in self._cells if self._shown is None or heading in self._shown]

    def cells_of(self, patent: Patent) -> dict[str, str]:
        """What a patent has under the `headings`."""
        return {heading: patent.columns[heading] for heading in self.headings if heading in patent.columns}

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        """Those of the `groupings` that are shown."""
        return {heading: self.groupings[heading] for heading in self.headings if heading in self.groupings}

    @cached_property
    def groupings(self) -> dict[str, list[str]]:
        """The columns that group families, each with its values, the commonest first."""
        found = {heading: _grouping_values(cells) for heading, cells in self._cells.items()}
        return {heading: values for heading, values in found.items() if values}

    def beside(self, families: pd.DataFrame, heading: str) -> pd.DataFrame:
        """Some of a landscape's families, with their `values` in one of the `groupings`."""
        if heading not in self._values:
            spelt = {fold(value): value for value in self.groupings[heading]}
            read = {cell: [spelt[fold(value)] for value in _split(cell)] for cell in ("", *self._cells[heading])}
            cells = ((member.columns.get(heading, "") for member in family) for family in self._facts.members)
            values = [tuple(dict.fromkeys(value for cell in own for value in read[cell])) for own in cells]
            self._values[heading] = pd.Series(values, dtype=object)
        return families.assign(values=self._values[heading].loc[families.index])

    @cached_property
    def _cells(self) -> dict[str, dict[str, int]]:
        """How often each cell occurs, by heading."""
        members = (member.columns.items() for member in self._facts.all_members)
        cells: dict[str, dict[str, int]] = defaultdict(dict)
        for (heading, cell), count in Counter(chain.from_iterable(members)).items():
            cells[heading][cell] = count
        return {heading: cells[heading] for heading in in_order(cells, self._order)}


@cached_per_facts
def own_columns_of(facts: FamilyFacts, order: tuple[str, ...], shown: frozenset[str] | None) -> OwnColumns:
    """The families' own columns."""
    return OwnColumns(facts, order, shown)


def _split(cell: str) -> list[str]:
    return [value for part in _BETWEEN_VALUES.split(cell) if (value := " ".join(part.split()))]


def _grouping_values(cells: Mapping[str, int]) -> list[str]:
    """A column's values in their commonest spellings, or none if they do not make groups."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in cells.items():
        for value in _split(cell):
            spellings[fold(value)][value] += count
            if len(spellings) > MOST_VALUES or len(value) > LONGEST_VALUE:
                return []
    if len(spellings) > max(FEW_VALUES, sum(cells.values()) / 2):
        return []
    return [counts.most_common(1)[0][0] for counts in sorted(spellings.values(), key=lambda counts: -counts.total())]
