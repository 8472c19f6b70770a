"""The tree as a table."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core.domain.tree import OFF_TOPIC, Tree
from core.domain.wording import counted, listed, shortened
from core.services import tree as trees
from core.services.projects import Project

from .. import state
from ..navigation import link_to
from ..text import plain
from .panel import choose_node

INDENT = "\u2003\u2003"
_CHOSEN = "background-color: rgba(43, 143, 127, 0.22)"
_COLUMNS = {"Category": st.column_config.TextColumn(width=250), "Examples": st.column_config.NumberColumn(width=75)}
_KEYWORD_LETTERS = 23  # what the rest of the table's width holds in a window of 1280 px


def outline_table(tree: Tree, hits: dict[str, int] | None = None) -> pd.DataFrame:
    """One indented row a node, with the number of families that use each keyword where that is known."""
    rows = {}
    for node in (*tree.walk(), OFF_TOPIC):
        name = INDENT * (len(tree.lineage(node)) - 1) + tree.name(node)
        rows[node] = name, ", ".join(_with_hits(tree.own_keywords(node), hits)), tree[node].note if node in tree else ""
    return pd.DataFrame.from_dict(rows, orient="index", columns=["Category", "Keywords", "Scope note"])


def tree_overview(project: Project, tree: Tree, chosen: str) -> None:
    """Every node with its examples, keywords and their hits. A click on a row chooses it."""
    keywords = [*(word for node in tree.nodes for word in node.keywords), *tree.off_topic_keywords]
    hits = trees.keyword_hits(state.prepared_corpus(project).corpus, keywords) if state.patents(project) else None
    examples = trees.example_counts(project, tree)
    whole = outline_table(tree, hits)
    fitted = [_fitted(_with_hits(tree.own_keywords(node), hits)) for node in whole.index]
    table = whole[["Category"]].assign(Examples=[examples[node] for node in whole.index], Keywords=fitted)

    # A click on a heading gives the table a new key, which clears the column that it selected.
    resets = st.session_state.get("outline-resets", 0)

    def clicked() -> None:
        selection = st.session_state[f"outline-{resets}"]["selection"]
        if selection["columns"]:
            st.session_state["outline-resets"] = resets + 1
        elif selection["cells"]:
            choose_node(table.index[selection["cells"][0][0]])

    st.dataframe(
        table.style.apply(lambda row: [_CHOSEN if row.name == chosen else ""] * len(row), axis=1),
        key=f"outline-{resets}",
        hide_index=True,
        height=min(520, 28 * len(table) + 38),
        row_height=28,
        column_config=_COLUMNS,
        on_select=clicked,
        # Without column selection, a click on a heading sorts the outline and counts as a click on its first cell.
        selection_mode=["single-cell", "single-column"],
        alt="The tree",
    )
    st.caption("Click a category to edit it." + (" Brackets count the families that have a keyword." if hits else ""))
    if unused := [f"“{word}”" for word, count in (hits or {}).items() if not count]:
        st.warning(plain(f"No patent contains {listed(unused, 8, 'or')}."), icon=":material/search_off:")
    # The panel shows the advice on the chosen category.
    others = [word for word in keywords if word not in tree.own_keywords(chosen)]
    for advice in trees.keyword_advice(others, hits or {}):
        st.warning(plain(advice), icon=":material/warning:")
    _in_full(tree, whole)


def refinement_note(project: Project) -> None:
    """A link to the labels that an edit has left at a parent."""
    if waiting := trees.count_to_refine(project):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f":material/label: {counted(waiting, 'label')} can now be more exact.", width="content")
            link_to("label", "Refine them")


def _in_full(tree: Tree, whole: pd.DataFrame) -> None:
    """All keywords and scope notes, in a static table because only that wraps its text."""
    section = st.expander("All keywords and scope notes", key="outline-in-full", on_change="rerun")
    if section.open:
        described = whole.assign(Category=whole.index.map(tree.path))[whole[["Keywords", "Scope note"]].any(axis=1)]
        section.table(described.map(plain), border="horizontal", hide_index=True, alt="Keywords and scope notes")


def _with_hits(keywords: Sequence[str], hits: dict[str, int] | None) -> list[str]:
    return [f"{word} ({hits[word]:,})" if hits else word for word in keywords]


def _fitted(keywords: list[str]) -> str:
    """As many whole keywords as the column holds, and the number of the others."""
    shown = len(keywords)
    while shown > 1 and len(", ".join(keywords[:shown])) > _KEYWORD_LETTERS:
        shown -= 1
    others = f" +{len(keywords) - shown}" if shown < len(keywords) else ""
    return shortened(", ".join(keywords[:shown]), _KEYWORD_LETTERS) + others
