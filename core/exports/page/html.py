"""The report as one web page that holds its own data and scripts, and is forbidden to ask the network for anything."""

import base64
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ...domain.countries import country_name
from ...domain.numbers import google_patents_url
from ...domain.tree import ROOT
from ...readers.tables.cells import clipped
from ..contents import FICTIONAL, Contents
from ..section import cell_text
from .figures import charts, sunbursts

# Letters of abstracts in all, so that the file can still be mailed and opens at once.
ABSTRACTS_BUDGET = 12_000_000
LONGEST_ABSTRACT = 2_500
_FOLDER = Path(__file__).parent


def write_page(contents: Contents, out: IO[bytes]) -> None:
    """Write the page."""
    landscape, drawn = contents.landscape, charts(contents)
    abstracts = [landscape.records[row].abstract for row in contents.view.breakdown.families.index]
    roomy = sum(min(len(abstract), LONGEST_ABSTRACT) for abstract in abstracts) <= ABSTRACTS_BUDGET
    longest = LONGEST_ABSTRACT if roomy else ABSTRACTS_BUDGET // len(abstracts)
    data = {
        "families": _families(contents, (clipped(abstract, longest) for abstract in abstracts)),
        "nodes": _nodes(contents),
        "names": _names(contents),
        "sunbursts": {name: json.loads(figure.to_json()) for name, figure in sunbursts(contents).items()},
        "charts": {kind: {"columns": c.columns, **json.loads(c.figure.to_json())} for kind, c in drawn.items()},
    }
    scripts = [get_plotlyjs(), (_FOLDER / "page.js").read_text("utf-8")] if drawn else []
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page = templates.get_template("page.html").render(
        contents=contents,
        stamp=FICTIONAL * landscape.brief.fictional,
        cut_to=longest if max(map(len, abstracts), default=0) > longest else 0,
        cell_text=cell_text,
        data=data,
        scripts=scripts,
        digests=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    )
    out.write(page.encode(errors="replace"))


def _families(contents: Contents, abstracts: Iterable[str]) -> dict[str, list[object]]:
    """Column by column, which is a third smaller than row by row."""
    families, members = contents.view.breakdown.families, contents.landscape.run.setup.families
    columns = {
        name: families[name].tolist() for name in ("id", "title", "node", "category", "owners", "origins", "countries")
    }
    return columns | {
        "year": families["year"].fillna(0).tolist(),
        "sure": (100 * families["confidence"]).round().astype(int).where(~families["by_person"], -1).tolist(),
        "members": [members[row] if len(members[row]) > 1 else () for row in families.index],
        "link": [google_patents_url(id_) or "" for id_ in families["id"]],
        "abstract": list(abstracts),
    }


def _nodes(contents: Contents) -> list[dict[str, object]]:
    tree, counts = contents.landscape.tree, contents.landscape.counts + contents.view.sizes
    return [
        {"id": node, "name": tree.name(node), "path": tree.path(node), "lineage": [ROOT, *tree.lineage(node)]}
        for node in (ROOT, *tree.walk())
        if counts[node]
    ]


def _names(contents: Contents) -> dict[str, dict[str, str]]:
    """What to call the values of those columns that hold codes."""
    tally = contents.landscape.tally
    return {
        "category": contents.view.breakdown.names,
        "origins": {code: f"Owner from {country_name(code)}" for code in tally("origins")},
        "countries": {code: f"Filed in {country_name(code)}" for code in tally("countries")},
    }
