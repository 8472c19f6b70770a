"""The map of families."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analysis.breakdown import Breakdown
from ..analysis.clusters import Cluster, Clustering
from ..domain.arrays import Vectors
from ..domain.patents import Patent
from ..domain.tree import NONE, NOT_SORTED, ROOT, Node, Tree
from ..features.terms import sections_of
from .style import ACCENT, GREY, INK, branch_colours, figure, label, short_label, width_of

# More marks than this make the browser slow. Search and lasso still cover every family.
MOST_DRAWN = 5_000
MOST_NAMED = 32


def mapped_families(breakdown: Breakdown) -> pd.DataFrame:
    """The families in the tree, and the unsorted that have some text to place them by. The off-topic are left out."""
    landscape = breakdown.landscape
    unsorted = landscape.families[landscape.families["node"] == ROOT]
    with_text = [row for row in unsorted.index if sections_of(landscape.records[row])]
    placed = breakdown.families.loc[landscape.placed.index]
    return pd.concat([placed, unsorted.loc[with_text].assign(category=ROOT)]).sort_index()


def map_chart(
    breakdown: Breakdown, points: Vectors, found: Collection[int] | None = None, height: int = 520
) -> go.Figure:
    """One mark a family in its category's colour, a legend, and the larger ones' names. A search fades the rest."""
    landscape, nodes = breakdown.landscape, mapped_families(breakdown)["category"]
    names, colours = breakdown.names | {ROOT: NOT_SORTED}, branch_colours(landscape.tree, breakdown.general)
    chart = _dots(landscape.records, nodes, names, colours | {ROOT: GREY}, points, found, height)
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "font_size": 11, "itemsizing": "constant"}
    # A click would hide a category's dots, and the lasso would still take them.
    return chart.update_layout(showlegend=True, legend=legend | {"itemclick": False, "itemdoubleclick": False})


def plain_map(patents: Sequence[Patent], points: Vectors, found: Collection[int] | None, height: int) -> go.Figure:
    """The map of families that are not sorted."""
    nodes = pd.Series(ROOT, range(len(patents)))
    return _dots(patents, nodes, {ROOT: NOT_SORTED}, {ROOT: ACCENT}, points, found, height)


def clusters_map(clusters: Sequence[Cluster], clustering: Clustering, height: int) -> go.Figure:
    """The families of a clustering in their clusters' colours."""
    names = {str(number): cluster.name for number, cluster in enumerate(clusters)}
    nodes = pd.concat([pd.Series(node, cluster.rows) for node, cluster in zip(names, clusters, strict=True)])
    points = np.zeros((len(clustering.corpus), 2), np.float32)
    points[clustering.rows] = clustering.positions
    colours = branch_colours(Tree(tuple(Node(node, name) for node, name in names.items())))
    return _dots(clustering.corpus.patents, nodes, names, colours, points, None, height).update_layout(dragmode=False)


def _dots(
    patents: Sequence[Patent],
    nodes: "pd.Series[str]",
    names: Mapping[str, str],
    colours: Mapping[str, str],
    points: Vectors,
    found: Collection[int] | None,
    height: int,
) -> go.Figure:
    """A mark for each row of `nodes`, or for a fixed random sample in which those found come first."""
    shuffled = nodes.iloc[np.random.default_rng(0).permutation(len(nodes))]
    drawn = shuffled.iloc[np.argsort(~shuffled.index.isin(list(found or ())), kind="stable")[:MOST_DRAWN]]
    size = 9 if len(drawn) < 300 else 6 if len(drawn) < 2_000 else 4
    marks, named = [], []
    for node, group in sorted(drawn.groupby(drawn), key=lambda entry: -len(entry[1])):
        name, spots = names[str(node)], points[group.index].round(2)
        hit = group.index.isin(list(found)) if found is not None else None
        marker = {"color": colours[str(node)], "size": size, "opacity": 0.85}
        if hit is not None:
            marker |= {"size": np.where(hit, size + 4, size), "opacity": np.where(hit, 1, 0.12), "line": {"width": 0}}
        marks.append(
            go.Scatter(
                x=spots[:, 0],
                y=spots[:, 1],
                mode="markers",
                marker=marker,
                name=short_label(name, 34),
                legendrank=list(names).index(str(node)),
                customdata=group.index.tolist(),
                hovertext=[short_label(patents[row].title or patents[row].id, 90) for row in group.index],
                hovertemplate=f"%{{hovertext}}<br><b>{label(name)}</b><extra></extra>",
            )
        )
        if node not in (ROOT, NONE) and (len(group) >= 3 if hit is None else hit.any()):
            named.append((name, densest(spots if hit is None else spots[hit])))
    hidden = {"visible": False, "fixedrange": False}
    chart = figure(*marks, height=height, showlegend=False, dragmode="lasso", xaxis=hidden, yaxis=hidden)
    tags = _name_tags(named[:MOST_NAMED], np.ptp(points[drawn.index], axis=0)) if named else []
    # Above what was found, which may be a few dots that a tag would hide.
    return chart.update_layout(annotations=[{**tag, "yshift": 0 if found is None else 22} for tag in tags])


def densest(spots: Vectors) -> Vectors:
    """The spot with the closest neighbours, since a category may lie in several places."""
    sample = spots[:300]
    distances = np.sort(np.linalg.norm(sample[:, None] - sample, axis=2), axis=1)
    return np.asarray(sample[distances[:, len(sample) // 3].argmin()])


def _name_tags(names: list[tuple[str, Vectors]], extent: Vectors) -> list[dict[str, object]]:
    """Tags for the names, in order, leaving out any that would cover an earlier one."""
    placed: list[tuple[str, Vectors]] = []
    for name, spot in names:
        # Half the width of two tags, at about 70 letters across the chart in a narrow window, and one line of about 24.
        if all(
            (abs(spot - other) > extent * [(min(width_of(name), 24) + min(width_of(text), 24)) / 140, 1 / 24]).any()
            for text, other in placed
        ):
            placed.append((name, spot))
    style = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.78)", "font": {"size": 11, "color": INK}}
    return [{"x": float(x), "y": float(y), "text": short_label(_tag(name), 24), **style} for name, (x, y) in placed]


def _tag(name: str) -> str:
    """A long name is cut to its first part, or to the codes that tell it from others of the same title."""
    if width_of(name) <= 24:
        return name
    if codes := re.search(r"\(([A-HY]\d\d[A-Z][^)]*)\)$", name):
        return codes[1]
    return re.sub(r"(?:[,;]| and) .*", "…", name)
