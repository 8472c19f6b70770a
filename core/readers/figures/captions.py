"""The table that gives figures their captions, patents and concepts."""

import re
from dataclasses import dataclass

from ...domain.errors import InputError
from ...domain.figures import concept_name
from ...domain.numbers import lost_digits, office, patent_id, publication_id
from ...domain.tree import fold
from ..source import Source
from ..tables.cells import BLANK_VALUES, BLANKS, one_line, unguard, whole_number, without_markup
from ..tables.sheets import HEADER_SEARCH_ROWS, Sheet, read_sheets
from ..tables.table import quoted

MAX_CAPTION_LENGTH = 5_000
EDITABLE = ("concept", "source", "patent", "caption")

# The best first, in lower case and without spaces or punctuation.
_HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "imagefile", "imagename", "image", "figurefile"),
    "page": ("page", "pagenumber"),
    "caption": ("caption", "captions", "figurecaption", "description", "text"),
    "patent": ("patent", "patentnumber", "patentno", "patentid", "publicationnumber", "publication"),
    "concept": ("concept", "concepts", "label", "category", "class"),
    # In the gallery's download, these tell the model's guesses from people's labels.
    "source": ("source",),
    "guess": ("modelconcept",),
    # Its hidden columns: which figure a row is, and what the row held when it was downloaded.
    "figure": ("figureid",),
    **{f"sent {field}": (f"sent{field}",) for field in EDITABLE},
}
# As patent offices name their files: US07654321-20100202-D00001.TIF
_NUMBER_IN_FRONT = re.compile(r"(?!FIG)[A-Z]{2,4}\d{5,13}(?:[A-Z]\d?)?(?=[-_ .])")


@dataclass(frozen=True)
class Entry:
    """One row of the table. Without a `page` it applies to every page of its file."""

    file: str
    page: int = 0
    caption: str = ""
    patent: str = ""
    concept: str = ""
    # Only in the gallery's download: the row's figure, and which of `EDITABLE` somebody has changed.
    figure_id: str = ""
    edited: frozenset[str] = frozenset()

    def filled_from(self, other: "Entry") -> "Entry":
        """This row, with its empty cells filled from the other."""
        said = self.caption or other.caption, self.patent or other.patent, self.concept or other.concept
        return Entry("", self.page, *said)


class NoFileColumn(InputError):
    """The table has no column of files, so it does not describe figures."""


def read_entries(source: Source) -> list[Entry]:
    """The rows of the first sheet that has a column of files. A concept takes the spelling of its first row."""
    sheets = [sheet for sheet in read_sheets(source) if not sheet.hidden]
    for sheet in sheets:
        top = [_columns(cells) for cells in sheet.rows[:HEADER_SEARCH_ROWS]]
        if headers := [index for index, columns in enumerate(top) if "file" in columns]:
            header = max(headers, key=lambda index: len(top[index]))
            return _entries(source.name, sheet, header, top[header])
    headings = next((cells for sheet in sheets for cells in sheet.rows if any(cells)), [])
    raise NoFileColumn(f"“{source.name}” needs a column “file” that names the images. It starts {quoted(headings)}.")


def patent_in_name(file: str) -> str:
    """The publication number with which a file's name starts, if it does."""
    match = _NUMBER_IN_FRONT.match(file.replace("\\", "/").rpartition("/")[2])
    return number if match and office(number := patent_id(match[0])) else ""


def _columns(cells: list[str]) -> dict[str, int]:
    headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    found = {name: [headings.index(h) for h in known if h in headings] for name, known in _HEADINGS.items()}
    return {name: indexes[0] for name, indexes in found.items() if indexes}


def _entries(name: str, sheet: Sheet, header: int, columns: dict[str, int]) -> list[Entry]:
    entries, spellings, headings = [], dict[str, str](), sheet.rows[header]
    for number, cells in enumerate(sheet.rows[header + 1 :], header + 2):
        if not any(cells) or cells == headings:
            continue
        said = {field: unguard(cells[index]) for field, index in columns.items() if index < len(cells)}
        said = {field: cell for field, cell in said.items() if not _is_blank(field, cell)}
        try:
            if any(cells[len(headings) :]):
                raise InputError("It has more cells than headings. A caption that holds the separator needs quotes.")
            concept = "" if _is_guess(said, columns) else concept_name(said.get("concept", ""))
            page, patent = _page(said.get("page", "")), _patent(said.get("patent", ""))
        except InputError as error:
            raise InputError(f"{name}, row {number}: {error}") from error
        caption = one_line(without_markup(said.get("caption", "")))[:MAX_CAPTION_LENGTH]
        concept = spellings.setdefault(fold(concept), concept)
        edited = frozenset(field for field in EDITABLE if field in columns and _is_edited(field, said))
        entries.append(Entry(said.get("file", ""), page, caption, patent, concept, said.get("figure", ""), edited))
    return entries


def _is_guess(said: dict[str, str], columns: dict[str, int]) -> bool:
    """Whether a row of the gallery's download still holds what the model guessed."""
    if said.get("source", said.get("sent source", "")).casefold() != "model":
        return False
    if not {"sent concept", "guess"} & columns.keys():
        raise InputError(
            "Its source is “model”, and without the column “model_concept” a guess cannot be told from a correction. "
            "Put that column back, or delete “source” as well to take every concept as a label."
        )
    return fold(said.get("concept", "")) == fold(said.get("sent concept", said.get("guess", "")))


def _is_edited(field: str, said: dict[str, str]) -> bool:
    now, sent = said.get(field, ""), said.get(f"sent {field}", "")
    return now != sent if field == "caption" else fold(now) != fold(sent)


def _is_blank(field: str, cell: str) -> bool:
    """Read as a patent, “n/a” would join unrelated figures. “None” and “Unknown” may well be concepts."""
    word, is_concept = cell.casefold(), field.endswith(("concept", "guess"))
    return word in BLANKS or word in ("?", "nan", "null") or (word in BLANK_VALUES and not is_concept)


def _patent(cell: str) -> str:
    # Rounding makes many numbers one, so it is refused as it is elsewhere.
    return publication_id(cell) if lost_digits(cell) else patent_id(one_line(cell))


def _page(cell: str) -> int:
    if (page := whole_number(cell or "0")) is None:
        raise InputError(f"The page “{cell[:40]}” is not a whole number.")
    return page
