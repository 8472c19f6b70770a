"""The report as one web page that holds its data, the dashboard's charts and their scripts, and uses no network."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ...analysis.crosstab import Crosstab
from ...charts.colourings import landscape_colouring
from ...charts.crossing import crossing_chart
from ...charts.hierarchy import hierarchy_chart, zoom_for
from ...domain.countries import country_name
from ...domain.legal_status import UNKNOWN
from ...domain.numbers import google_patents_url
from ...domain.tree import NONE, ROOT
from ...readers.tables.writing import clipped
from ..contents import Chapter, Contents
from ..outline import outline_of
from ..previews import Body, preview_of
from ..section_charts import category_column, section_chart
from ..sections.section import cell_text
from ..sections.table import COMMON_KINDS, SECTIONS
from ..slides.titles import title_of

# The most characters of abstracts in all, so that the file can still be mailed and opens at once.
ABSTRACTS_BUDGET = 12_000_000
LONGEST_ABSTRACT = 2_500
_FOLDER = Path(__file__).parent


def write_page(contents: Contents, out: IO[bytes]) -> None:
    """Write the page."""
    landscape, chapters = contents.landscape, contents.chapters
    rows = pd.Index(sorted({row for chapter in chapters for row in chapter.view.breakdown.families.index}), int)
    abstracts = [landscape.records[int(row)].abstract for row in rows]
    roomy = sum(min(len(abstract), LONGEST_ABSTRACT) for abstract in abstracts) <= ABSTRACTS_BUDGET
    longest = LONGEST_ABSTRACT if roomy else ABSTRACTS_BUDGET // len(abstracts)
    sides = [side for matrix in contents.matrices for side in (matrix.down, matrix.across)]
    views = {category_column(view): view for view in (*(chapter.view for chapter in chapters), *sides)}
    crosstabs = {
        f"{kind} {category_column(chapter.view)}": section.crosstab
        for chapter in chapters
        for kind, section in chapter.sections.items()
        if section.crosstab
    }
    entries = outline_of(contents)
    added = {f"added-{at}": (it, *preview_of(it, contents)) for at, it in enumerate(entries) if it.added}
    data = {
        "families": _families(contents, rows)
        | {"abstract": [clipped(abstract, longest) for abstract in abstracts]}
        | {
            column: cells
            for id_, crosstab in crosstabs.items()
            for column, cells in _cells(id_, crosstab, rows).items()
        }
        | {column: _listed(view.breakdown.families["categories"], rows) for column, view in views.items()},
        "facets": [_facet(chapter, rows) for chapter in chapters],
        "names": {
            **{column: view.breakdown.names for column, view in views.items()},
            **{f"{id_} rows": crosstab.names for id_, crosstab in crosstabs.items()},
            "origins": {code: f"Owner from {country_name(code)}" for code in landscape.tally("origins")},
            "countries": {code: f"Filed in {country_name(code)}" for code in landscape.tally("countries")},
        },
        "charts": (charts := _charts(contents, {id_: body for id_, (_, _, body) in added.items()})),
    }
    scripts = [get_plotlyjs(), (_FOLDER / "page.js").read_text("utf-8")] if charts else []
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = templates.get_template("page.html").render(
        contents=contents,
        words={(it.kind, it.matrix or it.chapter): it for it in entries if not it.added},
        added=added,
        title_of=title_of,
        cut_to=longest if max(map(len, abstracts), default=0) > longest else 0,
        cell_text=cell_text,
        chart_id=_chart_id,
        common_kinds=COMMON_KINDS,
        data=data,
        forms={kind: it.form for kind, it in SECTIONS.items()},
        scripts=scripts,
        digests=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )
    out.write(page.encode(errors="replace"))


def _families(contents: Contents, rows: pd.Index) -> dict[str, list[object]]:
    """What is the same in every facet, column by column, which is a third smaller than row by row."""
    families, members = contents.landscape.whole.families.loc[rows], contents.landscape.run.setup.families
    return {name: families[name].tolist() for name in ("id", "title", "owners", "origins", "countries")} | {
        "year": families["year"].fillna(0).tolist(),
        "status": [" ".join(statuses).replace(UNKNOWN, "status unknown") for statuses in families["statuses"]],
        "members": [members[row] if len(members[row]) > 1 else () for row in rows],
        "link": [google_patents_url(id_) or "" for id_ in families["id"]],
    }


def _listed(values: pd.Series, rows: pd.Index) -> list[object]:
    by_row = values.to_dict()
    return [by_row.get(row, ()) for row in rows]


def _cells(prefix: str, crosstab: Crosstab, rows: pd.Index) -> dict[str, list[object]]:
    """The columns of the patent list that say which parts of a chart count each family."""
    shown = crosstab.families["rows"].map(lambda keys: [key for key in keys if key in crosstab.names])
    return {f"{prefix} rows": _listed(shown, rows), f"{prefix} part": _listed(crosstab.families["part"], rows)}


def _facet(chapter: Chapter, rows: pd.Index) -> dict[str, object]:
    """A facet's tree and sunbursts, and how it places each family."""
    landscape, tree = chapter.landscape, chapter.landscape.tree
    families, placed = landscape.whole.families.loc[rows], chapter.view.breakdown.families
    top, counts = zoom_for(tree, landscape.filters.branch), landscape.totals(families) + chapter.view.sizes
    return {
        "name": chapter.name,
        "top": top,
        "nodes": [
            {"id": node, "name": tree.name(node), "path": tree.path(node), "lineage": [ROOT, *tree.lineage(node)]}
            for node in (ROOT, *tree.walk(), NONE)
            if node in (ROOT, top) or (landscape.whole.in_none if node == NONE else counts[node])
        ],
        "places": _listed(placed.loc[placed["node"] != ROOT, "nodes"], rows),
        "sure": (100 * families["confidence"]).round().astype(int).where(~families["by_person"], -1).tolist(),
        "byReader": families["by_reader"].astype(int).tolist(),
        "sunbursts": {name: json.loads(chart.to_json()) for name, chart in _sunbursts(chapter, top).items()},
    }


