"""The report as one web page that holds its data, the dashboard's charts and their scripts, and uses no network."""

import base64
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import IO

import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ...charts.bars import ranking_chart
from ...charts.colourings import landscape_colouring
from ...charts.competitors import matrix_chart, standings_chart
from ...charts.hierarchy import hierarchy_chart, zoom_for
from ...charts.style import ink_on
from ...charts.trends import filings_chart, size_growth_chart
from ...domain.countries import country_name
from ...domain.numbers import google_patents_url
from ...domain.tree import ROOT
from ...readers.tables.writing import clipped
from ..contents import Contents
from ..sections import Kind, Section, cell_text

# The most characters of abstracts in all, so that the file can still be mailed and opens at once.
ABSTRACTS_BUDGET = 12_000_000
LONGEST_ABSTRACT = 2_500
HEIGHT = 420
_FOLDER = Path(__file__).parent
_RANKED_BY = {"sizes": "category", "owners": "owners", "origins": "origins", "markets": "countries"}


def write_page(contents: Contents, out: IO[bytes]) -> None:
    """Write the page."""
    landscape, breakdown = contents.landscape, contents.view.breakdown
    charts = {kind: _chart(contents, kind) for kind in contents.sections if kind != "key"}  # "key" is a table
    abstracts = [landscape.records[row].abstract for row in breakdown.families.index]
    roomy = sum(min(len(abstract), LONGEST_ABSTRACT) for abstract in abstracts) <= ABSTRACTS_BUDGET
    longest = LONGEST_ABSTRACT if roomy else ABSTRACTS_BUDGET // len(abstracts)
    data = {
        "families": _families(contents) | {"abstract": [clipped(abstract, longest) for abstract in abstracts]},
        "nodes": _nodes(contents),
        "names": {
            "category": breakdown.names,
            "origins": {code: f"Owner from {country_name(code)}" for code in landscape.tally("origins")},
            "countries": {code: f"Filed in {country_name(code)}" for code in landscape.tally("countries")},
        },
        "sunbursts": {name: json.loads(figure.to_json()) for name, figure in _sunbursts(contents).items()},
        "charts": {kind: {"columns": of, **json.loads(figure.to_json())} for kind, (figure, of) in charts.items()},
    }
    scripts = [get_plotlyjs(), (_FOLDER / "page.js").read_text("utf-8")] if charts else []
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = templates.get_template("page.html").render(
        contents=contents,
        cut_to=longest if max(map(len, abstracts), default=0) > longest else 0,
        cell_text=cell_text,
        data=data,
        scripts=scripts,
        digests=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )
    out.write(page.encode(errors="replace"))


def _families(contents: Contents) -> dict[str, list[object]]:
    """The patent list, column by column, which is a third smaller than row by row."""
    families, members = contents.view.breakdown.families, contents.landscape.run.setup.families
    plain_columns = ("id", "title", "node", "category", "owners", "origins", "countries")
    return {name: families[name].tolist() for name in plain_columns} | {
        "year": families["year"].fillna(0).tolist(),
        "sure": (100 * families["confidence"]).round().astype(int).where(~families["by_person"], -1).tolist(),
        "members": [members[row] if len(members[row]) > 1 else () for row in families.index],
        "link": [google_patents_url(id_) or "" for id_ in families["id"]],
    }


def _nodes(contents: Contents) -> list[dict[str, object]]:
    tree, counts = contents.landscape.tree, contents.landscape.counts + contents.view.sizes
    return [
        {"id": node, "name": tree.name(node), "path": tree.path(node), "lineage": [ROOT, *tree.lineage(node)]}
        for node in (ROOT, *tree.walk())
        if counts[node]
    ]


def _sunbursts(contents: Contents) -> dict[str, go.Figure]:
    landscape, sizes = contents.landscape, contents.view.sizes
    branches = landscape_colouring(landscape, "branch")
    colourings = {"Branches": replace(branches, source=f"{contents.view.size_note} {branches.source}")}
    if landscape.timeline and landscape.timeline.recent:
        colourings["Growth"] = landscape_colouring(landscape, "growth")
    colourings["F1"] = landscape_colouring(landscape, "F1")
    top = zoom_for(landscape.tree, landscape.filters.branch)
    return {name: hierarchy_chart(landscape.tree, sizes, c, chosen=top, top=top) for name, c in colourings.items()}


def _chart(contents: Contents, kind: Kind) -> tuple[go.Figure, list[str]]:
    """A section's chart, and the columns of the patent list whose values its `customdata` holds."""
    view, timeline, section = contents.view, contents.landscape.timeline, contents.sections[kind]
    rows = section.table.index.tolist()
    match kind:
        case "trends" if timeline:
            return filings_chart(view, timeline.within(rows[0], rows[-1]), HEIGHT), ["year", "category"]
        case "growth" if timeline:
            return size_growth_chart(view, timeline, HEIGHT), ["category"]
        case "matrix":
            return matrix_chart(view, view.breakdown.counts_by("owners", rows), HEIGHT, str), ["owners", "category"]
        case "peers":
            return standings_chart(view, HEIGHT), ["owners", "category"]
        case "scores":
            return _scores_chart(section), ["category"]
    return _ranking_chart(section), [_RANKED_BY[kind]]


def _ranking_chart(section: Section) -> go.Figure:
    names = dict(zip(section.keys, section.table.index, strict=True))
    counts = dict(zip(section.keys, section.table.iloc[:, 0].tolist(), strict=True))
    figure = ranking_chart(counts, max(min(HEIGHT, 60 + 50 * len(names)), 30 * len(names)), name_of=names.__getitem__)
    if notes := section.notes:
        text = [f"{counts[key]:,}" + (f" ({notes[name]})" if name in notes else "") for key, name in names.items()]
        figure.update_traces(text=text).update_layout(margin_r=200)
    return figure.update_traces(marker_color=[section.colours[name] for name in names.values()])


def _scores_chart(section: Section) -> go.Figure:
    f1, low, high = (section.table[column] for column in ("F1", "Low", "High"))
    hovers = [f"F1 {f1[n]:.2f} ({low[n]:.2f} to {high[n]:.2f}), from {section.notes[n]}" for n in section.table.index]
    inks = [ink_on(section.colours[name]) for name in section.table.index]
    interval = {"array": (high - f1).tolist(), "arrayminus": (f1 - low).tolist(), "color": "#7c8a87"}
    figure = _ranking_chart(section).update_layout(xaxis={"visible": True, "range": [0, 1]}, margin_r=40)
    figure.update_traces(text=[f"{value:.2f}" for value in f1], hovertext=hovers, error_x=interval)
    return figure.update_traces(textposition="inside", insidetextanchor="start", insidetextfont_color=inks)
