"""The Data page's section on labels: bring them in, and hold some back to score on."""

import streamlit as st

from core.domain.errors import InputError
from core.domain.labels import Unmatched, WrittenLabel, disagreements
from core.domain.tree import Tree
from core.domain.wording import counted
from core.services import clean, finished, importing
from core.services import tree as trees
from core.services.projects import Project
from core.services.steps import EXAMPLES_PER_LEAF
from core.services.train import hold_out_references

from .. import state
from ..navigation import link_to
from ..text import plain
from ..tree.load import waiting_labels_note
from ..undo import undo_button
from .cleaning import families
from .proposal import proposed_for
from .upload import uploader_key


def labels_section(project: Project) -> None:
    """Counts by role, the labels file, and the choice of examples."""
    labels, grouped = project.labels().values(), [tuple(p.id for p in members) for members in families(project)]
    if not grouped:
        st.info("Add patents first. Their labels can then be imported here.")
        return
    roles = clean.families_by_role(project, grouped)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric("Examples", f"{roles['example']:,}", help="Labelled families that the methods learn from.")
        held_back = "Labelled families that are held back to score the result."
        st.metric("References", f"{roles['reference']:,}", help=held_back)
        st.metric("Unlabelled", f"{len(grouped) - roles.total():,}", help="Families with no label.")
        if st.session_state["section"] == "Labels":  # it is drawn behind other tabs too, which have their own Undo
            undo_button(project, "import")
    if trees.waiting_labels(project):
        waiting_labels_note(project)
        link_to("tree", "Load a tree that has these categories")
    if conflicts := disagreements(labels, grouped, project.tree()):
        _show_disagreements(project, conflicts)

    left, right = st.columns(2)
    with left, st.card("Import labels", caption="A table with the columns id and category, and optionally role."):
        unmatched = _import_labels(project)
    with right, st.card("Hold labels back", caption="Train on a few per category, drawn at random; score on the rest."):
        _hold_out(project, "labels")
    if unmatched:
        rows = [{"Patent": entry.label.patent_id, "Reason": entry.reason} for entry in unmatched]
        st.dataframe(rows, hide_index=True, alt="Labels that could not be used")


def next_step_for_labels(project: Project) -> None:
    """Lead to a finished landscape, or propose holding labels back where too few patents are left to score on."""
    patents = len(state.patents(project))
    state.follow_labels(project)
    if finished.needs_no_model(project):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown("People have placed every family, so the landscape needs no training.", width="stretch")
            link_to("landscape", "See the landscape")
    if examples := clean.surplus_examples(project, patents, EXAMPLES_PER_LEAF):
        caption = "To see how well a model would sort new patents, train it on a few a category and hold the rest back."
        with st.card(f"{examples:,} of {patents:,} patents are already labelled", caption=caption):
            _hold_out(project, "proposal")


def _show_disagreements(project: Project, conflicts: list[list[str]]) -> None:
    labels, tree = project.labels(), project.tree()
    rows = [
        {"Family": ids[0], "Patent": id_, "Label": "; ".join(map(tree.path, labels[id_].counted_in(tree)))}
        for ids in conflicts
        for id_ in ids
    ]
    with st.expander(f"Labels disagree in {counted(len(conflicts), 'family')}", icon=":material/warning:"):
        st.caption("A family has one label. An example outranks a reference; otherwise the last label counts.")
        st.dataframe(rows, hide_index=True, alt="Members of one family with different labels")


def _hold_out(project: Project, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        per_class = st.number_input("Examples per category", 0, None, EXAMPLES_PER_LEAF, key=f"{key}-size", width=160)
        if st.button("Hold back the rest", key=f"{key}-hold", disabled=not project.labels()):
            hold_out_references(project, state.prepared_corpus(project), per_class)
            st.rerun()


def _read(file_id: str, source: importing.Source, tree: Tree) -> list[WrittenLabel]:
    """Kept in the session, since Streamlit's cache would hold a client's files longer."""
    if file_id not in st.session_state.get("labels-file", {}):
        st.session_state["labels-file"] = {
            file_id: importing.read_labels(source, in_facets=tree.faceted or not tree.nodes)
        }
    return list(st.session_state["labels-file"][file_id])


def _import_labels(project: Project) -> list[Unmatched]:
    """Draw the uploader, and return the labels that could not be used."""
    upload = st.file_uploader("Labels file", key=uploader_key(project, "Labels"), label_visibility="collapsed")
    if not upload:
        return []
    outcome = f"labels-added-{upload.file_id}"
    if outcome not in st.session_state:
        try:
            written = _read(upload.file_id, importing.Source(upload.name, upload.getvalue()), project.tree())
            tree = proposed_for(project, written, "labels")
            if st.button("Add these labels", type="primary"):
                st.session_state[outcome] = importing.add_labels(project, written, tree, upload.name)
                st.rerun()
        except InputError as error:
            st.error(plain(error))
        return []
    used, unmatched = st.session_state[outcome]
    st.success(f"Added {counted(used, 'label')}." + (f" {len(unmatched):,} could not be used:" * bool(unmatched)))
    return list(unmatched)