def _sunbursts(chapter: Chapter, top: str) -> dict[str, go.Figure]:
    landscape, view = chapter.landscape, chapter.view
    branches, size_note = landscape_colouring(landscape, "branch"), view.size_note
    if landscape.tree.takes_several and not view.is_corrected:  # the chart itself says what its areas are
        size_note = ""
    colourings = {"Branches": replace(branches, source=f"{size_note} {branches.source}".strip())}
    if landscape.timeline and landscape.timeline.recent:
        colourings["Growth"] = landscape_colouring(landscape, "growth")
    if landscape.tally("statuses"):
        colourings["Status"] = landscape_colouring(landscape, "status")
    if landscape.evidence.source != "people":
        colouring = landscape_colouring(landscape, "F1")
        colourings[colouring.title] = colouring
    return {
        name: hierarchy_chart(landscape.tree, view.sizes, colouring, chosen=top, top=top, areas=view.areas)
        for name, colouring in colourings.items()
    }


def _chart_id(kind: str, position: int) -> str:
    return f"{kind}-{position}" if position else kind


def _charts(contents: Contents, added: Mapping[str, Body]) -> dict[str, dict[str, Any]]:
    """Every chart by its element's id, with the columns of the patent list whose values its `customdata` holds."""
    charts = {
        _chart_id(kind, position): section_chart(chapter, kind)
        for position, chapter in enumerate(contents.chapters)
        for kind in chapter.sections
        if SECTIONS[kind].form not in ("table", "heat") or kind == "matrix"
    }
    for position, matrix in enumerate(contents.matrices):
        columns = [category_column(matrix.down), category_column(matrix.across)]
        charts[_chart_id("pairs", position)] = crossing_chart(matrix.crossing, "families"), columns
        if matrix.growth:
            charts[_chart_id("pairs-growth", position)] = crossing_chart(matrix.crossing, "growth"), columns
    # The list has not their filters, so they list no patents.
    charts |= {id_: (body, []) for id_, body in added.items() if isinstance(body, go.Figure)}
    return {id_: {"columns": columns, **json.loads(chart.to_json())} for id_, (chart, columns) in charts.items()}
