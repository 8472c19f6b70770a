"""Families: the publications of one invention, which are labelled, split and counted as one."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import scipy  # loads `cluster` only when it is used

from .languages import is_foreign
from .legal_status import family_status, with_listed_members
from .numbers import office, present_spelling, without_kind
from .patents import DATE_FIELDS, Patent, distinct, is_placeholder, pooled_lists, without_needless_predictions

# Two inventions can share a shorter text by chance.
MIN_IDENTICAL_LENGTH = 100
# A text that stands under more titles than this is a stock phrase, not a summary.
MAX_TITLES_OF_ONE_TEXT = 5

_MARKED_LENGTH = 1000
_OPENING_WORDS = 10
_EMPTY_CELLS = frozenset({"", "-", "-1", "na", "n/a", "nan", "none", "null", "unknown"})
# Older Japanese and Chinese grants were numbered apart from applications, so equal digits are a coincidence.
_NUMBERED_BY_KIND = re.compile(r"JP[HS]\d+|CN\d{7}")
_POOLED_LISTS = ("cpc", "ipc", "assignee", "assignee_country", "inventors", "citations")


@dataclass(frozen=True)
class FamilyRule:
    """What joins publications into a family. The publications of one number, such as its A1 and B1, always join."""

    family_ids: bool = True
    listed_members: bool = True
    identical_text: bool = True

    @property
    def definition(self) -> str:
        """The rule as a sentence, for pages and reports."""
        grounds = (
            (True, "are stages of one number (such as A1 and B1)"),
            (self.family_ids, "share a family id"),
            (self.listed_members, "are listed as members of one family"),
            (self.identical_text, "have the same title and abstract, unless a database keeps them apart"),
        )
        chosen = ", or ".join(words for is_on, words in grounds if is_on)
        return f"Publications count as one family when they {chosen}."


EVERY_LINK = FamilyRule()


def group_families(patents: Sequence[Patent], rule: FamilyRule = EVERY_LINK) -> list[tuple[str, ...]]:
    """Every patent's id in exactly one family, in order of first appearance. The member with the best text is first."""
    return families_and_twins(patents, rule)[0]


def families_and_twins(
    patents: Sequence[Patent], rule: FamilyRule = EVERY_LINK
) -> tuple[list[tuple[str, ...]], tuple[tuple[str, ...], ...]]:
    """Also the patents of each set of twins: separate families with the same text, so that none may score another."""
    families = {index: [patent] for index, patent in enumerate(patents)}
    for group in _connected(_links(patents, rule)):
        _join(families, group)
    twins = []
    for group in _sharing_text(families):
        if rule.identical_text and not _kept_apart([families[index] for index in group], rule):
            _join(families, group)
        else:
            twins.append(group)
    ids = {index: _ranked_ids(members) for index, members in families.items()}
    return list(ids.values()), tuple(tuple(member for index in group for member in ids[index]) for group in twins)


def find_twins(patents: Sequence[Patent]) -> tuple[tuple[str, ...], ...]:
    """The twins among records that are one a family."""
    return tuple(tuple(patents[index].id for index in group) for group in _connected(_text_links(patents)))


def grounds_of(members: Sequence[Patent], rule: FamilyRule) -> list[str]:
    """The switches of a rule that are needed to join a family. The more reliable ones are tried first."""
    grounds, tried = [], FamilyRule(**dict.fromkeys(vars(rule), False))
    parts = len(group_families(members, tried))
    for ground, is_on in vars(rule).items():
        tried = replace(tried, **{ground: is_on})
        if (fewer := len(group_families(members, tried))) < parts:
            grounds.append(ground)
            parts = fewer
    return grounds


