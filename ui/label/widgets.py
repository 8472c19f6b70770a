"""The widgets that label a family, on the Label page and wherever else a patent is opened."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.domain.errors import GroveError
from core.domain.labels import UNSURE
from core.domain.tree import OFF_TOPIC, Tree
from core.services.label import IN_AN_AUDIT, Decision, FeatureSpace, LabellingState, nearest_examples, record
from core.services.projects import Project

from ..text import plain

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


def save(project: Project, decisions: Sequence[Decision]) -> bool:
    """Store decisions and say whether that worked. A refusal is shown, and does not end the page."""
    try:
        record(project, decisions)
    except GroveError as error:
        st.toast(plain(error), icon=":material/error:", duration="long")
        return False
    return True


def category_box(label: str, tree: Tree, key: str, *, off_topic: bool = True, **options: Any) -> str | None:
    """A searchable list of every category, parents included."""
    nodes = [*tree.walk(), *([OFF_TOPIC] if off_topic else [])]
    settings: dict[str, Any] = {"index": None, "placeholder": label, "label_visibility": "collapsed", **options}
    chosen: str | None = st.selectbox(label, nodes, format_func=tree.path, key=key, **settings)
    return chosen


def second_category_box(label: str, tree: Tree, key: str, present: str | None) -> str | None:
    """A list that starts at the present second category. With that as its default, it could not be cleared."""
    st.session_state.setdefault(key, present if present and present in tree else None)
    return category_box(label, tree, key, off_topic=False)


def similar_examples(labelling: LabellingState, space: FeatureSpace, row: int) -> None:
    """The nearest labelled examples, each with its category."""
    nearest = nearest_examples(labelling, space, row)
    with st.container(gap=None):
        st.markdown("**Similar examples**")
        for example in nearest:
            patent, category = labelling.patent(example), labelling.tree.distinct_name(labelling.examples[example])
            st.caption(f"**{plain(category)}** · {plain(patent.title or patent.id)}", wrap=False)
        if not nearest:
            st.caption("No example resembles it yet.")


def correction_form(project: Project, labelling: LabellingState, row: int) -> None:
    """Give, change or remove a family's label. Saving reruns the page, which closes any dialog."""
    if row in labelling.audited:
        st.caption(f"This family {IN_AN_AUDIT}")
        return
    tree, family, label = labelling.tree, labelling.prepared.families[row], labelling.labels.get(row)
    place = {node: index for index, node in enumerate([*tree.walk(), OFF_TOPIC])}
    first, second = (label.node, label.second_node) if label else (UNSURE, None)
    # A submitted form is read in the next run, when the label may no longer be the one that it showed.
    key = f"correct-{family[0]}"
    seen, st.session_state[f"{key}-seen"] = st.session_state.get(f"{key}-seen", label), label
    node, also = (st.session_state.get(f"{key}-{seen}-{box}") for box in ("first", "second"))
    with st.form(key, border=False):
        category_box("Category", tree, f"{key}-{label}-first", index=place.get(first))
        second_category_box("Second category (optional)", tree, f"{key}-{label}-second", second)
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save the label", type="primary")
            removing = label is not None and st.form_submit_button("Remove the label")
    if saving and node is None:
        st.warning("Choose a category first.")
    elif (saving or removing) and save(project, [Decision(family, node if saving else None, "search", also, seen)]):
        st.rerun()
    if label and label.role == "reference":
        st.caption("This label is a reference. It scores the model, so change it only if it is wrong.")


def ignore_key_repeats() -> None:
    """Make a key that is held down count once."""
    st.html(_IGNORE_REPEATS, width="content", unsafe_allow_javascript=True)
