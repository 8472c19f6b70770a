"""What a method is asked to learn, and what every method offers."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar, get_args

import msgspec
import numpy as np

from ..domain.arrays import Flags, Probabilities, Rows, union_of
from ..domain.code_ranges import CodeRange
from ..domain.computer import Check
from ..domain.errors import GroveError, InputError
from ..domain.progress import Progress, silent
from ..domain.runs import Preset, Report
from ..domain.tree import BESIDE_THE_TREE, NONE
from ..features.corpus import Corpus
from ..features.devices import Device

Need = Literal["text", "keywords", "examples", "keywords or examples", "many examples", "codes"]
Settings = TypeVar("Settings")

PATENTS_COUNTED_A_SECOND = 3000
FIT_SECONDS = 0.2


class CannotTrain(GroveError):
    """A method cannot learn a task. The message names the category, the problem and the remedy."""

    def __init__(self, node: str, problem: str, remedy: str) -> None:
        super().__init__(f"Cannot train “{node}”: {problem} {remedy}")
        self.problem, self.remedy = problem, remedy


@dataclass(frozen=True)
class Category:
    """One class of a task. `leaves` describes the leaves under it, where it is a parent."""

    id: str
    name: str
    keywords: tuple[str, ...] = ()  # its own, then its descendants', without those that are codes
    inherited: tuple[str, ...] = ()  # keywords of its parents within the task, which it shares with other classes
    note: str = ""
    leaves: tuple["Category", ...] = ()
    distinct_name: str = ""  # with its parent, where another category has the same name
    codes: tuple[CodeRange, ...] = ()
    inherited_codes: tuple[CodeRange, ...] = ()

    @property
    def quoted(self) -> str:
        """The name in quotes, for messages."""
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
    twins: Mapping[int, int] = field(default_factory=dict)  # for each row that has twins, the first of their rows
    models_folder: Path | None = None  # set by `ModelStore`, for a method that reuses stored work
    picked: frozenset[int] = frozenset()  # the rows that may have been chosen for their answers

    @property
    def class_ids(self) -> tuple[str, ...]:
        """The order of probability columns."""
        return tuple(category.id for category in self.classes)

    @property
    def is_screen(self) -> bool:
        """Whether it only asks which patents belong in a single category."""
        return len(self.classes) == 2 and self.class_ids[-1] in BESIDE_THE_TREE and len(self.classes[0].leaves) < 2

    @property
    def example_rows(self) -> Rows:
        """The examples' corpus rows."""
        return np.fromiter(self.examples, np.intp)

    @property
    def rows(self) -> Rows:
        """The rows to learn from, labelled or not."""
        return union_of(self.example_rows, self.unlabelled)

    @property
    def example_columns(self) -> Rows:
        """Each example's class as a position in `classes`, in the order of `example_rows`."""
        column = {class_id: position for position, class_id in enumerate(self.class_ids)}
        return np.fromiter((column[class_id] for class_id in self.examples.values()), np.intp)

    @property
    def taught(self) -> set[str]:
        """The classes that have an example. One that is also `narrowed` is an example of each of those classes."""
        return {each for row, class_id in self.examples.items() for each in self.narrowed.get(row, (class_id,))}

    @property
    def teaching(self) -> object:
        """What the labels say, for a digest."""
        return [sorted(self.examples.items()), sorted(self.narrowed.items()), sorted(self.picked)]

    def only_classes_with_examples(self) -> "Task":
        """The task for a method that cannot learn a class from keywords."""
        taught = set(self.examples.values())
        if len(taught) < 2:
            found = f"{len(taught)} of its {len(self.classes)} categories {'has' if taught else 'have'} examples"
            remedy = "Label a few patents in each category, or use Instant, which also works from keywords."
            raise CannotTrain(self.node, f"{found}, and this method needs two.", remedy)
        return replace(self, classes=tuple(c for c in self.classes if c.id in taught), narrowed={})

    def among(self, rows: Rows) -> "Task":
        """The task with only these rows to learn from."""
        kept = set(rows.tolist())
        examples = {row: class_id for row, class_id in self.examples.items() if row in kept}
        return replace(self, examples=examples, unlabelled=np.intersect1d(self.unlabelled, rows, assume_unique=True))

    def without_examples(self, rows: Sequence[int]) -> "Task":
        """The same task with some examples' labels hidden, for cross-validation."""
        hidden = set(rows)
        kept = {row: class_id for row, class_id in self.examples.items() if row not in hidden}
        return replace(self, examples=kept, unlabelled=union_of(self.unlabelled, np.fromiter(hidden, np.intp)))


