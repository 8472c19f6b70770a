"""Lists of families, in which a click opens one."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import pandas as pd
import streamlit as st

from core.domain.wording import counted
from core.services.explore import Landscape

from .trail import forget_followed
from .wording import category_names, family_table

PANE_HEIGHT = 500  # the style sheet fits it to the window
_COLUMNS: dict[str, Any] = {
    "Title": st.column_config.TextColumn(width=255),
    "Placed by": st.column_config.TextColumn(width=75),
    "Confidence": st.column_config.ProgressColumn(
        format="%d%%",
        min_value=0,
        max_value=100,
        width=100,
        help="The model's in the main category, unless a person has placed it.",
    ),
    "Year": st.column_config.NumberColumn(format="%d"),
    "Owner": st.column_config.TextColumn(width=150),
    **dict.fromkeys(("CPC", "IPC", "Inventors", "Family members", "Filed in"), st.column_config.TextColumn(width=160)),
    **dict.fromkeys(("Abstract", "Note", "Private note"), st.column_config.TextColumn(width=300)),
}


class Order(NamedTuple):
    """How a list is sorted."""

    heading: str
    ascending: bool


def patent_list(landscape: Landscape, families: pd.DataFrame, key: str, height: int = 300) -> None:
    """Some of a landscape's families, the surest first. A click on a row opens the patent."""
    if (row := patent_table(landscape, families, key, height)) is not None:
        from .details import patent_dialog  # late, so that the first page does not wait for the models

        patent_dialog(landscape, row)


def patent_table(landscape: Landscape, families: pd.DataFrame, key: str, height: int = 300) -> int | None:
    """The table of `patent_list`. It gives the row of the family that was just clicked."""
    families = families.sort_values(["by_person", "confidence"], ascending=False, kind="stable")
    table = family_table(landscape).table(
        families.index, ["Title", "Placed by", "Confidence", "Owner", "Year", "Number"]
    )
    table["Title"] = table["Title"].where(table["Title"] != "", table["Number"])
    table.insert(3, "Category", category_names(landscape, families.index))
    if not landscape.run.summary.trained:
        table = table.drop(columns=["Placed by", "Confidence"])
    narrow = {"Title": st.column_config.TextColumn(width=180)}  # so that a side panel has room for the confidence
    row = clicked_row(table, _COLUMNS | narrow if "Confidence" in table else _COLUMNS, key, height)
    st.caption(f"{counted(len(table), 'family')}. Click one to read it.")
    return row


def clicked_row(
    table: pd.DataFrame, columns: Mapping[str, Any], key: str, height: int | Literal["content"]
) -> int | None:
    """Draw a table of families, and give the index of the one that was just clicked. A heading sorts by its column."""
    # The table gets a new key after each click, which clears its selection so that the same row can open again.
    clicks = st.session_state.get(f"{key}-clicks", 0)
    table_key = f"{key}-{clicks}"
    sorted_by, ascending = st.session_state.get(f"{key}-order", (None, False))
    if sorted_by in table:
        order = Order(sorted_by, ascending)
        table, columns = _sorted(table, order), _with_arrow(columns, order)

    def remember_click() -> None:
        selection = st.session_state[table_key]["selection"]
        st.session_state[f"{key}-clicks"] = clicks + 1
        if headings := selection["columns"]:
            st.session_state[f"{key}-order"] = headings[0], not (ascending and headings[0] == sorted_by)
        elif cells := selection["cells"]:
            forget_followed()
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
        alt="A list, in which a click opens a row",
    )
    row: int | None = st.session_state.pop(f"{key}-open", None)
    return row


def list_beside_pane(
    table: pd.DataFrame, key: str, order: Order | None, sort: Callable[[Order], None]
) -> tuple[int, list[int]]:
    """Draw a table of families that is in `order`. It gives the one to read, at first the top one, and the ticked."""
    # Ticks are positions, so other rows need another table.
    table_key = f"{key}-{hash((table.index.to_numpy().tobytes(), order))}"

    def remember_click() -> None:
        selection = st.session_state[table_key]["selection"]
        if headings := selection["columns"]:
            first_up = not pd.api.types.is_numeric_dtype(table[headings[0]])
            sort(Order(headings[0], not order.ascending if order and order.heading == headings[0] else first_up))
        elif cells := selection["cells"]:
            forget_followed()
            st.session_state[f"{key}-reading"] = int(table.index[cells[0][0]])

    event = st.dataframe(
        table,
        key=table_key,
        height="stretch",
        hide_index=True,
        column_config=_with_arrow(_COLUMNS, order) if order else _COLUMNS,
        on_select=remember_click,
        selection_mode=["multi-row", "single-cell", "single-column"],
        placeholder="",
        alt="A list, in which a click shows a family beside it",
    )
    reading = st.session_state.get(f"{key}-reading", -1)
    ticked = table.index[sorted(event["selection"]["rows"])].tolist()
    return int(reading if reading in table.index else table.index[0]), ticked


def _sorted(table: pd.DataFrame, order: Order) -> pd.DataFrame:
    """A table in a column's order, regardless of case."""
    values = table[order.heading]
    values = values.str.casefold() if pd.api.types.is_string_dtype(values) else values
    return table.loc[values.sort_values(ascending=order.ascending, kind="stable").index]


def _with_arrow(columns: Mapping[str, Any], order: Order) -> dict[str, Any]:
    settings = columns.get(order.heading, {})
    label = f"{'↑' if order.ascending else '↓'} {settings.get('label') or order.heading}"
    return {**columns, order.heading: {**settings, "label": label}}
