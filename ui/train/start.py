"""Starting a training on this computer's device, and watching it."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import streamlit as st

from core.charts.quality import loss_chart
from core.domain.jobs import Job
from core.domain.progress import Progress, duration_in_words
from core.domain.runs import Recipe, Setup
from core.domain.wording import counted, listed
from core.services import methods, train
from core.services.computer import device_choice
from core.services.methods import Device, probe_device
from core.services.projects import Project

from .. import state
from ..charts import show_chart
from ..encoder_fallback import run_or_offer
from ..navigation import link_to, require_patents_and_tree
from ..progress import job_panel, train_and_wait, trainings_left
from ..text import plain
from .methods import MODES


def require_setup(project: Project) -> Setup:
    """What a run would be given now. Without patents or a tree, the page ends with a link to that step."""
    require_patents_and_tree(project, "There are no patents to sort yet.", "There is no tree to sort them into yet.")
    return train.present_setup(project, state.prepared_corpus(project))


def recipe_in_words(recipe: Recipe) -> str:
    """Such as `MixText, Quick, level by level`. The default mode goes unsaid, so that a run's title fits its box."""
    mode = f", {MODES[recipe.mode].lower()}" * (recipe.mode != Recipe().mode)
    return f"{methods.METHODS[recipe.method].label}, {recipe.preset.capitalize()}{mode}"


def start_card(project: Project, setup: Setup, found: methods.Device | None) -> None:
    """What will be trained, and the button."""
    recipe = methods.chosen_recipe(project)
    corpus = state.prepared_corpus(project).corpus
    needs, tagger = methods.requirements(corpus, setup, recipe), methods.tagger_behind(recipe.changes.get("encoder"))
    with st.card(recipe_in_words(recipe), icon=":material/play_circle:"):
        facts = [
            f"{counted(len(setup.families), 'family')} into {counted(len(setup.tree.leaves()), 'category')}",
            counted(len(setup.tree.facets), "facet") if setup.tree.faceted else "",
            counted(len(setup.labelled("example")), "example"),
            counted(len(setup.labelled("reference")), "reference"),
            "starts from a code tagger's language model" if tagger else "",
            f"about {duration_in_words(methods.seconds_for(recipe, setup, found))} the first time" if found else "",
        ]
        st.caption(" · ".join(filter(None, facts)))
        if lacking := [needs[need] for need in methods.METHODS[recipe.method].needs if not needs[need].met]:
            st.warning(f"This method is short of: {listed([f'{c.need} ({c.found})' for c in lacking])}.")
        if limit := methods.limit_on_sets(recipe.method, setup.tree):
            st.warning(plain(limit))
        if unfound := [f"“{word}”" for word in methods.unfound_keywords(corpus, setup, recipe)]:
            st.warning(plain(f"No patent contains {listed(unfound, 6, 'or')}."), icon=":material/search_off:")
        with st.container(horizontal=True, vertical_alignment="center"):
            off = train.is_training(project, recipe) or not methods.can_sort(recipe.method, setup.tree)
            clicked = st.button("Train", type="primary", icon=":material/play_arrow:", disabled=off) and not off
            link_to("methods", "Change the method")
            link_to("ai_reader", "Use the AI reader")
            if unfound:
                link_to("tree", "Edit the keywords")
        if train.needs_worker(recipe) and clicked:
            train.submit_training(project, recipe, device().kind)
            st.rerun()
        train_now(project, recipe, clicked)


def train_now(project: Project, recipe: Recipe, clicked: bool, key: str = "train") -> int | None:
    """Train on features that stay in memory between trainings. Returns the run's number, if the user waits for it."""

    def work(chosen: Recipe, progress: Progress) -> int:
        training = partial(train.train_project, project, chosen, prepared=state.prepared_corpus(project))
        return train_and_wait(project, chosen, training, progress)

    run_id = run_or_offer(key, clicked, recipe, work)
    trainings_left(project)
    return run_id


def training_jobs(project: Project, kind: str = train.JOB_KIND) -> None:
    """The trainings that are waiting, running or stopped."""
    for job in train.unfinished_jobs(project, kind):
        job_panel(job, _live_details)


def device() -> Device:
    """The device, waiting for the answer if need be."""
    with st.spinner("Looking at this computer"):
        return _probe().result()


def device_if_known() -> Device | None:
    """The device, or None while torch is still starting in another process. The page reruns when it answers."""
    place = st.empty()  # held either way, or the answer would shift the page and fold its open settings
    if _probe().done():
        return _probe().result()
    with place:
        _rerun_once_known()
    return None


def _live_details(job: Job) -> None:
    if job.kind == train.JOB_KIND and (finished := job.parts[:-1]):
        st.caption(plain(f"Finished: {listed([part.rpartition(' > ')[2] for part in finished], 12)}."))
    if points := train.job_losses(job.id):
        show_chart(loss_chart(points), "Training loss by step", f"losses-{job.id}")


def _probe() -> "Future[Device]":
    return _probe_once(methods.torch_is_pending(), device_choice())


@st.cache_resource(show_spinner=False)
def _probe_once(before_torch: bool, choice: str) -> "Future[Device]":
    return ThreadPoolExecutor(1).submit(probe_device)


@st.fragment(run_every=1)
def _rerun_once_known() -> None:
    if _probe().done():
        st.rerun()
