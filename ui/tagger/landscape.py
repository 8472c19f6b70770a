"""What a tagger can do for the landscape: fill in missing codes, and lend its language model."""

import streamlit as st

from core.domain.errors import GroveError
from core.domain.patents import SCHEMES, Scheme
from core.domain.wording import counted
from core.methods.table import method_named
from core.services.tag import choose_labellr, families_without_codes, is_at_work, start_method_from, submit_filling
from core.storage.cleaning import FAMILY_RULE
from core.storage.predicted_codes import remove_predicted_codes
from core.storage.project import Project

from .. import state
from ..callbacks import guarded
from ..navigation import link_to
from ..text import plain
from .choosing import Chosen
from .training import lane_for


def landscape_section(project: Project, tagger: Chosen) -> None:
    """Two cards, and the rule that keeps the landscape's scores honest."""
    codes, encoder = st.columns(2)
    try:
        with codes, st.card("Fill in missing codes", icon=":material/sell:", height="stretch"):
            _filling(project, tagger)
        with encoder, st.card("Start from its language model", icon=":material/neurology:", height="stretch"):
            _lending(project, tagger)
    except GroveError as error:
        st.error(plain(error))
    st.caption(
        "A family that taught the tagger never scores a run that the tagger feeds. If you plan an audit, draw it "
        "before you train the tagger, or train the tagger on other patents."
    )


def removal_buttons(project: Project) -> None:
    """For each scheme with predicted codes, their count and a way to remove them."""
    for scheme in SCHEMES:
        if count := _predicted(project, scheme):
            st.markdown(
                f":green[:material/check_circle:] Predicted {scheme.upper()} codes stand on {counted(count, 'patent')}."
            )
            label = f"Remove the predicted {scheme.upper()} codes"
            st.button(label, on_click=guarded(remove_predicted_codes), args=[project, scheme], icon=":material/undo:")


def _predicted(project: Project, scheme: Scheme) -> int:
    return sum(patent.origin_of(scheme) == "predicted" for patent in state.patents(project).values())


def _filling(project: Project, tagger: Chosen) -> None:
    recipe, prepared = tagger.card.recipe, state.prepared_corpus(project)
    scheme: Scheme = recipe.scheme
    lacking = prepared.corpus.shared(
        (families_without_codes, scheme),
        lambda: len(families_without_codes(list(state.patents(project).values()), project.read(FAMILY_RULE), scheme)),
    )
    st.write(
        f"{lacking:,} of {counted(len(prepared.families), 'family', 'families')} have a text and no {scheme.upper()} "
        "codes from a patent office. Predicted codes let LabelLR vote on them. They are marked as predicted, and "
        "give way to real ones."
    )
    filled = _predicted(project, scheme)
    with st.container(horizontal=True):
        chosen = filled and st.button("Use them for LabelLR", type="primary")
        idle = lacking and not is_at_work(project)
        if st.button(
            "Fill in again" if filled else "Fill in codes", type="secondary" if filled else "primary", disabled=not idle
        ):
            submit_filling(project, tagger.folder.name, lane_for(recipe))
            st.rerun()
    if chosen:
        choose_labellr(project, scheme)
        st.success("The next run will be LabelLR.")
        link_to("train", "Train")
    removal_buttons(project)


def _lending(project: Project, tagger: Chosen) -> None:
    st.write("A language model that has learnt codes knows something of patents before it sees your first label.")
    if not tagger.card.recipe.kind.trains_encoder:
        st.caption("This takes a tagger of the kind “Fine-tuned BERT”.")
        return
    for method in map(method_named, ("mixtext", "finetuned-bert")):
        if st.button(f"Use it for {method.label}"):
            start_method_from(project, tagger.folder.name, method.name)
            st.success(f"The next run will be {method.label}, starting from this language model.")
            link_to("train", "Train")
