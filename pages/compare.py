"""What a change did: two runs side by side."""

import streamlit as st

from core.services.compare import trained_runs
from core.services.deleting_runs import deletable_runs
from ui.compare.result import result_section
from ui.compare.retraining import train_and_compare
from ui.compare.runs import choose_runs, delete_form, run_box
from ui.dialogs import open_dialog, show_open_dialog
from ui.navigation import link_to, require_project, stop_for
from ui.train.start import training_jobs
from ui.undo import undo_button

project = require_project()

header = st.container(horizontal=True, vertical_alignment="center")
header.title("Compare", anchor=False)
if not trained_runs(project):
    stop_for("There is no run to compare yet.", "train", "Train")
with header:
    deleting = ["Delete runs", delete_form, project]
    disabled = not deletable_runs(project)
    st.button("Delete runs", icon=":material/delete:", disabled=disabled, on_click=open_dialog, args=deleting)
    undo_button(project, "restore")
train_and_compare(project, header)
training_jobs(project)

entries = trained_runs(project)  # after a training that has just finished
if len(entries) == 1:
    run_box(project, "Baseline", entries, entries[0].id, "only-run")
    st.info("Change keywords, examples, the tree or the method, then train and compare.", icon=":material/info:")
    link_to("tree", "Change the tree")
else:
    result_section(project, *choose_runs(project, entries))
show_open_dialog()
