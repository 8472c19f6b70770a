"""The three reports to download, and what they will say."""

from functools import partial

import streamlit as st

from core.services.report import MEDIA_TYPES, Contents, file_name, render

from .text import plain

# Each format's name, icon and purpose.
_CARDS = {
    ".pptx": ("Slides", "slideshow", "PowerPoint, with the findings as titles. Every chart can be edited."),
    ".xlsx": ("Workbook", "table_view", "Excel, with the sorted patents, all the counts and the scores."),
    ".html": ("Web page", "language", "One file that works offline, with the sunburst and a patent search."),
}


def download_cards(contents: Contents) -> None:
    """A card for each format. Its file is written only when the button is pressed."""
    for column, (suffix, (name, icon, purpose)) in zip(st.columns(len(_CARDS)), _CARDS.items(), strict=True):
        with column, st.card(name, icon=f":material/{icon}:", height="stretch"):
            st.write(purpose)
            st.download_button(
                f"Download the {name.lower()}",
                partial(render, contents, suffix),
                file_name(contents.title, suffix),
                MEDIA_TYPES[suffix],
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )


def outline(contents: Contents) -> None:
    """The report's headlines and its methods page."""
    says, methods = st.columns(2, gap="large")
    with says, st.container(gap="xsmall"):
        st.subheader("What it says", anchor=False)
        unsorted = [sentence for topic, sentence in contents.findings.items() if topic == "unsorted"]
        headlines = [contents.purpose, *unsorted, *map(contents.headline, contents.sections)]
        st.markdown("\n".join(f"- {plain(headline)}" for headline in headlines))
    with methods, st.container(gap="xsmall"):
        st.subheader("Its methods page", anchor=False)
        for heading, note in contents.methods.items():
            st.markdown(f":small[**{heading}.** {plain(note)}]")
