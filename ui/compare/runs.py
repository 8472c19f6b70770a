"""Choosing two runs, and naming, publishing, restoring and deleting runs."""

from functools import partial

import streamlit as st

from core.domain.runs import RunEntry
from core.domain.wording import counted
from core.services import compare
from core.services.deleting_runs import deletable_runs, delete_runs
from core.services.projects import Project
from core.services.restoring import preview_restoration, restore_run

from .. import state
from ..dialogs import close_dialog, open_dialog
from ..text import plain
from ..train.results import run_title
from ..train.start import recipe_in_words
from .result import sentence_list


def choose_runs(project: Project, entries: list[RunEntry]) -> tuple[int, int]:
    """The baseline and the what-if: by default the newest run, and the recent one that is most like it."""
    left, right = st.columns(2, gap="medium")
    with right:
        after = run_box(project, "What-if", entries, entries[0].id, f"after-{entries[0].id}")
    others = [entry for entry in entries if entry.id != after]
    closest = compare.default_baseline([entry.id for entry in others], after, partial(state.run, project))
    with left:
        return run_box(project, "Baseline", others, closest, f"before-{after}"), after


def run_box(project: Project, label: str, entries: list[RunEntry], default: int, key: str) -> int:
    """Pick a run, with a menu of what can be done with it."""
    published = compare.published_run(project)
    titles = {entry.id: run_title(entry) + (" · published" if entry.id == published else "") for entry in entries}
    # A select box keeps showing an option's old title, so a new title takes a new box.
    chosen = st.session_state.get(key)
    position = list(titles).index(chosen if chosen in titles else default)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        box = f"{key}-{hash(tuple(titles.values()))}"
        run_id = st.session_state[key] = st.selectbox(label, titles, position, titles.__getitem__, key=box)
        forms = {"Name and keep": _name_form, "Restore its set-up": _restore_form}
        publishing = "Unpublish" if run_id == published else "Publish"
        action = st.menu_button("Actions", [*forms, publishing], key=f"actions-{label}")
    if action in forms:
        open_dialog(f"Run {run_id}", forms[action], project, run_id)
    elif action:
        compare.publish_run(project, None if run_id == published else run_id)
        st.rerun()
    return run_id


def delete_form(project: Project) -> None:
    """Delete runs that are neither named nor published. All but the newest are proposed."""
    entries, deletable = compare.list_runs(project), deletable_runs(project)
    st.write("Named, published and audited runs are always kept. Deleting changes no label, and cannot be undone.")
    titles = {entry.id: run_title(entry) for entry in entries if entry.id in deletable}
    proposed = [run_id for run_id in titles if run_id != entries[0].id]
    chosen = st.multiselect("Runs to delete", titles, proposed, titles.__getitem__)
    if st.button(f"Delete {counted(len(chosen), 'run')} for good", type="primary", disabled=not chosen):
        freed = delete_runs(project, chosen)
        _done(f"Deleted {counted(len(chosen), 'run')} and {freed / 1e6:,.1f} MB of models.")


def _name_form(project: Project, run_id: int) -> None:
    name = next((entry.name for entry in compare.list_runs(project) if entry.id == run_id), "")
    with st.form("run-name", border=False):
        name = st.text_input("Name", name, placeholder="Such as: Agreed with the client")
        st.caption("A run that has a name cannot be deleted.")
        saved = st.form_submit_button("Save the name", type="primary")
    if saved:
        compare.name_run(project, run_id, name)
        _done(f"Run {run_id} is kept." if name.strip() else f"Run {run_id} has no name now.")


def _restore_form(project: Project, run_id: int) -> None:
    run, families = state.run(project, run_id), state.prepared_corpus(project).families
    st.write("Bring back the tree and the method that this run was trained with.")
    examples = st.checkbox("And its examples, in place of today's", value=True)
    plan = preview_restoration(project, run, families, examples=examples)
    sentences = compare.tree_differences(project.tree(), run.setup.tree)
    if run.summary.recipe != compare.chosen_recipe(project):
        sentences.append(f"Method: {recipe_in_words(run.summary.recipe)}.")
    if sentences := sentences + plan.in_words():
        sentence_list("What will have changed", sentences)
    else:
        st.write("The project already has this set-up.")
    st.info("References and audit answers are kept, and Undo takes the whole step back.", icon=":material/label:")
    if st.button("Restore", type="primary", disabled=not sentences):
        restore_run(project, run_id, families, examples=examples)
        _done(f"The project has the set-up of run {run_id} again.")


def _done(message: str) -> None:
    st.toast(plain(message))
    close_dialog()
    st.rerun()
