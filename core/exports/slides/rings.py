"""The slides that show the sunburst: by branch with a table of the branches, or on a scale with its legend."""

from dataclasses import replace

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from ...charts.hierarchy import Colouring, zoom_for
from ...domain.tree import NONE, ROOT
from ..contents import Chapter
from ..methods import score_range
from .box import Box
from .canvas import Canvas
from .deck import GAP, Topic
from .spelling import spelling_of
from .sunburst import SCALE_HEIGHT, add_scale, add_sunburst, branch_colours
from .tables import Cell, Row, add_table, column_widths, heading, row_height
from .text import Line
from .theme import HEADING, MUTED

MOST_PARTS = (8, 3, 1, 0)  # named under a branch, as room allows
MOST_BRANCHES = 14
KEY_SHARE = 0.55  # of the height, at most


def add_overview_slide(topic: Topic, chapter: Chapter) -> None:
    """The sunburst by branch, beside the largest branches' numbers."""
    view = chapter.view
    subtitle = chapter.titled(f"Patent families by {_part_nouns(chapter)[0]}")
    caveat = "Rings run outwards from branches to their parts. " * (len(view.levels) > 1) + _size_key(chapter)
    for canvas in replace(topic, subtitle=subtitle, caveat=caveat).slide():
        rings, beside = _halves(canvas.room)
        key = add_sunburst(canvas, rings, beside.inset(top=(1 - KEY_SHARE) * beside.height), view)
        _add_branches(canvas, beside.inset(bottom=key + GAP / 2 * bool(key)), chapter)


def add_scale_slide(topic: Topic, chapter: Chapter, colouring: Colouring) -> None:
    """The sunburst by F1, growth or an owner's share."""
    landscape, subject, caveat = chapter.landscape, chapter.name or "The landscape", _size_key(chapter)
    if colouring.title.endswith("F1"):
        kind = "F1" if landscape.evidence.scores else "estimated F1"
        subtitle = f"{subject} coloured by {kind}: how well the families that belong in a category are found"
        subtitle += ", leaving out mistakes higher up" * (chapter.options.get("measure") == "this split")
        lines, key = _scores(chapter), f"{kind[0].upper()}{kind[1:]}, where 1 is perfect"
        caveat += " Scores judge the model's own choice, before any label corrects it."
        caveat += f" {landscape.f1.statement}" * bool(landscape.evidence.scores and colouring.hatched)
        caveat += " They are for the whole landscape, whatever the filters." * bool(landscape.filters)
        caveat += " Real patents score lower than fictional ones." * landscape.brief.fictional
    else:
        spelt = spelling_of(landscape).text
        key, lines = spelt(colouring.title), [Line(spelt(colouring.source), 14)]
        subtitle = f"{subject} coloured by {key if chapter.options.get('owner') else key.lower()}"
    for canvas in replace(topic, subtitle=subtitle, caveat=caveat).slide():
        rings, beside = _halves(canvas.room)
        words = [*lines, Line(key, 11, bold=True, before=20)]
        above = canvas.font.height(words, beside.width) + SCALE_HEIGHT + GAP
        numbers = add_sunburst(canvas, rings, beside.inset(top=above), chapter.view, colouring)
        beside = beside.inset(bottom=numbers + GAP / 2 * bool(numbers))
        canvas.text(words, beside.inset(bottom=SCALE_HEIGHT + 0.08), MSO_ANCHOR.BOTTOM)
        add_scale(canvas, beside.inset(top=beside.height - SCALE_HEIGHT, right=max(0, beside.width - 4.5)), colouring)


def _part_nouns(chapter: Chapter) -> tuple[str, str]:
    return ("branch", "branches") if len(chapter.view.levels) > 1 else ("category", "categories")


def _halves(room: Box) -> tuple[Box, Box]:
    width = min(room.height + GAP, room.width * 0.52)
    return room._replace(width=width), room.inset(left=width + GAP)


def _size_key(chapter: Chapter) -> str:
    view = chapter.view
    undrawn = view.sizes[NONE] * (not view.landscape.counts_unsorted)
    return view.size_note + f" Not drawn: {undrawn:,} in none of these." * bool(undrawn)


def _add_branches(canvas: Canvas, box: Box, chapter: Chapter) -> None:
    """As many branches as fit, each with its largest parts if there is room for those too."""
    view, tree, colours = chapter.view, chapter.landscape.tree, branch_colours(chapter.view)

    def largest(parent: str) -> list[str]:
        children = () if parent == NONE else (*tree.children(parent), *[NONE] * (parent == ROOT))
        return sorted((it for it in children if view.sizes[it]), key=lambda it: (it == NONE, -view.sizes[it]))

    def row(node: str, size: int, most_parts: int) -> Row:
        lines = [Line(chapter.landscape.name(node), size, bold=True, bullet="■", bullet_colour=colours[node])]
        if parts := [f"{tree.name(part)} ({view.sizes[part]:,})" for part in largest(node)][:most_parts]:
            more = len(largest(node)) - len(parts)
            lines.append(Line(", ".join(parts) + f" and {more:,} more" * bool(more), size - 2, MUTED, before=2))
        numbers = f"{view.sizes[node]:,}", f"{view.sizes[node] / view.sizes[ROOT]:.0%}"
        return [Cell(lines), *(Cell([Line(number, size)], PP_ALIGN.RIGHT) for number in numbers)]

    branches = largest(zoom_for(tree, chapter.landscape.filters.branch))
    most, (one, many) = min(len(branches), MOST_BRANCHES), _part_nouns(chapter)
    tries = [(most, size, parts) for parts in MOST_PARTS for size in (14, 12, 11)]
    for count, size, parts in [*tries, *((count, 10, 0) for count in range(most, 0, -1))]:
        header = [heading(one.capitalize(), 11), *(heading(name, 11, PP_ALIGN.RIGHT) for name in ("Families", "Share"))]
        rows = [row(node, size, parts) for node in branches[:count]]
        if rest := len(branches) - count:
            others = Line(f"and {rest:,} more {many if rest > 1 else one}", 10, MUTED)
            rows.append([Cell([replace(others, text=text)]) for text in (others.text, "", "")])
        widths = column_widths(canvas.font, header, rows, box.width)
        if sum(row_height(canvas.font, it, widths) + 0.06 for it in (header, *rows)) <= box.height:
            add_table(canvas, box, "Branches", header, rows, widths, 0.3)
            return


def _scores(chapter: Chapter) -> list[Line]:
    landscape, evidence, figures = chapter.landscape, chapter.landscape.evidence, {}
    if leaves := evidence.scores and evidence.scores.leaves:
        micro, f1, withheld = leaves.micro_f1, leaves.macro_f1, leaves.macro_withheld
        if leaves.several:  # micro F1 is then no share of the families
            figures[f"{micro.value:.2f} micro F1"] = f"in the finest categories; {score_range(micro)}"
        else:
            figures[f"{micro.value:.0%} right"] = f"in the finest categories; {score_range(micro, '.0%')}"
        if not withheld:
            figures[f"{f1.value:.2f} macro F1"] = f"weighs small categories as much as large ones; {score_range(f1)}"
    elif mean := landscape.f1.estimated.get(ROOT):
        meaning = f"is the estimated mean F1 of the finest categories. It is likely to lie from {mean.f1.range('.2f')}."
        figures[f"About {mean.f1.value:.1f}"] = meaning
    lines = [it for big, small in figures.items() for it in (Line(big, 26, HEADING, True, 12), Line(small, 13))]
    return [*lines, Line(evidence.statement if evidence.scores else landscape.f1.statement, 13, before=16)]
