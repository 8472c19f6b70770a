"""The sections that a report has only when their view was added to the deck."""

import pandas as pd

from ...analysis import competitors
from ...analysis.missing import MISSING
from ...charts.style import ACCENT, CLIENT
from ...domain.countries import country_name
from ...domain.filters import tally_of
from ...domain.wording import counted, paragraph
from .owners import SPARSE
from .section import MOST_ROWS, Section, Source


def entrants(source: Source) -> Section | str:
    """The largest of the owners that are new to the field."""
    if not source.landscape.whole.tally("owners"):
        return MISSING["owners"]
    if not (timeline := source.timeline) or not timeline.recent:
        return MISSING["years" if timeline else "dates"]
    rule = f"entered since {timeline.entry_year} with {competitors.MIN_FOR_ENTRANT} or more families"
    if not (found := source.view.entrants):
        return f"No owner has {rule}."
    shown, client = found[:MOST_ROWS], source.view.peer_group.client
    owners = [entrant.owner for entrant in shown]
    return Section(
        source.headline("entrants"),
        f"Patent families of the owners that {rule}",
        pd.DataFrame({"Families": [entrant.families for entrant in shown]}, owners),
        f"The largest {len(shown)} of {len(found):,}. " * (len(found) > len(shown))
        + f"Years are by {timeline.basis}. An owner that has changed its name also looks new.",
        {owner: CLIENT if owner == client else ACCENT for owner in owners},
        notes={entrant.owner: f"since {entrant.first_year}" for entrant in shown},
        keys=owners,
    )


def gaps(source: Source) -> Section | str:
    """The gap matrix for the owners or countries that the option `across` names."""
    view, across = source.view, source.options.get("across", "")
    if across not in view.matrix_choices:
        return f"The data no longer gives “{across}”."
    column, rows = view.matrix_choices[across]
    matrix = source.breakdown.counts_by(column, rows)
    matrix = matrix if column == "owners" else matrix.rename(index=country_name)
    sparse = view.sparse_cells(matrix)
    headline = f"Where each {'owner' if column == 'owners' else 'country'} has families, and where it has none"
    for cell in sorted(sparse, key=lambda cell: cell.row != view.peer_group.client)[:1]:
        families = counted(cell.families, "family")
        headline = f"{cell.row} has {families} in {source.names[cell.category]}, "
        headline += f"where about {cell.expected:,.0f} were expected"
    row = {"owners": "owner", "origins": "the owner's country"}.get(column, "country of filing")
    key = SPARSE * bool(sparse)
    caveat = f"A family counts in every cell that applies to it. {key}{competitors.NOT_FREEDOM_TO_OPERATE}"
    table = matrix.rename(columns=source.names).rename_axis(None)
    return Section(headline, f"Patent families by {row} and category", table, caveat, source.colours, sparse=sparse)


def column(source: Source) -> Section | str:
    """The values of the own column that the option `heading` names, by category."""
    heading = source.options.get("heading", "")
    if heading not in source.landscape.own_columns.groupings:
        return f"The data no longer has a column “{heading}” that groups families."
    breakdown = source.breakdown.with_values(heading)
    cells = breakdown.families["values"].tolist()
    if not (tally := tally_of(breakdown.families, "values")):
        return f"None of these families has a value for “{heading}”."
    (top, most), *others = shown = tally.most_common(MOST_ROWS)
    table = breakdown.counts_by("values", [value for value, _ in shown])
    table = table.rename(columns=source.names).rename_axis(None)
    empty, headline = cells.count(()), ""
    if others and most > others[0][1]:
        headline = f"By {heading}, “{top}” is the largest group, with {most:,} of {len(cells):,} families"
    notes = [
        len(tally) > len(shown) and f"The commonest {len(shown)} of {len(tally)} values.",
        empty and f"There is no value for {counted(empty, 'family')}.",
        tally.total() > len(cells) - empty and "A family with several values counts for each.",
        source.view.overlap_note,
    ]
    caveat = paragraph(*notes)
    return Section(headline, f"Patent families by {heading} and category", table, caveat, source.colours)
