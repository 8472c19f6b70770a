"""Where a sunburst's sectors and their names go. A sector without room for its name gets a number, for a key."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...analysis.view import LandscapeView
from ...charts.hierarchy import zoom_for
from ...domain.tree import NONE, ROOT, Tree
from .text import SMALLEST, Font, Line

MOST_RINGS = 3
HUB = 0.18  # of the radius
LABEL_SIZES = (12, 11, 10, SMALLEST)
LEADING = 0.25  # the share of a row's height that its letters leave empty
RIM = 0.02  # kept clear of letters
_CLEARANCE = 0.3  # from its neighbours, for which a name is wrapped or made smaller
OUTSIDE = 0.18  # the room around the rings, if any number stands there


class Sector(NamedTuple):
    """Where a node is drawn. Angles are degrees clockwise from the top, and ring 0 is the innermost."""

    node: str
    ring: int
    start: float
    sweep: float

    @property
    def middle(self) -> float:
        """The angle of its centre."""
        return self.start + self.sweep / 2


class Label(NamedTuple):
    """A text with its centre and size. One without a node stands outside the rings."""

    line: Line
    node: str | None
    angle: float
    radius: float
    width: float
    height: float
    along_ring: bool


def sectors(tree: Tree, areas: Mapping[str, float], centre: str, rings: int = MOST_RINGS) -> list[Sector]:
    """The nodes that have an area, anticlockwise as on screen. Families left at a parent make a gap."""

    def below(parent: str, ring: int, end: float) -> Iterator[Sector]:
        children = () if parent == NONE or ring == rings else tree.children(parent)
        for child in (*children, *[NONE] * (parent == ROOT)):
            if sweep := 360 * areas.get(child, 0) / areas[centre]:
                yield Sector(child, ring, end - sweep, sweep)
                yield from below(child, ring + 1, end)
                end -= sweep

    return list(below(centre, 0, 360))


class Rings:
    """A view's branch as sectors, each with its inner and outer radius."""

    def __init__(self, view: LandscapeView, radius: float, most: int = MOST_RINGS) -> None:
        tree, areas = view.landscape.tree, {**view.areas, NONE: 0}
        self.view, self.radius, self.centre = view, radius, zoom_for(tree, view.landscape.filters.branch)
        if view.landscape.counts_unsorted and self.centre == ROOT:  # “None of these” alone can dwarf the rest
            areas[NONE] = view.sizes[NONE]
            areas[ROOT] = sum(areas.get(node, 0) for node in (*tree.children(ROOT), NONE))
        self.total = view.sizes[self.centre] - view.sizes[NONE] * (not areas[NONE])
        placed = sectors(tree, areas, self.centre, most)
        self.count = 1 + max((sector.ring for sector in placed), default=0)
        # The outer ring is the widest, because its thin sectors can only hold their names lengthwise.
        edges = [radius * (HUB + (1 - HUB) * ring / (self.count + 0.4)) for ring in range(self.count)] + [radius]
        self.spans = {
            it: (edges[it.ring], edges[it.ring + 1] if it.node != NONE and tree.children(it.node) else radius)
            for it in placed
        }

    def labels(self, font: Font) -> tuple[list[Label], list[str]]:
        """The names and numbers, and the nodes that those numbers stand for, from 1."""
        landscape, sizes = self.view.landscape, self.view.sizes
        labels, numbered, outside = [], list[str](), []
        for sector, span in self.spans.items():
            # A shared area does not tell the count.
            name = landscape.name(sector.node) + f" {sizes[sector.node]:,}" * landscape.tree.takes_several
            texts = dict.fromkeys((name, re.sub(r"/(?=\w)", "/ ", name)))  # viewers break no row at a slash
            if not (label := _inside(font, [Line(it, size) for it in texts for size in LABEL_SIZES], sector, span)):
                numbered.append(sector.node)
                label = _inside(font, [Line(str(len(numbered)), SMALLEST, bold=True)], sector, span)
            if label:
                labels.append(label)
            else:
                outside.append((len(numbered), sector.middle))
        return labels + _around(font, outside, self.radius + OUTSIDE / 2), numbered


def _inside(font: Font, lines: Sequence[Line], sector: Sector, span: tuple[float, float]) -> Label | None:
    """The first of some lines that fits a sector, in as few rows as may be, along the ring or along the radius."""
    inner, outer = span[0] + RIM, span[1] - RIM
    slope, middle = math.tan(math.radians(min(sector.sweep, 179) / 2)), (max(inner, 0.3 * outer) + outer) / 2
    ways = (True, False) if 2 * middle * slope > outer - inner else (False, True)
    for line in lines:
        whole, least = font.width(line), font.widest_word(line)
        if whole * (1 - LEADING) * line.row_height > math.radians(sector.sweep) * (outer**2 - inner**2) / 2:
            continue  # its letters alone are larger than the sector
        for room in dict.fromkeys(max(least, whole * share) for share in (1, 0.75, 0.6, 0.45, 0.3)):
            rows = font.wrapped(line, room + 1e-6)
            width = max(font.width(replace(line, text=row.rstrip())) for row in rows)
            height = len(rows) * line.row_height
            for along_ring in ways:
                across, deep = (width, height - LEADING * line.row_height)[:: 1 if along_ring else -1]
                across += _CLEARANCE * (along_ring and line.size > SMALLEST)
                nearest = max(inner, across / 2 / slope) + deep / 2
                furthest = math.sqrt(max(0, outer**2 - across**2 / 4)) - deep / 2
                if nearest <= furthest:
                    radius = min(furthest, max(nearest, middle))
                    return Label(line, sector.node, sector.middle, radius, width + RIM, height, along_ring)
    return None


def _around(font: Font, numbers: Sequence[tuple[int, float]], radius: float) -> list[Label]:
    """Numbers at their angles outside the rings. Those that would touch are joined, as in `7–9`."""

    def label(run: Sequence[tuple[int, float]]) -> Label:
        (first, start), (last, end) = run[0], run[-1]
        line = Line(f"{first}–{last}" if run[1:] else str(first), SMALLEST, bold=True)
        width = font.width(line) + 2 * RIM
        margin = math.degrees(width / 2 / radius)  # from the top, where the last would meet the first
        angle = min(360 - margin, max(margin, (start + end) / 2))
        return Label(line, None, angle, radius, width, line.row_height, along_ring=True)

    def touch(one: Label, other: Label) -> bool:
        return math.radians(one.angle - other.angle) * radius < (one.width + other.width) / 2

    runs: list[list[tuple[int, float]]] = []
    for number in numbers:
        runs.append([number])
        while runs[1:] and touch(label(runs[-2]), label(runs[-1])):
            runs[-2:] = [runs[-2] + runs[-1]]
    return list(map(label, runs))
