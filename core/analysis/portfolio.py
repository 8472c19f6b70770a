"""What one company owns: its families by age, estimated expiry, co-owner, inventor and citing party."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import pandas as pd

from ..domain.countries import country_name
from ..domain.expiry import export_day, family_expiry
from ..domain.filters import having
from ..domain.names import person_key
from ..domain.owner_names import Kind, is_nobody, parse_owner
from ..domain.patents import distinct
from ..domain.tree import NONE, ROOT
from ..domain.wording import counted
from .citing import citing_of, has_citing_owners
from .competitors import MIN_FAMILIES
from .crosstab import Crosstab
from .facts import FamilyFacts, cached_per_facts
from .inventors import usual_spellings
from .status import ALL, by_status, largest_first, status_date
from .view import LandscapeView

AGES = ("0–4 years", "5–9 years", "10–14 years", "15 years or more", "Undated")
SHARING = ("Named with the company", "Named without it")
SOON = 5  # years

NO_DATES = "A priority or filing date column would give the families' ages and estimated expiry."
NO_INVENTORS = "An inventors column would show who is behind the patents."
NO_PARTNERS = "No other company or institution is named as an owner of these families."
NO_CITING = "A column of citing patents would show where the citations come from."
NO_CITING_OWNERS = "A column such as “Citing assignees” would show which companies cite."


class Cited(NamedTuple):
    """A family's row, its number with its title or else its category, and how often it is cited."""

    row: int
    name: str
    times: int


