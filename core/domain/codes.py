"""CPC and IPC codes: one spelling for each, and their hierarchy."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_array

from .patents import Patent, Scheme, distinct

_UPPER_LEVELS = re.compile(r"[A-HY](?:\d\d[A-Z]?)?")
_SUBCLASS = re.compile(r"([A-HY]) ?(\d\d) ?([A-Z])(.+)")
# Offices, editions and version dates that databases append: `(EP,US)`, `[2006.01]`, `20130101`.
_REMARK = re.compile(r"\s*[(\[].*|\s+(?:19|20)\d\d\.?\d\d(?:\d\d)?\b.*|[*.]+$")
_GROUP_SPELLINGS = (
    r"[ -]*(\d{1,4}) ?[/:] ?(\d{1,6}(?:/\d{1,4})*)",  # `H01L 27/3262`, and Orbit's `G06F-003/01/3`
    r"(\d{4})(\d\d\d*?)0*",  # Derwent's `G06K001907327`, and WIPO's `G06K0019073000`
    r"( \d\d|  \d|\d{3})(\d{2,5})",  # the USPTO's old fixed columns: `G06F 1516`, `B60R  900`
    r"[ -]*(\d{1,4})()",
)

Level = Literal["section", "class", "subclass", "group"]
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_NAMES: dict[Level, str] = {"section": "section", "class": "class", "subclass": "subclass", "group": "main group"}


@lru_cache(maxsize=100_000)
def normalise_code(text: str) -> str | None:
    """A code at any level in the spelling `H01L27/3262`, or None if the text is not a code."""
    written = _REMARK.sub("", re.sub(r"\s", " ", text[:100]).strip().upper())
    if _UPPER_LEVELS.fullmatch(compact := written.replace(" ", "")):
        return compact
    if not (code := _SUBCLASS.fullmatch(written)):
        return None
    *subclass, rest = code.groups()
    for spelling in _GROUP_SPELLINGS:
        if (group := re.fullmatch(spelling, rest)) and int(group[1]):
            subgroup = "/" + group[2].replace("/", "").ljust(2, "0") if group[2] else ""
            return f"{''.join(subclass)}{int(group[1])}{subgroup}"
    return None


def code_parts(code: str) -> tuple[str, ...]:
    """Section, class, subclass, main group and subgroup of a normalised code, as far as it goes."""
    return tuple(dict.fromkeys((code[:1], code[:3], code[:4], code.partition("/")[0], code)))


def lineage(code: str) -> tuple[str, ...]:
    """A code's section, class, subclass and main group, as far as it goes. A main group is spelt `H01M4/00`."""
    parts = code_parts(code)
    return (*parts[:3], *(f"{group}/00" for group in parts[3:4]))


def codes_at(patent: Patent, scheme: Scheme, level: Level) -> tuple[str, ...]:
    """The codes that a patent office gave, cut to a level. Predicted codes are never among them."""
    depth = LEVELS.index(level)
    return distinct(step for code in patent.given_codes(scheme) for step in lineage(code)[depth : depth + 1])


def with_ancestors(codes: Iterable[str]) -> tuple[str, ...]:
    """The codes and all above them, each after its parent."""
    return tuple(sorted({step for code in codes for step in lineage(code)}))


def parent_of(code: str) -> str:
    """The code one level up. A section has none."""
    return "".join(lineage(code)[-2:-1])


def code_matrix(code_lists: Sequence[Iterable[str]], columns: Sequence[str]) -> csr_array:
    """One row a list, with 1 in each column that any of its codes is at or under."""
    position = {code: column for column, code in enumerate(columns)}
    found = [[position[code] for code in with_ancestors(codes) if code in position] for codes in code_lists]
    indices = np.array([column for row in found for column in row], np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    return csr_array((np.ones(len(indices), np.float32), indices, starts), shape=(len(found), len(columns)))
