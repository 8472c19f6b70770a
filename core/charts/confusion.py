"""The confusion matrix."""

import plotly.graph_objects as go

from ..evaluation.metrics import ChoiceScore
from ..tree.model import NOT_SORTED, OFF_TOPIC, ROOT, Tree
from .style import ACCENT, figure, label, short_label


def confusion_chart(tree: Tree, choice: ChoiceScore) -> go.Figure:
    """True classes down, predicted across. Shading is the share of the row."""
    seen = {*choice.confusion, *(node for row in choice.confusion.values() for node in row)}
    columns = [node for node in (*tree.walk(), OFF_TOPIC, ROOT) if node in seen]
    rows = [node for node in columns if node in choice.confusion]
    counts = [[choice.confusion[row].get(column, 0) for column in columns] for row in rows]
    name = {node: NOT_SORTED if node == ROOT else tree.name(node) for node in columns}
    cells = go.Heatmap(
        z=[[count / sum(row) for count in row] for row in counts],
        text=[[str(count or "") for count in row] for row in counts],
        texttemplate="%{text}",
        hovertext=[[f"Belongs in {label(name[r])}<br>Put in {label(name[c])}" for c in columns] for r in rows],
        hovertemplate="%{hovertext}<br>%{z:.0%} of the row<extra></extra>",
        colorscale=[(0, "#f4f7f6"), (1, ACCENT)],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=1,
        ygap=1,
    )

    def axis(nodes: list[str], title: str) -> dict[str, object]:
        names = [short_label(name[node], 28) for node in nodes]
        return {
            "tickvals": list(range(len(nodes))),
            "ticktext": names,
            "title": title,
            "showgrid": False,
            "zeroline": False,
        }

    return figure(
        cells,
        height=max(300, 230 + 20 * len(rows)),
        # Upright and on top: Plotly drops slanted names that reach past the edge, and the foot is often off screen.
        xaxis=axis(columns, "Put in") | {"side": "top", "tickangle": -90},
        yaxis=axis(rows, "Belongs in") | {"autorange": "reversed"},
    )