@dataclass(frozen=True, eq=False)
class Answers:
    """What the examples say of each class, as examples x classes. Where it is neither yes nor no, nobody has said."""

    rows: Rows  # in the corpus, ascending
    yes: Flags
    no: Flags
    likely: Flags  # under a parent that was named
    picked: Flags  # for each example, whether it may have been chosen for its categories

    @property
    def known(self) -> Flags:
        """Where there is an answer."""
        return self.yes | self.no

    def of_examples(self, kept: Flags) -> "Answers":
        """Some of the examples."""
        return Answers(self.rows[kept], self.yes[kept], self.no[kept], self.likely[kept], self.picked[kept])

    def of_classes(self, kept: Flags) -> "Answers":
        """Some of the classes."""
        return replace(self, yes=self.yes[:, kept], no=self.no[:, kept], likely=self.likely[:, kept])


@dataclass(frozen=True, eq=False)
class SetTask:
    """A yes or no for each class. All facets that take several share it, so that one can tell of another."""

    node: str  # a name for messages
    classes: tuple[Category, ...]
    facets: Rows  # each class's facet, by position
    corpus: Corpus
    answers: Answers
    unlabelled: Rows
    seed: int = 0
    twins: Mapping[int, int] = field(default_factory=dict)
    models_folder: Path | None = None

    @property
    def class_ids(self) -> tuple[str, ...]:
        """The order of probability columns."""
        return tuple(category.id for category in self.classes)

    @property
    def rows(self) -> Rows:
        """The rows to learn from, labelled or not."""
        return union_of(self.answers.rows, self.unlabelled)

    @property
    def teaching(self) -> object:
        """What the labels say, for a digest."""
        return [array.tobytes() for array in (self.facets, *vars(self.answers).values())]

    def only(self, kept: Flags) -> "SetTask":
        """The task with some of its classes."""
        classes = tuple(compress(self.classes, kept))
        return replace(self, classes=classes, facets=self.facets[kept], answers=self.answers.of_classes(kept))

    def only_classes_with_examples(self) -> "SetTask":
        """The task for a method that needs a yes and a no to learn a class."""
        taught = np.asarray(self.answers.yes.any(axis=0) & self.answers.no.any(axis=0))
        if not taught.any():
            problem = "no category has both an example that belongs in it and one that does not."
            remedy = "Label a few patents in each category, or use Instant, which also works from keywords."
            raise CannotTrain(self.node, problem, remedy)
        return self.only(taught)

    def among(self, rows: Rows) -> "SetTask":
        """The task with only these rows to learn from."""
        answers = self.answers.of_examples(np.isin(self.answers.rows, rows))
        return replace(self, answers=answers, unlabelled=np.intersect1d(self.unlabelled, rows, assume_unique=True))

    def as_choice(self) -> Task:
        """One choice among all the classes and none of them. An example is narrowed to those that it has."""
        answers, class_ids = self.answers, np.array(self.class_ids)
        examples, narrowed = {}, {}
        for row, yes, no, likely in zip(answers.rows.tolist(), answers.yes, answers.no, answers.likely, strict=True):
            if yes.any() or no.all():
                narrowed[row] = tuple(class_ids[yes].tolist()) or (NONE,)
                examples[row] = narrowed[row][0]
            elif likely.any():
                narrowed[row] = tuple(class_ids[likely].tolist())
        classes = (*self.classes, Category(NONE, BESIDE_THE_TREE[NONE]))
        unlabelled = np.setdiff1d(self.rows, list(examples))
        task = Task(self.node, classes, self.corpus, examples, unlabelled, self.seed, narrowed, self.twins)
        return replace(task, picked=frozenset(answers.rows[answers.picked].tolist()))

    def without_examples(self, rows: Sequence[int]) -> "SetTask":
        """The same task with some examples' labels hidden, for cross-validation."""
        kept = self.answers.of_examples(~np.isin(self.answers.rows, rows))
        return replace(self, answers=kept, unlabelled=np.setdiff1d(self.rows, kept.rows))


