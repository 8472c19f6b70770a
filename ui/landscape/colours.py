"""What the tree chart's colour stands for, and the switches that choose it."""

from dataclasses import dataclass
from typing import Literal, get_args

import streamlit as st

from core.analysis.competitors import NO_OWNERS
from core.analysis.landscape import Landscape
from core.analysis.trends import NO_DATES, NO_GROWTH
from core.analysis.view import LandscapeView
from core.charts.colourings import Measure, branch_colouring, f1_colouring, growth_colouring, share_colouring
from core.charts.hierarchy import Colouring

from ..explore.address import tied, tied_option

Meaning = Literal["F1", "growth", "owner", "branch"]
_SELECT_WIDTH = 165


@dataclass(frozen=True)
class Colours:
    """The reader's choice. `measure` also picks the scores in the panel."""

    meaning: Meaning
    measure: Measure = "end to end"
    owner: str = ""


def colour_switches(view: LandscapeView) -> Colours:
    """What to colour by, and then which F1 or whose share."""
    meanings = tied_option("colour", get_args(Meaning), str.capitalize)
    meaning: Meaning = st.segmented_control(
        "Colour by", required=True, label_visibility="collapsed", size="small", **meanings
    )
    if meaning == "F1":
        measures = tied_option("f1", get_args(Measure), str.capitalize)
        return Colours(meaning, st.selectbox("Which F1", label_visibility="collapsed", width=130, **measures))
    if meaning == "owner" and (owners := list(view.landscape.whole.tally("owners"))):
        owner = st.query_params.get("share", "")
        owner = owner if owner in owners else view.players.client or owners[0]
        bound = tied("share", owner, lambda owner: [owner])
        st.selectbox("Whose share", owners, label_visibility="collapsed", width=_SELECT_WIDTH, **bound)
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
