"""Lists of patents, and one patent in full."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.landscape import Landscape
from core.domain.labels import UNSURE
from core.domain.numbers import google_patents_url
from core.domain.patents import Patent
from core.domain.tree import ROOT, Tree
from core.domain.wording import counted, listed
from core.features.corpus import PreparedCorpus
from core.features.space import FeatureSpace

from .. import state
from ..label.correction import encoder_at_hand, examples_and_correction
from ..label.reading import codes_of, marked
from ..text import plain
from .more_like import end_of_trail, forget_trail, more_like_this

_COLUMNS = {
    "Title": st.column_config.TextColumn(width=277),
    "Placed by": st.column_config.TextColumn(width=75),
    "Confidence": st.column_config.ProgressColumn(
        format="%d%%", min_value=0, max_value=100, width=95, help="The model's, where no person has placed the patent."
    ),
    "Year": st.column_config.NumberColumn(format="%d"),
}


def patent_list(landscape: Landscape, families: pd.DataFrame, key: str, height: int = 300) -> None:
    """Some of a landscape's families, the surest first. A click on a row opens the patent."""
    if (row := patent_table(landscape, families, key, height)) is not None:
        patent_dialog(landscape, row)


def patent_table(landscape: Landscape, families: pd.DataFrame, key: str, height: int = 300) -> int | None:
    """The table of `patent_list`. It gives the row of the family that was just clicked."""
    families = families.sort_values(["by_person", "confidence"], ascending=False, kind="stable")
    labeller = "Label" if landscape.brief.sample else "Person"  # no person made the samples' labels
    unsorted = families["node"] == ROOT
    table = pd.DataFrame(
        {
            "Title": families["title"].where(families["title"] != "", families["id"]),
            "Placed by": families["by_person"].map({True: labeller, False: "Model"}).mask(unsorted, ""),
            "Confidence": (100 * families["confidence"]).mask(families["by_person"] | unsorted),
            "Category": families["node"].map(lambda node: category_name(landscape.tree, node)),
            "Owner": families["owners"].map("; ".join),
            "Year": families["year"],
            "Number": families["id"],
        }
    )
    row = clicked_row(table, _COLUMNS, key, height)
    st.caption(f"{counted(len(table), 'family', 'families')}. Click one to read it.")
    return row


def category_name(tree: Tree, node: str) -> str:
    """What a list shows as a family's category: nothing for one that is not sorted."""
    return "" if node == ROOT else tree.name(node)


def clicked_row(table: pd.DataFrame, columns: Mapping[str, Any], key: str, height: int) -> int | None:
    """Draw a table of families, and give the index of the one that was just clicked. A heading sorts by its column."""
    # The table gets a new key after each click, which clears its selection so that the same row can open again.
    clicks = st.session_state.get(f"{key}-clicks", 0)
    table_key = f"{key}-{clicks}"
    sorted_by, ascending = st.session_state.get(f"{key}-order", (None, False))
    if sorted_by in table:
        table, columns = _sorted(table, columns, sorted_by, ascending=ascending)

    def remember_click() -> None:
        selection = st.session_state[table_key]["selection"]
        st.session_state[f"{key}-clicks"] = clicks + 1
        if headings := selection["columns"]:
            st.session_state[f"{key}-order"] = headings[0], not (ascending and headings[0] == sorted_by)
        elif cells := selection["cells"]:
            forget_trail()
            st.session_state[f"{key}-open"] = int(table.index[cells[0][0]])

    st.dataframe(
        table,
        key=table_key,
        height=height,
        hide_index=True,
        column_config=columns,
        on_select=remember_click,
        # Left to sort by itself, the table takes a quick click on a heading for one on its first cell.
        selection_mode=["single-cell", "single-column"],
        placeholder="",
        alt="Patent families",
    )
    row: int | None = st.session_state.pop(f"{key}-open", None)
    return row


