"""The sunburst as a group of block arcs, each of which can be recoloured, and its legend."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from plotly.colors import sample_colorscale
from pptx.enum.dml import MSO_PATTERN
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from ...analysis.view import LandscapeView
from ...charts.hierarchy import HATCHED, Colouring, zoom_for
from ...domain.wording import counted
from .box import Box
from .canvas import Canvas, describe
from .deck import GAP
from .sectors import HUB, MOST_RINGS, OUTSIDE, Label, Rings
from .tables import runs
from .text import NUMBERED, SMALLEST, Font, Line
from .theme import GREY, GROUND, INK, MUTED, Colour, category_colours

SCALE_HEIGHT = 0.9
LEGEND_STEPS = 11
STRIPE_STRENGTH = 0.4  # a slide's pattern has fine lines, which must still show on a projector
KEY_COLUMN = 2.6  # its least width
_ABOUT = "The technology tree as rings. A category's angle is its share of the families."


def branch_colours(view: LandscapeView) -> dict[str, Colour]:
    """The colour of each node of a view, on every slide."""
    tree = view.landscape.tree
    return category_colours(tree, zoom_for(tree, view.landscape.filters.branch))


def add_plain_sunburst(canvas: Canvas, box: Box, view: LandscapeView) -> None:
    """Without names, for the cover, where shades that stand out look better than those that recede."""
    fills = {node: colour._replace(fade=-0.7 * colour.fade) for node, colour in branch_colours(view).items()}
    with canvas.group("Sunburst", _ABOUT):
        _add_arcs(canvas, box, Rings(view, min(box.width, box.height) / 2), fills)


def add_sunburst(canvas: Canvas, box: Box, key: Box, view: LandscapeView, colouring: Colouring | None = None) -> float:
    """Draw the view's branch, with as many rings as can be named in them or in a key. Returns the key's height.

    The key stands at the foot of its box. Without a colouring, the sectors have their branches' colours.
    """
    font, radius = canvas.font, min(box.width, box.height) / 2
    for most in range(MOST_RINGS, 0, -1):
        labels, numbered = (rings := Rings(view, radius, most)).labels(font)
        if any(label.node is None for label in labels):
            labels, numbered = (rings := Rings(view, radius - OUTSIDE, most)).labels(font)
        columns, width, is_whole = _key_columns(font, view, numbered, key)
        if is_whole:
            break
    fills = {it.node: _fill(colouring, it.node) for it in rings.spans} if colouring else branch_colours(view)
    with canvas.group("Sunburst", _ABOUT):
        _add_arcs(canvas, box, rings, fills, colouring)
        for label in labels:
            _add_label(canvas, box, label, canvas.theme.ink_on(fills[label.node]) if label.node else INK)
        total, hub = [Line(f"{rings.total:,}", 13, bold=True), Line("families", SMALLEST, MUTED)], HUB * rings.radius
        if max(map(font.width, total)) < 2 * hub:
            canvas.text(total, Box.around(*box.centre, 2 * hub, 0.4), MSO_ANCHOR.MIDDLE, PP_ALIGN.CENTER)
    height = max((font.height(lines, width) for lines in columns), default=0)
    for at, lines in enumerate(columns):
        place = Box(key.left + at * (width + GAP / 2), key.bottom - height, width, height)
        describe(canvas.text(lines, place), "Key to the numbered sectors")
    return height


def _key_columns(
    font: Font, view: LandscapeView, nodes: Sequence[str], box: Box
) -> tuple[list[list[Line]], float, bool]:
    """The key's columns, their width, and whether they hold all the nodes."""
    landscape, count = view.landscape, max(1, int(box.width / KEY_COLUMN))
    width = (box.width - GAP / 2 * (count - 1)) / count
    names = [landscape.tree.distinct_name(it) if it in landscape.tree else landscape.name(it) for it in nodes]
    texts = [f"{name} ({view.sizes[node]:,})" for node, name in zip(nodes, names, strict=True)]
    for size in (10, SMALLEST):
        lines = [Line(text, size, MUTED, bullet=NUMBERED) for text in texts]
        heights = [font.height([line], width) for line in lines]
        even = min(box.height, sum(heights) / count + max(heights, default=0))
        columns = [
            [replace(it, first_number=run.start + 1) for it in lines[run]] for run in runs(heights, even) if lines
        ]
        if len(columns) <= count and max(heights, default=0) <= box.height:
            return columns, width, True
    *kept, last = columns[:count]
    more = Line(f"and {len(lines) - sum(map(len, kept)) - len(last) + 1:,} more", SMALLEST, MUTED)
    return [*kept, [*last[:-1], more]], width, False


