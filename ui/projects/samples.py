"""The samples, each one click from a finished landscape."""

import streamlit as st

from core.domain.errors import GroveError
from core.domain.runs import Recipe
from core.services.samples import open_fictional_sample, open_real_sample

from ..encoder_fallback import train_or_offer
from ..navigation import HOME, page
from ..state import switch_to
from ..text import plain


def fictional_sample_card() -> None:
    """Offer the built-in sample."""
    with st.card("See a finished landscape", icon=":material/donut_large:"):
        st.write("1,355 fictional graphene patents, sorted into 27 categories from ten examples each.")
        clicked = st.button("Open the sample", type="primary")
        if project := train_or_offer("fictional-sample", clicked, Recipe(), open_fictional_sample):
            switch_to(project)
            st.switch_page(page(HOME))


def real_sample_card() -> None:
    """Offer the sample that has to be downloaded."""
    with st.card("Try it on real patents", icon=":material/cloud_download:"):
        st.write("5,803 US applications on nuclear technology, from PatentsView.")
        clicked = st.button(
            "Open the real sample", help="The first time, this downloads 7 MB and trains for a few minutes."
        )
        try:
            project = train_or_offer("real-sample", clicked, Recipe(), open_real_sample)
        except GroveError as error:
            st.warning(plain(error), icon=":material/cloud_off:")
            return
        if project:
            switch_to(project)
            st.switch_page(page(HOME))
