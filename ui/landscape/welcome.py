"""The home page while no project is open."""

import streamlit as st

from ..projects import fictional_sample_card, new_project_card, other_projects, real_sample_card

STEPS = (
    ("table", "Bring patents", "An export from any patent database, a spreadsheet, or just the numbers."),
    ("account_tree", "Draw the tree", "Your client's own categories, with a few keywords or examples for each."),
    ("donut_large", "See the landscape", "Sorted in seconds, and coloured by how far each branch can be trusted."),
)


def welcome() -> None:
    """Say what the product does, and offer the ways in."""
    st.space("small")
    st.title("Sort thousands of patents into your client's own tree")
    st.write("From keywords, or about ten examples a category. Your files, tree and labels stay on this machine.")
    st.space("small")
    for column, (icon, title, text) in zip(st.columns(len(STEPS), gap="large"), STEPS, strict=True):
        column.markdown(f"#### :primary[:material/{icon}:] {title}", anchors=False)
        column.caption(text)
    st.space("small")
    sample, real, own = st.columns(3)
    with sample:
        fictional_sample_card()
    with real:
        real_sample_card()
    with own:
        new_project_card()
    other_projects(None)
