"""The owner rules that all projects in the home folder can draw on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..domain.owner_rules import OwnerRule
from .atomic import write_whole
from .database import StorageError
from .folders import home_folder, one_at_a_time

Rules = tuple[OwnerRule, ...]


@dataclass(frozen=True)
class SharedRules:
    """The list, and the list as it was before its last change."""

    rules: Rules = ()
    before: Rules | None = None


def shared_rules() -> SharedRules:
    """The stored list, which is empty at first."""
    try:
        return msgspec.json.decode(_file().read_bytes(), type=SharedRules)
    except FileNotFoundError:
        return SharedRules()
    except (OSError, ValueError) as error:
        raise StorageError(
            f"The shared owner rules in {_file()} cannot be read. Restore that file, or move it away to start anew."
        ) from error


def edit_shared_rules(edit: Callable[[Rules], Rules]) -> None:
    """Change the list, one tab or process at a time."""
    with one_at_a_time("owner-rules"):
        if (edited := edit(present := shared_rules().rules)) != present:
            write_whole(_file(), msgspec.json.encode(SharedRules(edited, present)))


def take_back_last_change(seen: SharedRules) -> None:
    """Bring back the list as it was before its last change, unless it has changed since it was `seen`."""
    with one_at_a_time("owner-rules"):
        if shared_rules() != seen or seen.before is None:
            raise StorageError("The shared list was changed in another tab, so nothing was taken back.")
        write_whole(_file(), msgspec.json.encode(SharedRules(seen.before)))


def _file() -> Path:
    return home_folder() / "owner-rules.json"
