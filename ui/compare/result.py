"""The verdict on a what-if, and the tree coloured by what it changed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from core.analysis.landscape import Landscape
from core.charts.colourings import difference_colouring, signed
from core.charts.hierarchy import hierarchy_chart, node_after_click
from core.domain.tree import ROOT
from core.evaluation.comparison import Comparison, compare_runs
from core.evaluation.differences import setup_differences
from core.evaluation.paired import Difference, PairedScores
from core.storage.project import Project

from .. import state
from ..charts import show_chart
from ..navigation import link_to
from ..text import plain

NODE = "node"
SENTENCES_SHOWN = 6


def comparison_of(project: Project, before: int, after: int) -> Comparison:
    """Two stored runs, compared on the project's present answers."""
    return _comparison(project.folder, before, after, project.revision)


def chosen_node(landscape: Landscape) -> str:
    """The wedge that was clicked."""
    node = st.query_params.get(NODE, ROOT)
    return node if node in landscape.tree else ROOT


def result_section(project: Project, comparison: Comparison, landscape: Landscape) -> None:
    """The chart beside the verdict or, with no known answers, the way to get some."""
    left, right = st.columns(2, gap="medium")
    scores = comparison.scores
    with left:
        if scores:
            _chart(landscape, scores, f"Scored on {comparison.source}{' (fictional data)' * project.brief.fictional}")
        else:
            st.info(
                "**There are no known answers to say which run is better.** You can see what moved below. "
                "A blind audit scores both runs, and those that follow.",
                icon=":material/help:",
            )
            link_to("quality", "Start an audit")
    with right:
        if scores:
            _verdict(scores.macro_f1, "F1 over the checked classes" if comparison.macro_withheld else "Average F1")
            _figures(scores, comparison)
        differences = setup_differences(comparison.before, comparison.after)
        sentence_list("What was changed", differences or ["Nothing: the two runs have the same set-up."])
        if scores and (sentences := comparison.like_for_like):
            st.caption(f"**Compared like with like.** {plain(' '.join(sentences))}")


def sentence_list(title: str, sentences: Sequence[str]) -> None:
    """A titled list, with the end of a long one folded away."""
    lines = [f"- {plain(sentence)}" for sentence in sentences]
    st.markdown("\n".join([f"**{title}**\n", *lines[:SENTENCES_SHOWN]]))
    if rest := lines[SENTENCES_SHOWN:]:
        st.expander(f"{len(rest):,} more", type="compact").markdown("\n".join(rest))


def _verdict(f1: Difference, measure: str) -> None:
    chance = f"Chance alone gives up to ±{f1.margin:.3f} on these {f1.support:,} known answers."
    if f1.at_margin:
        chance = f"The runs differ on too few of the {f1.support:,} known answers to rule out chance."
    if not f1.clear:
        detail = f"{measure} changed by {signed(f1.change)}. {chance}" if f1.margin else "Both runs score the same."
        st.info(f"**No clear difference.** {detail}", icon=":material/balance:")
    elif f1.change > 0:
        st.success(f"**The what-if is better**, by {f1.change:.3f} of F1. {chance}", icon=":material/trending_up:")
    else:
        st.warning(f"**The what-if is worse**, by {-f1.change:.3f} of F1. {chance}", icon=":material/trending_down:")


def _figures(scores: PairedScores, comparison: Comparison) -> None:
    f1, right = scores.macro_f1, scores.accuracy
    with st.container(horizontal=True, gap="medium"):
        f1_help = "Macro F1 over the classes that both runs have: every class counts the same, however small."
        both = "–" if comparison.macro_withheld else f"{f1.before:.3f} → {f1.after:.3f}"
        st.metric("Average F1", both, help=f1_help, width="content")
        st.metric("In the right class", f"{right.before:.0%} → {right.after:.0%}", width="content")
        st.metric("Moved", f"{comparison.moved:,}", help="Families that changed class. They are listed below.")
    if comparison.macro_withheld:
        st.caption(f"No average F1 yet: {comparison.macro_withheld}. The verdict covers only those.")
    if comparison.unsure:
        st.caption(f"Answered Unsure: {comparison.unsure:,}. The verdict is about the families with a known answer.")
    if comparison.audited:
        st.caption(
            "These are plain shares of the weighted answers. Quality corrects the share by the model's confidence "
            "in the unchecked families, so its figure can differ by a few points, or by more where the baseline "
            "has an audit of its own."
        )


def _chart(landscape: Landscape, scores: PairedScores, source: str) -> None:
    tree, node = landscape.tree, chosen_node(landscape)

    def clicked(point: dict[str, Any]) -> None:
        st.query_params[NODE] = node_after_click(tree, node, point["id"])

    figure = hierarchy_chart(
        tree, landscape.counts, difference_colouring(tree, scores, source), chosen=node, height=490
    )
    show_chart(figure, "The what-if's tree, coloured by the change in F1", f"difference-chart-{node}", clicked)


@st.cache_resource(max_entries=4, show_spinner="Comparing")
def _comparison(folder: Path, before: int, after: int, revision: str) -> Comparison:
    project = Project(folder)
    return compare_runs(project, state.run(project, before), state.run(project, after))
