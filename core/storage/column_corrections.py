"""What users have said that columns hold, kept in the home folder for the next file with the same headings."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from ..domain.tree import fold
from .atomic import write_whole
from .database import StorageError
from .folders import home_folder, one_at_a_time

# From a digest of a file's headings to the field of each corrected one, by its own digest. Headings can name a client.
_Stored = dict[str, dict[str, str]]


def remembered_corrections(headings: Sequence[str]) -> dict[str, str]:
    """From heading to field, for a file with these headings in any order and letter case."""
    fields = _stored().get(_digest(*headings), {})
    return {heading: fields[_digest(heading)] for heading in headings if _digest(heading) in fields}


def remember_corrections(headings: Sequence[str], corrections: Mapping[str, str]) -> None:
    """Replace what is remembered for these headings. With no corrections, it is forgotten."""
    with one_at_a_time("column-corrections"):
        if corrections != remembered_corrections(headings):
            fields = {_digest(heading): field for heading, field in corrections.items()}
            layouts = {key: its for key, its in (_stored() | {_digest(*headings): fields}).items() if its}
            write_whole(_file(), msgspec.json.encode(layouts))


def _stored() -> _Stored:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=_Stored)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise StorageError(
            f"The remembered corrections of columns in {_file()} cannot be read. Delete that file to start anew."
        ) from error


def _digest(*headings: str) -> str:
    return hashlib.sha256(msgspec.json.encode(sorted(map(fold, headings)))).hexdigest()[:16]


def _file() -> Path:
    return home_folder() / "column-corrections.json"
