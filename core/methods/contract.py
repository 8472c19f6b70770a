"""What a method is asked to learn, and what every method offers."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, Self, TypeVar

import msgspec
import numpy as np

from ..domain.arrays import Probabilities, Rows
from ..domain.errors import GroveError, InputError
from ..domain.progress import Progress, silent
from ..domain.runs import Preset, Report
from ..features.corpus import Corpus

Need = Literal["text", "keywords", "examples", "keywords or examples", "many examples", "codes"]
Settings = TypeVar("Settings")


class CannotTrain(GroveError):
    """A method cannot learn one node's split. The message names the node, the count and the remedy."""

    def __init__(self, node: str, problem: str, remedy: str) -> None:
        super().__init__(f"Cannot train “{node}”: {problem} {remedy}")
        self.problem = problem
        self.remedy = remedy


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
    models_folder: Path | None = None  # set by the shelf, for a method that is made of others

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


class Model(Protocol):
    """A fitted method. `classes` orders its columns, and omits any class that it could not learn."""

    classes: tuple[str, ...]
    report: Report

    @classmethod
    def fit(cls, task: Task, settings: Any, progress: Progress = silent) -> Self:
        """Learn the task, or raise `CannotTrain`."""

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. A row sums to 1, or is all zero where the model abstains."""

    def save(self, folder: Path) -> None:
        """Write safetensors and JSON into an empty folder. Parts that models share may go in sibling folders."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""


@dataclass(frozen=True)
class Method(Generic[Settings]):
    """A method as the dashboard knows it, without importing torch.

    Settings are a frozen dataclass. A field annotated with a `msgspec.Meta` title is offered to the user.
    """

    name: str
    label: str
    summary: str
    needs: tuple[Need, ...]
    presets: Mapping[Preset, Settings]
    model_path: str  # `module:Class` under this package, imported on first use
    uses_torch: Callable[[Settings], bool]

    @property
    def model(self) -> type[Model]:
        """The class that fits and loads this method's models."""
        model: type[Model] = pkgutil.resolve_name(f"{__package__}.{self.model_path}")
        return model

    def settings(self, preset: Preset = "quick", changes: Mapping[str, object] | None = None) -> Settings:
        """A preset with some values changed. Values may be given as text, as on the command line."""
        return with_changes(self.presets[preset], changes or {}, self.label)


def with_changes(base: Settings, changes: Mapping[str, object], owner: str) -> Settings:
    """Settings with some values changed and checked. `owner` is whose they are, for messages."""
    values = msgspec.to_builtins(base)
    if unknown := sorted(set(changes) - set(values)):
        raise InputError(f"{owner} has no setting “{unknown[0]}”. It has: {', '.join(values) or 'none'}.")
    try:
        return msgspec.convert({**values, **changes}, type(base), strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A setting of {owner} cannot be used: {error}.") from error
