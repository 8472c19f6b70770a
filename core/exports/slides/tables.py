"""Native PowerPoint tables, whose text wraps and whose rows continue on further slides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from pptx.enum.text import PP_ALIGN

from .box import Box
from .canvas import Canvas, describe, elements
from .deck import Topic
from .text import SMALLEST, Font, Line
from .theme import GROUND, HEADING, RULE, Colour

SIDE, ABOVE = 0.06, 0.015  # a cell's least margins
LONGEST_WORD = 1.9  # inches; a longer one is broken
_SCALES, _COMFORTABLE = (1, 0.92, 0.84, 0.76, 0.68, 0.6), 0.84
_NARROW = 10  # inches; on a slide that is smaller than usual, so are the letters
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"


@dataclass(frozen=True)
class Cell:
    """A cell's paragraphs. One with a fill is a tile, and one without has a rule below it."""

    lines: Sequence[Line]
    align: PP_ALIGN = PP_ALIGN.LEFT
    fill: Colour | None = None

    def scaled(self, scale: float) -> "Cell":
        """The same in smaller letters."""
        return replace(self, lines=[line.scaled(scale) for line in self.lines])


Row = Sequence[Cell]


def heading(text: str, size: float, align: PP_ALIGN = PP_ALIGN.LEFT) -> Cell:
    """A cell of the top row."""
    return Cell([Line(text, size, HEADING, bold=True)], align)


def add_table_slides(topic: Topic, header: Row, rows: Sequence[Row], spacing: float = 0.1) -> None:
    """A table of text, in the largest letters that take no more slides than a small size does.

    `header` may be empty. `spacing` is the least room between one row's text and the next's.
    """
    topics = [topic, *[replace(topic, panel_above=True)] * (topic.room != topic.body)]
    plan = min((plan for it in topics for plan in _plans(it, header, rows, spacing)), key=lambda plan: plan.cost)
    for canvas, page in plan.topic.slides(plan.pages):
        widths = [width * canvas.room.width / plan.topic.room.width for width in plan.widths]
        add_table(canvas, canvas.room, topic.subtitle or topic.title, plan.header, page, widths, 2.4 * spacing)


class _Plan(NamedTuple):
    cost: tuple[float, ...]
    topic: Topic
    header: Row
    widths: list[float]
    pages: list[list[Row]]


def _plans(topic: Topic, header: Row, rows: Sequence[Row], spacing: float) -> Iterator[_Plan]:
    """The table in ever smaller letters, until it fits one slide."""
    font, room = topic.deck.layout.font, topic.room
    for scale in _SCALES:
        scaled: list[Row] = [[cell.scaled(scale) for cell in row] for row in (header, *rows)]
        top, *body = scaled
        widths, breaks_words = column_widths(font, top, body, room.width), sum(_least(font, scaled)) > room.width
        free = room.height - row_height(font, top, widths) - spacing * bool(header)
        body = [piece for row in body for piece in _divided(font, row, widths, free - spacing)]
        heights, panel = [row_height(font, row, widths) + spacing for row in body], topic.body.height - room.height
        pages = [body[run] for run in runs([heights[0] + panel, *heights[1:]], free + panel)]
        # The smallest letters are only worth it for keeping to one slide.
        is_last_resort = scale < _COMFORTABLE and len(pages) > 1 and topic.body.width > _NARROW
        cost = breaks_words and scale, topic.has_text_left_over, is_last_resort, len(pages), -scale
        yield _Plan(cost, topic, top, widths, pages)
        if len(pages) == 1 and not breaks_words:
            return


def add_table(
    canvas: Canvas, box: Box, name: str, header: Row, rows: Sequence[Row], widths: Sequence[float], spacing: float
) -> None:
    """Draw rows that fit a box, with up to `spacing` between them."""
    every = [header, *rows] if header else rows
    heights = [row_height(canvas.font, row, widths) for row in every]
    spacing = max(0, min(spacing, (box.height - sum(heights)) / len(every)))
    frame = canvas.shapes.add_table(1, len(widths), *map(canvas.length, box))
    describe(frame, name)
    table = frame.table
    table.first_row, table.horz_banding = bool(header), False
    table._tbl.tblPr.find("{*}tableStyleId").text = _NO_STYLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = canvas.length(width)
    drawn = (
        _row(canvas, row, height + spacing, is_heading=row is header)
        for row, height in zip(every, heights, strict=True)
    )
    table._tbl[-1:] = elements("".join(drawn))
    table.notify_height_changed()


