"""The way back from the patents that “More like this” leads to."""

import streamlit as st

_FOLLOWED = "patent-trail"  # in the session: the rows followed from the open patent


def row_to_show(opened: int) -> int:
    """The row that was opened, or else the last one followed from it, with a way back."""
    if followed := st.session_state.setdefault(_FOLLOWED, []):
        st.button("Back to the last patent", type="tertiary", icon=":material/arrow_back:", on_click=follow)
    return int([opened, *followed][-1])


def forget_followed() -> None:
    """Start again from the patent that is opened next."""
    st.session_state.pop(_FOLLOWED, None)


def follow(row: int | None = None) -> None:
    """Go on to a row or, without one, back."""
    followed = st.session_state.get(_FOLLOWED, [])
    st.session_state[_FOLLOWED] = followed[:-1] if row is None else [*followed, row]
