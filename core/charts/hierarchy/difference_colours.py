"""Colours the tree by how much F1 differs between two runs."""

from ...evaluation.paired import PairedScores
from ...evaluation.scores import MIN_SUPPORT
from ...tree.model import ROOT, Tree
from . import Colouring

# The same for every comparison, so that a trifling change never looks dramatic.
LARGEST_CHANGE = 0.2
# ColorBrewer's red-blue, which is white at no change and stays readable with every common colour blindness.
DIFFERENCE_SCALE = "RdBu"


def signed(change: float) -> str:
    """A change of F1, such as `+0.034`."""
    return f"{change:+.3f}".replace("-", "−") if round(change, 3) else "0.000"


def difference_colouring(tree: Tree, scores: PairedScores, source: str) -> Colouring:
    """Blue where the later run finds a node's families better, and red where it does worse."""
    values, hover = {}, {}
    for node in (ROOT, *tree.walk()):
        found = scores.macro_f1 if node == ROOT else scores.groups[node]
        if found.support < MIN_SUPPORT:
            hover[node] = f"Not compared: {found.support} checked in both runs, and a score takes {MIN_SUPPORT}"
            continue
        values[node] = found.change
        verdict = "More than chance" if found.clear else "No clear difference"
        chance = "too few answers differ" if found.at_margin else f"chance gives up to ±{found.margin:.3f}"
        chance = chance if found.margin or found.change else "both runs score the same"
        hover[node] = (
            f"F1 {found.before:.3f} → {found.after:.3f} ({signed(found.change)})<br>"
            f"{verdict}: {chance}<br>"
            f"From {found.support:,} checked families"
        )
    grey_reason = f"Grey: under {MIN_SUPPORT} checked, or only in this run"
    low, high = -LARGEST_CHANGE, LARGEST_CHANGE
    ticks = {low: f"−{high}", 0: "0", high: f"+{high}"}
    return Colouring("Change in F1", values, hover, grey_reason, source, low, high, DIFFERENCE_SCALE, ticks=ticks)
