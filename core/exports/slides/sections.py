"""Drawing any section of a report from its form."""

from dataclasses import replace

import pandas as pd
from pptx.enum.text import PP_ALIGN

from ...analysis.view import LandscapeView
from ...domain.tree import NONE
from ..contents import Chapter
from ..sections.section import Section, cell_text
from ..sections.table import SECTIONS
from .bars import add_bar_slides
from .deck import Topic
from .heat import add_heat_slides
from .scatter import add_scatter_slide
from .spelling import spelling_of
from .sunburst import branch_colours
from .tables import Cell, add_table_slides, heading
from .text import Line
from .theme import SERIES, Colour, Theme, themed
from .years import add_years_slide


def add_section_slides(topic: Topic, chapter: Chapter, kind: str, section: Section) -> None:
    """A section, on as many slides as it needs."""
    view, timeline, form = chapter.view, chapter.landscape.timeline, SECTIONS[kind].form
    spelling = spelling_of(chapter.landscape)
    if kind != "column":  # whose values are the consultant's
        section = spelling.section(section)
    topic = replace(
        topic, subtitle=chapter.titled(section.measure, kind), caveat=section.caveat, remarks=section.remarks
    )
    colours, stacked = (
        _colours(chapter, section, topic.deck.layout.theme),
        kind != "trends" or not view.breakdown.overlaps,
    )
    if (none := view.breakdown.names.get(NONE)) and (form == "heat" or not stacked) and len(section.table.columns) > 1:
        # It can be the largest by far, and would set the scale.
        section = replace(section, table=section.table.drop(columns=none, errors="ignore"))
    match form:
        case "years":
            incomplete = timeline.incomplete if timeline and kind == "trends" else range(0)
            marked = "Pale columns, marked *, are incomplete years. " if stacked else "Years marked * are incomplete. "
            topic = replace(topic, caveat=marked * bool(incomplete) + topic.caveat)
            add_years_slide(topic, section.table, colours, incomplete, stacked=stacked)
        case "scatter":
            add_scatter_slide(topic, section, colours)
        case "heat":
            add_heat_slides(topic, section, spelling.text(view.peer_group.client), view.breakdown.names)
        case "table":
            _add_text_table(topic, section.table)
        case _:
            key = _branch_key(view) if kind == "sizes" else {}
            is_one_part = form == "stacked" and len(section.table.columns) == 1
            add_bar_slides(topic, section, "ranking" if is_one_part else form, colours, key)


def _branch_key(view: LandscapeView) -> dict[str, Colour]:
    """Each branch with the colour of its categories. Empty if they are the branches, or if there are too many."""
    tree, colours, found = view.landscape.tree, branch_colours(view), dict[str, Colour]()
    for node in view.breakdown.names:
        if node not in view.breakdown.general:
            found.setdefault(tree.name(tree.lineage(node)[: view.levels[0]][-1]), colours[node])
    return found if view.level > view.levels[0] and len(found) <= len(SERIES) else {}


def _colours(chapter: Chapter, section: Section, theme: Theme) -> dict[str, Colour]:
    """A section's colours in the theme. Categories have those of the sunburst."""
    names, tree = chapter.view.breakdown.names, chapter.landscape.tree
    by_category = section.keys and all(key in tree or key == NONE for key in section.keys)
    if by_category or set(section.colours) <= set(names.values()):
        colours = branch_colours(chapter.view)
        return {name: colours[node] for node, name in names.items() if node in colours}
    counterparts = themed(section.colours.values(), theme)
    return {name: counterparts[colour] for name, colour in section.colours.items()}


def _add_text_table(topic: Topic, table: pd.DataFrame) -> None:
    are_numbers = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    # Numbers at the right of their column would run into any text in the next.
    of_numbers = PP_ALIGN.RIGHT if are_numbers == sorted(are_numbers) else PP_ALIGN.CENTER
    aligns = [of_numbers if is_number else PP_ALIGN.LEFT for is_number in (False, *are_numbers)]
    names = (table.index.name or "", *table.columns)
    header = [heading(str(name), 12, align) for name, align in zip(names, aligns, strict=True)]
    rows = [
        [Cell([Line(cell_text(value))], align) for value, align in zip(values, aligns, strict=True)]
        for values in table.itertuples()
    ]
    add_table_slides(topic, header, rows)
