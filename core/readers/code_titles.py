"""The titles of codes: from the official CPC title list, which the user adds once, and from fetched pages."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from ..domain.codes import lineage, normalise_code
from ..domain.errors import InputError
from ..storage.folders import home_folder, write_whole
from ..storage.model_files import damage_reported
from ..storage.predicted_codes import CODE_TITLES
from ..storage.project import Project
from .source import Source
from .tables.cells import one_line, without_markup
from .tables.sheets import read_sheets

# Shown until the official list is added. No tagger learns from them.
SECTION_TITLES = {
    "A": "Human necessities",
    "B": "Performing operations; transporting",
    "C": "Chemistry; metallurgy",
    "D": "Textiles; paper",
    "E": "Fixed constructions",
    "F": "Mechanical engineering; lighting; heating",
    "G": "Physics",
    "H": "Electricity",
    "Y": "New and cross-sectional technologies",
}

_LONGEST_TITLE = 1000
_ACRONYM = re.compile(r"\[\w{2,6}\]")
_INNERMOST_BRACKETS = re.compile(r"\s*\([^()]*\)")


def read_title_list(source: Source) -> dict[str, str]:
    """Titles down to the main groups, from the official text files or their zip, or a table of codes and titles."""
    pairs = []
    for row in (row for sheet in read_sheets(source) for row in sheet.rows):
        # The official list has the depth of a group between its code and its title.
        cells = [cell for cell in row if any(map(str.isalpha, cell))][:2]
        for code, title in zip(cells, reversed(cells), strict=True) if len(cells) == 2 else ():
            is_bare_code = len(title) < 20 and normalise_code(title)
            if (known := normalise_code(code)) and not is_bare_code:
                pairs.append((known, title))
                break
    if not (titles := _tidy(pairs)):
        raise InputError(
            f"“{source.name}” has no code with a title beside it. Choose the CPC title list, as its zip file or the "
            "text files in it, or a table with a column of codes and one of titles."
        )
    return titles


def added_titles() -> dict[str, str]:
    """The titles that the user has added on this computer, for every project."""
    with damage_reported(f"{_file()} is damaged. Delete it, and add the CPC title list again."):
        return msgspec.json.decode(_file().read_bytes(), type=dict[str, str]) if _file().is_file() else {}


def add_titles(titles: Mapping[str, str]) -> None:
    """Keep titles with those added before, since the official list comes in a file a section."""
    write_whole(_file(), msgspec.json.encode(added_titles() | dict(titles)))


def titles_for(project: Project) -> dict[str, str]:
    """Every title that a project knows. The official list takes precedence."""
    return _tidy(project.meta(CODE_TITLES, dict[str, str], {}).items()) | added_titles()


def short_title(title: str) -> str:
    """A title without its references to other codes, its braces and its capitals."""
    text, removed = one_line(re.sub(r"[{}]", "", without_markup(title[:_LONGEST_TITLE]))), 1
    while removed:
        text, removed = _INNERMOST_BRACKETS.subn("", text)
    text = re.sub(r" (?=[;,])", "", text).strip(" ;,")
    if sum(map(str.isupper, text)) <= 2 * sum(map(str.islower, text)):
        return text
    return _ACRONYM.sub(lambda found: found[0].upper(), text.capitalize())


def _tidy(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    upper = ((lineage(code)[-1], title) for code, title in pairs if code.endswith("/00") or "/" not in code)
    return {code: short for code, title in upper if (short := short_title(title))}


def _file() -> Path:
    return home_folder() / "code-titles.json"
