"""A patent's heading, facts and text."""

from collections.abc import Iterable, Sequence
from itertools import islice

import pandas as pd
import streamlit as st

from core.domain.patents import Patent
from core.domain.queries import spans_of
from core.domain.wording import listed
from core.services.browse import FamilyTable, matching_codes, word_matcher
from core.services.explore import Landscape

from .. import state
from ..text import plain

# Marking up a long text word by word would slow the page.
_MOST_WORDS_MARKED = 600
_MOST_EXCERPTS = 3
_MOST_MEMBERS_READ = 200
_AROUND_A_MATCH = 70  # characters
_STATUS_COLOURS = {"active": "green", "pending": "blue", "dead": "gray"}


def patent_heading(patent: Patent) -> None:
    """Title, number, owner, year and codes."""
    st.header(plain(patent.title or patent.id), anchor=False)
    st.caption(facts_of(patent, listed(patent.assignee, 10), 6))


def facts_of(patent: Patent, owners: str = "", most_codes: int = 4) -> str:
    """Number, owners, year and codes on one line. By default, it names two of the owners."""
    facts = [patent.id, owners or listed(patent.assignee, 2), str(patent.year or "")]
    facts += [patent.legal_status.capitalize(), codes_of(patent, most_codes)]
    return plain(" · ".join(filter(None, facts)))


def codes_of(patent: Patent, most: int) -> str:
    """A patent office's codes, or else the predicted ones, called so."""
    if given := patent.given_codes("cpc") or patent.given_codes("ipc"):
        return listed(given, most)
    return f"{listed(guessed, most)} (predicted)" if (guessed := patent.cpc or patent.ipc) else ""


def patent_text(
    patent: Patent, keywords: Sequence[str] = (), *, open_claims: bool = False, sought: Sequence[str] = ()
) -> None:
    """The abstract, with any keywords or `sought` terms highlighted, and the longer texts folded away."""
    if sought and patent.abstract:
        st.markdown(marked(patent.abstract, sought))
    elif keywords and patent.abstract:
        words, matches = patent.abstract.split(), word_matcher(keywords)
        opening = (f":primary-background[{plain(w)}]" if matches(w) else plain(w) for w in words[:_MOST_WORDS_MARKED])
        st.markdown(" ".join([*opening, plain(" ".join(words[_MOST_WORDS_MARKED:]))]).strip())
    else:
        st.text(patent.abstract or "This patent has no abstract.")
    if codes := matching_codes(patent, keywords):
        st.markdown(f"Codes among the keywords: {' '.join(f':primary-background[{plain(code)}]' for code in codes)}")
    for name, text in (("Claims", patent.claims), ("Description", patent.description)):
        if text:
            st.expander(name, expanded=open_claims and name == "Claims").text(text)


def status_badge(patent: Patent) -> str:
    """The legal status as Markdown. Empty if it is not known."""
    status = patent.legal_status
    return status and f":{_STATUS_COLOURS[status]}-badge[{status.capitalize()}]"


def marked(text: str, sought: Sequence[str]) -> str:
    """A text as Markdown, with the terms of a search highlighted."""
    text, parts, at = " ".join(text.split()), [], 0
    for start, end in spans_of(sought, text)[:_MOST_WORDS_MARKED]:
        parts += [_with_its_spaces(text[at:start]), f":orange-background[{plain(text[start:end])}]"]
        at = end
    return "".join([*parts, _with_its_spaces(text[at:])])


def found_elsewhere(record: Patent, members: Sequence[Patent], sought: Sequence[str]) -> None:
    """What a search found beyond the title and abstract on show: codes, and words in other texts and members."""
    if not sought:
        return
    if codes := matching_codes(record, sought):
        st.caption(f"Matching codes: :orange-background[{plain(listed(codes, 6))}]")
    texts = {record.title: "", record.abstract: ""}
    for member in members[:_MOST_MEMBERS_READ]:
        for name in ("title", "abstract", "claims", "description"):
            texts.setdefault(getattr(member, name), f"In the {name}" + f" of {member.id}" * (len(members) > 1))
    texts.setdefault("; ".join(record.inventors), "Among the inventors")
    found = ((place, text, spans[0]) for text, place in texts.items() if place and (spans := spans_of(sought, text)))
    for place, text, (start, end) in islice(found, _MOST_EXCERPTS):
        first, last = max(0, start - _AROUND_A_MATCH), end + _AROUND_A_MATCH
        excerpt = "…" * bool(first) + text[first:last] + "…" * (last < len(text))
        st.caption(f"**{plain(place)}:** {marked(excerpt, sought)}")


def category_names(landscape: Landscape, rows: Iterable[int]) -> list[str]:
    """What a list shows as each family's categories in the facet on show: nothing for one that is not sorted."""
    return family_table(landscape).places(landscape.whole, pd.Index(rows))


def family_table(landscape: Landscape) -> FamilyTable:
    """A landscape's table, which keeps the open project's audit blind."""
    project = state.current_project()
    return FamilyTable(landscape, blind=state.awaiting_audit(project, landscape) if project else ())


def _with_its_spaces(text: str) -> str:
    return " " * text.startswith(" ") + plain(text) + " " * text[1:].endswith(" ")
