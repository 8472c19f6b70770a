"""Findings on a page."""

import streamlit as st

from core.analysis.findings import Finding, Topic, findings
from core.analysis.view import LandscapeView

from ..text import plain

_ICONS: dict[Topic, str] = {
    "unsorted": "help",
    "size": "donut_large",
    "growth": "show_chart",
    "niche": "trending_up",
    "leader": "trophy",
    "strength": "star",
    "gap": "search",
    "trend": "timeline",
    "entrants": "login",
    "origin": "flag",
    "market": "public",
    "position": "grid_view",
}


def show_finding(finding: Finding) -> None:
    """One sentence behind its topic's icon."""
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.markdown(f":primary[:material/{_ICONS[finding.topic]}:]", width="content")
        st.markdown(plain(finding.sentence))


def headline(view: LandscapeView, *topics: Topic) -> None:
    """Above a chart, the findings that it bears out."""
    found = findings(view)
    if sentences := [found[topic].sentence for topic in topics if topic in found]:
        st.markdown("  \n".join(f"**{plain(sentence)}**" for sentence in sentences))
