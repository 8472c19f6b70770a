"""One run's scores, and a report on each of its models."""

from collections import defaultdict
from datetime import datetime
from functools import partial

import pandas as pd
import streamlit as st

from core.charts.quality import confusion_chart, loss_chart
from core.domain.jobs import LossPoint
from core.domain.predictions import Thresholds
from core.domain.progress import duration_in_words
from core.domain.runs import NodeOutcome, Run, RunEntry
from core.domain.tree import OFF_TOPIC, ROOT, Tree
from core.domain.wording import counted, listed
from core.services import explore, methods, publish, train
from core.services.projects import Project

from .. import state
from ..charts import show_chart
from ..explore.views import facet_switch, view_in_address
from ..navigation import link_to
from ..progress import progress_bar, train_and_wait
from ..publishing import offer_to_publish_again
from ..text import plain
from ..widgets import guarded
from .start import device, recipe_in_words

LONGEST_CELL = 60  # characters
MOST_REASONS = 4


def run_title(entry: RunEntry) -> str:
    """A run as a list names it."""
    when = datetime.fromisoformat(entry.summary.created).astimezone().strftime("%d %b %H:%M")
    summary, method = entry.summary, methods.METHODS[entry.summary.recipe.method]
    taught = counted(summary.examples, "example") if method.reads_examples else "keywords only"
    taught += f", {summary.read:,} read by AI" * bool(summary.read)
    source = f"run {summary.extends} with new patents" if summary.extends else taught
    what = entry.name or (f"{recipe_in_words(summary.recipe)}, {source}" if summary.trained else "Placed by people")
    return f"Run {entry.id}: {what} ({when})"


def run_results(project: Project, entries: list[RunEntry]) -> None:
    """Pick a run, the newest by default, and show how it went."""
    titles = {entry.id: run_title(entry) for entry in entries}
    with st.container(horizontal=True, vertical_alignment="center"):
        run_id = st.selectbox("Run", titles, format_func=titles.__getitem__, key=f"run-{entries[0].id}",
                              label_visibility="collapsed")  # fmt: skip
        _publishing(project, run_id)
        if sum(entry.summary.trained for entry in entries) > 1:
            link_to("compare", "Compare runs")
    offer_to_publish_again(project, state.waiting_note(project))
    landscape = view_in_address(state.landscape(project, run_id)).landscape.whole
    if not landscape.run.summary.trained:
        st.caption("People placed these families, so nothing was trained. Train a model to have new patents sorted.")
        return
    run, evidence = landscape.run, landscape.model_evidence
    _offer_to_sort_new_patents(project, run_id, run)
    facet_switch(landscape)
    _headline(landscape)
    _warnings(run.whole)

    scored = {"Levels": _levels, "Categories": _categories, "Confusion matrix": _matrix}
    names = [*(scored if evidence.scores else ()), "Models", *["Estimates"] * bool(landscape.f1.estimated)]
    tabs = st.tabs(names, key="results", on_change="rerun")
    name, tab = next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
    with tab:
        if name == "Estimates":
            _estimates(landscape)
        elif name == "Models" or not evidence.scores:
            _models(run, train.training_losses(project, run_id))
        else:
            scored[name](landscape.tree, evidence.scores)


def _publishing(project: Project, run_id: int) -> None:
    hint = "Everyone then sees this run with today's labels, audit and owners, whatever changes afterwards."
    button = partial(st.button, on_click=guarded(publish.publish_run))
    if publish.published_run(project) == run_id:
        button("Unpublish", args=[project, None], help="Show the newest run again.")
    else:
        button("Publish", args=[project, run_id], help=hint)
    if explore.shown_run(project) == run_id:
        link_to("landscape", "See the landscape")


