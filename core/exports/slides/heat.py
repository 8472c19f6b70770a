"""Shaded tables: owners against categories, and one facet against another."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from pptx.enum.text import PP_ALIGN

from ...analysis.timeline import Growth
from ...charts.crossing import growth_colours
from ..matrices import Matrix
from ..sections.section import Section
from .deck import Topic
from .tables import LONGEST_WORD, SIDE, Cell, add_table, heading, row_height, runs
from .text import SMALLEST, Line
from .theme import ACCENT, CLIENT, INK, MUTED, PALE, RULE, Colour, Theme

NAMES_SHARE = 0.28  # of the width, at most, unless the columns leave more
HEADING_ROWS = 4
WIDEST_COLUMN = 1.9
MOST_SLIDES, FEWEST_KEPT = 2, 6  # of a matrix, and of its categories a side


def add_heat_slides(topic: Topic, section: Section, client: str, names: Mapping[str, str]) -> None:
    """A section's counts. `names` are the categories', by node."""
    table, theme = section.table, topic.deck.layout.theme
    most, sparse = table.to_numpy().max(), {(cell.row, names[cell.category]) for cell in section.sparse}
    cells = [
        [_count(theme, count, most, sparse=(row, column) in sparse) for column, count in counts.items()]
        for row, counts in table.iterrows()
    ]
    rows = [Line(str(row), colour=CLIENT if row == client else INK, bold=row == client) for row in table.index]
    _add_grid(topic, "", rows, list(map(str, table.columns)), cells, section.headline)


def add_matrix_slides(topic: Topic, matrix: Matrix) -> None:
    """The counts, with the sparse cells marked. General categories can be the largest by far, and are not shaded."""
    crossing, theme, specific = matrix.crossing, topic.deck.layout.theme, set(matrix.crossing.specific_cells)
    sparse, most = {(it.row, it.category) for it in crossing.sparse}, max(crossing.cell_counts[it] for it in specific)
    cells = {
        cell: _count(theme, count, most, sparse=cell in sparse)
        if cell in specific or not count
        else _tile(theme, f"{count:,}", RULE)
        for cell, count in crossing.cell_counts.items()
    }
    _add_matrix(topic, matrix, cells, matrix.headline)


def add_matrix_growth_slides(topic: Topic, matrix: Matrix) -> None:
    """The growth of the cells that have enough families."""
    theme = topic.deck.layout.theme
    cells = dict.fromkeys(matrix.crossing.cell_counts, _count(theme, 0, 1, sparse=False))
    for cell, fill in growth_colours(matrix.crossing).items():
        cells[cell] = _tile(theme, _change(matrix.growth[cell]), Colour(fill))
    _add_matrix(topic, matrix, cells, matrix.growth_headline)


def _change(growth: Growth) -> str:
    """As a factor, which is short enough for a narrow cell."""
    return f"×{growth.ratio:.{int(growth.ratio < 9.95)}f}" if growth.earlier else "new"


def _count(theme: Theme, count: int, most: float, *, sparse: bool) -> Cell:
    if sparse:
        return _tile(theme, f"{count:,}", CLIENT._replace(fade=0.65), bold=True)
    if not count:
        return Cell([Line("–", colour=MUTED)], PP_ALIGN.CENTER, PALE)
    return _tile(theme, f"{count:,}", ACCENT._replace(fade=round(0.92 * (1 - (count / most) ** 0.7), 2)))


def _tile(theme: Theme, text: str, fill: Colour, *, bold: bool = False) -> Cell:
    return Cell([Line(text, colour=theme.ink_on(fill), bold=bold)], PP_ALIGN.CENTER, fill)


def _add_matrix(topic: Topic, matrix: Matrix, cells: Mapping[tuple[str, str], Cell], finding: str) -> None:
    """One that would take more than two slides keeps its largest categories, and those that the finding names."""
    sides, corner = (matrix.crossing.down, matrix.crossing.across), "{} ↓\n{} →".format(*matrix.side_names)
    ranked = [
        sorted(it.names, key=lambda n: (it.names[n] not in finding, n in it.general, -it.counts[n])) for it in sides
    ]
    for share in (1, 0.8, 0.65, 0.5, 0.4, 0.3, 0.2):
        kept = [set(nodes[: max(FEWEST_KEPT, math.ceil(share * len(nodes)))]) for nodes in ranked]
        down, across = ([node for node in it.names if node in own] for it, own in zip(sides, kept, strict=True))
        shown = topic
        if share < 1:
            part = f"the largest {len(down)} of {len(ranked[0])} rows and {len(across)} of {len(ranked[1])} columns"
            shown = replace(topic, caveat=f"Shown are {part}; the workbook has them all. {topic.caveat}")
        rows, columns = [Line(sides[0].names[node]) for node in down], [sides[1].names[node] for node in across]
        table = corner, rows, columns, [[cells[row, column] for column in across] for row in down]
        if len(_Grid(shown, *table, SMALLEST).parts) <= MOST_SLIDES:
            break
    _add_grid(shown, *table, finding)


def _add_grid(
    topic: Topic,
    corner: str,
    rows: Sequence[Line],
    columns: Sequence[str],
    cells: Sequence[Sequence[Cell]],
    finding: str,
) -> None:
    """In the largest letters that take the fewest slides. The part with the finding's cell comes first."""
    grids = (_Grid(topic, corner, rows, columns, cells, size) for size in (12, 11, 10, SMALLEST))
    grid = min(grids, key=lambda grid: len(grid.parts))

    def named(part: tuple[slice, slice]) -> int:
        sides = [row.text for row in rows[part[0]]], columns[part[1]]
        return sum(max(len(name) * (name in finding) for name in side) for side in sides)

    first = max(grid.parts, key=named)
    for canvas, (down, across) in topic.slides([first, *(part for part in grid.parts if part is not first)]):
        body = [
            [name, *(cell.scaled(grid.size / 12) for cell in row[across])]
            for name, row in zip(grid.names[down], cells[down], strict=True)
        ]
        header, widths = [grid.corner, *grid.headings[across]], grid.widths(across, canvas.room.width)
        add_table(canvas, canvas.room, topic.subtitle, header, body, widths, 0.3)


