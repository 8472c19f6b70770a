"""Charts whose marks (bars, cells and bubbles) list their families when clicked."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.services.explore import Landscape

from ..charts import show_chart
from ..patents import patent_table
from ..text import plain

_READING = "marked-patent"


class Selection(NamedTuple):
    """The families that a mark counts, with a title and any caveat."""

    title: str
    families: pd.DataFrame
    note: str = ""


def clickable_chart(
    landscape: Landscape, figure: go.Figure, alt: str, key: str, select: Callable[..., Selection]
) -> None:
    """Draw a figure. A click calls `select` with the mark's `customdata`, and lists those families."""
    # A new key after each click clears the selection, so that the same mark can open again.
    clicks = st.session_state.get(f"{key}-clicks", 0)

    def clicked(point: dict[str, Any]) -> None:
        if mark := point.get("customdata"):
            st.session_state.update({f"{key}-open": mark, f"{key}-clicks": clicks + 1})

    show_chart(figure, alt, f"{key}-{clicks}", clicked)
    if mark := st.session_state.pop(f"{key}-open", None):
        open_patents(landscape, select(*mark))


def open_patents(landscape: Landscape, selection: Selection) -> None:
    """List some families over the page. A click on one shows it in the list's place."""
    _stop_reading()

    @st.dialog(plain(selection.title), width="large")
    def dialog() -> None:
        if _READING not in st.session_state:
            listing = st.empty()
            with listing.container():
                row = _list(landscape, selection)
            if row is None:
                return
            listing.empty()
            st.session_state[_READING] = row
        from ..patents.details import patent_details  # late, so that the first page does not wait for the models

        st.button("Back to the list", type="tertiary", icon=":material/arrow_back:", on_click=_stop_reading)
        patent_details(landscape, st.session_state[_READING])

    dialog()


def _stop_reading() -> None:
    st.session_state.pop(_READING, None)


def _list(landscape: Landscape, selection: Selection) -> int | None:
    if selection.note:
        st.info(plain(selection.note), icon=":material/info:")
    if selection.families.empty:
        st.caption("No family was found here.")
        return None
    return patent_table(landscape, selection.families, "marked", min(400, 38 + 35 * len(selection.families)))
