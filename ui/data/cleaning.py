"""The Data page's sections on health, families and owners."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from core.domain.errors import InputError
from core.domain.families import FamilyRule, family_record, grounds_of, has_family_data
from core.domain.numbers import google_patents_url
from core.domain.owner_proposals import OwnerSurvey, Proposal, survey_owners
from core.domain.owners import OwnerMerges
from core.domain.patents import Patent
from core.domain.wording import counted
from core.services import clean
from core.services.projects import Project

from .. import state
from ..text import plain
from ..undo import undo_button
from ..widgets import guarded
from .scrape import offer_to_fetch

T = TypeVar("T")
MOST_GAPS_SHOWN = 5000
MOST_FAMILIES_SHOWN = 500
# No real family has this many members in one export, so a wrong column has probably been read as the family id.
SUSPICIOUS_FAMILY_SIZE = 200
TABLE_HEIGHT = 350

_GROUNDS = {
    "family_ids": ("Family ids", "A column such as Simple family id, or the id on a Google Patents page."),
    "listed_members": ("Listed members", "A column that lists each patent's relatives."),
    "identical_text": ("Identical text", "The same title and abstract, unless a database keeps the families apart."),
}
_OWNER_COLUMNS = {
    "Count as": st.column_config.TextColumn(width=230),
    "Also written": st.column_config.TextColumn(width=370),
    "Why": st.column_config.TextColumn(width=170),
}


def families(project: Project) -> list[list[Patent]]:
    """Each family's members. They are cached apart from the prepared corpus, which a change to the owners rebuilds."""
    return _families(project.folder, project.patents_revision, project.read(clean.FAMILY_RULE))


def health_section(project: Project) -> None:
    """Each kind of gap, with its count, what it means, its remedy and the families that have it."""
    if not (total := len(families(project))):
        st.info("Add patents first. What they lack is then listed here.")
        return
    findings = _findings(project.folder, project.patents_revision, project.read(clean.FAMILY_RULE))
    with st.container(horizontal=True):
        for finding in findings:
            st.metric(finding.check.name, f"{len(finding.patents):,}")
    if not any(finding.patents for finding in findings):
        st.success(f"Nothing is missing from the {counted(total, 'family', 'families')}.")
    for finding in findings:
        if finding.patents:
            _explain_gap(finding, total)


def families_section(project: Project) -> None:
    """The definition and its switches, the counts before and after, and the families that were joined."""
    rule, grouped = project.read(clean.FAMILY_RULE), families(project)
    if not grouped:
        st.info("Add patents first. Publications of one invention are then counted once.")
        return
    joined = sorted((members for members in grouped if len(members) > 1), key=len, reverse=True)
    publications = sum(map(len, grouped))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric("Publications", f"{publications:,}")
        st.metric("Families", f"{len(grouped):,}", help="Labels, scores and charts all count families.")
        st.metric("Largest family", f"{max(map(len, grouped)):,}")
        undo_button(project, "families")
    st.write(plain(rule.definition))
    with st.container(horizontal=True, gap="medium"):
        for ground, (label, explanation) in _GROUNDS.items():
            is_on = getattr(rule, ground)
            arguments = [project, {ground: not is_on}]
            # The rule is in the key, so that the switches follow an undo.
            st.toggle(label, is_on, f"{ground}-{rule}", explanation, guarded(clean.set_family_rule), arguments)
    if unknown := sum(not has_family_data(member) for members in grouped for member in members):
        st.warning(
            f"Family data is missing for {unknown:,} of {counted(publications, 'publication')}, so an invention filed "
            "in several countries may be counted more than once. Unless you exported one row per family, add an "
            "export with family ids, or fetch them from Google Patents."
        )
    if joined and len(joined[0]) >= SUSPICIOUS_FAMILY_SIZE:
        st.warning("The largest family is unusually large. Check below that its members are one invention.")
    if joined:
        _family_table(joined, rule)


def owners_section(project: Project) -> None:
    """Proposed merges, the decisions made so far, and groups of subsidiaries."""
    survey = _survey(project.folder, project.patents_revision, project.read(clean.FAMILY_RULE))
    if not survey.families_of:
        st.info("No patent names an owner yet. Add an export with applicants or assignees.")
        return
    merges = project.read(clean.OWNER_MERGES)
    proposals = survey.proposals(merges)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric("Names as written", f"{len(survey.families_of):,}")
        st.metric("Owners", f"{len(set(map(merges.merged, survey.families_of))):,}", help="After merges and groups.")
        st.metric("Merges to decide", f"{len(proposals):,}")
        undo_button(project, "owners")
    proposed, merged, rejected, groups = st.tabs(["Proposed merges", "Merged", "Kept apart", "Groups"])
    with proposed:
        _proposed(project, proposals)
    with merged:
        variants = merges.variants()
        rows = [{"Owner": name, "Also written": "; ".join(others)} for name, others in variants.items()]
        _reversible(project, "Merged", list(variants), rows, "Split", clean.split_owners)
    with rejected:
        rows = [{"Owner": first, "Is not": "; ".join(others)} for first, *others in merges.rejected]
        _reversible(project, "Kept apart", merges.rejected, rows, "Reconsider", clean.reconsider_merges)
    with groups:
        _group_form(project, survey, merges)
        rows = [{"Group": group, "Subsidiary": owner} for owner, group in merges.parents.items()]
        _reversible(project, "Grouped", list(merges.parents), rows, "Ungroup", clean.ungroup_owners)


@st.cache_resource(max_entries=2, show_spinner="Grouping families")
def _families(folder: Path, revision: str, rule: FamilyRule) -> list[list[Patent]]:
    return clean.family_members(state.patents(Project(folder)), rule)