def _offer_to_sort_new_patents(project: Project, run_id: int, run: Run) -> None:
    added = len(state.patents(project).keys() - run.setup.patent_ids)
    if not added or train.is_training(project, run.summary.recipe, run_id):
        return
    prepared, patents = state.prepared_corpus(project), counted(added, "new patent")
    if refusal := train.refusal_to_extend(run.whole, prepared.corpus):
        st.warning(plain(refusal), icon=":material/translate:")
        return
    label = f"Sort the {patents} with this run, without retraining"
    if reasons := train.moved_on_since(project, run_id, run, prepared):
        label = "Sort with this run's tree and model anyway"
        lines = [
            *reasons[:MOST_REASONS],
            *[f"And {len(reasons) - MOST_REASONS:,} more."] * (len(reasons) > MOST_REASONS),
        ]
        advice = f"The project has moved on since this run. Press **Train** to sort the {patents} as it stands now."
        st.warning("\n- ".join([advice, *map(plain, lines)]), icon=":material/history:")
    if not st.button(label):
        return
    if train.needs_worker(run.summary.recipe):
        train.submit_training(project, run.summary.recipe, device().kind, extends=run_id, anyway=bool(reasons))
    else:
        with progress_bar("Sorting") as progress:
            sorting = partial(train.sort_new_patents, project, run_id, prepared=prepared, anyway=bool(reasons))
            train_and_wait(project, run_id, sorting, progress)
    st.rerun()


def _headline(landscape: explore.Landscape) -> None:
    run, evidence, f1 = landscape.run, landscape.model_evidence, landscape.f1
    with st.container(horizontal=True):
        if estimate := f1.estimated.get(ROOT):
            st.metric("Estimated F1", f"≈{estimate.f1.value:.2f}", help="The mean over the leaves. 1 is perfect.")
        if evidence.scores and (leaves := evidence.scores.leaves):
            macro_help = "The mean F1 of the leaves: every category counts the same, however small."
            st.metric("Macro F1", _macro_f1(leaves), help=macro_help)
            right = leaves.micro_f1
            accuracy = f"{right.value:.0%} ({right.low:.0%}–{right.high:.0%})"
            if leaves.several:
                micro_help = "The F1 of all the families' categories together, so that large ones count more."
                st.metric("Micro F1", _with_interval(right), help=micro_help)
                count_help = "How far the categories' counts are off in all, as a share of the true counts."
                st.metric("Count error", f"{leaves.count_error:.0%}", help=count_help)
            else:
                st.metric("In the right category", accuracy, help="Accuracy, which equals micro F1.")
        st.metric("Training time", duration_in_words(run.summary.seconds))
    if estimate:
        st.caption(f"Estimated, not measured: likely {estimate.f1.range('.2f')}. {f1.statement}")
    st.caption(evidence.statement + (" Brackets hold 95% intervals." if evidence.scores else ""))
    if f1.warning:
        st.warning(plain(f1.warning))


def _warnings(run: Run) -> None:
    """Those of all facets. One that several share is given once."""
    if run.reader:
        show = st.caption if run.reader.helps_everywhere else partial(st.warning, icon=":material/warning:")
        show(plain(run.reader.statement(run.setup.tree)))
    places = defaultdict(list)
    for outcome in run.outcomes:
        for warning in filter(None, (outcome.problem, *outcome.report.warnings)):
            places[warning].append(run.setup.tree.name(outcome.node))
    for warning, names in places.items():
        st.warning(f"**{plain(listed(names))}:** {plain(warning)}", icon=":material/warning:")


def _levels(tree: Tree, scores: train.Scores) -> None:
    levels = [
        {
            "Level": level.level,
            "Macro F1, overall": _macro_f1(level.end_to_end),
            "Micro F1, overall": _with_interval(level.end_to_end.micro_f1),
            "Macro F1, level alone": _two_places(level.split_macro_f1),
            "Micro F1, level alone": _two_places(level.split_micro_f1),
        }
        for level in scores.levels
    ]
    st.dataframe(levels, alt="Scores for each level of the tree")
    st.caption("Each parent's choice among its children, on the families that truly belong under it:")
    splits = [
        {
            "Parent": tree.path(parent) or tree.name(parent),
            "Macro F1": _macro_f1(split, split.support),
            "Micro F1": _with_interval(split.micro_f1, split.support),
            "Families scored": split.support,
        }
        for parent, split in scores.splits.items()
    ]
    st.dataframe(splits, alt="Scores for each parent")


def _categories(tree: Tree, scores: train.Scores) -> None:
    rows = [
        {
            "Category": tree.path(node),
            "F1": _with_interval(found.f1, found.support),
            "Precision": _two_places(found.precision if found.support >= train.MIN_SUPPORT else None),
            "Recall": _two_places(found.recall if found.support >= train.MIN_SUPPORT else None),
            "Families scored": found.support,
        }
        for node, found in scores.nodes.items()
        if found.support or node != OFF_TOPIC
    ]
    st.dataframe(rows, alt="Overall scores for each category")


