"""The sidebar's menu: the Explore pages, the steps to a deck with the next one named, and the rest under More."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.domain.errors import GroveError
from core.domain.wording import shortened
from core.services.explore import sibling_branches
from core.services.projects import Project
from core.services.publish import is_presenting
from core.services.steps import STEPS, NextStep

from . import state
from .navigation import SECTIONS, page
from .text import plain

_DONE, _NEEDLESS, _TO_DO = "check_circle", "do_not_disturb_on", "radio_button_unchecked"


class Menu:
    """Drawn before the page, which may end the script, and again after it if the page has moved the project on."""

    def __init__(self, project: Project | None, current: str) -> None:
        self._project, self._current = project, current
        # Two places, since a container that is drawn over itself keeps those of its elements that are not replaced.
        menu = st.sidebar.container(key="menu", gap=None)
        self._before, self._after = menu.empty(), menu.empty()
        self._step = self._next_step()
        self._draw(self._before, "next-step")

    def refresh(self) -> None:
        """Show what the page has just changed."""
        if (step := self._next_step()) != self._step:
            self._step = step
            self._before.empty()
            self._draw(self._after, "new-next-step")  # a key may be drawn only once in a run

    def _next_step(self) -> NextStep | None:
        if self._project and not self._project.read_only:
            with suppress(GroveError):  # the pages that need a damaged run report it, and the others must still open
                return state.next_step(self._project)
        return None

    def _draw(self, place: DeltaGenerator, card_key: str) -> None:
        with place.container(gap=None), suppress(GroveError):
            if self._project is None:
                _link("landscape", label="Welcome", icon=":material/home:")
                _links([] if is_presenting() else ["projects", "drawings"])
            elif is_presenting():
                left_out = _unsuited(self._project)
                _links([name for name in SECTIONS["Explore"] if name not in left_out])
            else:
                _links(["projects"])
                _project_menu(self._project, self._step, self._current, card_key)


def _project_menu(project: Project, step: NextStep | None, current: str, card_key: str) -> None:
    is_folded = bool(step and step.is_for_viewers)
    steps = STEPS[:-1] if is_folded else STEPS  # a viewer finds the Report page under Explore
    elsewhere = {"try_a_category", *steps, *_unsuited(project)}
    explore = [name for name in SECTIONS["Explore"] if name not in elsewhere]
    more = [name for pages in SECTIONS.values() for name in pages if name not in ("projects", *explore, *steps)]
    st.caption(f"**{plain(shortened(project.name, 48))}**")
    st.markdown("**Explore**")
    _links(explore)
    if not is_folded:
        st.markdown("**Build**")
    with _folded("Build", steps, current) if is_folded else nullcontext():
        if step:
            _steps(steps, step, card_key)
        else:
            _links(steps)
    with _folded("More", more, current):
        _links(more)


def _folded(title: str, names: Sequence[str], current: str) -> DeltaGenerator:
    return st.expander(title, current in names, type="compact").container(gap=None)


def _steps(steps: Sequence[str], step: NextStep, card_key: str) -> None:
    for name in steps:
        icon = _DONE if name in step.done else _NEEDLESS if name in step.needless else _TO_DO
        _link(name, icon=f":material/{icon}:")
    with st.container(key=card_key, gap=None):
        _link(step.action.page, label=f"Next: {step.action.name}", icon="", query_params=step.action.address)
        st.caption(plain(step.action.reason))


def _unsuited(project: Project) -> set[str]:
    """The Explore pages that have nothing to show for this kind of project."""
    tree = state.published(project).tree.whole if project.read_only else project.tree()
    has_matrix = len(tree.facets) > 1 or any(map(sibling_branches, tree.facets.values()))
    return {"competitors" if state.is_portfolio(project) else "portfolio", *["matrix"] * (not has_matrix)}


def _links(names: Sequence[str]) -> None:
    for name in names:
        _link(name)


def _link(name: str, **options: Any) -> None:
    """A link without the page's tooltip, which would cover its neighbours."""
    st.page_link(page(name), width="stretch", help="", **options)