@st.cache_resource(max_entries=2, show_spinner="Comparing owners' names")
def _survey(folder: Path, revision: str, rule: FamilyRule) -> OwnerSurvey:
    return survey_owners(_families(folder, revision, rule))


@st.cache_resource(max_entries=2, show_spinner="Checking the data")
def _findings(folder: Path, revision: str, rule: FamilyRule) -> list[clean.Finding]:
    return clean.gaps(_families(folder, revision, rule))


def _explain_gap(finding: clean.Finding, total: int) -> None:
    check, patents = finding.check, finding.patents
    with st.card(f"{check.name}: {len(patents):,} of {counted(total, 'family', 'families')}"):
        st.write(f"{check.meaning}  \n**To mend it:** {check.remedy}")
        table = pd.DataFrame(
            {"Number": patent.id, "Title": patent.title, "Abstract": patent.abstract[:200]}
            for patent in patents[:MOST_GAPS_SHOWN]
        )
        label = "Show them" if len(table) == len(patents) else f"Show the first {len(table):,}"
        with st.container(horizontal=True):
            if check.scraping_helps and (numbers := [patent.id for patent in patents if google_patents_url(patent.id)]):
                st.button("Fill the gaps…", key=f"mend-{check.name}", on_click=offer_to_fetch, args=[numbers])
            st.expander(label).dataframe(table, hide_index=True, alt=check.name)


def _family_table(joined: Sequence[Sequence[Patent]], rule: FamilyRule) -> None:
    rows = [
        {
            "Title": (record := family_record(members)).title,
            "Size": len(members),
            "Earliest year": str(record.year or ""),
            "Joined by": ", ".join(_GROUNDS[ground][0] for ground in grounds_of(members, rule)) or "One number",
            "Publications": ", ".join(member.id for member in members),
        }
        for members in joined[:MOST_FAMILIES_SHOWN]
    ]
    columns = {"Title": st.column_config.TextColumn(width=340)}
    st.dataframe(rows, hide_index=True, column_config=columns, alt="Families with several publications")
    shown = f" The {len(rows)} largest are shown." if len(rows) < len(joined) else ""
    st.caption(f"{counted(len(joined), 'family has', 'families have')} several publications.{shown}")


def _proposed(project: Project, proposals: Sequence[Proposal]) -> None:
    if not proposals:
        st.success("No spellings are left to decide. To join other names, make a group.")
        return
    buttons = st.container(horizontal=True, vertical_alignment="center")
    rows = [
        {
            "Count as": proposal.names[0],
            "Also written": "; ".join(proposal.names[1:]),
            "Why": proposal.reason.value if proposal.is_safe else f"Check: {proposal.reason.value.lower()}",
            "Families": proposal.families,
        }
        for proposal in proposals
    ]
    ticked = [proposal.names for proposal in _ticked(project, "Proposed", proposals, rows)]
    safe = [proposal.names for proposal in proposals if proposal.is_safe]
    with buttons:
        if safe:
            label = f"Accept {counted(len(safe), 'safe merge')}"
            st.button(label, type="primary", on_click=guarded(clean.merge_owners), args=[project, safe])
        _edit_button("Accept ticked", clean.merge_owners, project, ticked)
        _edit_button("Reject ticked", clean.reject_merges, project, ticked)
        hint = "Safe merges differ in case, punctuation or abbreviation." if safe else "These may be different owners."
        st.caption(hint, width="stretch")


def _reversible(
    project: Project,
    name: str,
    decisions: Sequence[T],
    rows: list[dict[str, Any]],
    verb: str,
    take_back: Callable[[Project, Sequence[T]], None],
) -> None:
    if not decisions:
        st.caption(f"No owners have been {name.lower()} yet.")
        return
    buttons = st.container(horizontal=True)
    ticked = _ticked(project, name, decisions, rows)
    with buttons:
        _edit_button(f"{verb} ticked", take_back, project, ticked)
        _edit_button(f"{verb} all", take_back, project, decisions)


def _ticked(project: Project, name: str, entries: Sequence[T], rows: list[dict[str, Any]]) -> list[T]:
    # The revision is in the key, so that ticks never pass to the rows that move up after an edit.
    event = st.dataframe(
        pd.DataFrame(rows),
        key=f"{name}-{project.revision}",
        height=TABLE_HEIGHT if len(rows) > 9 else "auto",
        hide_index=True,
        column_config=_OWNER_COLUMNS,
        on_select="rerun",
        alt=f"{name} owners",
    )
    return [entries[position] for position in event["selection"]["rows"]]


def _edit_button(
    label: str, edit: Callable[[Project, Sequence[T]], None], project: Project, entries: Sequence[T]
) -> None:
    st.button(label, disabled=not entries, on_click=guarded(edit), args=[project, entries])


def _group_form(project: Project, survey: OwnerSurvey, merges: OwnerMerges) -> None:
    counts = survey.counts(merges)
    groups = [name for name in dict.fromkeys(merges.parents.values()) if name not in counts]
    owners = [*groups, *(name for name, _ in counts.most_common())]
    with st.form(f"group-{project.revision}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        members = st.multiselect(
            "Owners to count as one",
            owners,
            format_func=lambda name: f"{name} ({counts[name]:,})" if name in counts else f"{name} (group)",
            placeholder="Type part of a name",
            filter_mode="contains",
        )
        name = st.text_input("Group name", placeholder="The chosen group, or first owner", width=240)
        if st.form_submit_button("Group", type="primary"):
            try:
                clean.group_owners(project, name.strip() or merges.usual_name(members), members)
            except InputError as error:
                st.toast(plain(error))
            else:
                st.rerun()
