"""The Data page's section on what the patents lack."""

from pathlib import Path

import pandas as pd
import streamlit as st

from core.analysis.health import Finding, check_health
from core.domain.families import FamilyRule, family_record
from core.domain.numbers import google_patents_url
from core.domain.wording import counted
from core.storage.cleaning import FAMILY_RULE
from core.storage.project import Project

from .cleaning import families
from .scrape import offer_to_fetch

MOST_SHOWN = 5000


def health_section(project: Project) -> None:
    """Each kind of gap, with its count, what it means, its remedy and the families that have it."""
    if not (total := len(families(project))):
        st.info("Add patents first. What they lack is then listed here.")
        return
    findings = _findings(project.folder, project.patents_revision, project.read(FAMILY_RULE))
    with st.container(horizontal=True):
        for finding in findings:
            st.metric(finding.check.name, f"{len(finding.patents):,}")
    if not any(finding.patents for finding in findings):
        st.success(f"Nothing is missing from the {counted(total, 'family', 'families')}.")
    for finding in findings:
        if finding.patents:
            _explain(finding, total)


@st.cache_resource(max_entries=2, show_spinner="Checking the data")
def _findings(folder: Path, revision: str, rule: FamilyRule) -> list[Finding]:
    return check_health([family_record(members) for members in families(Project(folder))])


def _explain(finding: Finding, total: int) -> None:
    check, patents = finding.check, finding.patents
    with st.card(f"{check.name}: {len(patents):,} of {counted(total, 'family', 'families')}"):
        st.write(f"{check.meaning}  \n**To mend it:** {check.remedy}")
        table = pd.DataFrame(
            {"Number": patent.id, "Title": patent.title, "Abstract": patent.abstract[:200]}
            for patent in patents[:MOST_SHOWN]
        )
        label = "Show them" if len(table) == len(patents) else f"Show the first {len(table):,}"
        with st.container(horizontal=True):
            if check.scraping_helps and (numbers := [patent.id for patent in patents if google_patents_url(patent.id)]):
                st.button("Fill the gaps…", key=f"mend-{check.name}", on_click=offer_to_fetch, args=[numbers])
            st.expander(label).dataframe(table, hide_index=True, alt=check.name)
