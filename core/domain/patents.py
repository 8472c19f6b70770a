"""The record of one publication, and tests of its text for stock phrases."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

Origin = Literal["user", "scraped", "predicted"]
Scheme = Literal["cpc", "ipc"]
LegalStatus = Literal["active", "pending", "dead", ""]
MembersStatus = Literal[LegalStatus, "unknown"]  # where none is known to be live, but one may be
SCHEMES: tuple[Scheme, ...] = ("cpc", "ipc")
# Stands in a text where a formula or a chemical structure was printed as a picture.
IMAGE_MARK = "[image]"
_UNKNOWN = ("", (), None)
_TRUST: dict[Origin, int] = {"predicted": 0, "scraped": 1, "user": 2}

# What databases write where they have no abstract, and the one claim that every US design has.
_STOCK_PHRASE = re.compile(
    r"\W*(?:n/?a|none|null|nan)?\W*$"
    r"|.{0,40}\b(?:abstract (?:is |text )?(?:not |un)available|no abstract|without (?:an )?abstract|ornamental design)",
    re.IGNORECASE,
)
_LONGEST_STOCK_PHRASE = 300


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
    number_as_written: str = ""  # in the user's file, so that a result can be looked up from it
    legal_status: LegalStatus = ""  # what `status`, the database's own words, comes to
    members_status: MembersStatus = ""  # of the `family_members` together, where their list gives each its own
    # The cells of the user's file that no field above holds as they were written, under their own headings.
    columns: dict[str, str] = field(default_factory=dict)
    # Lists only the fields that did not come from the user.
    origins: dict[str, Origin] = field(default_factory=dict)

    @property
    def year(self) -> int | None:
        """The year of the earliest known date."""
        first = min(filter(None, (self.priority_date, self.filing_date, self.publication_date)), default="")
        return int(first[:4]) if first else None

    @property
    def publications(self) -> int:
        """How many its family is known to have: as the database counts them, or else as it lists them."""
        return max(self.family_size or 1, len(self.family_members))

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
        # A predicted value stays marked as predicted, whatever `origin` is.
        offered: dict[str, Origin] = {name: was for name, was in other.origins.items() if was == "predicted"}
        taken = {
            name: value
            for name in DATA_FIELDS
            if (value := getattr(other, name)) not in _UNKNOWN
            and (getattr(self, name) in _UNKNOWN or _TRUST[offered.get(name, origin)] > _TRUST[self.origin_of(name)])
        }
        origins = {**self.origins, **{name: offered.get(name, origin) for name in taken}}
        taken["database_families"] = distinct((*self.database_families, *other.database_families))
        taken["columns"] = {**self.columns, **other.columns, **self.columns}  # known headings keep place and value
        return replace(self, **taken, origins={name: was for name, was in origins.items() if was != "user"})


DATE_FIELDS = ("priority_date", "filing_date", "publication_date")
DATA_FIELDS = tuple(entry.name for entry in fields(Patent) if entry.name not in {"id", "columns", "origins"})


def without_needless_predictions(records: Sequence[Patent]) -> Sequence[Patent]:
    """Records of one invention, less their predicted codes where any has real ones. Pooled, the two would mix."""
    for scheme in SCHEMES:
        if any(record.given_codes(scheme) for record in records):
            records = [record.without_predicted(scheme) for record in records]
    return records


def distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    """Values as a patent's lists hold them: none empty, and each once."""
    return tuple(dict.fromkeys(filter(None, values)))


def in_order(headings: Iterable[str], order: Sequence[str]) -> list[str]:
    """Some headings, each once, in the order that their files had them in. Any others come last."""
    found = dict.fromkeys(headings)
    return list(distinct((*(heading for heading in order if heading in found), *found)))


def pooled_lists(records: Sequence[Patent], names: Iterable[str]) -> dict[str, Any]:
    """For each of these fields, the values of all the records."""
    return {name: distinct(item for record in records for item in getattr(record, name)) for name in names}


def is_placeholder(text: str) -> bool:
    """Whether a text is empty, or a stock phrase that says nothing of the invention."""
    return len(text) <= _LONGEST_STOCK_PHRASE and bool(_STOCK_PHRASE.match(text))


def is_title_only(patent: Patent) -> bool:
    """Whether a patent's other texts are empty, stock phrases or copies of its title."""
    texts = patent.abstract, patent.claims, patent.description
    return all(is_placeholder(text) or text.casefold() == patent.title.casefold() for text in texts)