def _estimates(landscape: explore.Landscape) -> None:
    tree, found = landscape.tree, landscape.f1.estimated
    rows = [
        {"Category": tree.path(node), "Estimated F1": f"≈{it.f1.value:.2f}", "Likely": it.f1.range(".2f")}
        for node in tree.walk()
        if (it := found.get(node))
    ]
    st.dataframe(rows, alt="The estimated F1 of each category that is not measured yet")


def _matrix(tree: Tree, scores: train.Scores) -> None:
    choices = {"All the leaves": scores.leaves} if scores.leaves else {}
    choices |= {f"The split of {tree.path(parent) or 'the top'}": split for parent, split in scores.splits.items()}
    if name := st.selectbox("Choice", choices, label_visibility="collapsed"):
        show_chart(confusion_chart(tree, choices[name]), "Confusion matrix", "confusion")


def _models(run: Run, losses: list[LossPoint]) -> None:
    tree, alone = run.setup.tree, sum(outcome.node != OFF_TOPIC for outcome in run.outcomes) == 1
    with st.expander("What it takes to repeat this run"):
        summary = run.summary
        facts = {"method": recipe_in_words(summary.recipe), "random seed": summary.recipe.seed}
        facts |= {**summary.settings, **{f"{name} version": it for name, it in summary.versions.items()}}
        st.text("\n".join(f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in facts.items()))
    for outcome in run.outcomes:
        title = methods.model_name(tree, outcome.node)
        with st.expander(f"{plain(title)}: {outcome.status}", expanded=alone and outcome.node != OFF_TOPIC):
            _model(outcome, run)
            if outcome.thresholds:
                _thresholds(tree, outcome.thresholds)
            if points := [point for point in losses if point.part == title]:
                show_chart(loss_chart(points), "Training loss by step", f"losses-of-{outcome.node}")


def _model(outcome: NodeOutcome, run: Run) -> None:
    if outcome.status == "not reached":
        st.write("The model above it failed, so no patent was sent here.")
        return
    taught = counted(outcome.examples, "example")
    if run.reader and run.reader.taught:
        taught = f"{outcome.examples:,} placed by a person or the AI reader"
    st.caption(f"{taught} · {outcome.unlabelled:,} unlabelled · {outcome.seconds:.1f} s")
    for remark in filter(None, (outcome.problem, *outcome.report.notes)):
        st.write(plain(remark))
    for title, rows in outcome.report.tables.items():
        _report_table(title, pd.DataFrame(rows))


def _thresholds(tree: Tree, thresholds: Thresholds) -> None:
    if_likely = f", if that has at least {thresholds.likeliest_from:.0%}" if thresholds.likeliest_from else ""
    st.write(
        "A family is put in each category whose threshold its probability reaches. The thresholds give every category "
        "the number of families that the model expects it to have."
        + f" As most examples have a category, a family that reaches none gets its likeliest{if_likely}."
        * thresholds.at_least_one
    )
    rows = [{"Category": tree.path(node), "Threshold": f"{cut:.0%}"} for node, cut in thresholds.by_node.items()]
    st.dataframe(rows, width="content", alt="Each category's threshold")


def _report_table(title: str, table: pd.DataFrame) -> None:
    """A grid would cut long cells short, such as a class's related words, so they follow it as text."""
    long = [name for name in table.columns[1:] if table[name].map(str).str.len().max() > LONGEST_CELL]
    st.markdown(f"**{plain(title)}**")
    st.dataframe(table.drop(columns=long), hide_index=True, alt=title)
    for name in long:
        for subject, cell in zip(table.iloc[:, 0], table[name], strict=True):
            if cell:
                st.caption(f"**{plain(subject)}, {plain(name.lower())}:** {plain(cell)}")


def _macro_f1(choice: train.ChoiceScore, support: int = train.MIN_SUPPORT) -> str:
    return choice.macro_withheld or _with_interval(choice.macro_f1, support)


def _with_interval(estimate: train.Estimate, support: int = train.MIN_SUPPORT) -> str:
    text = f"{estimate.value:.2f} ({estimate.low:.2f}–{estimate.high:.2f})"
    return text if support >= train.MIN_SUPPORT else "too few"


def _two_places(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"
