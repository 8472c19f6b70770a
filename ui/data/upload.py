"""The Data page's section for spreadsheets, database exports and lists of numbers."""

import pandas as pd
import streamlit as st

from core.domain.errors import InputError
from core.domain.labels import WrittenLabel
from core.domain.number_lookup import patents_numbered
from core.domain.patents import Patent, is_foreign
from core.domain.tree import SEPARATOR
from core.domain.wording import counted
from core.readers.reading import Reading, merge_readings
from core.services.importing import ImportSummary, add_reading
from core.storage.project import Project

from .. import state
from ..projects.listing import brief_form
from ..text import plain
from .chosen_files import uploader_key
from .upload_file import forget_other_files, review_file

_ROUND, _OUTCOME = "upload-round", "upload-outcome"
_PREVIEW_ROWS = 100
_EXCERPT = 300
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
    uploads = st.file_uploader(
        "Spreadsheets, database exports or lists of numbers",
        accept_multiple_files=True,
        key=uploader_key(project, "Upload", upload_round),
        help=_FORMATS,
    )
    forget_other_files(uploads)
    if not uploads:
        st.caption(_FORMATS)
        if outcome := st.session_state.get(_OUTCOME, {}).get(project.id):
            with report:
                _show_outcome(*outcome)
        _show_held(project)
        return
    summary, files, preview = st.container(), st.container(), st.container()
    with files:
        readings = [reading for upload in uploads if (reading := review_file(upload, summary))]
    if not readings:
        return
    reading = merge_readings(readings)
    with summary:
        _offer(project, reading, unread=len(uploads) - len(readings))
    with preview:
        st.caption(title := "The first patents, as they will be added")
        _show_patents(reading.patents[:_PREVIEW_ROWS], reading.labels, title)


def _offer(project: Project, reading: Reading, unread: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        add = st.button("Add to project", type="primary", icon=":material/add:", disabled=not reading.patents)
        st.markdown(
            _account(reading)
            + (f" · {len({label.patent_id for label in reading.labels}):,} with a category" if reading.labels else "")
            + (f" · {counted(unread, 'file')} not read" if unread else ""),
            help="A row is merged when another row has the same number, or has none and the same title and abstract.",
            width="content",
        )
    if add:
        _add(project, reading)
    _count_weak_texts(reading.patents)
    if notices := reading.notices[:_MOST_NOTICES]:
        st.info("\n".join(f"- {plain(notice)}" for notice in notices))
    if rest := reading.notices[_MOST_NOTICES:]:
        st.expander(counted(len(rest), "more notice")).text("\n\n".join(rest))
    _show_rejections(reading)


def _account(reading: Reading) -> str:
    return (
        f"**{counted(reading.rows, 'row')}** = {len(reading.patents):,} kept + {reading.merged:,} merged "
        f"+ {len(reading.rejections):,} rejected"
    )


def _show_rejections(reading: Reading) -> None:
    if reading.rejections:
        rows = [{"File": entry.source, "Row": entry.row, "Reason": entry.reason} for entry in reading.rejections]
        st.expander(counted(len(rows), "rejected row")).dataframe(rows, alt="Rejected rows and the reasons")


def _count_weak_texts(patents: list[Patent]) -> None:
    sentences = []
    if without_text := sum(not (patent.abstract or patent.claims or patent.description) for patent in patents):
        sentences.append(
            f"{without_text:,} of {counted(len(patents), 'patent')} came with no abstract, and sorting needs "
            "text. After adding them, fetch it under Google Patents, or add an export that has it."
        )
    if foreign := sum(is_foreign(patent.abstract[:_EXCERPT] or patent.title) for patent in patents):
        sentences.append(f"Not in English, and so sorted less well: {foreign:,}.")
    if sentences:
        st.caption(" ".join(sentences))


def _add(project: Project, reading: Reading) -> None:
    try:
        with st.spinner("Adding the patents"):
            summary = add_reading(project, reading)
    except InputError as error:
        st.error(plain(f"Nothing was added. {error}"))
        return
    st.session_state[_OUTCOME] = {project.id: (summary, reading)}
    st.session_state[_ROUND] += 1
    st.rerun()


def _show_outcome(summary: ImportSummary, reading: Reading) -> None:
    new, filled = set(summary.patents.new), len(summary.patents.filled)
    sentences = [f"Added {counted(len(new), 'new patent')}."]
    if known := len(reading.patents) - len(new):
        sentences.append(f"The project already had {known:,}, of which {filled:,} gained missing details.")
    if summary.labelled:
        sentences.append(f"Took {counted(summary.labelled, 'label')} from the categories.")
    if summary.corrected:
        sentences.append(f"Of these, {summary.corrected:,} replaced an earlier label.")
    if summary.made_tree:
        sentences.append("The categories are now the project’s tree.")
    st.success(" ".join(sentences))
    for notice in summary.notices:
        st.info(plain(notice))
    st.caption(_account(reading))
    _show_rejections(reading)
    if new:
        with st.expander("What is new"):
            _show_patents([patent for patent in reading.patents if patent.id in new], reading.labels, "New patents")
    if summary.unmatched:
        rows = [{"Patent": entry.label.patent_id, "Reason": entry.reason} for entry in summary.unmatched]
        title = f"{counted(len(rows), 'category', 'categories')} could not be used"
        st.expander(title, expanded=True).dataframe(rows, alt="Categories that could not be used, and why")


def _show_held(project: Project) -> None:
    if by_id := state.patents(project):
        sought = st.text_input("Find a patent in this project", placeholder="Number, title or owner", width=400)
        try:
            numbered = patents_numbered(sought, by_id)
        except InputError as error:
            st.info(plain(error), icon=":material/search_off:")
            return
        words = sought.casefold().split()
        found = [by_id[id_] for id_ in numbered] or [p for p in by_id.values() if not words or _mentions(p, words)]
        st.caption(
            counted(len(found), "patent") + f"; the first {_PREVIEW_ROWS} are shown" * (len(found) > _PREVIEW_ROWS)
        )
        _show_patents(found[:_PREVIEW_ROWS], [], "The project’s patents")
    else:
        with st.card("About this search", caption="Optional. It can be changed on the Projects page."):
            brief_form(project)


def _mentions(patent: Patent, words: list[str]) -> bool:
    text = " ".join((patent.id, patent.title, *patent.assignee)).casefold()
    return all(word in text for word in words)


def _show_patents(patents: list[Patent], labels: list[WrittenLabel], title: str) -> None:
    categories = {label.patent_id: SEPARATOR.join(label.category) for label in reversed(labels)}
    frame = pd.DataFrame(
        {
            "Number": patent.id,
            "Title": patent.title,
            "Category": categories.get(patent.id, ""),
            "Owners": "; ".join(patent.assignee),
            "Priority": patent.priority_date,
            "Published": patent.publication_date,
            "Codes": "; ".join(patent.cpc or patent.ipc),
            "Inventors": "; ".join(patent.inventors),
            "Abstract": patent.abstract[:_EXCERPT],
        }
        for patent in patents
    )
    if not frame.empty:
        long_texts = ("Title", "Category", "Owners", "Codes", "Inventors", "Abstract")
        st.dataframe(
            frame.loc[:, frame.ne("").any()],
            hide_index=True,
            column_config=dict.fromkeys(long_texts, st.column_config.TextColumn(width="medium")),
            alt=title,
        )
