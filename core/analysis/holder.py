"""Whether a landscape is one company's portfolio, and which of its owners are that company."""

from dataclasses import dataclass

import pandas as pd

from ..domain.filters import having, tally_of
from ..domain.names import person_key
from ..domain.owner_groups import subsidiaries
from ..domain.owner_names import is_nobody, parse_owner
from ..domain.patents import Patent
from .competitors import MIN_FAMILIES, find_owner
from .landscape import Landscape, cached_per_landscape

# In fewer families, one owner can have most by chance.
MIN_FOR_PORTFOLIO = 10
# Of all the families, however few of the others name an owner.
LEAST_SHARE = 1 / 3
# An owner with this share of the company's families is a rival that was searched for, not a stray.
RIVAL_SHARE = 0.2


@dataclass(frozen=True)
class Holder:
    """Whose portfolio a landscape would be: the owner of most families, else the client, else the largest owner."""

    name: str = ""
    names: frozenset[str] = frozenset()  # with those of its other legal forms and its subsidiaries
    families: int = 0
    has_most: bool = False  # whether it has more families than all the other owners have without it
    is_alone: bool = False  # whether it has most of enough families, and no rival for the rest


@cached_per_landscape
def holder_of(landscape: Landscape) -> Holder:
    """The holder of all the families, also of those that are off-topic or not sorted."""
    families, records = landscape.families, landscape.records
    if not (sizes := _sizes(families)):
        return Holder(landscape.brief.client)

    def holder(name: str) -> Holder:
        names = _company(landscape, name, sizes)
        held = having(families, "owners", names)
        if len(held) < max(MIN_FAMILIES, LEAST_SHARE * len(families)):
            return Holder(name, names, len(held))
        others = families.loc[[row for row in families.index.difference(held.index) if _is_assigned(records[row])]]
        has_most, runner_up = len(held) > len(others), max(_sizes(others).values(), default=0)
        is_alone = has_most and len(held) >= MIN_FOR_PORTFOLIO and runner_up < RIVAL_SHARE * len(held)
        return Holder(name, names, len(held), has_most, is_alone)

    largest, client = holder(next(iter(sizes))), find_owner(landscape.everything, landscape.brief.client)
    return holder(client) if client and not largest.has_most else largest


def is_portfolio(landscape: Landscape) -> bool:
    """Whether the patents are one company's: as the brief says, or else if it names no competitor and they are."""
    brief = landscape.brief
    return not brief.competitors and holder_of(landscape).is_alone if brief.portfolio is None else brief.portfolio


def _is_assigned(record: Patent) -> bool:
    """Whether a family names an owner other than its inventors, whom older US applications list as the applicants."""
    return not set(map(person_key, record.assignee)) <= set(map(person_key, record.inventors))


def _sizes(families: pd.DataFrame) -> dict[str, int]:
    return {name: count for name, count in tally_of(families, "owners").most_common() if not is_nobody(name)}


def _company(landscape: Landscape, name: str, sizes: dict[str, int]) -> frozenset[str]:
    """An owner with those that bear its brand, unless the user has said that they are others."""
    own = parse_owner(name)
    words = [word for word in own.words if len(word) > 1]
    alike = {it: parse_owner(it) for it in sizes if it == name or any(word in it.casefold() for word in words)}
    pairs = list(subsidiaries(alike, sizes))
    heads = {name, *(parent for parent, subsidiary in pairs if subsidiary == name)}
    names = heads | {subsidiary for parent, subsidiary in pairs if parent in heads}
    names |= {other for other, parsed in alike.items() if parsed.stem == own.stem}
    apart = landscape.owner_merges.apart()
    return frozenset(other for other in names if frozenset((name, other)) not in apart)