def family_record(members: Sequence[Patent]) -> Patent:
    """A family as one record: the first member, filled from the others, with the earliest dates and pooled lists."""
    if len(members) == 1 and not members[0].members_status:
        return members[0]
    status = family_status(member.legal_status for member in members)
    status = with_listed_members(status, (member.members_status for member in members))
    if len(members) == 1:
        return members[0] if status == members[0].legal_status else replace(members[0], legal_status=status)
    members = without_needless_predictions(members)
    dates: dict[str, Any] = {name: _earliest([getattr(member, name) for member in members]) for name in DATE_FIELDS}
    return replace(
        reduce(_fill_gaps, members),
        **pooled_lists(members, _POOLED_LISTS),
        **dates,
        family_members=distinct(id for member in members for id in (member.id, *member.family_members)),
        family_countries=distinct(code for it in members for code in (*it.family_countries, office(it.id))),
        legal_status=status,
        family_size=max(len(members), *(member.family_size or 0 for member in members)),
        times_cited=max((member.times_cited for member in members if member.times_cited is not None), default=None),
    )


def has_family_data(patent: Patent) -> bool:
    """Whether the source said which family this publication is in."""
    return bool((patent.family_id and _family_id(patent)) or (patent.family_members and _listed_members(patent)))


def family_marks(patent: Patent) -> list[str]:
    """The numbers, family ids and text by which a publication could join a family in another collection."""
    marks = [f"number {_number_of_all_stages(number)}" for number in (patent.id, *_listed_members(patent))]
    marks += [f"family {key}" for key in patent.database_families or filter(None, [_family_id(patent)])]
    if len(text := patent.abstract or patent.claims or patent.description) >= MIN_IDENTICAL_LENGTH:
        marks.append(f"text {_folded(patent.title)} {_folded(text[:_MARKED_LENGTH])}")
    return marks


def in_database(patent: Patent, database: str) -> Patent:
    """The patent, with a record of the database whose numbering its family id belongs to."""
    if patent.database_families or not patent.family_id:
        return patent
    keys = database_keys(database, [patent.family_id])
    return replace(patent, database_families=keys) if keys else patent


def database_keys(database: str, ids: Iterable[str]) -> tuple[str, ...]:
    """Some ids of one family, as `Patent.database_families` holds them."""
    return tuple(f"{database}: {id_}" for id_ in map(_plain_id, ids) if id_)


def _connected(links: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    """The groups of two or more positions that chains of shared links join, in order."""
    holders: dict[Hashable, int] = {}
    pairs = [(holder, index) for index, link in links if (holder := holders.setdefault(link, index)) != index]
    if not pairs:
        return []
    groups = scipy.cluster.hierarchy.DisjointSet(index for pair in pairs for index in pair)
    for pair in pairs:
        groups.merge(*pair)
    return sorted(map(sorted, groups.subsets()))


def _join(families: dict[int, list[Patent]], group: Sequence[int]) -> None:
    """Move the members of some families into the first of them."""
    families[group[0]] += [member for index in group[1:] for member in families.pop(index)]


def _links(patents: Sequence[Patent], rule: FamilyRule) -> Iterator[tuple[int, Hashable]]:
    """Each patent's position with the numbers and family ids that it may share with its relatives."""
    # A family id that was stored without its database could be from any of them.
    of_any_database = {_family_id(it) for it in patents if it.family_id and not it.database_families} - {""}
    for index, patent in enumerate(patents):
        yield index, ("number", _number_of_all_stages(patent.id))
        if rule.listed_members and patent.family_members:
            yield from ((index, ("number", _number_of_all_stages(number))) for number in _listed_members(patent))
        if rule.family_ids and (patent.family_id or patent.database_families):
            for key in (*patent.database_families, *of_any_database.intersection([_family_id(patent)])):
                yield index, ("family", key)


def _sharing_text(families: Mapping[int, Sequence[Patent]]) -> list[list[int]]:
    """The families' positions, in groups that identical text joins."""
    positions = [index for index, members in families.items() for _ in members]
    links = _text_links([member for members in families.values() for member in members])
    return _connected((positions[index], link) for index, link in links)


def _kept_apart(families: Sequence[Sequence[Patent]], rule: FamilyRule) -> bool:
    """Whether one source of family data lists two of these families as separate."""
    sources = [{name for member in members for name in _family_sources(member, rule)} for members in families]
    return sum(map(len, sources)) > len(set().union(*sources))


def _family_sources(patent: Patent, rule: FamilyRule) -> list[str]:
    has_list = _listed_members(patent) or patent.family_size == 1
    sources = ["listed members"] if rule.listed_members and has_list else []
    if rule.family_ids and _family_id(patent):
        sources += [key.partition(": ")[0] for key in patent.database_families] or ["unknown database"]
    return sources


def _text_links(patents: Sequence[Patent]) -> Iterator[tuple[int, Hashable]]:
    texts = enumerate(patent.abstract or patent.claims or patent.description for patent in patents)
    long_texts = {index: text for index, text in texts if len(text) >= MIN_IDENTICAL_LENGTH}
    # Folding takes time and memory, so only the texts that begin like another are folded whole.
    openings = [hash(_opening(text)) for text in long_texts.values()]
    uses, sharing = Counter(openings), defaultdict(list)
    for (index, text), opening in zip(long_texts.items(), openings, strict=True):
        if uses[opening] > 1:
            sharing[_folded(text)].append(index)
    for text, indices in sharing.items():
        if len(indices) == 1 or is_placeholder(text):
            continue
        titles = {index: _folded(patents[index].title) for index in indices}
        if len(set(titles.values())) <= MAX_TITLES_OF_ONE_TEXT:
            yield from ((index, ("text", title, text)) for index, title in titles.items() if title != text)


def _folded(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".")


def _opening(text: str) -> str:
    return " ".join(text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]).lower().rstrip(".")


