"""The three reports to download, and what they will say."""

from functools import partial
from io import BytesIO

import streamlit as st

from core.exports.contents import Contents
from core.services.report import FORMATS
from core.storage.folders import file_name

from ..text import plain

# Each format's name, icon and purpose.
_CARDS = {
    ".pptx": ("Slides", "slideshow", "PowerPoint, with the findings as titles. Every chart can be edited."),
    ".xlsx": ("Workbook", "table_view", "Excel, with the sorted patents, all the counts and the scores."),
    ".html": ("Web page", "language", "One file that works offline, with the sunburst and a patent search."),
}


def download_cards(contents: Contents) -> None:
    """A file is written only when its button is pressed."""
    for column, (suffix, (name, icon, purpose)) in zip(st.columns(len(_CARDS)), _CARDS.items(), strict=True):
        with column, st.card(name, icon=f":material/{icon}:", height="stretch"):
            st.write(purpose)
            st.download_button(
                f"Download the {name.lower()}",
                partial(_written, contents, suffix),
                file_name(contents.title, suffix),
                FORMATS[suffix].media_type,
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )


def outline(contents: Contents) -> None:
    """The headlines and the methods, so that nothing in a file comes as a surprise."""
    views, methods = st.columns(2, gap="large")
    with views, st.container(gap="xsmall"):
        st.subheader("What it says", anchor=False)
        unsorted = [finding.sentence for finding in contents.findings.values() if finding.topic == "unsorted"]
        headlines = [contents.purpose, *unsorted, *map(contents.headline, contents.sections)]
        st.markdown("\n".join(f"- {plain(headline)}" for headline in headlines))
    with methods, st.container(gap="xsmall"):
        st.subheader("Its methods page", anchor=False)
        for heading, note in contents.methods.items():
            st.markdown(f":small[**{heading}.** {plain(note)}]")


def _written(contents: Contents, suffix: str) -> BytesIO:
    FORMATS[suffix].write(contents, file := BytesIO())
    return file
