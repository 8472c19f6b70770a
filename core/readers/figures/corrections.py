"""Tables that come without images, and correct the figures that are stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...domain.figures import Figure, Remark
from ...domain.labels import Choice
from ..source import Source
from .captions import Entry
from .reading import loose_file
from .rows import RowMatcher, entry_of_each_page, path_parts, table_entries


@dataclass
class Corrections:
    """Each stored figure as the tables describe it, with its new concept: None keeps its label, and "" removes it."""

    concept_of: dict[Figure, str | None] = field(default_factory=dict)
    skipped: list[Remark] = field(default_factory=list)
    chosen_by: Choice = "import"


def read_corrections(tables: Sequence[Source], figures: Sequence[Figure]) -> Corrections:
    """What tables that come without images say of figures that are stored already."""
    pages_of: dict[tuple[str, str], list[Figure]] = defaultdict(list)
    for figure in figures:
        pages_of[figure.file, "" if figure.page else figure.id].append(figure)
    corrections = Corrections()
    matcher = RowMatcher({file: file[0] for file in pages_of}, corrections.skipped)
    returned: list[Entry] = []
    for table in tables:
        entries = table_entries(table.name, loose_file(table).read, corrections.skipped)
        returned += [entry for entry in entries if entry.figure_id and entry.edited]
        matcher.add([entry for entry in entries if not entry.figure_id], table.name)
    edits = _edits_by_figure(returned, figures, corrections.skipped)
    if edits:  # guesses that a person chose to correct are not a typical sample
        corrections.chosen_by = "search"
    for file, entries in matcher.entries.items():
        pages = max(figure.page or 1 for figure in pages_of[file])
        said = entry_of_each_page(file[0], pages, entries, corrections.skipped)
        for figure in pages_of[file]:
            entry = said[figure.page or 1]
            filled = {"caption": entry.caption, "patent": entry.patent, "concept": entry.concept}
            cells = {name: cell for name, cell in filled.items() if cell} | edits.get(figure.id, {})
            if (caption := cells.get("caption", figure.caption)) != figure.caption:
                figure = replace(figure, caption=caption, caption_is_guess=False)
            corrections.concept_of[replace(figure, patent=cells.get("patent", figure.patent))] = cells.get("concept")
    return corrections


def _edits_by_figure(rows: list[Entry], figures: Sequence[Figure], skipped: list[Remark]) -> dict[str, dict[str, str]]:
    """The cells that were changed in the gallery's download, the emptied ones too."""
    file_of, edits = {figure.id: path_parts(figure.file)[-1] for figure in figures}, dict[str, dict[str, str]]()
    for row in rows:
        cells = {name: cell for name, cell in vars(row).items() if name in row.edited}
        if "source" in row.edited and row.concept:  # a guess was confirmed
            cells["concept"] = row.concept
        if row.figure_id not in file_of:
            skipped.append(Remark(row.file, "That figure is not in this project."))
        elif file_of[row.figure_id] != path_parts(row.file)[-1]:
            reason = "Its hidden cells are another file's. Sort and copy whole rows, and leave “file” as it is."
            skipped.append(Remark(row.file, reason))
        elif edits.setdefault(row.figure_id, cells) != cells:
            skipped.append(Remark(row.file, "Two rows disagree, and the first was kept."))
    return edits
