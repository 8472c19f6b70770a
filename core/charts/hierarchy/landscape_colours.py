"""Colours the tree by what is in it: growth, an owner's share, or the branches themselves."""

from ...landscape.analysis.trends import MIN_FOR_GROWTH, growth_by_node
from ...landscape.filters import having
from ...landscape.timeline import Timeline
from ...landscape.view import Landscape
from ...tree.model import ROOT, Tree
from ..style import branch_colours
from ..trends import doublings, growth_hover
from . import Colouring

MIN_FOR_SHARE = 5
# Other hues than F1's, so that growth is never read as quality. Both scales suit colour-blind readers.
GROWTH_SCALE = "PRGn"
SHARE_SCALE = "Oranges"
_SHARE_TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1)


def branch_colouring(tree: Tree, source: str = "") -> Colouring:
    """Each branch in the colour that it has in every other chart."""
    return Colouring("Branch", {}, source=source, fixed=branch_colours(tree))


def growth_colouring(landscape: Landscape, timeline: Timeline, source: str = "") -> Colouring:
    """Green where the recent years have more families than the earlier ones, and purple where they have fewer."""
    growth = growth_by_node(landscape, timeline)
    return Colouring(
        "Growth",
        {node: doublings(found) for node, found in growth.items() if not found.thin},
        {node: growth_hover(found, timeline) for node, found in growth.items()},
        f"Grey: fewer than {MIN_FOR_GROWTH} families in those years",
        f"{timeline.comparison}, by {timeline.basis} {source}".strip(),
        low=-2,
        high=2,
        scale=GROWTH_SCALE,
        ticks={-2: "÷4", -1: "÷2", 0: "same", 1: "×2", 2: "×4"},
    )


def share_colouring(landscape: Landscape, owner: str, source: str = "") -> Colouring:
    """The share of each node's families that one owner holds."""
    counts = landscape.counts
    owned = landscape.tree.totals(having(landscape.families, "owners", [owner])["node"].tolist())
    nodes = [node for node in (ROOT, *landscape.tree.walk()) if counts[node]]
    shares = {node: owned[node] / counts[node] for node in nodes if counts[node] >= MIN_FOR_SHARE}
    top = next(top for top in _SHARE_TOPS if top >= max(shares.values(), default=0))
    return Colouring(
        "Owner's share",
        shares,
        {
            node: f"It owns {owned[node]:,} of the {counts[node]:,} sorted here ({owned[node] / counts[node]:.0%})"
            for node in nodes
        },
        f"Grey: fewer than {MIN_FOR_SHARE} families",
        f"Share held by {owner} {source}".strip(),
        high=top,
        scale=SHARE_SCALE,
        ticks={share: f"{share:.0%}" for share in (0, top / 2, top)},
    )
