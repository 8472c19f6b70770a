"""Which columns are levels of the categories, judged by how their cells nest and not by their headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...domain.tree import SEPARATOR, fold
from .cells import BLANKS
from .layouts import Columns, heading_key

LONGEST_NAME = 8  # words; a longer cell is taken for a note
_KEY_HEADING = re.compile(r"parent.*|.*code|.*(?:category|node|class)id|id")
_NO_NAME = re.compile(r"[;|]|,.*,|\.$|\d{4}")
_ANSWERS = frozenset({"yes", "no", "true", "false"})


def with_nested_levels(
    columns: Columns, headings: Sequence[str], rows: Sequence[Sequence[str]], *, is_tree: bool
) -> Columns:
    """The columns, in which any that divide or group the known categories have joined them as levels."""
    alternatives = columns.get("category", [])
    known = [*columns.get("level", ()), *alternatives[:1]]
    if not known:
        return columns
    used = {index for name, indexes in columns.items() if name != "category" for index in indexes}
    used |= {index for index, heading in enumerate(headings) if _KEY_HEADING.fullmatch(heading_key(heading))}
    unused = (index for index in range(len(headings)) if index not in used)
    nesting, levels = _Nesting(rows, alternatives, is_tree), known
    if any(SEPARATOR in cell for column in known for cell in nesting.cells(column)):
        return columns
    candidates = sorted(set(unused).difference(known), key=lambda index: min(abs(index - other) for other in known))
    while deeper := next(filter(None, (nesting.with_level(levels, column) for column in candidates)), None):
        levels = deeper
    if levels == known:
        return columns
    return {name: indexes for name, indexes in columns.items() if name != "category"} | {"level": levels}


@dataclass(frozen=True)
class _Nesting:
    """A table's cells. A tree has one row for each category; other tables have one for each patent."""

    rows: Sequence[Sequence[str]]
    headed_as_category: Sequence[int]
    is_tree: bool

    def cells(self, column: int) -> list[str]:
        """A column's names as they are compared. Blank cells stay, as empty names."""
        names = (fold(row[column]) if column < len(row) else "" for row in self.rows)
        return ["" if name in BLANKS else name for name in names]

    def with_level(self, levels: list[int], column: int) -> list[int] | None:
        """The levels with this column in its place among them, if it has one."""
        is_headed = column in self.headed_as_category
        between = range(column + 1, min(levels)) or range(max(levels) + 1, column)
        is_beside = not any(row[other] for other in between for row in self.rows if other < len(row))
        if column in levels or not (is_headed or is_beside or self.is_tree) or not _are_names(self.cells(column)):
            return None
        expected = self.is_tree or is_headed or len(levels) > 1
        # Any remark with a few values, such as a priority, groups the categories. A top level stands in front of them.
        may_lead = is_headed or (is_beside and (column > levels[0] if levels[0] > levels[-1] else column < levels[0]))
        for place in range(len(levels), -1 if may_lead else 0, -1):
            above, below = levels[:place], levels[place:]
            fits_above = not above or self._divides(column, above, expected=expected)
            if fits_above and (not below or self._groups(column, above, below, expected=expected)):
                return [*above, column, *below]
        return None

    def _groups(self, column: int, above: list[int], below: list[int], *, expected: bool) -> bool:
        """Whether a column's names are parents of those in the level below."""
        has_several = len(set(self.cells(column)) - {""}) > 1
        return has_several and self._divides(below[0], [*above, column], expected=expected)

    def _divides(self, column: int, above: list[int], *, expected: bool) -> bool:
        """Whether some category above has several of a column's names, while a name has one parent as a rule.

        Names that occur once prove nothing, since titles nest under anything. They count where a level is `expected`.
        """
        pairs = [(path, name) for path, name in zip(self._paths(above), self.cells(column), strict=True) if name]
        parents, children, counts = defaultdict(set), defaultdict(set), Counter(name for _, name in pairs)
        for path, name in pairs:
            parents[name].add(path)
            children[path].add(name)
        if not any(len(names) > 1 for path, names in children.items() if any(path)):
            return False
        repeated = [name for name, count in counts.items() if count > 1]
        if not self.is_tree and 2 * sum(counts[name] for name in repeated) > len(pairs):
            return 3 * sum(len(parents[name]) == 1 for name in repeated) >= 2 * len(repeated)
        return expected and 2 * sum(len(paths) == 1 for paths in parents.values()) > len(parents)

    def _paths(self, columns: list[int]) -> list[tuple[str, ...]]:
        paths = list(zip(*map(self.cells, columns), strict=True))
        for row in range(1, len(paths)) if self.is_tree else ():
            # A blank cell before the first filled one repeats the row above.
            first = next((depth for depth, name in enumerate(paths[row]) if name), len(columns))
            paths[row] = paths[row - 1][:first] + paths[row][first:]
        return paths


def _are_names(cells: Sequence[str]) -> bool:
    """Whether most cells are short phrases, and so not numbers, codes, answers, lists or sentences."""
    filled = set(cells) - {""}
    phrases = (cell for cell in filled - _ANSWERS if re.search(r"[^\W\d]{2}", cell) and not _NO_NAME.search(cell))
    return 2 * sum(len(cell.split()) <= LONGEST_NAME for cell in phrases) > len(filled)
