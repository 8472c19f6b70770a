"""Which of a week's grants to keep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ...domain.codes import code_parts, normalise_code
from ...domain.errors import InputError
from ...domain.patents import Patent
from ...domain.wording import listed

_TYPE_OF_SERIES = {"": "utility", "D": "design", "PP": "plant", "RE": "reissue"}
# The others are statutory invention registrations and defensive publications.
PATENT_TYPES = (*_TYPE_OF_SERIES.values(), "other")


@dataclass(frozen=True)
class GrantFilter:
    """A grant is kept if it has one of the types, one of the keywords and one of the codes. Empty parts allow all."""

    types: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()

    @classmethod
    def from_written(
        cls, types: Iterable[str] = (), keywords: Iterable[str] = (), codes: Iterable[str] = ()
    ) -> "GrantFilter":
        """A filter from what a user typed. Each entry may be a list with commas or semicolons."""
        types = [entry.lower() for entry in _entries(types)]
        if unknown := [f"“{entry}”" for entry in types if entry not in PATENT_TYPES]:
            raise InputError(f"The patent types are {listed(PATENT_TYPES)}, not {listed(unknown)}.")
        normalised = {entry: normalise_code(entry) or "" for entry in _entries(codes)}
        if unknown := [f"“{entry}”" for entry, code in normalised.items() if not code]:
            raise InputError(f"Not a CPC or IPC code: {listed(unknown)}. Write codes like H01M or H01M10/052.")
        return cls(tuple(types), tuple(_entries(keywords)), tuple(normalised.values()))

    def keeps(self, patent: Patent) -> bool:
        """Keywords are sought at the start of words in the title, abstract and claims; codes among CPC and IPC."""
        if self.types and patent_type(patent.id) not in self.types:
            return False
        if self.codes and not any(part in self.codes for code in patent.cpc + patent.ipc for part in code_parts(code)):
            return False
        return not self.keywords or any(map(self._keyword.search, (patent.title, patent.abstract, patent.claims)))

    @cached_property
    def _keyword(self) -> re.Pattern[str]:
        phrases = (r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", keyword))) for keyword in self.keywords)
        return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})", re.IGNORECASE)


EVERY_GRANT = GrantFilter()


def patent_type(id: str) -> str:
    """One of `PATENT_TYPES`, which the letters in a US number tell."""
    return _TYPE_OF_SERIES.get(re.split(r"\d", id.removeprefix("US"))[0], "other")


def _entries(written: Iterable[str]) -> list[str]:
    # People bring quotes and a final star from search engines; both are implied here.
    entries = (entry.strip().strip('"“”*') for text in written for entry in re.split(r"[,;\n]", text))
    return [entry for entry in entries if entry]
