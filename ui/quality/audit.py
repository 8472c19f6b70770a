"""Starting, resuming and extending an audit."""

import streamlit as st

from core.analysis.landscape import Landscape
from core.domain.labels import UNSURE
from core.domain.wording import counted
from core.evaluation.answers import outdated_by
from core.evaluation.audit_scores import fitting_run, runs_scored
from core.evaluation.metrics import Estimate
from core.evaluation.sampling import (
    WORST_VARIANCE,
    checks_to_plan,
    expected_margin,
    margin_of,
    plan_in_words,
    planning_variance,
    reading_time,
    unsure_margin,
)
from core.services.audit import extend_audit, start_audit, unlabelled_rows
from core.storage.audits import AUDITS, LEAST_CHECKS, Audit
from core.storage.past_labels import labels_under
from core.storage.project import Project

from .. import state
from ..dialogs import close_dialog, open_dialog
from ..navigation import link_to
from ..undo import undo_button
from .checking import set_checking, set_correcting
from .header import choose_run

USUAL_CHECKS = 200


def stale_warning(project: Project) -> None:
    """Say so when the data or the tree has changed under the newest audit."""
    if (audits := project.read(AUDITS)) and (changed := _changed_since(project, audits[-1].run_id)):
        st.warning(
            f"**The audit is stale.** Changed since it was drawn: {changed}. Draw a fresh one before you deliver.",
            icon=":material/history:",
        )


def audit_section(project: Project, run_id: int, landscape: Landscape) -> None:
    """The newest audit, if there is one, and the way to a fresh one."""
    if not (audits := project.read(AUDITS)):
        with st.card("Check a random sample"):
            st.markdown(
                "You place randomly drawn families without seeing the model's guess. Your answers colour the "
                "landscape and correct its counts, and no model ever learns from them."
            )
            _start(project, run_id, landscape, "Start the audit")
        if project.last_undone("audit"):
            with st.container(horizontal=True):
                undo_button(project, "audit")
        return
    present, precision, fresh = st.columns(3)
    with present, st.card("This audit"):
        _status(project, audits[-1], landscape)
    with precision, st.card("More precision"):
        _more_checks(project, audits[-1], landscape)
    with fresh, st.card("A fresh audit"):
        _start(project, run_id, landscape, "Draw a fresh audit")


def _status(project: Project, audit: Audit, landscape: Landscape) -> None:
    answers, total = audit.sample(project.labels()), len(audit.places)
    st.progress(len(answers) / total, f"{len(answers):,} of {total:,} checked")
    st.caption(f"Drawn on {audit.created[:10]} from {len(audit.frame):,} unlabelled families.")
    as_they_stood = audit.sample(project.labels() | labels_under(project, landscape.tree))
    unsure = sum(label.node == UNSURE for label in as_they_stood.values())
    if len(as_they_stood) - unsure < LEAST_CHECKS:
        st.markdown(f"Its scores appear after {LEAST_CHECKS} definite answers.")
    elif landscape.evidence.audit not in (None, audit):
        st.markdown("The scores above are an earlier audit's, which says more about this run so far.")
    elif (runs := runs_scored(project, audit)) == 1:
        st.markdown("It has scored 1 run.")
    else:
        st.markdown(f"It has scored {runs:,} runs, which flatters the best. **Draw a fresh audit before delivery.**")
    if unsure:
        st.caption(f"Answered Unsure: {unsure:,}. Each widens the intervals, until you correct it.")
    with st.container(horizontal=True):
        if len(answers) < total:
            st.button("Go on checking", type="primary", on_click=set_checking, args=[True])
        if answers:
            st.button("Correct an answer", on_click=set_correcting, args=[True])
        undo_button(project, "audit")