def _family_id(patent: Patent) -> str:
    return _plain_id(patent.family_id)


def _plain_id(written: str) -> str:
    # Spreadsheets drop leading zeros.
    family_id = written.strip().lower().lstrip("0")
    return "" if family_id in _EMPTY_CELLS else family_id


def _listed_members(patent: Patent) -> list[str]:
    return [number for number in patent.family_members if number.lower() not in _EMPTY_CELLS]


def _number_of_all_stages(id: str) -> str:
    id = present_spelling(id)
    number = without_kind(id)
    stage = id[len(number) :][:1]
    if stage in {"U", "Y"} and office(id) != "CN":  # utility models, which China alone numbers in a range of their own
        return number + "U"
    return number + stage if stage != "A" and _NUMBERED_BY_KIND.fullmatch(number) else number


def _ranked_ids(members: Sequence[Patent]) -> tuple[str, ...]:
    if len(members) == 1:
        return (members[0].id,)
    return tuple(member.id for member in sorted(members, key=_text_quality, reverse=True))


def _text_quality(patent: Patent) -> tuple[int, ...]:
    has_abstract = not is_placeholder(patent.abstract)
    has_text = has_abstract or bool(patent.claims or patent.description)
    is_english = not is_foreign(f"{patent.title} {patent.abstract or patent.claims or patent.description}")
    sections = bool(patent.title), bool(patent.claims), bool(patent.description)
    # Among equals the most cited is first, because lists show its number beside the family's highest count.
    return has_text, is_english, has_abstract, *sections, patent.times_cited or 0


def _fill_gaps(record: Patent, relative: Patent) -> Patent:
    # Offered as the least trusted kind of value, so that it fills gaps and replaces nothing.
    filled = record.filled_from(relative, "predicted")
    taken = {name: relative.origin_of(name) for name in filled.origins.keys() - record.origins.keys()}
    return replace(filled, origins=record.origins | {name: was for name, was in taken.items() if was != "user"})


def _earliest(dates: Sequence[str]) -> str:
    # A bare year sorts after that year's full dates, which say more.
    return min(filter(None, dates), key=lambda date: date.ljust(10, "~"), default="")
