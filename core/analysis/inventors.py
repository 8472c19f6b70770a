"""Which of the inventors' names in one company's patents are the same person, and how to show them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from ..domain.names import person_key
from ..domain.owner_names import parse_owner
from ..domain.patents import Patent

Key = tuple[str, ...]
_MOST_WORDS = 5  # a longer name is no person's, and has too many parts to try

_NAME = r"[A-ZÀ-Þ][A-Za-zÀ-ɏ'’]+(?:-[A-Za-zÀ-ɏ]+)*"
_INITIALS = r"(?: [A-Z]\.?){1,3}"
_TITLE = re.compile(
    r"\b(?:jr|sr|junior|senior|jun|sen|filho|neto|i{2,3}|iv|dr|prof|dipl|ing|ph\.? ?d|m\.?d|esq|deceased|heirs?)\b",
    re.IGNORECASE,
)
_PARTICLE = r"(?i:v[ao]n|d[aeiou]s?|de[lnr]|dell?a|l[aeo]|[ae]l|ma?c|st|te[nr]|ben|bin|abu|san) "
_WITH_COMMA = re.compile(rf"(?P<surname>(?:[a-z]+ )*{_NAME}(?: {_NAME}){{0,2}}), (?P<given>[A-ZÀ-Þ][A-Za-zÀ-ɏ. -]*)")
_ONLY_INITIALS = re.compile(rf"(?P<surname>{_NAME}) (?P<given>[A-Z]\.?(?: [A-Z]\.?){{0,2}})")
_INITIALS_LAST = re.compile(rf"(?!{_PARTICLE})(?P<surname>{_NAME}) (?P<given>{_NAME}{_INITIALS})")
_INITIALS_BETWEEN = re.compile(rf"{_NAME}{_INITIALS} {_NAME}")
_LEAST_SIGNS, _SIGNS_FOR_ONE_AGAINST = 5, 10


def usual_spellings(records: Sequence[Patent]) -> dict[Key, str]:
    """Each inventor's commonest spelling, by the `person_key` of any. One whose order is certain goes first."""
    spellings: dict[Key, Counter[str]] = defaultdict(Counter)
    teams: dict[Key, list[set[Key]]] = defaultdict(list)
    for record in records:
        team = set(keys := list(map(person_key, record.inventors)))
        for key, name in zip(keys, record.inventors, strict=True):
            spellings[key][name] += 1
            teams[key].append(team)
    shapes = _certain_shapes([name for names in spellings.values() for name in names])
    in_full = _in_full(teams)
    for short, full in in_full.items():
        spellings[full] += spellings[short]
    return {key: _shown(spellings[in_full.get(key, key)], shapes) for key in spellings}


def _certain_shapes(names: Sequence[str]) -> list[re.Pattern[str]]:
    """The shapes of name that show which part is the surname.

    `VALE ADA B` does only in an export that puts surnames first and writes given names out: think of `RUIZ SOTO J`.
    """
    last, between, only = (
        sum(bool(shape.fullmatch(name)) for name in names)
        for shape in (_INITIALS_LAST, _INITIALS_BETWEEN, _ONLY_INITIALS)
    )
    is_settled = last >= max(_LEAST_SIGNS, _SIGNS_FOR_ONE_AGAINST * (between + only))
    return [_WITH_COMMA, _ONLY_INITIALS, *[_INITIALS_LAST] * is_settled]


def _shown(spellings: Counter[str], shapes: Sequence[re.Pattern[str]]) -> str:
    """`Ada B. Vale`, if any spelling allows. `VALE ADA` stays, as databases have some such names reversed."""
    names = [name for name, _ in spellings.most_common()]
    return next(filter(None, (_given_name_first(name, shapes) for name in names)), _in_ordinary_case(names[0]))


def _given_name_first(name: str, shapes: Sequence[re.Pattern[str]]) -> str | None:
    if "." in name and _INITIALS_BETWEEN.fullmatch(name):  # `VALE A BETH` has its surname first
        return _in_ordinary_case(name)
    found = next(filter(None, (shape.fullmatch(name) for shape in shapes)), None)
    if not found or _TITLE.search(name) or parse_owner(name).is_organisation:
        return None
    given = (f"{word}." if len(word) == 1 else word for word in found["given"].split())
    return f"{_in_ordinary_case(' '.join(given))} {_in_ordinary_case(found['surname'])}"


def _in_ordinary_case(name: str) -> str:
    return re.sub(r"\bMc[a-z]", lambda start: f"Mc{start[0][2].upper()}", name.title()) if name.isupper() else name


def _in_full(teams: dict[Key, list[set[Key]]]) -> dict[Key, Key]:
    """From a name without its middle names to the one longer name that has its words, and a colleague in common."""
    longer = defaultdict(set)
    for key in (key for key in teams if len(key) <= _MOST_WORDS):
        for short in (part for size in range(2, len(key)) for part in combinations(key, size) if part in teams):
            longer[short].add(key)

    def colleagues(key: Key) -> set[Key]:
        return set[Key]().union(*teams[key])

    only = {short: next(iter(keys)) for short, keys in longer.items() if len(keys) == 1}
    return {short: full for short, full in only.items() if not colleagues(short).isdisjoint(colleagues(full))}
