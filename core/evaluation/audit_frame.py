"""An audit's frame as one facet sees it: who could be drawn, how likely, and what people have said of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..domain.arrays import Floats
from ..domain.labels import UNSURE, Families, Label, label_of_each_family
from ..domain.runs import Run
from ..domain.tree import Tree
from ..storage.audits import Audit


@dataclass(frozen=True, eq=False)
class Frame:
    """An audit's sampling frame, with one facet's labels. Rows are those of the run that it was drawn from."""

    families: Families  # by row
    rows: list[int]  # by place in the frame
    chances: Floats  # by place
    reach: int  # how far the answers go without a gap
    placed: dict[int, Label]  # by place, the labels that are not Unsure
    outside: dict[int, Label | None]  # by row, the label of each family outside the frame, if it still has one

    @classmethod
    def of(cls, audit: Audit, drawn_from: Run, reach: int, labels: Mapping[str, Label], facet: Tree) -> "Frame":
        """From whole labels. One that says nothing of the facet leaves all of it undecided."""
        families = drawn_from.setup.families
        row_of = {family: row for row, family in enumerate(families)}
        rows = [row_of[family] for family in audit.frame]
        known = {
            row: label.in_facet(facet) or label.naming([], facet.children())
            for row, label in label_of_each_family(labels.values(), families).items()
        }
        placed = {place: known[row] for place, row in enumerate(rows) if row in known and known[row].node != UNSURE}
        others = sorted(set(range(len(families))).difference(rows), key=families.__getitem__)
        return cls(families, rows, audit.inclusion(reach), reach, placed, {row: known.get(row) for row in others})

    @property
    def partly_labelled(self) -> dict[int, Label]:
        """The labels outside the frame that leave some of the facet undecided, by row."""
        return {row: label for row, label in self.outside.items() if label and label.undecided}

    @property
    def unsure_outside(self) -> list[int]:
        """The rows outside the frame that are marked Unsure."""
        return [row for row, label in self.outside.items() if label and label.node == UNSURE]

    def unsure_weights(self) -> dict[str, float]:
        """How many families each Unsure one stands for, by a member's id. One outside the frame stands for itself."""
        drawn = {self.rows[place]: 1 / self.chances[place] for place in range(self.reach) if place not in self.placed}
        weights = drawn | dict.fromkeys(self.unsure_outside, 1)
        return {self.families[row][0]: weight for row, weight in weights.items()}

    def chances_of(self, places: Sequence[int]) -> Floats:
        """The chance of being drawn and then given a usable answer."""
        return self.chances[list(places)] * (len(places) / self.reach)
