"""The widgets that label a family, on the Label page and wherever else a patent is opened."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.answers import Answer
from core.domain.errors import GroveError
from core.domain.labels import Label
from core.domain.tree import OFF_TOPIC, Tree
from core.services.label import IN_AN_AUDIT, Decision, FeatureSpace, LabellingState, nearest_examples, record
from core.services.projects import Project

from ..text import plain
from .card import answer_card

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


def ask_whether(tree: Tree, node: str) -> None:
    """The question above a yes and a no, with the category's scope note."""
    st.markdown(f"**Does it belong in “{plain(tree.facet_of(node).distinct_name(node))}”?**")
    if tree[node].note:
        st.caption(plain(tree[node].note))


def category_box(label: str, tree: Tree, key: str, *, off_topic: bool = True, **options: Any) -> str | None:
    """A searchable list of every category, parents included."""
    nodes = [*(node for facet in tree.facets.values() for node in facet.walk()), *([OFF_TOPIC] if off_topic else [])]
    settings: dict[str, Any] = {"index": None, "placeholder": label, "label_visibility": "collapsed", **options}
    chosen: str | None = st.selectbox(label, nodes, format_func=tree.path, key=key, **settings)
    return chosen


def category_to_work_on(labelling: LabellingState, key: str, shortcut: str, others: Sequence[str] = ()) -> str:
    """A list of the leaves, and a button that goes on to the one with the fewest examples."""
    tree, examples = labelling.tree, labelling.example_counts.__getitem__
    nodes = [*(leaf for facet in tree.facets.values() for leaf in facet.leaves()), *others]
    if len(nodes) == 1:
        return nodes[0]
    if st.session_state.get(key) not in nodes:
        st.session_state[key] = min(nodes, key=examples)

    def next_category() -> None:
        after = nodes.index(st.session_state[key]) + 1
        st.session_state[key] = min(nodes[after:] + nodes[: after - 1], key=examples)

    with releasing_the_keys(key, width=420):
        node: str = st.selectbox("Category", nodes, format_func=tree.path, key=key, label_visibility="collapsed")
    st.button("Next category", on_click=next_category, shortcut=shortcut, help="The one with the fewest examples.")
    return node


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
            patent, category = (
                labelling.patent(example),
                labelling.answer(example).in_words(labelling.tree, briefly=True),
            )
            st.caption(f"**{plain(category)}** · {plain(patent.title or patent.id)}", wrap=False)
        if not nearest:
            st.caption("No example resembles it yet.")


def correction_form(project: Project, labelling: LabellingState, row: int) -> None:
    """Give, change or remove a family's label. Saving reruns the page, which closes any dialog."""
    if row in labelling.audited:
        st.caption(f"This family {IN_AN_AUDIT}")
        return
    label, key = labelling.labels.get(row), f"correct-{labelling.patent(row).id}"

    # A callback belongs to the run that drew it, so this is the label that the person saw.
    def store(answer: Answer | None) -> None:
        st.session_state[f"{key}-saved"] = save(project, [labelling.decision(row, answer, "search")])

    if st.session_state.pop(f"{key}-saved", False):
        st.rerun()
    if labelling.tree.takes_sets:
        answer_card(labelling.tree, key, store, labelling.answer(row), correcting=True)
        if label:
            st.button("Remove the label", f"{key}-remove", type="tertiary", on_click=store, args=[None])
    else:
        _category_form(labelling.tree, key, label, store)
    if label and label.role == "reference":
        st.caption("This label is a reference. It scores the model, so change it only if it is wrong.")


def with_second(tree: Tree, before: Answer, node: str, second: str | None) -> Answer:
    """The answer from a form of two lists. Any categories after the second, which it does not show, stay."""
    further = filter(None, [second, *before.ticks(tree)[2:]])
    return before.with_facet(tree, [node, *further]) if node in tree else Answer((node,))


def second_of(tree: Tree, answer: Answer) -> str | None:
    """The category that the second list starts at."""
    return next(iter(answer.ticks(tree)[1:]), None)


def _category_form(tree: Tree, key: str, label: Label | None, store: Callable[[Answer | None], None]) -> None:
    place = {node: index for index, node in enumerate([*tree.walk(), OFF_TOPIC])}
    before, first, second = Answer.so_far(tree, label), f"{key}-{label}-first", f"{key}-{label}-second"

    def submit() -> None:
        if node := st.session_state[first]:
            store(with_second(tree, before, node, st.session_state.get(second)))
        else:
            st.toast("Choose a category first.", icon=":material/rule:")

    with st.form(key, border=False):
        category_box("Category", tree, first, index=place.get(label.node) if label else None)
        if not tree.sole_category:
            second_category_box("Second category (optional)", tree, second, second_of(tree, before))
        with st.container(horizontal=True):
            st.form_submit_button("Save the label", type="primary", on_click=submit)
            if label:
                st.form_submit_button("Remove the label", on_click=store, args=[None])


def releasing_the_keys(key: str, **options: Any) -> DeltaGenerator:
    """A place for a list. It is drawn anew after a choice, or the list would keep the focus and swallow the keys."""
    return st.container(key=f"{key}-holding-{st.session_state.get(key)}", **options)


def ignore_key_repeats() -> None:
    """Make a key that is held down count once."""
    st.html(_IGNORE_REPEATS, width="content", unsafe_allow_javascript=True)
