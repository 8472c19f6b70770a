"""A card for each method: what it needs, whether the project has it, and how long it takes."""

from dataclasses import replace

import streamlit as st

from core.domain.progress import duration_in_words
from core.domain.runs import Recipe, Setup
from core.features.devices import Device
from core.methods.table import METHODS
from core.services.train import checks_for, seconds_for
from core.storage.project import Project
from core.storage.runs import adjust_recipe

from .. import state
from ..callbacks import guarded
from ..text import plain

CARDS_A_ROW = 4


def method_cards(project: Project, setup: Setup, chosen: Recipe, device: Device | None) -> None:
    """The cards. Choosing one keeps the mode and the preset."""
    checks, methods = checks_for(state.prepared_corpus(project).corpus, setup, chosen), list(METHODS.values())
    for position, method in enumerate(methods):
        if position % CARDS_A_ROW == 0:
            columns = st.columns(CARDS_A_ROW)
        is_chosen = method.name == chosen.method
        recipe = chosen if is_chosen else replace(chosen, method=method.name, changes={})
        time = (
            f"About {duration_in_words(seconds_for(recipe, setup, device))} here" if device else "Estimating the time…"
        )
        with columns[position % CARDS_A_ROW], st.card(method.label, caption=time):
            st.caption(plain(method.summary))
            lines = [
                f"{':green[✓]' if check.met else ':orange[✗]'} {check.need}: {check.found}"
                for check in map(checks.__getitem__, method.needs)
            ]
            st.caption("  \n".join(lines))
            st.space("stretch")
            st.button(
                "Chosen" if is_chosen else "Choose",
                key=f"choose-{method.name}",
                type="primary" if is_chosen else "secondary",
                icon=":material/check:" if is_chosen else None,
                on_click=guarded(adjust_recipe),
                args=[project],
                kwargs={"method": method.name},
                width="stretch",
            )
