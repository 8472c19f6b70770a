"""Adding the official titles of the codes."""

import streamlit as st

from core.domain.errors import GroveError
from core.readers.source import Source
from core.services.code_titles import add_titles, read_title_list, titles_for
from core.storage.project import Project

from ..text import plain

_HELP = "The zip or text files from cooperativepatentclassification.org. They are kept for all your projects."


def title_list_upload(project: Project, heading: str) -> bool:
    """A folded place to upload the title list. Returns whether titles were just added."""
    added = False
    with st.expander(heading):
        for upload in st.file_uploader("The CPC title list", accept_multiple_files=True, help=_HELP):
            if not st.session_state.get(key := f"titles-{upload.file_id}"):
                try:
                    add_titles(read_title_list(Source(upload.name, upload.getvalue())))
                    added = st.session_state[key] = True
                except GroveError as error:
                    st.error(plain(error))
        st.caption(f"{len(titles_for(project)):,} titles are known. A new fast tagger also learns from them.")
    return added
