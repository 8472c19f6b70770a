"""Taking back a colleague's workbook without losing what was labelled here while it was out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..errors import InputError
from ..project.store import Project
from ..sources.source import Source
from ..sources.tables.cells import unguard, whole_number
from ..sources.tables.identity import row_ids
from ..sources.tables.notices import Notices
from ..sources.tables.table import Row, Table, chosen_tables, is_record, open_tables, quoted
from ..tree.labels import Choice, Label, second_beside
from ..tree.model import Tree, fold
from ..wording import counted
from .decisions import Decision, label_in_words, record
from .desk import Desk
from .sent_categories import SentCategories
from .workbook import PICKED, SENT, SENT_AFTER, SENT_SECOND, hidden_cell

# A first class and a second. Without a first, there is no label.
Place = tuple[str | None, str | None]


@dataclass(frozen=True)
class Refusal:
    """A row that could not be used."""

    row: int
    patent: str
    reason: str


@dataclass(frozen=True)
class Disagreement:
    """A family that was answered one way here and another way in the workbook."""

    patent: str
    mine: str
    theirs: str
    kept: Label | None
    answer: Decision


@dataclass
class Returned:
    """What a returned file changes, and what it does not."""

    decisions: list[Decision] = field(default_factory=list)
    unchanged: int = 0
    disagreements: list[Disagreement] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)


def read_returned(project: Project, desk: Desk, source: Source) -> Returned:
    """The edits in a returned workbook. Any other table of ids and categories counts as sent without labels."""
    sheets = open_tables(source)
    tables = chosen_tables(sheets, source)
    usable = [table for table in tables if "category" in table.columns and {"id", "number"} & set(table.columns)]
    if not usable:
        raise InputError(
            f"“{source.name}” needs the columns “Id” and “Category”. "
            f"Its columns are {quoted([heading for table in tables for heading in table.headings])}."
        )
    returned, reader = Returned(), _Reader(project, desk, SentCategories(desk.tree, sheets))
    for table, row in _records(usable):
        try:
            outcome = reader.edit(table, row)
        except InputError as error:
            returned.refused.append(Refusal(row.number, table.cell(row, "number") or table.cell(row, "id"), str(error)))
            continue
        if isinstance(outcome, Decision):
            returned.decisions.append(outcome)
        elif outcome:
            returned.disagreements.append(outcome)
        else:
            returned.unchanged += 1
    return returned


def take_back(project: Project, desk: Desk, source: Source) -> Returned:
    """Store the edits in a returned file, except the disagreements, as one step that can be undone."""
    returned = read_returned(project, desk, source)
    record(project, returned.decisions, f"Take labels from {source.name}")
    return returned


def unsettled(desk: Desk, disagreements: Iterable[Disagreement]) -> list[Disagreement]:
    """Those whose label here is still the one that was kept."""
    rows = ((desk.row_of(disagreement.patent), disagreement) for disagreement in disagreements)
    return [disagreement for row, disagreement in rows if row is not None and desk.labels.get(row) == disagreement.kept]


def take_theirs(project: Project, disagreements: Sequence[Disagreement]) -> None:
    """Settle disagreements the colleague's way, as one step that can be undone."""
    summary = f"Take the colleague’s answer for {counted(len(disagreements), 'family', 'families')}"
    record(project, [disagreement.answer for disagreement in disagreements], summary)


class _Reader:
    """Turns rows into decisions, and remembers them so that two rows cannot disagree about a family."""

    def __init__(self, project: Project, desk: Desk, categories: SentCategories) -> None:
        self._desk, self._categories = desk, categories
        self._given_after = cache(project.labels_given_after)
        self._answers: dict[int, Place] = {}

    def edit(self, table: Table, row: Row) -> Decision | Disagreement | None:
        cells = table.cell(row, "category"), table.cell(row, "second_category")
        edits = {
            position: cell
            for position, (cell, heading) in enumerate(zip(cells, (SENT, SENT_SECOND), strict=True))
            if fold(cell) != fold(_hidden(table, row, heading))
        }
        if not edits:
            return None
        family = self._family(table, row)
        label, sent = self._desk.labels.get(family), self._sent(table, row)
        present = _place(label)
        answer = self._edited(present, edits)
        if self._is_repeat(family, answer) or answer == present:
            return None
        chosen_by: Choice = "queue" if _hidden(table, row, PICKED) == "queue" else "import"
        if not self._changed_here(table, row, family, sent, answer):
            return self._desk.decision(family, answer[0], chosen_by, answer[1])
        # Theirs is the row as they saw it, unless that makes no label by itself.
        was_sent = hidden_cell(table, row, SENT) is not None
        theirs = self._edited(sent, edits) if was_sent and sent and (sent[0] or 0 in edits) else answer
        tree = self._desk.tree
        decision = self._desk.decision(family, theirs[0], chosen_by, theirs[1])
        return Disagreement(decision.family[0], _in_words(tree, present), _in_words(tree, theirs), label, decision)

    def _edited(self, place: Place, edits: dict[int, str]) -> Place:
        first, second = place
        if 0 in edits:
            named = self._categories.nodes(edits[0])
            first, second = next(iter(named), None), next(iter(named[1:]), second)
        if 1 in edits:
            second = self._categories.node(edits[1])
        if first is None and second and 0 not in edits:
            raise InputError("It has a second category but no first.")
        return first, first and second_beside(self._desk.tree, first, second)

    def _is_repeat(self, family: int, answer: Place) -> bool:
        repeated = family in self._answers
        if self._answers.setdefault(family, answer) != answer:
            raise InputError("An earlier row gives its family another category.")
        return repeated

    def _sent(self, table: Table, row: Row) -> Place | None:
        """The label that the row left with, in today's tree. None if that cannot be told, as after a deletion."""
        try:
            first, second = (self._categories.node(_hidden(table, row, heading)) for heading in (SENT, SENT_SECOND))
        except InputError:
            return None
        return first, None if second == first else second  # a merge can make the two one

    def _changed_here(self, table: Table, row: Row, family: int, sent: Place | None, answer: Place) -> bool:
        present = _place(self._desk.labels.get(family))
        if (left := whole_number(_hidden(table, row, SENT_AFTER))) is None:
            return present != sent
        given = self._given_after(left)
        since = {_place(label) for member in self._desk.material.families[family] for label in given.get(member, ())}
        if sent is None:
            return bool(since)
        # An answer that was taken once and then corrected back looks as if nothing had happened.
        return present != sent or answer in since

    def _family(self, table: Table, row: Row) -> int:
        table.check_width(row)
        spellings = [unguard(table.cell(row, "id")), *row_ids(table, row, Notices(table))]
        family = next((found for found in map(self._desk.row_of, spellings) if found is not None), None)
        if family is None:
            raise InputError("No patent has this number." if any(spellings) else "It has no patent number.")
        if family in self._desk.audited:
            raise InputError("It is in an audit, so it can be judged only on the Quality page.")
        return family


def _place(label: Label | None) -> Place:
    return (label.node, label.second_node) if label else (None, None)


def _in_words(tree: Tree, place: Place) -> str:
    return label_in_words(tree, Label("", place[0], second_node=place[1])) if place[0] else "No label"


def _records(tables: Sequence[Table]) -> Iterator[tuple[Table, Row]]:
    return ((table, row) for table in tables for row in table.rows if is_record(table, row))


def _hidden(table: Table, row: Row, heading: str) -> str:
    return hidden_cell(table, row, heading) or ""
