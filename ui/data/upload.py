"""The Data page's section for spreadsheets, database exports and lists of numbers."""

import streamlit as st

from core.domain.errors import InputError
from core.domain.patents import Patent
from core.domain.tree import Tree
from core.domain.wording import counted
from core.services import importing
from core.services.importing import Source, TableFile
from core.services.projects import Project
from core.services.samples import PRACTICE_FILES

from .. import state
from ..projects import brief_form
from ..text import plain
from ..widgets import download_button
from .columns import forget_choices, remember_choices, review_files
from .imports import imports_list
from .patent_table import show_patents
from .proposal import proposed_import

_ROUND, _OUTCOME, _FILES = "upload-round", "upload-outcome", "upload-files"
_PREVIEW_HEIGHT = 215
_MOST_NOTICES = 3
_FORMATS = (
    "CSV and Excel files, your own or as exported from Google Patents, Lens, Espacenet, PATENTSCOPE, Derwent, Orbit, "
    "PatSnap or PatentsView. A plain list of numbers works too. The files stay on this computer."
)


def upload_section(project: Project) -> None:
    """Choose files, check how they are read, and add them to the project."""
    upload_round = st.session_state.setdefault(_ROUND, 0)
    report = st.container()
    # A new key empties the uploader once its files have been added.
    key = uploader_key(project, "Upload", upload_round)
    label = "Spreadsheets, database exports or lists of numbers"
    uploads = st.file_uploader(label, accept_multiple_files=True, key=key, help=_FORMATS)
    # Kept in the session, since Streamlit's cache would hold a client's files longer.
    earlier = st.session_state.get(_FILES, {})
    opened = {it.file_id: earlier.get(it.file_id) or TableFile(Source(it.name, it.getvalue())) for it in uploads}
    st.session_state[_FILES] = opened
    if not uploads:
        st.caption(_FORMATS)
        revision, *outcome = st.session_state.get(_OUTCOME, {}).get(project.id, [None])
        if revision == project.patents_revision:
            with report:
                _show_outcome(*outcome)
        forget_choices()
        imports_list(project)
        if not state.patents(project):
            _practice_files()
            with st.card("About this search", caption="Optional. It can be changed on the Projects page."):
                brief_form(project)
        return
    summary, preview, files = st.container(), st.container(), st.container()
    with files:
        readings = review_files(opened, summary)
    if not readings:
        return
    reading = importing.merge_readings(readings)
    with summary:
        reading, tree = proposed_import(project, reading)
        _summary_and_button(project, reading, tree, unread=len(uploads) - len(readings))
    with preview:
        st.markdown(f"**{(title := 'The first rows, as they will be stored')}**")
        show_patents(reading.patents, reading.labels, title, height=_PREVIEW_HEIGHT)


def _practice_files() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("No file at hand? Practise on fictional patents:", width="content")
        for label, (name, write) in PRACTICE_FILES.items():
            download_button(label, write, name, "text/csv", type="tertiary")


def uploader_key(project: Project, section: str, upload_round: int = 0) -> str:
    """The key for a section's uploader. A new round empties it."""
    return f"files-{project.id}-{section}-{upload_round}"


def holds_files(project: Project, section: str) -> bool:
    """Whether a section has chosen files. It must then stay drawn, or Streamlit would empty its uploader."""
    start = uploader_key(project, section).removesuffix("0")
    return any(st.session_state[key] for key in st.session_state if str(key).startswith(start))


def _summary_and_button(project: Project, reading: importing.Reading, tree: Tree | None, unread: int) -> None:
    labelled = {label.patent_id for label in reading.labels}
    with st.container(horizontal=True, vertical_alignment="center"):
        add = st.button("Add to project", type="primary", icon=":material/add:", disabled=not reading.patents)
        st.markdown(
            _row_counts(reading)
            + (f" · {len(labelled):,} with a category" if labelled else "")
            + (f" · {counted(unread, 'file')} not read" if unread else ""),
            help="A row is merged when another row has the same number, or has none and the same title and abstract.",
            width="content",
        )
    if add:
        _add(project, reading, tree)
    if not labelled.issuperset(patent.id for patent in reading.patents):  # or else nothing is left to sort
        _count_weak_texts(reading.patents)
    if notices := reading.notices[:_MOST_NOTICES]:
        st.info("\n".join(f"- {plain(notice)}" for notice in notices))
    if rest := reading.notices[_MOST_NOTICES:]:
        st.expander(counted(len(rest), "more notice")).text("\n\n".join(rest))
    _show_rejections(reading)


def _row_counts(reading: importing.Reading) -> str:
    return (
        f"**{counted(reading.rows, 'row')}** = {len(reading.patents):,} kept + {reading.merged:,} merged "
        f"+ {len(reading.rejections):,} rejected"
    )


def _show_rejections(reading: importing.Reading) -> None:
    if reading.rejections:
        rows = [{"File": entry.source, "Row": entry.row, "Reason": entry.reason} for entry in reading.rejections]
        st.expander(counted(len(rows), "rejected row")).dataframe(rows, alt="Rejected rows and the reasons")


def _count_weak_texts(patents: list[Patent]) -> None:
    if without_text := sum(not (patent.abstract or patent.claims or patent.description) for patent in patents):
        st.caption(
            f"{without_text:,} of {counted(len(patents), 'patent')} came with no abstract, and sorting needs "
            "text. After adding them, fetch it under Google Patents, or add an export that has it."
        )


def _add(project: Project, reading: importing.Reading, tree: Tree | None) -> None:
    try:
        with st.spinner("Adding the patents"):
            summary = importing.add_reading(project, reading, tree)
    except InputError as error:
        st.error(plain(f"Nothing was added. {error}"))
        return
    remember_choices()
    st.session_state[_OUTCOME] = {project.id: (project.patents_revision, summary, reading)}
    st.session_state[_ROUND] += 1
    st.rerun()


def _show_outcome(summary: importing.ImportSummary, reading: importing.Reading) -> None:
    new, filled = set(summary.patents.new), len(summary.patents.filled)
    sentences = [f"Added {counted(len(new), 'new patent')}."]
    if returned := len(summary.patents.returned):
        sentences.append(f"Brought back {counted(returned, 'removed patent')}.")
    if known := len(reading.patents) - len(new) - returned:
        sentences.append(f"The project already had {known:,}, of which {filled:,} gained missing details.")
    sentences += summary.updates
    if summary.labelled:
        sentences.append(f"Took {counted(summary.labelled, 'label')} from the categories.")
    if summary.corrected:
        sentences.append(f"Of these, {summary.corrected:,} replaced an earlier label.")
    if summary.made_tree:
        sentences.append("The categories are now the project’s tree.")
    st.success(" ".join(sentences))
    for notice in summary.notices:
        st.info(plain(notice))
    st.caption(_row_counts(reading))
    _show_rejections(reading)
    if new:
        with st.expander("What is new"):
            show_patents([patent for patent in reading.patents if patent.id in new], reading.labels, "New patents")
    if summary.unmatched:
        rows = [{"Patent": entry.label.patent_id, "Reason": entry.reason} for entry in summary.unmatched]
        title = f"{counted(len(rows), 'category')} could not be used"
        st.expander(title, expanded=True).dataframe(rows, alt="Categories that could not be used, and why")
