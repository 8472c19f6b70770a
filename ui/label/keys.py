"""The keyboard on pages where one key press stores an answer."""

import streamlit as st

# Streamlit's shortcuts fire on every repeat of a held key, and so does Enter on a button or a list.
_IGNORE_REPEATS = """<script>
window.ignoreRepeats ??= (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea");
  if (event.repeat && (event.key === "Enter" || (/^\\w$/.test(event.key) && !typing))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
};
window.addEventListener("keydown", window.ignoreRepeats, true);
</script>"""


def ignore_key_repeats() -> None:
    """Make a key that is held down count once."""
    st.html(_IGNORE_REPEATS, width="content", unsafe_allow_javascript=True)
