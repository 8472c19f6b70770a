"""Which of the Data page's sections hold chosen files. Streamlit empties an uploader as soon as it is not drawn."""

import streamlit as st

from core.storage.project import Project


def uploader_key(project: Project, section: str, upload_round: int = 0) -> str:
    """The key for a section's uploader. A new round empties it."""
    return f"files-{project.id}-{section}-{upload_round}"


def holds_files(project: Project, section: str) -> bool:
    """Whether files have been chosen in a section, so that it must be drawn even while its tab is closed."""
    start = uploader_key(project, section).removesuffix("0")
    return any(st.session_state[key] for key in st.session_state if str(key).startswith(start))
