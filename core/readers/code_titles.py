"""The titles of codes: from the official CPC title list, which the user adds once, and from fetched pages."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path

import msgspec

from ..domain.capitals import ACRONYMS
from ..domain.code_ranges import ends_of_subgroups
from ..domain.codes import lineage, normalise_code
from ..domain.errors import InputError
from ..storage.atomic import write_whole
from ..storage.folders import home_folder
from ..storage.model_files import damage_reported
from ..storage.predicted_codes import CODE_TITLES
from ..storage.project import Project
from .source import Source
from .tables.cells import is_blank, one_line, whole_number, without_markup

_LONGEST_TITLE = 1000
_TITLES_FILE, _ENDS_FILE = "code-titles.json", "code-subgroups.json"
_NUMBER = re.compile(r"\d[\d.,]{0,20}(?:[eE][+-]?\d{1,3})?")
_SAMPLE_ROWS = 200
# A title that is all in capitals does not show which words are abbreviations, unless it has them in square brackets.
_ACRONYM = re.compile(rf"\[[\w-]{{2,8}}\]|\b(?:[a-hy]\d\d[a-z]?|cpc|ipc|uspc|{ACRONYMS})(?=s?\b)", re.IGNORECASE)
_IN_CAPITALS = re.compile(r"[^a-z]{14}")
_INNERMOST_BRACKETS = re.compile(r"\s*\([^()]*\)")


@dataclass(frozen=True)
class TitleList:
    """Titles down to the main groups, and what the dot levels say of the subgroups, as `ends_of_subgroups`."""

    titles: dict[str, str]
    subgroup_ends: dict[str, str] = field(default_factory=dict)


def read_title_list(source: Source) -> TitleList:
    """From the official text files or their zip, or a table of codes and titles."""
    from .tables.sheets import read_sheets  # late, so that showing titles does not wait for the file readers

    pairs, dot_levels = [], []
    for row in (row for sheet in read_sheets(source) for row in _with_depths_last(sheet.rows)):
        cells = [cell for cell in row if _is_worded(cell)][:2]
        for code, title in zip(cells, reversed(cells), strict=True) if len(cells) == 2 else ():
            is_bare_code = len(title) < 20 and normalise_code(title)
            if (known := normalise_code(code)) and not is_bare_code:
                pairs.append((known, title))
                numbers = map(whole_number, filter(_NUMBER.fullmatch, row))
                dot_levels += [(known, dots) for dots in numbers if dots is not None and dots < 100][:1]
                break
    if not (titles := _tidy(pairs)):
        raise InputError(
            f"“{source.name}” has no code with a title beside it. Choose the CPC title list, as its zip file or the "
            "text files in it, or a table with a column of codes and one of titles."
        )
    # Main groups have no dots, so other numbers are something else, such as those of the rows.
    are_dots = {dots for code, dots in dot_levels if code.endswith("/00")} == {0}
    return TitleList(titles, ends_of_subgroups(dot_levels) if are_dots else {})


def added_titles() -> dict[str, str]:
    """The titles that the user has added on this computer, for every project."""
    return _stored(_TITLES_FILE)


def subgroup_ends() -> dict[str, str]:
    """Where the subgroups' ranges end, as far as the added lists gave dot levels."""
    return _stored(_ENDS_FILE)


def add_titles(added: TitleList) -> None:
    """Keep a list with those added before, since the official one comes in a file a section."""
    revised = {key[:4] for key in added.subgroup_ends}
    ends = {key: end for key, end in subgroup_ends().items() if key[:4] not in revised} | added.subgroup_ends
    write_whole(home_folder() / _TITLES_FILE, msgspec.json.encode(added_titles() | added.titles))
    write_whole(home_folder() / _ENDS_FILE, msgspec.json.encode(ends))


def titles_for(project: Project) -> dict[str, str]:
    """Every official title that a project knows. The added list takes precedence."""
    return _tidy(project.meta(CODE_TITLES, dict[str, str], {}).items()) | added_titles()


@cache
def built_in_names() -> dict[str, str]:
    """Short names of the sections, classes and common subclasses. No tagger learns from them."""
    return tomllib.loads(Path(__file__).with_name("code_names.toml").read_text(encoding="utf-8"))


def names_for(project: Project) -> dict[str, str]:
    """What to call each code for a reader: its short name, or else its title. A main group is spelt `H01M4/00`."""
    return titles_for(project) | built_in_names()


def short_title(title: str) -> str:
    """A title without its references to other codes, its braces and its needless capitals."""
    text, removed = one_line(re.sub(r"[{}]", "", without_markup(title[:_LONGEST_TITLE]))), 1
    while removed:
        text, removed = _INNERMOST_BRACKETS.subn("", text)
    text = re.sub(r" (?=[;,])", "", text).strip(" ;,")
    if not (_IN_CAPITALS.match(text) or sum(map(str.isupper, text)) > 2 * sum(map(str.islower, text))):
        return text
    text = re.sub(r"\w+", lambda word: word[0].lower() if word[0].isupper() else word[0], text)
    return _ACRONYM.sub(lambda found: found[0].upper(), text[:1].upper() + text[1:])


def _with_depths_last(rows: list[list[str]]) -> Iterator[list[str]]:
    """The rows, with codes and titles before any column of numbers or of a few recurring words.

    The official list has the depth of a group between its code and its title.
    """
    columns = list(zip_longest(*rows[:: max(1, len(rows) // _SAMPLE_ROWS)], fillvalue=""))
    variety = [len(set(filter(_is_worded, column))) for column in columns]
    most = max(variety, default=0)
    order = sorted(range(len(columns)), key=lambda index: 2 * variety[index] <= most)
    return ([*(row[index] for index in order if index < len(row)), *row[len(order) :]] for row in rows)


def _is_worded(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not _NUMBER.fullmatch(cell) and not is_blank(cell)


def _tidy(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    upper = ((lineage(code)[-1], title) for code, title in pairs if code.endswith("/00") or "/" not in code)
    return {code: short for code, title in upper if (short := short_title(title))}


def _stored(name: str) -> dict[str, str]:
    if not (file := home_folder() / name).is_file():
        return {}
    with damage_reported(f"{file} is damaged. Delete it, and add the CPC title list again."):
        found = file.stat()
        return _decoded(file, (found.st_ino, found.st_mtime_ns, found.st_size))


@lru_cache(maxsize=2)  # every keyword that is a code asks
def _decoded(file: Path, version: tuple[int, ...]) -> dict[str, str]:
    return msgspec.json.decode(file.read_bytes(), type=dict[str, str])
