"""What a slide shows, in a form that a screen can draw at once."""

from typing import TypeAlias

import pandas as pd
import plotly.graph_objects as go

from ..charts.crossing import crossing_chart
from ..charts.hierarchy import hierarchy_chart
from ..charts.map import map_chart
from ..domain.deck import COVER
from .added import SUNBURSTS
from .contents import Contents
from .outline import Entry
from .section_charts import section_chart
from .sections.table import SECTIONS

HEIGHT = 380
Body: TypeAlias = go.Figure | pd.DataFrame | list[str]


def preview_of(entry: Entry, contents: Contents) -> tuple[str, Body]:
    """A caption that states the slide's filters, and its chart, table or paragraphs."""
    section = entry.chapter.sections.get(entry.kind)
    caption = entry.chapter.measure(entry.kind) if section else entry.name
    return ". ".join(filter(None, (caption, entry.chapter.filters))), _body(entry, contents)


def _body(entry: Entry, contents: Contents) -> Body:
    chapter, landscape, kind = entry.chapter, entry.chapter.landscape, entry.kind
    if entry.matrix:
        return crossing_chart(entry.matrix.crossing, "growth" if kind == "pair-growth" else "families")
    if kind in SUNBURSTS:
        view, top = chapter.view, landscape.filters.branch
        return hierarchy_chart(landscape.tree, view.sizes, entry.colouring, "sunburst", top, HEIGHT, top, view.areas)
    if kind == "map":  # without the titles, since a report's filters may leave those patents out
        chart = map_chart(chapter.view.breakdown, contents.map_points).update_layout(dragmode=False)
        return chart.update_traces(hovertext=None, customdata=None, hovertemplate="%{fullData.name}<extra></extra>")
    if kind in SECTIONS:
        is_table = SECTIONS[kind].form in ("table", "heat") and kind != "matrix"
        return chapter.sections[kind].table if is_table else section_chart(chapter, kind)[0]
    if entry.section:
        return entry.section.table
    if kind == "definitions":
        return [f"{landscape.tree.name(node)}: {text}".removesuffix(": ") for node, text in chapter.definitions.items()]
    if kind == "methods":
        return [f"{heading}: {note}" for heading, note in contents.methods.items()]
    if kind == "summary":
        return contents.findings
    return list(filter(None, [*[contents.title, contents.purpose] * (kind == COVER), landscape.totals_in_words]))
