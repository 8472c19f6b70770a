"""A patent as the person who labels reads it."""

from typing import Any

import streamlit as st

from core.analysis.labelling.search import nearest_examples
from core.analysis.labelling.state import LabellingState
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC, SEPARATOR, Tree
from core.domain.wording import listed
from core.features.keywords import has_wildcard, pattern_of
from core.features.space import FeatureSpace
from core.features.terms import comparable, spelt_terms

from ..text import plain

# Marking up a long text word by word would slow the page.
_MOST_WORDS_MARKED = 600


def facts_of(patent: Patent) -> str:
    """Number, owner, year and codes on one line."""
    facts = [patent.id, listed(patent.assignee, 2), str(patent.year or ""), codes_of(patent, 4)]
    return plain(" · ".join(filter(None, facts)))


def codes_of(patent: Patent, most: int) -> str:
    """A patent office's codes, or else the predicted ones, called so."""
    if given := patent.given_codes("cpc") or patent.given_codes("ipc"):
        return listed(given, most)
    return f"{listed(guessed, most)} (predicted)" if (guessed := patent.cpc or patent.ipc) else ""


def marked(text: str, terms: list[str]) -> str:
    """A text as Markdown that shows it exactly, with the words of some terms highlighted."""
    keys, words = {key for term in terms for _, key in spelt_terms(term)}, text.split()
    wild = [pattern_of(word) for term in terms for word in term.split() if has_wildcard(word)]

    def shown(word: str) -> str:
        matches = any(key in keys for _, key in spelt_terms(word)) or any(p.search(comparable(word)) for p in wild)
        return f":primary-background[{plain(word)}]" if matches else plain(word)

    opening = map(shown, words[:_MOST_WORDS_MARKED])
    return " ".join([*opening, plain(" ".join(words[_MOST_WORDS_MARKED:]))]).strip()


def short_name(tree: Tree, node: str) -> str:
    """A node's name, with as many of its parents as it takes to tell it from its namesakes."""
    names = tuple(map(tree.name, tree.lineage(node)))
    endings = (names[start:] for start in reversed(range(len(names))))
    return SEPARATOR.join(next((ending for ending in endings if tree.matches(ending) == [node]), names))


def category_box(label: str, tree: Tree, key: str, *, off_topic: bool = True, **options: Any) -> str | None:
    """A searchable list of every category, parents included."""
    nodes = [*tree.walk(), *([OFF_TOPIC] if off_topic else [])]
    settings: dict[str, Any] = {"index": None, "placeholder": label, "label_visibility": "collapsed", **options}
    chosen: str | None = st.selectbox(label, nodes, format_func=tree.path, key=key, **settings)
    return chosen


def second_class_box(label: str, tree: Tree, key: str, present: str | None) -> str | None:
    """Starts at the present second class. A list that is given it as its default could not be cleared."""
    st.session_state.setdefault(key, present if present and present in tree else None)
    return category_box(label, tree, key, off_topic=False)


def similar_examples(labelling: LabellingState, space: FeatureSpace, row: int) -> None:
    """The nearest labelled examples, each with its class."""
    nearest = nearest_examples(labelling, space, row)
    with st.container(gap=None):
        st.markdown("**Similar examples**")
        for example in nearest:
            patent, category = labelling.patent(example), short_name(labelling.tree, labelling.examples[example])
            st.caption(f"**{plain(category)}** · {plain(patent.title or patent.id)}", wrap=False)
        if not nearest:
            st.caption("No example resembles it yet.")
