"""One publication and what is known about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Literal

Origin = Literal["user", "scraped", "predicted"]
Scheme = Literal["cpc", "ipc"]
SCHEMES: tuple[Scheme, ...] = ("cpc", "ipc")


@dataclass(frozen=True, slots=True)
class Patent:
    """A publication. Unknown values are empty; dates are ISO, or a bare year where only that is known."""

    id: str
    title: str = ""
    abstract: str = ""
    description: str = ""
    claims: str = ""
    cpc: tuple[str, ...] = ()
    ipc: tuple[str, ...] = ()
    assignee: tuple[str, ...] = ()
    assignee_country: tuple[str, ...] = ()
    inventors: tuple[str, ...] = ()
    priority_date: str = ""
    filing_date: str = ""
    publication_date: str = ""
    status: str = ""
    family_id: str = ""
    family_members: tuple[str, ...] = ()
    family_countries: tuple[str, ...] = ()
    family_size: int | None = None
    citations: tuple[str, ...] = ()
    times_cited: int | None = None
    figure_links: tuple[str, ...] = ()
    # Its family in each database that it was read from, such as "DOCDB: 38352912".
    database_families: tuple[str, ...] = ()
    # Lists only the fields that did not come from the user.
    origins: dict[str, Origin] = field(default_factory=dict)

    @property
    def year(self) -> int | None:
        """The year of the earliest known date."""
        dates = [date for date in (self.priority_date, self.filing_date, self.publication_date) if date]
        return int(min(dates)[:4]) if dates else None

    def origin_of(self, name: str) -> Origin:
        """Where the value of a field came from."""
        return self.origins.get(name, "user")

    def given_codes(self, scheme: Scheme) -> tuple[str, ...]:
        """The codes in a scheme, unless they are predicted."""
        return () if self.origin_of(scheme) == "predicted" else getattr(self, scheme)

    def without_predicted(self, scheme: Scheme) -> "Patent":
        """This patent, less any codes that were predicted in a scheme."""
        if self.origin_of(scheme) != "predicted":
            return self
        origins = {name: was for name, was in self.origins.items() if name != scheme}
        return replace(self, cpc=(), origins=origins) if scheme == "cpc" else replace(self, ipc=(), origins=origins)

    def filled_from(self, other: "Patent", origin: Origin = "user") -> "Patent":
        """Take from `other` what is missing here. A user's value also replaces a scraped or predicted one."""
        # A prediction stays one, whoever brings it.
        offered: dict[str, Origin] = {name: was for name, was in other.origins.items() if was == "predicted"}
        taken = {
            name: getattr(other, name)
            for name in DATA_FIELDS
            if _known(getattr(other, name))
            and (not _known(getattr(self, name)) or _TRUST[offered.get(name, origin)] > _TRUST[self.origin_of(name)])
        }
        origins = {**self.origins, **{name: offered.get(name, origin) for name in taken}}
        taken["database_families"] = distinct((*self.database_families, *other.database_families))
        return replace(self, **taken, origins={name: was for name, was in origins.items() if was != "user"})


DATA_FIELDS = tuple(entry.name for entry in fields(Patent) if entry.name not in {"id", "origins"})
_TRUST: dict[Origin, int] = {"predicted": 0, "scraped": 1, "user": 2}


def without_needless_predictions(records: Sequence[Patent]) -> Sequence[Patent]:
    """Records of one invention, less their predicted codes where any has real ones. Pooled, the two would mix."""
    for scheme in SCHEMES:
        if any(record.given_codes(scheme) for record in records):
            records = [record.without_predicted(scheme) for record in records]
    return records


def distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    """Values as a patent's lists hold them: none empty, and each once."""
    return tuple(dict.fromkeys(value for value in values if value))


def _known(value: object) -> bool:
    return value not in ("", (), None)