@dataclass(frozen=True, eq=False)
class Portfolio:
    """A view's families as the holdings of one company."""

    view: LandscapeView

    @cached_property
    def families(self) -> pd.DataFrame:
        """The breakdown's, with the columns of `_holdings`."""
        landscape = self.view.landscape
        holdings = _holdings(landscape.facts, self.view.holder.names, landscape.data_date)
        return self.view.breakdown.families.join(holdings)

    @cached_property
    def _citing(self) -> pd.DataFrame:
        """The families' rows of `citing_of`. It takes seconds, and an export's own counts often do without it."""
        return citing_of(self.view.landscape).loc[self.families.index]

    @property
    def year(self) -> int:
        """The year of the data, or 0 without dates."""
        return int(self.view.landscape.data_date[:4] or 0)

    @cached_property
    def not_dead(self) -> pd.DataFrame:
        """The families that are not known to be dead."""
        return self.families.drop(having(self.families, "statuses", ["dead"]).index)

    @cached_property
    def ages(self) -> Crosstab:
        """The categories by the age of their families that are not dead."""
        families = self.not_dead
        bands = ((self.year - families["year"]) // 5).clip(0, len(AGES) - 2).fillna(len(AGES) - 1)
        parted = families.assign(rows=families["categories"], part=[AGES[band] for band in bands])
        return Crosstab(parted, largest_first(self.view), AGES)

    @property
    def why_no_ages(self) -> str:
        """Why there are no `ages` to show. Empty if there are."""
        if self.not_dead.empty:
            return "Every one of these families is dead."
        return NO_DATES * bool(self.not_dead["year"].isna().all())

    @property
    def age_note(self) -> str:
        """What goes with the chart of `ages`."""
        dead = len(self.families) - len(self.not_dead)
        note = f"Age is in calendar years, from a family's earliest date to {self.year}."
        return note + f" Left out: {counted(dead, 'dead family')}." * bool(dead)

    @cached_property
    def running(self) -> pd.DataFrame:
        """The families that are not dead, and whose estimated term had not ended before the year of the data."""
        return self.not_dead[(self.not_dead["expiry"] >= self.year).fillna(False)]

    @cached_property
    def expiries(self) -> Crosstab:
        """The `running` families by the year of their estimated expiry, with every year from the data's on."""
        years = self.running["expiry"].tolist()
        names = {str(year): str(year) for year in range(self.year, max(years, default=-1) + 1)}
        return by_status(self.running, pd.Series([(str(it),) for it in years], self.running.index, object), names)

    @property
    def why_no_expiries(self) -> str:
        """Why there are no `expiries` to show. Empty if there are."""
        if self.not_dead["expiry"].isna().all():
            return self.why_no_ages or NO_DATES
        return "Every one of these families is dead or past its term." * self.running.empty

    @property
    def expiry_note(self) -> str:
        """How `expiries` were estimated, and what they leave out."""
        running, stated = len(self.running), int(self.running["expiry_stated"].sum())
        rule = "the usual term from filing (20 years for patents), without term adjustments or extensions"
        basis = f"the database's own figure for {stated:,} families, and else {rule}" if stated else rule
        basis = "the database's own figure" if stated == running else basis
        undated = int(self.not_dead["expiry"].isna().sum())
        left_out = {
            "dead": len(self.families) - len(self.not_dead),
            "past their term": len(self.not_dead) - running - undated,
            "undated": undated,
        }
        numbers = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count)
        return (
            f"An estimate, not a legal opinion: each family's last live member, by {basis}. It assumes that "
            f"applications are granted and fees are paid." + f" Left out: {numbers}." * bool(numbers)
        )

    @cached_property
    def partners(self) -> Crosstab:
        """The other owners, by whether they share a family with the company."""
        families = self.families
        part = families["held"].map(dict(zip((True, False), SHARING, strict=True)))
        return Crosstab.ranked(families, families["partners"], part, SHARING)

    @property
    def partner_note(self) -> str:
        """What goes with the chart of `partners`."""
        return (
            f"The company is {self.view.holder.name.rstrip('.')}. The data does not tell co-owners from earlier "
            "owners or acquired companies. Inventors who are listed as applicants are left out."
        )

    @cached_property
    def inventors(self) -> Crosstab:
        """The inventors by the legal status of their families."""
        return by_status(self.families, self.families["inventors"])

    @property
    def inventor_note(self) -> str:
        """What goes with the chart of `inventors`."""
        note = "A family counts for each of its inventors. Namesakes count as one."
        landscape = self.view.landscape
        return note + f" {status_date(landscape)}" * bool(landscape.tally("statuses"))

    @cached_property
    def citing_owners(self) -> Crosstab:
        """The other owners that are known to cite, by the number of families that they cite."""
        return Crosstab.ranked(self.families, self._citing["citing_owners"], ALL, [ALL])

    @cached_property
    def citing_offices(self) -> Crosstab:
        """The offices of the citing patents that are not known to be the company's, in the same way."""
        ranked = Crosstab.ranked(self.families, self._citing["citing_offices"], ALL, [ALL])
        return replace(ranked, names={code: country_name(code) for code in ranked.names})

    @property
    def names_citers(self) -> bool:
        """Whether the export says who owns the citing patents."""
        return bool(
            has_citing_owners(self.view.landscape) and self._citing["citers_named"].any() and self.citing_owners.names
        )

    @property
    def citer(self) -> str:
        """What a row of `citers` is."""
        return "owner" if self.names_citers else "office"

    @property
    def citers(self) -> Crosstab:
        """The citing owners if the export names them, and else the citing offices."""
        return self.citing_owners if self.names_citers else self.citing_offices

    @cached_property
    def times_cited(self) -> pd.Series:
        """Of the families that are cited, the most cited first. The export's count goes before its list."""
        if (times := self.families["cited"]).hasnans:
            times = times.fillna(self._citing["citing"].map(len).astype("Int64"))
        return times[times > 0].sort_values(ascending=False, kind="stable")

    def most_cited(self, most: int) -> list[Cited]:
        """The first of `times_cited`."""
        top = self.families.loc[self.times_cited.index[:most]]
        about = top["title"].where(top["title"] != "", top["node"].replace(ROOT, NONE).map(self.view.landscape.name))
        names = map("{}: {}".format, top["id"], about)
        return list(map(Cited, top.index, names, self.times_cited))

    @property
    def citing_note(self) -> str:
        """What goes with the chart of `citing_owners` or `citing_offices`."""
        unnamed = "The data does not name the citing companies. " * (not self.names_citers)
        return f"{unnamed}Citations known to be the company's own count for no {self.citer}."

    @property
    def self_citation(self) -> str:
        """A sentence on how many of the citing patents are the company's own, if any other is known."""
        citing, own = (len(frozenset().union(*self._citing[column])) for column in ("citing", "own"))
        if citing == own:
            return ""
        ours = f"At least {own:,} of them ({own / citing:.0%}) {'are' if own > 1 else 'is'} the company's own."
        return f"The data lists {counted(citing, 'citing patent')}. {ours * bool(own)}".strip()


