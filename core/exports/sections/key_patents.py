"""The section on key patents."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from ...analysis.family_table import FamilyTable, has_values
from ...analysis.key_patents import KeyPatents
from ...analysis.missing import MISSING
from ...analysis.portfolio import Portfolio
from ...domain.tree import NOT_SORTED
from ...domain.wording import listed, shortened
from .section import Section, Source

_LONGEST_TITLE = 300


def key(source: Source) -> Section | str:
    """The pinned families, and then those that rank highest, each with its reason and any note."""
    found, families = KeyPatents(source.landscape), FamilyTable(source.landscape)
    if not (rows := found.rows):
        return "No family stands out from the average." if found.can_rank else MISSING["key patents"]
    table, records = families.table(rows, ["Number", "Title", "Owner", "Year", "Status"]), source.landscape.records
    # Some databases list a title's translations after it.
    table["Title"] = [shortened(records[row].title.partition(" | ")[0], _LONGEST_TITLE) for row in rows]
    titles = {title: records[row].abstract for title, row in zip(table["Title"], rows, strict=True)}
    owners = source.landscape.families["owners"][rows].tolist()
    if source.view.is_portfolio:
        portfolio = Portfolio(source.view)
        owners = [tuple(name for name in own if name not in source.view.holder.names) for own in owners]
        table["Estimated expiry"] = [str(portfolio.running["expiry"].get(row, "")) for row in rows]
    table["Owner"] = [listed(own, 1 if len(own) > 2 else 2) for own in owners]
    table = table.rename(columns={"Owner": "Other owners" if source.view.is_portfolio else "Owner"})
    table["Why it is here"] = [_why(found, row) for row in rows]
    headline = _leading_owner(source, rows)
    if not (headline and has_values(table["Title"])):
        headline = headline or _leading_category(source, rows)
        table.insert(2, "Category", _places(source, families, table.index))
    table = table[[heading for heading in table if has_values(table[heading])]].set_index("Number")
    parts = ["the analyst's choice"] * bool(found.pinned) + [f"ranked by {found.measure}"] * (rows != found.pinned)
    caveat = found.caveat if rows != found.pinned else "A selection, not a valuation."
    measure = f"Key patent families: {', then '.join(parts)}"
    return Section(headline, measure, table, caveat, titles=titles, thin=found.is_thin)


def _places(source: Source, families: FamilyTable, rows: pd.Index) -> list[str]:
    """A family's leaf. Several leaves would fill the row, so there it is the categories of the other charts."""
    if not source.landscape.tree.takes_several:
        return [place or NOT_SORTED for place in families.places(source.landscape, rows)]
    categories = source.breakdown.families["categories"]
    return ["; ".join(source.names[node] for node in categories.get(row, ())) for row in rows]


def _why(found: KeyPatents, row: int) -> str:
    """The reason and any note. A column of notes would be mostly empty."""
    note = found.notes[row].note if row in found.notes else ""
    return f"{found.why(row)} Note: {note}" if note else found.why(row)


def _leading_owner(source: Source, rows: list[int]) -> str:
    ranked = () if source.view.is_portfolio else source.landscape.tally("owners")
    owners = (owner for own in source.landscape.families["owners"][rows] for owner in own if owner in ranked)
    return _leader(owners, "holds", len(rows))


def _leading_category(source: Source, rows: list[int]) -> str:
    categories = source.breakdown.families["categories"]
    nodes = (node for own in categories[categories.index.isin(rows)] for node in own)
    return _leader((source.names[node] for node in nodes if node not in source.breakdown.remainders), "has", len(rows))


def _leader(names: Iterable[str], verb: str, total: int) -> str:
    """A headline on the commonest name. Empty on a tie."""
    (leader, count), (_, second), *_ = [*Counter(names).most_common(2), ("", 0), ("", 0)]
    share = "all" if count == total else f"{count} of the"
    return f"{leader} {verb} {share} {total} key patents" if count > max(1, second) else ""
