"""What the tree chart's colour stands for, and the switches that choose it."""

from dataclasses import dataclass
from typing import Literal, get_args

import streamlit as st

from core.charts.hierarchy import Colouring
from core.charts.hierarchy.landscape_colours import branch_colouring, growth_colouring, share_colouring
from core.charts.hierarchy.score_colours import Measure, f1_colouring
from core.landscape.analysis.competitors import NO_OWNERS
from core.landscape.analysis.trends import NO_DATES, NO_GROWTH
from core.landscape.view import Landscape

from ..explore.players import chosen_players

Meaning = Literal["F1", "growth", "owner", "branch"]
_SELECT_WIDTH = 165


@dataclass(frozen=True)
class Colours:
    """The reader's choice. `measure` also picks the scores in the panel."""

    meaning: Meaning
    measure: Measure = "end to end"
    owner: str = ""


def colour_switches(landscape: Landscape) -> Colours:
    """What to colour by, and then which F1 or whose share."""
    meanings: tuple[Meaning, ...] = get_args(Meaning)
    meaning = st.segmented_control(
        "Colour by",
        meanings,
        default="F1",
        required=True,
        format_func=lambda name: name.capitalize(),
        key="colour",
        bind="query-params",
        label_visibility="collapsed",
        size="small",
    )
    if meaning == "F1":
        measure = st.selectbox(
            "Which F1",
            get_args(Measure),
            format_func=str.capitalize,
            key="f1",
            bind="query-params",
            label_visibility="collapsed",
            width=130,
        )
        return Colours(meaning, measure)
    if meaning == "owner" and (owners := list(landscape.whole.tally("owners"))):
        client = chosen_players(landscape).client
        owner = st.selectbox(
            "Whose share",
            owners,
            owners.index(client) if client else 0,
            key="share",
            bind="query-params",
            label_visibility="collapsed",
            width=_SELECT_WIDTH,
        )
        return Colours(meaning, owner=owner)
    return Colours(meaning)


def colouring_for(landscape: Landscape, colours: Colours) -> Colouring:
    """The chosen colouring. Where its data is missing the chart is grey, and says which column would give it."""
    mark, timeline = "(fictional data)" * landscape.brief.fictional, landscape.timeline
    if colours.meaning == "F1":
        scope = "Colours ignore the filters\n" * bool(landscape.filters and landscape.evidence.scores)
        source = f"{scope}{landscape.evidence.headline} {mark}".strip()
        if unscored := landscape.evidence.unscored:
            source = f"{unscored:,} sorted but not scored\n{source}"  # short lines go first, beside the ring
        return f1_colouring(landscape.tree, landscape.evidence.scores, colours.measure, source)
    if colours.meaning == "branch":
        return branch_colouring(landscape.tree, mark)
    if colours.meaning == "owner":
        return share_colouring(landscape, colours.owner, mark) if colours.owner else Colouring("", {}, {}, NO_OWNERS)
    if timeline and timeline.recent:
        return growth_colouring(landscape, timeline, mark)
    return Colouring("", {}, {}, NO_GROWTH if timeline else NO_DATES)