def portfolio_findings(view: LandscapeView) -> Iterator[tuple[str, str]]:
    """The topics and sentences that only a portfolio has."""
    portfolio = Portfolio(view)
    for find in (_expiry, _age, _partners, _inventors, _citing):
        yield from find(portfolio)


def _expiry(portfolio: Portfolio) -> Iterator[tuple[str, str]]:
    if len(years := sorted(portfolio.running["expiry"].tolist())) >= MIN_FAMILIES:
        horizon = portfolio.year + SOON
        soon = sum(year <= horizon for year in years)
        first = f"an estimated {soon:,} expire{'s' * (soon == 1)}" if soon else "none is estimated to expire"
        half = f"half run to {years[len(years) // 2]} or later"
        yield "expiry", f"Of {len(years):,} families still in term, {first} by {horizon}, and {half}."


def _age(portfolio: Portfolio) -> Iterator[tuple[str, str]]:
    ages = portfolio.year - portfolio.not_dead["year"].dropna()
    if len(ages) >= MIN_FAMILIES:
        young, aside = (ages < 10).mean(), "Dead families aside, " * (len(portfolio.not_dead) < len(portfolio.families))
        age = "under ten years old" if young >= 0.5 else "ten years old or more"
        yield "age", f"{aside}{max(young, 1 - young):.0%} of the portfolio is {age}."


def _partners(portfolio: Portfolio) -> Iterator[tuple[str, str]]:
    families = portfolio.families[portfolio.families["partners"].map(bool).astype(bool)]
    if len(families) >= MIN_FAMILIES:
        top = _ahead(portfolio.partners)
        sentence = f"{len(families):,} families name {'a co-owner' if families['held'].all() else 'another owner'}"
        yield "partners", sentence + (f", most often {top[0]} ({top[1]:,})." if top else ".")


def _inventors(portfolio: Portfolio) -> Iterator[tuple[str, str]]:
    if top := _ahead(portfolio.inventors):
        yield "inventors", f"{top[0]} is the most prolific inventor, with {top[1]:,} families."


def _citing(portfolio: Portfolio) -> Iterator[tuple[str, str]]:
    is_counted = portfolio.families["cited"].notna().any() or portfolio.self_citation or portfolio.names_citers
    if portfolio.names_citers and (top := _ahead(portfolio.citing_owners)):
        yield "citing", f"{top[0]} cites the most of the portfolio: {top[1]:,} families."
    elif is_counted and (cited := len(portfolio.times_cited)) >= MIN_FAMILIES:
        total = len(portfolio.families)
        yield "citing", f"Later patents cite {cited:,} of the {total:,} families ({cited / total:.0%})."


def _ahead(ranked: Crosstab) -> tuple[str, int] | None:
    """The first row with its families, unless it is tied or too small."""
    totals = list(ranked.first(2).totals.items())
    is_ahead = totals and totals[0][1] >= MIN_FAMILIES and (len(totals) == 1 or totals[0][1] > totals[1][1])
    return totals[0] if is_ahead else None


@cached_per_facts
def _holdings(facts: FamilyFacts, company: frozenset[str], data_date: str) -> pd.DataFrame:
    """Each family's `expiry`, whether the company has `held` it, its other owners as `partners`, and `inventors`."""
    exported = export_day(facts.all_members, data_date)
    expiries = [family_expiry(family, exported) for family in facts.members]
    owners, inventors = facts.table["owners"].tolist(), usual_spellings(facts.records)

    @cache
    def is_partner(name: str) -> bool:
        owner = parse_owner(name)
        is_person = owner.kind is Kind.PERSON or (not owner.is_organisation and person_key(name) in inventors)
        return name not in company and not is_person and not is_nobody(name)

    return pd.DataFrame(
        {
            "expiry": pd.array([it and it.year for it in expiries], dtype="Int64"),
            "expiry_stated": [bool(it and it.stated) for it in expiries],
            "held": [not company.isdisjoint(names) for names in owners],
            "partners": [tuple(filter(is_partner, names)) for names in owners],
            "inventors": [distinct(inventors[person_key(name)] for name in it.inventors) for it in facts.records],
        }
    )