def _more_checks(project: Project, audit: Audit, landscape: Landscape) -> None:
    if _changed_since(project, audit.run_id):
        st.markdown("A stale audit cannot be extended.")
        return
    points = st.number_input("Wanted margin on accuracy, ± points", 1, 20, 5)
    done, drawn = len(audit.sample(project.labels())), len(audit.places)
    accuracy = _audited_accuracy(landscape, audit)
    if accuracy and margin_of(accuracy) <= points / 100:
        st.markdown(f"Reached: the margin is ±{100 * margin_of(accuracy):.1f} points.")
        return
    if (floor := unsure_margin(_unsure_share(landscape, audit))) >= points / 100:
        st.markdown(
            f"More checks cannot reach this: the Unsure families alone leave ±{100 * floor:.1f} points. "
            "Correct those answers here, and settle those marked Unsure on the Label page."
        )
        return
    needed = checks_to_plan(points / 100 - floor, _variance(project, landscape), done, len(audit.frame))
    if needed <= done:
        st.markdown("Every family has been checked.")
        return
    present = f" The margin is ±{100 * margin_of(accuracy):.1f} now." if accuracy else ""
    st.markdown(plan_in_words(needed, done, drawn) + present)
    if needed > drawn and st.button(f"Add {counted(needed - drawn, 'check')}"):
        extend_audit(project, needed - drawn)
        set_checking(True)
        st.rerun()


def _start(project: Project, run_id: int, landscape: Landscape, action: str) -> None:
    families = state.prepared_corpus(project).families
    if changed := _changed_since(project, run_id):
        if (fitting := fitting_run(project, families)) is None:
            st.markdown(f"Changed since this run: {changed}. Train again, and audit the new run.")
            link_to("train", "Go to Train")
            return
        st.markdown(f"Changed since this run: {changed}. Run {fitting} is up to date.")
        run_id, action = fitting, f"Audit Run {fitting}"
    frame = len(unlabelled_rows(project.labels().values(), families))
    if frame < LEAST_CHECKS:
        stand_in = " The reference labels stand in for it." * (landscape.evidence.source == "references")
        st.info(f"An audit takes {LEAST_CHECKS} families with no label, and this project has {frame}.{stand_in}")
        return
    size = st.number_input("Families to check", LEAST_CHECKS, frame, min(USUAL_CHECKS, frame), 10, width=200)
    audits = project.read(AUDITS)
    margin = expected_margin(size, frame, _variance(project, landscape))
    margin += unsure_margin(_unsure_share(landscape, audits[-1])) if audits else 0
    st.caption(
        f"This takes {reading_time(size)}, and gives the accuracy to about ±{100 * margin:.0f} points. "
        "You can stop at any time."
    )
    if st.button(action, type="secondary" if audits else "primary"):
        if audits and audits[-1].next_family(project.labels()):
            open_dialog("Replace the unfinished audit?", _replace_form, project, run_id, size)
        else:
            _draw(project, run_id, size)


def _replace_form(project: Project, run_id: int, size: int) -> None:
    audit = project.read(AUDITS)[-1]
    done, total = len(audit.sample(project.labels())), len(audit.places)
    st.markdown(
        f"It has {done:,} of {total:,} checked, and cannot be resumed once it is replaced. Its answers are kept, "
        f"but do not count towards the new audit. The unchecked families ({total - done:,}) can be labelled again."
    )
    with st.container(horizontal=True):
        replacing, keeping = st.button("Replace it", type="primary"), st.button("Keep it")
    if replacing:
        _draw(project, run_id, size)
    if keeping:
        close_dialog()
        st.rerun()


def _draw(project: Project, run_id: int, size: int) -> None:
    start_audit(project, run_id, size)
    choose_run(project, run_id)
    close_dialog()
    set_checking(True)
    st.rerun()


def _audited_accuracy(landscape: Landscape, audit: Audit) -> Estimate | None:
    scores = landscape.evidence.scores
    return scores.leaves.micro_f1 if landscape.evidence.audit == audit and scores and scores.leaves else None


def _unsure_share(landscape: Landscape, audit: Audit) -> float:
    checked = landscape.evidence.checked
    return checked.unsure_share if checked and landscape.evidence.audit == audit else 0


def _variance(project: Project, landscape: Landscape) -> float:
    """Both cards plan from this, so that they agree."""
    audits = project.read(AUDITS)
    if audits and (accuracy := _audited_accuracy(landscape, audits[-1])):
        done = max(LEAST_CHECKS, len(audits[-1].sample(project.labels())))
        return planning_variance(accuracy, done, len(audits[-1].frame), _unsure_share(landscape, audits[-1]))
    return WORST_VARIANCE


def _changed_since(project: Project, run_id: int) -> str:
    return outdated_by(state.run(project, run_id), project.tree(), state.prepared_corpus(project).families)
