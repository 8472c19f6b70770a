"""Bars that open their families at a click."""

from collections.abc import Callable, Mapping
from itertools import islice

import plotly.graph_objects as go
import streamlit as st

from core.charts.bars import ranking_chart
from core.domain.wording import counted
from core.services.overview import Aspect, Overview, families_table

from ..charts import show_chart
from ..dialogs import open_dialog
from ..text import plain

MOST_BARS = 10
MOST_LISTED = 5000
_BAR_HEIGHT = 34
_CLICKS = "overview-clicks"


def bars_of(tally: Mapping[str, int], name_of: Callable[[str], str], most: int = MOST_BARS) -> go.Figure:
    """The commonest values."""
    shown = dict(islice(tally.items(), most))
    return ranking_chart(shown, _BAR_HEIGHT * len(shown) + 16, name_of=name_of)


def clickable_bars(figure: go.Figure, alt: str, on_click: Callable[[str], None]) -> None:
    """Draw bars whose `customdata` starts with their value."""
    clicks = st.session_state.get(_CLICKS, 0)  # a new key clears the selection, so that a bar can be clicked again

    def clicked(point: dict[str, list[object]]) -> None:
        st.session_state[_CLICKS] = clicks + 1
        on_click(str(point["customdata"][0]))

    show_chart(figure, alt, f"overview-{alt}-{clicks}", clicked)


def opener_of(overview: Overview, aspect: Aspect, name_of: Callable[[str], str] = str) -> Callable[[str], None]:
    """What lists the families that have a value."""
    return lambda value: open_dialog(
        "Families", _families, overview, overview.rows(aspect, value), name_of(value), width="large"
    )


def _families(overview: Overview, rows: list[int], name: str) -> None:
    cut = f" The newest {MOST_LISTED:,} are listed." * (len(rows) > MOST_LISTED)
    st.markdown(f"**{plain(name)}**: {counted(len(rows), 'family')}.{cut}")
    st.dataframe(families_table(overview, rows).head(MOST_LISTED), hide_index=True, alt="The families behind the bar")
