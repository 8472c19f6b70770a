"""What a method is asked to learn."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..errors import GroveError
from ..patents.record import Patent

Rows = NDArray[np.intp]
Probabilities = NDArray[np.float32]
T = TypeVar("T")


class CannotTrain(GroveError):
    """A method cannot learn one node's split. The message names the node, the count and the remedy."""

    def __init__(self, node: str, problem: str, remedy: str) -> None:
        super().__init__(f"Cannot train “{node}”: {problem} {remedy}")
        self.problem = problem
        self.remedy = remedy


class Corpus:
    """The patents that a method may see, one a family, and the work on them that nodes and retrains share."""

    def __init__(self, patents: Sequence[Patent]) -> None:
        self.patents = patents
        self._shared: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.patents)

    @property
    def rows(self) -> Rows:
        """Every row."""
        return np.arange(len(self))

    @cached_property
    def digest(self) -> str:
        """Identifies the patents by their content."""
        return digest_of(self.patents)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something label-free once for this corpus, such as features or a masked-word pass."""
        if key not in self._shared:
            self._shared[key] = compute()
        result: T = self._shared[key]
        return result


@dataclass(frozen=True)
class Category:
    """One class of a task. `leaves` describes the leaves under it, where it is a parent."""

    id: str
    name: str
    keywords: tuple[str, ...] = ()  # its own, then its descendants'
    inherited: tuple[str, ...] = ()  # keywords of its parents within the task, which it shares with other classes
    note: str = ""
    leaves: tuple["Category", ...] = ()
    distinct_name: str = ""  # with its parent, where another category has the same name

    @property
    def quoted(self) -> str:
        """For a message."""
        return f"“{self.distinct_name or self.name}”"


@dataclass(frozen=True)
class Task:
    """One choice among classes: all the leaves of a flat run, or the children of one node."""

    node: str  # a name for messages
    classes: tuple[Category, ...]
    corpus: Corpus
    examples: Mapping[int, str]  # corpus row to class id
    unlabelled: Rows
    seed: int = 0
    # Unlabelled rows that a person put under a parent, and so are known to be in one of these classes.
    narrowed: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    shelf_folder: Path | None = None  # set by the shelf, for a method that is made of others

    @property
    def class_ids(self) -> tuple[str, ...]:
        """The order of probability columns."""
        return tuple(category.id for category in self.classes)

    @property
    def example_rows(self) -> Rows:
        """The examples' corpus rows."""
        return np.fromiter(self.examples, np.intp)

    @property
    def example_columns(self) -> Rows:
        """Each example's class as a position in `classes`, in the order of `example_rows`."""
        column = {class_id: position for position, class_id in enumerate(self.class_ids)}
        return np.fromiter((column[class_id] for class_id in self.examples.values()), np.intp)

    def only_classes_with_examples(self) -> "Task":
        """The task for a method that cannot learn a class from keywords."""
        taught = set(self.examples.values())
        if len(taught) < 2:
            raise CannotTrain(
                self.node,
                f"{len(taught)} of its {len(self.classes)} classes {'has' if taught else 'have'} examples, "
                "and this method needs two.",
                "Label a few patents in each class, or use Instant, which also works from keywords.",
            )
        return replace(self, classes=tuple(c for c in self.classes if c.id in taught), narrowed={})

    def without_examples(self, rows: Sequence[int]) -> "Task":
        """The same task with some examples' labels hidden, for cross-validation."""
        hidden = set(rows)
        kept = {row: class_id for row, class_id in self.examples.items() if row not in hidden}
        return replace(self, examples=kept, unlabelled=np.union1d(self.unlabelled, np.fromiter(hidden, np.intp)))


def digest_of(value: object) -> str:
    """A short, stable name for any value that can be written as JSON."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:20]
