"""The section on the main codes."""

from itertools import islice

import pandas as pd

from ...analysis.overview import Aspect, Overview, is_indexing
from ...charts.style import ACCENT
from ...domain.code_names import distinct_names, short_code
from ...domain.tree import ROOT
from ...domain.wording import counted
from .section import MOST_ROWS, Section, Source

LEAST_TITLED = 0.75  # of the codes on the slide, since bare codes tell a client nothing
_LEVELS: dict[Aspect, str] = {"groups": "main groups", "subclasses": "subclasses"}


def codes(source: Source) -> Section | str:
    """The commonest main groups or, where their titles are not known, subclasses."""
    landscape, names = source.landscape, source.landscape.code_names
    overview = Overview([landscape.records[row] for row in landscape.under(ROOT).index.tolist()])
    if not overview.with_codes:
        return "A CPC or IPC column would show the main codes."
    for aspect, level in _LEVELS.items():
        tally = {code: count for code, count in overview.tally(aspect).items() if not is_indexing(code)}
        shown = list(islice(tally, MOST_ROWS))
        if len(shown) > 1 and sum(code in names for code in shown) >= LEAST_TITLED * len(shown):
            return _section(overview, tally, shown, level, source)
    return "It takes two codes with their titles, which can be added in the Overview of the Data page."


def _section(overview: Overview, tally: dict[str, int], shown: list[str], level: str, source: Source) -> Section:
    names, (first, second, *_) = source.landscape.code_names, shown
    uncoded = len(overview.records) - overview.with_codes
    rows, headline = distinct_names(shown, names), ""
    notes = {name: short_code(code) for code, name in rows.items() if short_code(code) not in name}
    if tally[first] > tally[second]:
        share = tally[first] / overview.with_codes
        families = "the families that have codes" if uncoded else "families"
        name = f"{rows[first]} ({notes[rows[first]]})" if rows[first] in notes else rows[first]
        headline = f"{name} is the commonest code, on {share:.0%} of {families}"
    caveat = f"The largest {len(shown)} of {len(tally):,}. " * (len(tally) > len(shown))
    caveat += (
        "CPC and IPC codes, with short names. A family counts for each of its codes, so these are not the categories."
    )
    caveat += f" No code is known for {counted(uncoded, 'family')}." * bool(uncoded)
    table = pd.DataFrame({"Families": [tally[code] for code in shown]}, list(rows.values()))
    measure = f"Patent families by patent classification code: the commonest {level}"
    return Section(headline, measure, table, caveat, dict.fromkeys(table.index, ACCENT), notes=notes)
