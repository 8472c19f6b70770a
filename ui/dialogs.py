"""Dialogs that stay open from one rerun to the next, until they are answered or dismissed."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import streamlit as st

from .state import current_project
from .widgets import showing_errors

_OPEN = "open-dialog"


def open_dialog(
    title: str, body: Callable[..., None], *arguments: object, width: Literal["medium", "large"] = "medium"
) -> None:
    """Have `show_open_dialog` draw `body(*arguments)`."""
    st.session_state[_OPEN] = st.context.url, title, partial(body, *arguments), width


def close_dialog() -> None:
    """Close it at the next rerun."""
    st.session_state.pop(_OPEN, None)


def show_open_dialog() -> None:
    """Draw the dialog that is open on this page, if there is one."""
    address, title, body, width = st.session_state.get(_OPEN, (None, "", None, "medium"))
    if body is None or address != st.context.url:
        close_dialog()
        return

    def dialog() -> None:
        with showing_errors():
            current_project()  # a dialog reruns without its page, so it must notice a deleted project itself
            body()

    st.dialog(title, width=width, on_dismiss=close_dialog)(dialog)()