class Model(Protocol):
    """A fitted method. `classes` orders its columns, and omits any class that it could not learn."""

    classes: tuple[str, ...]
    report: Report

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. A row is all zero where the model abstains. Else, for a `Task`, it sums to 1."""

    def save(self, folder: Path) -> None:
        """Write safetensors and JSON into an empty folder. Parts that models share may go in sibling folders."""


class Trainer(Protocol):
    """Makes a method's models. It is usually the model's own class, with these two as class methods."""

    def fit(self, task: Any, settings: Any, progress: Progress = silent) -> Model:
        """Learn a `Task`, or as a `set_trainer` a `SetTask`, or raise `CannotTrain`."""

    def load(self, folder: Path) -> Model:
        """Read what `Model.save` wrote."""


@dataclass(frozen=True)
class Workload:
    """The size of a training, for a rough time. Flat mode has one task, and each task is fitted `fits` times."""

    device: Device
    patents: int
    examples: int
    tasks: int = 1
    fits: int = 1
    only_sets: bool = False  # whether every facet takes several categories
    check: Check | None = None  # the last of this device, with its measured speeds

    @property
    def counting_seconds(self) -> float:
        """The time of a method that only counts words or codes."""
        return self.patents / PATENTS_COUNTED_A_SECOND + self.fits * self.tasks * FIT_SECONDS


@dataclass(frozen=True)
class Method(Generic[Settings]):
    """A row of the method table. Its module must not import torch. Its settings are a frozen dataclass."""

    name: str
    label: str
    summary: str
    needs: tuple[Need, ...]
    presets: Mapping[Preset, Settings]
    trainer: Trainer | str  # a slow import is given as `module:Class` under this package, and waits until it is used
    uses_torch: Callable[[Settings], bool] = lambda settings: False
    seconds: Callable[[Settings, Workload], float] = lambda settings, work: work.counting_seconds  # with nothing cached
    encoders: Callable[[Settings], set[str]] = lambda settings: set()  # those whose embeddings it learns from
    set_trainer: Trainer | str | None = None  # for facets that take several categories
    advice: str = ""  # when it is worth running, as docs/methods/benchmarks.md bears out
    calibrated: bool = False  # whether its probabilities hold as they stand, so that they imply an F1

    @property
    def model(self) -> Trainer:
        """Fits and loads this method's models."""
        return pkgutil.resolve_name(f"{__package__}.{self.trainer}") if isinstance(self.trainer, str) else self.trainer

    @property
    def for_sets(self) -> "Method[Settings]":
        """This method as it learns a `SetTask`."""
        if not self.set_trainer:
            raise InputError(f"{self.label} gives a family exactly one category.")
        return replace(self, trainer=self.set_trainer)

    @property
    def reads_examples(self) -> bool:
        """Whether it learns from labels at all."""
        return any("examples" in need for need in self.needs)

    def settings(self, preset: Preset = "quick", changes: Mapping[str, object] | None = None) -> Settings:
        """A preset with some values changed. Values may be given as text, as on the command line."""
        return with_changes(self.presets[preset], changes or {}, self.label)


class MethodTable(dict[str, Method[Any]]):
    """Methods by name."""

    def __missing__(self, name: str) -> Method[Any]:
        raise InputError(f"There is no method “{name}”. The methods are {', '.join(self)}.")


def offered(title: str, description: str, least: float | None = None, most: float | None = None) -> msgspec.Meta:
    """Annotates a setting that the Methods page offers, with the range that a number must lie in."""
    return msgspec.Meta(title=title, description=description, ge=least, le=most)


def in_every_preset(settings: Settings) -> dict[Preset, Settings]:
    """The presets of a method that has one level of effort."""
    return dict.fromkeys(get_args(Preset), settings)


def with_changes(base: Settings, changes: Mapping[str, object], owner: str) -> Settings:
    """Settings with some values changed and checked. `owner` is whose they are, for messages."""
    values = msgspec.to_builtins(base)
    if unknown := sorted(set(changes) - set(values)):
        raise InputError(f"{owner} has no setting “{unknown[0]}”. It has: {', '.join(values) or 'none'}.")
    try:
        return msgspec.convert({**values, **changes}, type(base), strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A setting of {owner} cannot be used: {error}.") from error