def _add_arcs(
    canvas: Canvas, box: Box, rings: Rings, fills: Mapping[str, Colour], colouring: Colouring | None = None
) -> None:
    landscape = rings.view.landscape
    for sector, (inner, outer) in rings.spans.items():
        node = sector.node
        arc = canvas.block(Box.around(*box.centre, 2 * outer, 2 * outer), fills[node], MSO_SHAPE.BLOCK_ARC)
        # An arc's angles start at three o'clock, in 60,000ths of a degree; python-pptx multiplies by 100,000.
        ends = (sector.start, sector.start + min(sector.sweep, 359.99))
        first, last = (round((angle - 90) % 360, 3) % 360 * 0.6 for angle in ends)
        arc.adjustments[0], arc.adjustments[1], arc.adjustments[2] = first, last, (outer - inner) / outer / 2
        if colouring and node in colouring.hatched:
            _hatch(canvas, arc, fills[node], Colour(colouring.stripe(node, STRIPE_STRENGTH)))
        canvas.theme.paint(arc.line.fill, GROUND)
        arc.line.width = canvas.length((1 if sector.sweep > 1 else 0.25) / 72)
        name = landscape.tree.path(node) if node in landscape.tree else landscape.name(node)
        describe(arc, f"{name}: {counted(rings.view.sizes[node], 'family')}")


def _add_label(canvas: Canvas, box: Box, label: Label, ink: Colour) -> None:
    """It is never upside down, and a lone number is upright."""
    (x, y), angle = box.centre, math.radians(label.angle)
    place = Box.around(
        x + label.radius * math.sin(angle), y - label.radius * math.cos(angle), label.width, label.height
    )
    text = canvas.text([replace(label.line, colour=ink)], place, MSO_ANCHOR.MIDDLE, PP_ALIGN.CENTER)
    if not (label.line.text.isdecimal() and len(label.line.text) == 1):
        text.rotation = (label.angle + 90 * label.along_ring) % 180 - 90


def add_scale(canvas: Canvas, box: Box, colouring: Colouring) -> None:
    """The colour scale from its low end to its high end, and what hatching and grey mean."""
    step, span = box.width / LEGEND_STEPS, colouring.high - colouring.low
    ticks = colouring.ticks or {(value := colouring.low + span * n / 5): f"{value:.1f}" for n in range(6)}
    with canvas.group(f"Legend: {colouring.title}"):
        for position, colour in enumerate(sample_colorscale(colouring.scale, LEGEND_STEPS)):
            canvas.block(Box(box.left + position * step, box.top, step, 0.17), Colour(colour))
        for at, text in ticks.items():
            x = box.left + step / 2 + (box.width - step) * (at - colouring.low) / span
            canvas.text([Line(text, 10, MUTED)], Box.around(x, box.top + 0.3, 0.5, 0.2), align=PP_ALIGN.CENTER)
        for row, key in enumerate(filter(None, [HATCHED * bool(colouring.hatched), colouring.grey_reason])):
            swatch = Box(box.left, box.top + 0.48 + 0.22 * row, step, 0.17)
            block = canvas.block(swatch, GREY)
            if key == HATCHED:
                _hatch(canvas, block, GREY, GROUND)
            canvas.text(
                [Line(key, 10, MUTED)], Box.between(swatch.right + 0.1, swatch.top, canvas.room.right, swatch.top + 0.2)
            )


def _fill(colouring: Colouring, node: str) -> Colour:
    return Colour(colouring.fill(node)) if node in colouring.values else GREY


def _hatch(canvas: Canvas, shape: Any, colour: Colour, stripe: Colour) -> None:
    shape.fill.patterned()
    shape.fill.pattern = MSO_PATTERN.WIDE_UPWARD_DIAGONAL
    canvas.theme.set(shape.fill.fore_color, stripe)
    canvas.theme.set(shape.fill.back_color, colour)
