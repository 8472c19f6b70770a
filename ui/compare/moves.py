"""Which patents moved where."""

import pandas as pd
import streamlit as st

from core.analysis.landscape import Landscape
from core.domain.tree import NOT_SORTED, ROOT, Tree
from core.domain.wording import counted
from core.evaluation.comparison import Comparison, Move

from ..patents.details import patent_list
from ..text import plain

_COLUMNS = {
    "From": st.column_config.TextColumn(width=150),
    "To": st.column_config.TextColumn(width=150),
    "Families": st.column_config.NumberColumn(width=65),
    "Fixed": st.column_config.NumberColumn(width=50, help="Known answers that the what-if has right and had wrong."),
    "Broken": st.column_config.NumberColumn(width=60, help="Known answers that the what-if has wrong and had right."),
}


def moves_section(comparison: Comparison, landscape: Landscape, node: str, key: str) -> None:
    """The moves into, out of and within a node, the largest first, beside the patents of the chosen one."""
    old, new = comparison.before.setup.tree, landscape.tree
    moves = comparison.moves_at(node)
    st.subheader("What moved" if node == ROOT else f"What moved in {plain(new.name(node))}", anchor=False)
    st.caption(_summary(comparison))
    if not moves:
        return
    table = pd.DataFrame(
        [(_name(old, m.source), _name(new, m.target), len(m.rows), m.corrected, m.spoilt) for m in moves],
        columns=list(_COLUMNS),
    )
    routes, patents = st.columns([6, 5])
    event = routes.dataframe(
        table if comparison.scores else table[["From", "To", "Families"]],
        key=f"moves-{key}-{node}",
        height=min(340, 35 * len(table) + 38),
        hide_index=True,
        column_config=_COLUMNS,
        on_select="rerun",
        selection_mode="single-cell",
        alt="Moves between categories",
    )
    routes.caption("Click a move to list its patents.")
    position = next((position for position, _ in event["selection"]["cells"]), 0)
    with patents:
        _patents(moves[position], old, landscape)


def _summary(comparison: Comparison) -> str:
    sentences = [f"{comparison.moved:,} of {counted(comparison.in_both, 'family', 'families')} changed class."]
    if within := sum(len(move.rows) for move in comparison.moves if move.within_class):
        sentences.append(f"{within:,} more moved only within a class that was split or merged.")
    if added := len(comparison.after.predictions) - comparison.in_both:
        sentences.append(f"{added:,} more are only in the what-if.")
    return " ".join([*sentences, "These are the models' choices; in the landscape, a person's label wins."])


def _patents(move: Move, old: Tree, landscape: Landscape) -> None:
    st.markdown(f"{plain(_name(old, move.source))} → **{plain(_name(landscape.tree, move.target))}**")
    patent_list(landscape, landscape.families.loc[list(move.rows)], "moved-patents")


def _name(tree: Tree, node: str) -> str:
    return NOT_SORTED if node == ROOT else tree.distinct_name(node)