def _sorted(
    table: pd.DataFrame, columns: Mapping[str, Any], name: str, *, ascending: bool
) -> tuple[pd.DataFrame, Mapping[str, Any]]:
    """A table in a column's order, regardless of case, and its settings with an arrow in that column's heading."""
    values = table[name].str.casefold() if pd.api.types.is_string_dtype(table[name]) else table[name]
    settings = columns.get(name, {})
    heading = f"{'↑' if ascending else '↓'} {settings.get('label') or name}"
    order = values.sort_values(ascending=ascending, kind="stable").index
    return table.loc[order], {**columns, name: {**settings, "label": heading}}


def patent_heading(patent: Patent) -> None:
    """Title, number, owner, year and codes."""
    st.header(plain(patent.title or patent.id), anchor=False)
    facts = [patent.id, "; ".join(patent.assignee), str(patent.year or ""), codes_of(patent, 6)]
    st.caption(plain(" · ".join(filter(None, facts))))


def patent_text(patent: Patent, keywords: Sequence[str] = ()) -> None:
    """The abstract, with any keywords highlighted and the longer texts folded away."""
    if keywords and patent.abstract:
        st.markdown(marked(patent.abstract, list(keywords)))
    else:
        st.text(patent.abstract or "This patent has no abstract.")
    for name, text in (("Claims", patent.claims), ("Description", patent.description)):
        if text:
            st.expander(name).text(text)


@st.dialog("Patent", width="large")
def patent_dialog(landscape: Landscape, row: int) -> None:
    """Show a family over the page."""
    patent_details(landscape, row)


@st.dialog("Patent", width="large")
def unsorted_patent_dialog(prepared: PreparedCorpus, space: FeatureSpace, row: int) -> None:
    """Show a family of a project that has no run."""
    row = end_of_trail(row)
    patent = prepared.corpus.patents[row]
    patent_heading(patent)
    patent_text(patent)
    _publications(patent, prepared.families[row])
    more_like_this(row, prepared, lambda: space, lambda other: "")


def patent_details(landscape: Landscape, row: int) -> None:
    """A family's text, where the model and any person put it, and the families that are like it."""
    row = end_of_trail(row)
    patent, tree = landscape.records[row], landscape.tree
    patent_heading(patent)
    text, placement = st.columns([3, 2], gap="large")
    with text:
        node = str(landscape.whole.families["node"][row])
        patent_text(patent, (tree.name(node), *tree.keywords(node)) if node in tree else ())
        _publications(patent, landscape.run.setup.families[row])
        _more_like_this(landscape, row)
    with placement:
        if (label := landscape.labels.get(row)) and label.node != UNSURE:
            second = f" (also {plain(tree.path(label.second_node))})" if label.second_node else ""
            st.markdown(f"**Labelled as**  \n{plain(tree.path(label.node))}{second}")
        st.markdown("**The model's best guesses**")
        ranked = landscape.run.predictions.ranked(row)
        for node, probability in ranked:
            st.progress(min(1.0, probability), f"{probability:.0%} · {plain(tree.path(node))}")
        if not ranked:
            st.caption("The model had nothing to go on.")
        examples_and_correction(landscape.run, patent.id)


def _publications(patent: Patent, family: Sequence[str]) -> None:
    if others := family[1:]:
        st.caption(plain(f"Also published as {listed(others, 12)}."))
    if url := google_patents_url(patent.id):
        st.link_button("Open on Google Patents", url, icon=":material/open_in_new:")


def _more_like_this(landscape: Landscape, row: int) -> None:
    if (project := state.current_project()) is None:
        return
    prepared, places = state.material_of(project, landscape), landscape.whole.families["node"]

    def space() -> FeatureSpace:
        return FeatureSpace.of(prepared.corpus, encoder_at_hand(project, landscape.run), store=project.models_folder)

    more_like_this(row, prepared, space, lambda other: category_name(landscape.tree, places[other]))
