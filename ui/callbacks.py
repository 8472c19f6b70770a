"""Showing a `GroveError` where the page goes on after it: in a widget callback, a form or a dialog."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec

import streamlit as st

from core.domain.errors import GroveError

from .text import plain

P = ParamSpec("P")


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
