"""The families that matter most: those that a consultant has pinned, and then a ranking with its reasons."""

from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile

import pandas as pd

from ..domain.expiry import is_past_any_term
from ..domain.families import has_family_data
from ..domain.legal_status import UNKNOWN
from ..domain.notes import FamilyNote
from ..domain.tree import OFF_TOPIC, ROOT
from ..domain.wording import counted, listed
from .landscape import Landscape

LISTED = 10
MOST_DEAD = 2
# Added to a family's citations and to the average, so that a few citations of a young family count for little.
CITATIONS_ADDED = 5
PENDING_WEIGHT = 0.7
NOT_A_VALUATION = "These are signs of interest, not a valuation."
PINNED_BY_HAND = "Chosen by the analyst."
EXPIRED = "Too old to be in force."
TELLING_REACH = 3  # offices or publications
_YEARS_AROUND = (-1, 0, 1)


class KeyPatents:
    """The key patents among the families that pass a landscape's filters. Averages are the whole landscape's."""

    def __init__(self, landscape: Landscape, notes: Mapping[int, FamilyNote] | None = None) -> None:
        """`notes` are by row, and by default the landscape's."""
        self.landscape, self.notes = landscape, landscape.notes if notes is None else notes
        whole = landscape.whole
        families, self._field = whole.families, whole.under(ROOT).index
        if self._field.empty:  # nothing is sorted yet
            self._field = families.index[families["node"] != OFF_TOPIC]
        self._has_status = bool(whole.facts.incidence("statuses").column_of)
        self._cited = self._if_it_varies(families["cited"])
        self._offices = self._if_it_varies(pd.Series(whole.facts.incidence("countries").lengths).replace(0, None))
        self._sizes = pd.Series([record.publications for record in whole.records], families.index)
        self._reach = self._if_it_varies(self._sizes) if self._offices is None else self._offices
        if not any(has_family_data(it) or it.family_countries[1:] or it.family_size for it in whole.patents.values()):
            self._offices = self._reach = None  # they would only show which texts happen to be identical

    @property
    def can_rank(self) -> bool:
        """Whether the families differ in any measure."""
        return self._cited is not None or self._reach is not None

    @cached_property
    def pinned(self) -> list[int]:
        """The pinned families, in the consultant's order."""
        return self._with_listing("pinned")

    @cached_property
    def left_out(self) -> list[int]:
        """The families that the consultant has left out."""
        return self._with_listing("left out")

    @cached_property
    def rows(self) -> list[int]:
        """The list: the pinned, the best that are not dead, and last a few dead ones that outrank any of those."""
        places = max(0, LISTED - len(self.pinned))
        living: list[int] = []
        dead: list[int] = []
        for row in takewhile(lambda _: len(living) < places, self._ranked.tolist()):
            (dead if self._is_dead(row) else living).append(row)
        outranking = int((self.ratings[dead] > self.ratings[living].min()).sum())
        return [*self.pinned, *living, *dead[: max(places - len(living), min(MOST_DEAD, outranking))]]

    @property
    def is_thin(self) -> bool:
        """Whether nothing is pinned or noted, and most of the list has only a second office or publication."""
        if self.pinned or any(self.notes[row].note for row in self.rows if row in self.notes):
            return False
        telling = self._citation_ratio[self.rows] > 1
        if self._reach is not None:
            telling |= self._reach[self.rows] >= TELLING_REACH
        return bool(2 * telling.sum() < len(self.rows))

    def next_in_line(self, most: int) -> list[int]:
        """The best of the families that are not on the list."""
        return list(self._ranked[~self._ranked.isin(self.rows)][:most].tolist())

    @cached_property
    def ratings(self) -> pd.Series:
        """Each family's rating, which is 1 for an average one."""
        is_pending = self.landscape.facts.incidence("statuses").any_of(["pending"])
        return self._merit.mask(is_pending, self._merit * PENDING_WEIGHT)

    @property
    def measure(self) -> str:
        """What the ranking goes by, as a phrase."""
        reach = "family size" if self._offices is None else "how widely they are filed"
        return listed(["citations for their age"] * (self._cited is not None) + [reach] * (self._reach is not None))

    @property
    def caveat(self) -> str:
        """What a client should know of the ranking."""
        status = " The status is the family's: pending ones rank lower, and dead ones last." * self._has_status
        return f"Averages are of the families in this study.{status} {NOT_A_VALUATION}"

    @property
    def method(self) -> str:
        """The formula, in words."""
        reach = "publications" if self._offices is None else "patent offices"
        factors = [
            f"its citations against the average of others within a year of its age (both plus {CITATIONS_ADDED})"
        ] * (self._cited is not None)
        factors += [f"the square root of its {reach} against the average"] * (self._reach is not None)
        if not factors:
            return ""
        sentences = [f"A family is rated by {', times '.join(factors)}."]
        if self._has_status:
            sentences.append(f"A pending one counts {PENDING_WEIGHT:.0%}, and dead ones come last.")
        return " ".join(sentences)

    def reason(self, row: int) -> str:
        """A sentence on the ways in which a family is above the average. Empty if there are none."""
        grounds = []
        if self._cited is not None and self._citation_ratio[row] > 1:
            times, usual = counted(int(self._cited[row]), "time"), _average(self._usual_citations[row])
            of_age = "" if pd.isna(self.landscape.whole.families["year"][row]) else " for its age"
            against = f"rare{of_age}" if usual == "0" else f"average{of_age}: {usual}"
            grounds.append(f"cited {times} ({against})")
        if self._reach is not None and self._reach_ratio[row] > 1:
            wording = "published {:,.0f} times" if self._offices is None else "filed at {:,.0f} patent offices"
            grounds.append(f"{wording.format(self._reach[row])} (average: {_average(self._reach[self._field].mean())})")
        return f"{' and '.join(grounds).capitalize()}." if grounds else ""

    def why(self, row: int) -> str:
        """Why a family is on the list, as a client reads it."""
        parts = PINNED_BY_HAND * (row in self.pinned), self.reason(row), EXPIRED * self._is_past_its_term(row)
        return " ".join(filter(None, parts))

    @cached_property
    def _ranked(self) -> pd.Index:
        """The families above the average that are neither pinned nor left out, the best first."""
        rows = self._field.intersection(self.landscape.families.index).difference([*self.pinned, *self.left_out])
        table = pd.DataFrame({"rating": self.ratings, "size": self._sizes}).loc[rows[self._merit[rows] > 1]]
        return table.sort_values(["rating", "size"], ascending=False, kind="stable").index

    @cached_property
    def _merit(self) -> pd.Series:
        return self._citation_ratio.mul(self._reach_ratio.pow(0.5))

    @cached_property
    def _citation_ratio(self) -> pd.Series:
        if self._cited is None:
            return pd.Series(1.0, self._sizes.index)
        return ((self._cited + CITATIONS_ADDED) / (self._usual_citations + CITATIONS_ADDED)).fillna(1)

    @cached_property
    def _reach_ratio(self) -> pd.Series:
        if self._reach is None:
            return pd.Series(1.0, self._sizes.index)
        return self._reach.div(self._reach[self._field].mean()).fillna(1)

    @cached_property
    def _usual_citations(self) -> pd.Series:
        """The mean of the other families within a year of each, or of all the others where there are none such."""
        assert self._cited is not None
        years, known = self.landscape.whole.families["year"].astype(float), self._cited[self._field].dropna()
        own = known.reindex(years.index)

        def within_a_year(per_year: pd.Series) -> pd.Series:
            return pd.concat([(years + step).map(per_year) for step in _YEARS_AROUND], axis=1).sum(axis=1)

        by_year = known.groupby(years)
        others = within_a_year(by_year.count()) - own.notna()
        of_its_age = (within_a_year(by_year.sum()) - own.fillna(0)) / others.where(others > 0)
        return of_its_age.fillna((known.sum() - own.fillna(0)) / (len(known) - own.notna()))

    def _is_dead(self, row: int) -> bool:
        return self.landscape.records[row].legal_status == "dead" or self._is_past_its_term(row)

    def _is_past_its_term(self, row: int) -> bool:
        """Whether a family without a known status is too old to be in force."""
        whole = self.landscape.whole
        if whole.records[row].legal_status not in ("", UNKNOWN) or not whole.data_date:
            return False
        return is_past_any_term(map(whole.patents.__getitem__, whole.run.setup.families[row]), int(whole.data_date[:4]))

    def _if_it_varies(self, values: pd.Series) -> pd.Series | None:
        return values.astype(float) if values[self._field].nunique() > 1 else None

    def _with_listing(self, listing: str) -> list[int]:
        passing = self.landscape.families.index
        return [row for row, note in self.notes.items() if note.listing == listing and row in passing]


def _average(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}".removesuffix(".0")
