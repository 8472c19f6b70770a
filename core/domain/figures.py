"""A patent figure, its pictures and the name of its concept."""

from dataclasses import dataclass, field

from .errors import InputError

MAX_CONCEPT_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Figure:
    """One drawing. `page` counts from 1 in a file of several pages, and is otherwise 0."""

    id: str
    digest: str  # of the picture alone
    file: str
    page: int = 0
    caption: str = ""
    patent: str = ""
    family: str = ""
    caption_is_guess: bool = False
    synthetic: bool = False

    @property
    def name(self) -> str:
        """Its name in messages."""
        return f"{self.file}, page {self.page}" if self.page else self.file


@dataclass(frozen=True)
class Drawing:
    """A figure with its pictures as PNG, and its concept if it came with one."""

    figure: Figure
    image: bytes = field(repr=False)
    thumbnail: bytes = field(repr=False)
    concept: str = ""


@dataclass(frozen=True)
class Remark:
    """Why a file, page, row or patent gave no figure."""

    name: str
    reason: str


def concept_name(text: str) -> str:
    """A concept as it is stored."""
    if len(name := " ".join(text.split())) > MAX_CONCEPT_LENGTH:
        raise InputError(f"A concept's name can have at most {MAX_CONCEPT_LENGTH} characters: “{name[:40]}…”.")
    return name