def row_height(font: Font, row: Row, widths: Sequence[float]) -> float:
    """The least height of a row."""
    cells = zip(row, widths, strict=False)
    return max((font.height(cell.lines, width - 2 * SIDE) + 2 * ABOVE for cell, width in cells), default=0)


def column_widths(font: Font, header: Row, rows: Sequence[Row], total: float) -> list[float]:
    """Each column has room for its longest word. The rest goes to short texts first, so that only long ones wrap."""
    least = _least(font, [header, *rows])
    in_two_rows = [
        max(it, min(1, 0.6 * font.width(cell.lines[0])) + 2 * SIDE) for cell, it in zip(header, least, strict=False)
    ]
    least = in_two_rows if 0 < sum(in_two_rows) < 0.8 * total else least
    if sum(least) >= total:
        return [width * total / sum(least) for width in least]
    longest = (
        max(font.width(it) + it.indent for cell in column for it in cell.lines) for column in zip(*rows, strict=True)
    )
    wanted = [max(width + 4 * SIDE, at_least) for width, at_least in zip(longest, least, strict=True)]
    if sum(wanted) <= total:
        headed = [max(font.width(cell.lines[0]) + 4 * SIDE, it) for cell, it in zip(header, wanted, strict=False)]
        wanted = headed if header and sum(headed) <= total else wanted
        return [width * total / sum(wanted) for width in wanted]

    def at(level: float) -> list[float]:  # rows are lowest where widths go as the root of the texts' lengths
        return [min(most, max(low, level * most**0.5)) for low, most in zip(least, wanted, strict=True)]

    low, high = 0.0, max(wanted) ** 0.5
    for _ in range(30):
        low, high = (middle, high) if sum(at(middle := (low + high) / 2)) <= total else (low, middle)
    return at(low)


def runs(sizes: Sequence[float], most: float) -> list[slice]:
    """As few runs as hold at most `most` each, and of about one size, so that no last slide is nearly empty."""

    def cut(limit: float) -> list[slice]:
        starts, used = [0], 0.0
        for position, size in enumerate(sizes):
            if used and used + size > limit + 1e-9:
                starts.append(position)
                used = 0
            used += size
        return [slice(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]

    fewest = len(cut(most))
    return next(found for step in range(20, 41) if len(found := cut(most * step / 40)) <= fewest)


def _least(font: Font, rows: Sequence[Row]) -> list[float]:
    columns = zip(*filter(None, rows), strict=True)
    words = (max(font.widest_word(it) + it.indent for cell in column for it in cell.lines) for column in columns)
    return [min(LONGEST_WORD, width) + 2 * SIDE + 0.02 for width in words]


def _divided(font: Font, row: Row, widths: Sequence[float], height: float) -> Iterator[Row]:
    """A row, or its pieces if it is taller than a slide."""
    if row_height(font, row, widths) <= height:
        yield row
        return
    boxes = (Box(0, 0, width - 2 * SIDE, height - 2 * ABOVE) for width in widths)
    flows = (font.flowed(cell.lines, box) for cell, box in zip(row, boxes, strict=True))
    for pieces in zip_longest(*flows, fillvalue=[Line("", SMALLEST)]):
        yield [replace(cell, lines=lines) for cell, lines in zip(row, pieces, strict=True)]


def _row(canvas: Canvas, row: Row, height: float, *, is_heading: bool) -> str:
    side, above, solid, cells = canvas.length(SIDE), canvas.length(ABOVE), canvas.theme.solid, []
    place = f'anchor="{"b" if is_heading else "ctr"}" marL="{side}" marR="{side}" marT="{above}" marB="{above}"'
    rule, thickness = (HEADING, 12_700) if is_heading else (RULE, 6_350)
    for cell in row:
        edges = dict.fromkeys("LRB", GROUND) if cell.fill else {"L": None, "R": None, "B": rule}
        look = "".join(f'<a:ln{edge} w="{thickness}">{solid(colour)}</a:ln{edge}>' for edge, colour in edges.items())
        cells.append(
            f"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{canvas.paragraphs(cell.lines, cell.align)}</a:txBody>"
            f"<a:tcPr {place}>{look}{solid(cell.fill) * bool(cell.fill)}</a:tcPr></a:tc>"
        )
    return f'<a:tr h="{canvas.length(height)}">{"".join(cells)}</a:tr>'
