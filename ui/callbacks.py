"""Widget callbacks run before the page, and so outside the frame that shows its errors."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import streamlit as st

from core.domain.errors import GroveError

from .text import plain

P = ParamSpec("P")


def guarded(callback: Callable[P, object]) -> Callable[P, None]:
    """For a callback that saves something. If it is refused, as on a full disk, the page says why and goes on."""

    @wraps(callback)
    def run(*arguments: P.args, **options: P.kwargs) -> None:
        try:
            callback(*arguments, **options)
        except GroveError as error:
            st.toast(plain(error), icon=":material/error:", duration="long")

    return run