class _Grid:
    """How a table in letters of one size is divided among slides. Headings stay level, and keep their words whole."""

    def __init__(
        self,
        topic: Topic,
        corner: str,
        rows: Sequence[Line],
        columns: Sequence[str],
        cells: Sequence[Sequence[Cell]],
        size: int,
    ) -> None:
        font, room, self.size = topic.deck.layout.font, topic.room, size
        self.names = [Cell([replace(row, size=size)]) for row in rows]
        self.corner = Cell([Line(text, SMALLEST, MUTED) for text in corner.split("\n")])
        self.headings = [heading(name, max(SMALLEST, size - 1), PP_ALIGN.CENTER) for name in columns]
        widest = max(font.width(name.lines[0]) for name in self.names)
        self.least = []
        for cell, column in zip(self.headings, zip(*cells, strict=True), strict=True):
            line, number = cell.lines[0], max((it.lines[0].text for it in column), key=len)
            words = max(
                min(LONGEST_WORD, font.widest_word(line)), min(room.width / 2, 1.15 * font.width(line) / HEADING_ROWS)
            )
            self.least.append(max(words, font.width(Line(number, size, bold=True))) + 2 * SIDE + 0.01)
        spare = room.width - sum(max(least, 1) for least in self.least)
        self.names_width = min(max(widest, 1.2) + 3 * SIDE, max(NAMES_SHARE * room.width, spare))
        across = runs(self.least, room.width - self.names_width)
        headers = (row_height(font, [self.corner, *self.headings[it]], self.widths(it, room.width)) for it in across)
        heights = [row_height(font, [name], [self.names_width]) for name in self.names]
        self.parts = list(product(runs(heights, room.height - max(headers)), across))

    def widths(self, columns: slice, total: float) -> list[float]:
        """The names' width, and then the columns', as nearly equal as their headings allow."""
        least, free = self.least[columns], total - self.names_width
        level = free / len(least)
        for count, widest in enumerate(sorted(least, reverse=True)[:-1], 1):
            if widest > level:
                free -= widest
                level = free / (len(least) - count)
        return [self.names_width, *(max(width, min(level, WIDEST_COLUMN)) for width in least)]
