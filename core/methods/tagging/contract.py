"""What a tagger is asked to learn, and what every tagging model offers."""

import pkgutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...domain.codes import LEVEL_NAMES, Level, code_matrix, codes_at
from ...domain.errors import InputError
from ...domain.patents import Patent, Scheme, is_foreign
from ...domain.progress import Progress, silent
from ...domain.wording import counted, listed
from ...features.terms import sections_of
from ...storage.arrays import Arrays, read_arrays, write_arrays
from ..contract import with_changes

LEAST_FAMILIES = 20
MOST_FAMILIES = 200_000
LEAST_PER_CODE = 3

Scores = NDArray[np.float32]
Settings = TypeVar("Settings")

Manifest = TypeVar("Manifest")

MANIFEST_FILE = "tag-model.json"
_ARRAYS_FILE = "tag-model.safetensors"


@dataclass(frozen=True)
class TaggingTask:
    """Patents, one a family, that have a text and codes. `codes` are those to learn, in the order of the scores."""

    patents: Sequence[Patent]
    scheme: Scheme
    level: Level
    codes: tuple[str, ...]
    titles: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0

    @cached_property
    def code_lists(self) -> list[tuple[str, ...]]:
        """Each patent's codes at the lesson's level, those too that are too rare to learn."""
        return [codes_at(patent, self.scheme, self.level) for patent in self.patents]

    @cached_property
    def truth(self) -> csr_array:
        """Patents by `codes`."""
        return code_matrix(self.code_lists, self.codes)

    def part(self, rows: Sequence[int]) -> "TaggingTask":
        """The same codes, taught by some of the patents."""
        return replace(self, patents=[self.patents[row] for row in rows])


def has_text(patent: Patent) -> bool:
    """Whether there is anything for a tagger to read."""
    return bool(sections_of(patent))


def in_other_language(patent: Patent) -> bool:
    """Whether the first text after the title, or else the title, is not in English."""
    return is_foreign(patent.abstract or patent.claims or patent.description or patent.title)


def prepare_task(families: Sequence[Patent], scheme: Scheme, level: Level) -> tuple[TaggingTask, list[str]]:
    """Keep the families and codes that can teach, and say what was left out. Too little is an `InputError`."""
    name = f"{scheme.upper()} {LEVEL_NAMES[level]}"
    coded = [patent for patent in families if codes_at(patent, scheme, level)]
    if not coded:
        raise InputError(_why_no_codes(families, scheme, level))
    usable = [patent for patent in coded if has_text(patent)]
    if not LEAST_FAMILIES <= len(usable) <= MOST_FAMILIES:
        raise InputError(
            f"A tagger learns from {LEAST_FAMILIES} to {MOST_FAMILIES:,} families that have both a text and a {name}, "
            f"and there {'is' if len(usable) == 1 else 'are'} {len(usable):,}."
        )
    counts = Counter(code for patent in usable for code in codes_at(patent, scheme, level))
    codes = tuple(sorted(code for code, count in counts.items() if count >= LEAST_PER_CODE))
    if len(codes) < 2:
        raise InputError(
            f"A tagger needs two codes with {LEAST_PER_CODE} families each, and at the level of the {name} "
            f"{f'only {codes[0]}' if codes else 'no code'} has that many. Choose another level, or add patents."
        )
    notes = [
        f"Left out {counted(number, 'family', 'families')} without {lack}."
        for number, lack in ((len(families) - len(coded), f"any {name}"), (len(coded) - len(usable), "a text"))
        if number
    ]
    if rare := sorted(counts.keys() - set(codes)):
        notes.append(
            f"Too few families (under {LEAST_PER_CODE}) to learn {counted(len(rare), 'code')}, "
            f"which will never be predicted: {listed(rare, 8)}."
        )
    return TaggingTask(usable, scheme, level, codes), notes


def _why_no_codes(families: Sequence[Patent], scheme: Scheme, level: Level) -> str:
    other: Scheme = "ipc" if scheme == "cpc" else "cpc"
    if any(codes_at(patent, scheme, "section") for patent in families):
        return f"No {scheme.upper()} code here goes down to the {LEVEL_NAMES[level]}. Choose a higher level."
    lack = f"None of these patents has {scheme.upper()} codes to learn from."
    if any(codes_at(patent, other, "section") for patent in families):
        return f"{lack} Some have {other.upper()} codes: choose that scheme."
    if any(getattr(patent, scheme) for patent in families):
        return f"{lack} Predicted codes do not count."
    return f"{lack} Use an export with a column of codes, or USPTO weekly files."


class TagModel(Protocol):
    """A fitted model. A patent's scores do not depend on the patents beside it, and never on its own codes."""

    @classmethod
    def fit(cls, task: TaggingTask, settings: Any, progress: Progress = silent) -> Self:
        """Learn the lesson."""

    def scores(self, patents: Sequence[Patent], progress: Progress = silent) -> Scores:
        """Patents by the lesson's codes, each from 0 to 1."""

    def save(self, folder: Path) -> None:
        """Write safetensors and JSON into a folder."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""


@dataclass(frozen=True)
class ModelKind(Generic[Settings]):
    """A model as the dashboard knows it, without importing torch. Its settings are a frozen dataclass."""

    name: str
    label: str
    summary: str
    defaults: Settings
    model_path: str  # `module:Class` under this package, imported on first use
    scores_with_torch: Callable[[Settings], bool] = lambda settings: False
    trains_encoder: bool = False  # then it is trained only once, and its folder is an encoder too

    @property
    def model(self) -> type[TagModel]:
        """The class that fits and loads it."""
        model: type[TagModel] = pkgutil.resolve_name(f"{__package__}.{self.model_path}")
        return model

    def settings(self, changes: Mapping[str, object]) -> Settings:
        """The defaults with some values changed, which may be given as text."""
        return with_changes(self.defaults, changes, self.label)


def save_arrays(folder: Path, manifest: object, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write both."""
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    write_arrays(folder / _ARRAYS_FILE, arrays)


def load_arrays(folder: Path, kind: type[Manifest]) -> tuple[Manifest, Arrays]:
    """Read what `save_arrays` wrote."""
    manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=kind)
    return manifest, read_arrays(folder / _ARRAYS_FILE)


def packed(name: str, matrix: csr_array) -> Arrays:
    """A sparse matrix as arrays."""
    return {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")}


def unpacked(name: str, arrays: Arrays) -> csr_array:
    """Undo `packed`. The indices are checked, because a project file may come from anywhere."""
    data, indices, starts, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = csr_array((data, indices, starts), shape=tuple(shape))
    matrix.check_format()
    return matrix
