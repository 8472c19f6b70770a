"""What widgets on every page share: settings, a download button, and showing an error without ending the page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st

from core.domain.errors import GroveError

from .text import plain

P = ParamSpec("P")

# Settings for a widget that shows no label, and keeps its value while the user is on another page or tab.
KEPT: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}


def download_button(label: str, make: Callable[[], Any], file_name: str, mime: str, **options: Any) -> None:
    """Offer a file that is made only at the click. The page does not rerun."""
    st.download_button(label, make, file_name, mime, on_click="ignore", icon=":material/download:", **options)


@contextmanager
def showing_errors() -> Iterator[None]:
    """End the block at a `GroveError`, and show its message in that place."""
    try:
        yield
    except GroveError as error:
        st.error(plain(error), icon=":material/error:")


def guarded(callback: Callable[P, object]) -> Callable[P, None]:
    """Wrap a callback that saves something. If that fails, as on a full disk, a toast says why."""

    @wraps(callback)
    def run(*arguments: P.args, **options: P.kwargs) -> None:
        try:
            callback(*arguments, **options)
        except GroveError as error:
            st.toast(plain(error), icon=":material/error:", duration="long")

    return run
