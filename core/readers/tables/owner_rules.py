"""Owner rules as a table with the columns `name`, `rule` and `owner`."""

from collections.abc import Iterable, Iterator

from ...domain.errors import InputError
from ...domain.limits import LONGEST_NAME, check_length
from ...domain.owner_rules import OwnerRule, Relation
from ..source import Source
from .sheets import read_sheets
from .writing import rows_csv

HEADINGS = ("name", "rule", "owner")
_RELATIONS = {relation.value: relation for relation in Relation}


def rules_csv(rules: Iterable[OwnerRule]) -> bytes:
    """The file that `read_rules` reads."""
    rows = [(rule.name, rule.relation.value, rule.owner) for rule in rules]
    return rows_csv([HEADINGS, *rows])


def read_rules(source: Source) -> list[OwnerRule]:
    """Every rule in a CSV file or a workbook. One faulty row refuses the file."""
    rules = [rule for sheet in read_sheets(source) for rule in _rules_in(sheet.rows, source.name)]
    if not rules:
        raise InputError(f"“{source.name}” has no rows under the headings “name”, “rule” and “owner”.")
    return rules


def _rules_in(rows: list[list[str]], file: str) -> Iterator[OwnerRule]:
    columns: list[int] = []
    for number, row in enumerate(rows, 1):
        cells = [" ".join(cell.split()) for cell in row]
        folded = [cell.casefold() for cell in cells]
        if set(HEADINGS) <= set(folded):
            columns = [folded.index(heading) for heading in HEADINGS]
            continue
        if not columns:
            continue
        name, written, owner = (cells[column] if column < len(cells) else "" for column in columns)
        if not (name or written or owner):
            continue
        if not (name and owner):
            raise InputError(f"In “{file}”, row {number} needs both a name and an owner.")
        check_length(f"In “{file}”, a name in row {number}", max(name, owner, key=len), LONGEST_NAME)
        if written.casefold() not in _RELATIONS:
            raise InputError(f"In “{file}”, the rule in row {number} must be one of “{'”, “'.join(_RELATIONS)}”.")
        yield OwnerRule(name, _RELATIONS[written.casefold()], owner)
