"""Which of a project's taggers the page shows."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from core.domain.errors import GroveError
from core.methods.tagging.tagger import Card
from core.services.code_titles import SECTION_TITLES, titles_for
from core.services.tag import delete_tagger
from core.storage.project import Project

from ..text import plain


@dataclass(frozen=True)
class Chosen:
    """A tagger, without its model."""

    folder: Path
    card: Card
    titles: dict[str, str]


def chosen_tagger(project: Project, names: list[str]) -> Chosen | None:
    """A list of the taggers, which jumps to each new one, and a way to delete the chosen one."""
    if not names:
        return None
    cards = {name: _card(project.models_folder / name) for name in names}

    def described(name: str) -> str:
        card = cards[name]
        about = f"{card.recipe.in_words}, from {card.source}" if card else "Damaged"
        return f"{len(names) - names.index(name)}. {about}"

    name = st.selectbox("Tagger", names, format_func=described, key=f"tagger-{names}", label_visibility="collapsed")
    with st.popover("Delete", icon=":material/delete:", type="tertiary", key=f"delete-{name}"):
        st.write("This cannot be undone.")
        if st.button("Delete this tagger", type="primary"):
            try:
                delete_tagger(project, name)
            except GroveError as error:
                st.error(plain(error))
            else:
                st.rerun()
    card = cards[name]
    if card is None:
        return None
    return Chosen(project.models_folder / name, card, SECTION_TITLES | card.titles | titles_for(project))


def has_new_tagger(project: Project, names: list[str]) -> bool:
    """Whether one has been added since the page last ran."""
    known = st.session_state.get(key := f"known-taggers-{project.id}", names)
    st.session_state[key] = names
    return not set(names) <= set(known)


@st.cache_resource(max_entries=20, show_spinner=False)
def _card(folder: Path) -> Card | None:
    try:
        return Card.load(folder)
    except GroveError:
        return None
