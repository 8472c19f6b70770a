"""Choosing what a tagger learns, from what, and with which model."""

from typing import Any, get_args

import streamlit as st

from core.domain.codes import LEVEL_NAMES, LEVELS
from core.domain.errors import GroveError, InputError
from core.domain.labels import label_of_each_family
from core.domain.patents import SCHEMES, Scheme
from core.features.devices import SUGGESTED_ENCODERS
from core.features.embedding import NO_ENCODER
from core.methods.tagging.contract import LEAST_FAMILIES, prepare_task
from core.methods.tagging.report.method import NetworkSettings, ReportSettings, Route
from core.methods.tagging.table import MODELS
from core.methods.tagging.tagger import TaggerRecipe
from core.services.importing import files_at
from core.services.tag import Order, is_at_work, submit_tagger
from core.storage.project import Project

from .. import state
from ..text import plain
from ..train.device import device
from .titles import title_list_upload

_SOURCES = ("This project", "Exports or USPTO weekly files")
_LEVEL_HELP = (
    "Section H is electricity, class H01 its elements, subclass H01M batteries, main group H01M4/00 electrodes."
)
_ROUTE_HELP = (
    "**Flat** learns every code against all patents. **Top-down** learns each against its siblings. "
    "**Pruned** first narrows the choice to twenty codes by similarity."
)
_LABELLED_HELP = "A tagger that has learnt from them can still tag texts, but cannot feed a run that they score."
_LABELLED_NEEDED = (
    "Too few families here are unlabelled, so the tagger needs the labelled ones too. "
    "It can then tag texts, but not feed a run that they score."
)


def training_section(project: Project) -> None:
    """The choices, and the button that starts the job."""
    left, right = st.columns(2)
    with left, st.card("Learn from", icon=":material/school:", height="stretch"):
        patents = state.patents(project).values()
        cpc, ipc = (sum(bool(patent.given_codes(scheme)) for patent in patents) for scheme in SCHEMES)
        source = st.radio("Patents", _SOURCES, 0 if cpc or ipc else 1, horizontal=True, label_visibility="collapsed")
        own = source == _SOURCES[0]
        uploads, path = ([], "") if own else _files()
        if not (cpc or ipc):
            st.caption("This project has no codes to learn from, so a tagger needs other patents that have some.")
        elif own:
            st.caption(f"Of its {len(patents):,} patents, {cpc:,} have CPC codes and {ipc:,} have IPC codes.")
        needed = own and bool(cpc or ipc) and _too_few_unlabelled(project)
        leave_out = st.checkbox("Leave out labelled and audited families", value=not needed, help=_LABELLED_HELP)
        if needed:
            st.caption(_LABELLED_NEEDED)
        title_list_upload(project, "Titles of the codes")
    with right, st.card("Predict", icon=":material/sell:", height="stretch"):
        recipe = _recipe("ipc" if ipc and not cpc else "cpc")
        clicked = st.button(
            "Train the tagger", type="primary", icon=":material/play_arrow:", disabled=is_at_work(project)
        )
        problem = st.empty()
    if clicked:
        try:
            files = {str(file.resolve()): file.name for file in files_at(path)} if path.strip() else {}
            if not (own or uploads or files):
                raise InputError("Upload a file to learn from, or give its path.")
            if own:  # too few codes are refused here, and not by a job that fails
                prepare_task(state.prepared_corpus(project).corpus.patents, recipe.scheme, recipe.level)
            contents = [(upload.name, upload.getvalue()) for upload in uploads]
            submit_tagger(project, Order(recipe, files, leave_out), lane_for(recipe), contents)
        except GroveError as error:
            problem.error(plain(error))
        else:
            st.rerun()


def lane_for(recipe: TaggerRecipe) -> str:
    """The device that a tagger's jobs queue for. Asking takes seconds, so only models that use torch do."""
    uses_torch = isinstance(recipe.settings, NetworkSettings) or recipe.kind.scores_with_torch(recipe.settings)
    return device().kind if uses_torch else "cpu"


def _too_few_unlabelled(project: Project) -> bool:
    families = state.prepared_corpus(project).families
    labelled = label_of_each_family(project.labels().values(), families)
    return len(families) - len(labelled) < LEAST_FAMILIES <= len(families)


def _files() -> tuple[list[Any], str]:
    uploads = st.file_uploader("Files with codes", accept_multiple_files=True, label_visibility="collapsed")
    return uploads, st.text_input("Or the path of a file, or of a folder of weekly files")


def _recipe(usual: Scheme) -> TaggerRecipe:
    with st.container(horizontal=True):
        scheme = st.segmented_control("Scheme", SCHEMES, default=usual, required=True, format_func=str.upper)
        level = st.selectbox("Level", LEVELS, 2, lambda name: LEVEL_NAMES[name].capitalize(), help=_LEVEL_HELP)
    kind = MODELS[st.selectbox("Model", list(MODELS), format_func=lambda name: MODELS[name].label)]
    st.caption(kind.summary)
    changes: dict[str, Any] = {}
    if isinstance(kind.defaults, ReportSettings):
        changes["route"] = st.segmented_control(
            "Hierarchy", get_args(Route), default="flat", required=True, format_func=str.capitalize, help=_ROUTE_HELP
        )
    else:
        names = {encoder.name: encoder.label for encoder in SUGGESTED_ENCODERS}
        names |= {} if kind.trains_encoder else {NO_ENCODER: "None: words alone"}
        changes["encoder"] = st.selectbox(
            "Language model",
            list(names),
            format_func=lambda name: names.get(name, name),
            accept_new_options=True,
            help="Choose one, or type a Hugging Face name or a folder. The patent models need a graphics card.",
        )
    return TaggerRecipe(scheme, level, kind.name, changes)
