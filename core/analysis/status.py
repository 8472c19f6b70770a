"""What is still alive: the families by legal status, in each category and for each owner."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from ..domain.legal_status import ALIVE, STATUSES, UNKNOWN
from ..domain.tree import NONE, ROOT
from ..domain.wording import day_in_words, listed
from .crosstab import Crosstab
from .facts import FamilyFacts, cached_per_facts
from .landscape import Landscape
from .view import LandscapeView

ALL = "Families"  # the one part of a bar where the data has no legal status
PARTS = (*map(str.capitalize, STATUSES), ALL)
LIVE_PARTS = tuple(map(str.capitalize, ALIVE))
# The fewest families of a category or an owner whose status is remarked on.
MIN_FOR_REMARK = 10


def status_parts(families: pd.DataFrame) -> pd.Series:
    """The one of `PARTS` that each family is in."""
    return pd.Series([it[0].capitalize() if it else ALL for it in families["statuses"]], families.index, object)


def by_status(families: pd.DataFrame, rows: pd.Series, names: Mapping[str, str] | None = None) -> Crosstab:
    """Some families' rows by legal status. Without `names`, every row is ranked."""
    ranked = Crosstab.ranked(families, rows, status_parts(families), PARTS)
    return ranked if names is None else replace(ranked, names=names)


def largest_first(view: LandscapeView) -> dict[str, str]:
    """The names of the categories, by node."""
    counts, names = view.breakdown.counts, view.breakdown.names
    return {node: names[node] for node in sorted(names, key=lambda node: (node == NONE, -counts[node]))}


def categories_by_status(view: LandscapeView) -> Crosstab:
    """The view's categories, the largest first."""
    families = view.breakdown.families
    return by_status(families, families["categories"], largest_first(view))


def owners_by_status(view: LandscapeView, owners: Iterable[str]) -> Crosstab:
    """Some of the view's owners."""
    families = view.breakdown.families
    return by_status(families, families["owners"], {owner: owner for owner in owners})


def status_date(landscape: Landscape) -> str:
    """The sentence that dates a legal status."""
    day = day_in_words(landscape.data_date)
    when = f" of {day}" if landscape.date_is_stated else f", whose latest patent is of {day}" * bool(day)
    return f"Legal status is as of the export{when}."


def status_note(landscape: Landscape) -> str:
    """What goes with any chart of legal status."""
    known = landscape.whole.tally("statuses")
    rule = "A family is active if any member is, and else pending if any is."
    if "pending" not in known:
        rule = "A family is active if any member is. The export marks none as pending, so active may include those."
    if _lacks_members(landscape.facts):
        rule += " The export has the status of only some members, so a dead family may live on in another."
    return f"{status_date(landscape)} {rule}" + " Unknown: the export does not say." * (UNKNOWN in known)


@cached_per_facts
def _lacks_members(facts: FamilyFacts) -> bool:
    """Whether a dead family has members of whose status the export says nothing."""
    families = zip(facts.records, facts.families, strict=True)
    return any(
        it.legal_status == "dead" and not it.members_status and it.publications > len(ids) for it, ids in families
    )


def status_findings(view: LandscapeView) -> Iterator[tuple[str, str]]:
    """How much is alive, where most has died, and who has the most that lives."""
    landscape, tally = view.landscape, view.landscape.tally("statuses")
    if landscape.filters.statuses or not tally.keys() - {UNKNOWN}:
        return
    total, (first, *others) = landscape.counts[ROOT], [status for status in STATUSES if status in tally]
    rest = [f"{tally[it]:,} {'of unknown status' if it == UNKNOWN else it}" for it in others]
    lead = f"{tally[first]:,} of {total:,} families ({tally[first] / total:.0%}) {'are' if tally[first] > 1 else 'is'}"
    yield "status", f"{lead} {first}, with {listed(rest)}." if rest else f"All {total:,} families are {first}."

    table = categories_by_status(view).counts.drop(index=list(view.breakdown.remainders))
    known = table.drop(columns=UNKNOWN.capitalize(), errors="ignore").sum(axis=1)
    if "Dead" in table and len(shares := (table["Dead"] / known)[known >= MIN_FOR_REMARK].nlargest(2)) == 2:
        node = str(shares.index[0])
        if shares.iloc[0] > shares.iloc[1] and 2 * table["Dead"][node] >= MIN_FOR_REMARK:
            numbers = f"{table['Dead'][node]:,} of {table.loc[node].sum():,}"
            yield "lapsed", f"{view.breakdown.names[node]} has the highest share of dead families: {numbers}."

    if not view.is_portfolio and len(owners := landscape.tally("owners")) > 1:
        live = owners_by_status(view, owners).counts.filter(LIVE_PARTS).sum(axis=1).nlargest(2)
        if live.iloc[0] > live.iloc[1] and 2 * live.iloc[0] >= MIN_FOR_REMARK:
            owner = str(live.index[0])
            yield "live leader", f"{owner} has the most live families: {live.iloc[0]:,} of its {owners[owner]:,}."
