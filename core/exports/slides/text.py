"""Paragraphs, and the room that they take. PowerPoint only fits text itself once somebody edits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from unicodedata import east_asian_width, normalize

from ...readers.tables.writing import printable
from .box import Box
from .theme import INK, Colour

SMALLEST = 9  # points
NUMBERED = "1."
_LINE_HEIGHT, _EAST_ASIAN_LINE_HEIGHT = 1.2, 1.45  # over the size
_BOLD = 1.1
_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7a3\uff01-\uff60"
_WORD = re.compile(
    f"[{_EAST_ASIAN}] *|[^ {_EAST_ASIAN}]+? *(?:(?<=[a-z]-)(?=[a-zA-Z])|(?<= )(?! )|(?=[{_EAST_ASIAN}])|$)"
)
# Arial's letters by their widths, in thousandths of its size.
_LETTERS = {
    222: "'’ijl",
    278: " !,./:;I[]ft·",
    333: '()-r“”"',
    500: "*Jcksvxyz",
    556: "#$0123456789?L_abdeghnopqu–",
    611: "+<=>FTZ×",
    667: "&ABEKPSVXY",
    722: "CDHNRUw",
    778: "GOQ",
    833: "Mm",
    1000: "%W@—…→↓",
}
_WIDTHS = {letter: width / 1000 for width, letters in _LETTERS.items() for letter in letters}
_AS_WIDE_AS_ARIAL = ("Arial", "Helvetica", "Liberation Sans")


@dataclass(frozen=True)
class Line:
    """A paragraph. `size` and `before`, the space above it, are in points."""

    text: str
    size: float = 12
    colour: Colour = INK
    bold: bool = False
    before: float = 0
    bullet: str = ""  # a character, or `NUMBERED`
    bullet_colour: Colour = INK
    first_number: int = 1  # of its list
    level: int = 0  # how far a bullet is indented

    @property
    def bullet_width(self) -> float:
        """The room for its bullet."""
        return self.size / 72 * (2 if self.bullet == NUMBERED else 1.2 if self.bullet else 0)

    @property
    def indent(self) -> float:
        """Where its text starts."""
        return self.bullet_width * (1 + min(self.level, 4))

    @property
    def row_height(self) -> float:
        """The height of each row that it wraps into."""
        return self.size / 72 * (_EAST_ASIAN_LINE_HEIGHT if re.search(f"[{_EAST_ASIAN}]", self.text) else _LINE_HEIGHT)

    def scaled(self, scale: float) -> "Line":
        """The same in smaller letters, though never too small to read."""
        return replace(self, size=max(SMALLEST, round(2 * self.size * scale) / 2), before=self.before * scale)


@dataclass(frozen=True)
class Font:
    """Measures text. A font that is unknown, or that a viewer may lack, counts as being as wide as Verdana."""

    name: str

    def width(self, line: Line) -> float:
        """A line's width, unwrapped."""
        return self._width(printable(line.text), line)

    def widest_word(self, line: Line) -> float:
        """The least width at which no word is broken."""
        return max((self._width(word.rstrip(), line) for word in _words(line.text)), default=0)

    def wrapped(self, line: Line, width: float) -> list[str]:
        """The rows that a line breaks into, each with its trailing space."""
        rows, used, width = [""], 0.0, width - line.indent
        for word in _words(line.text):
            is_broken = self._width(word.rstrip(), line) > width
            for position, piece in enumerate(word if is_broken else [word]):
                if used and ((is_broken and not position) or used + self._width(piece.rstrip(), line) > width):
                    rows.append("")
                    used = 0
                rows[-1] += piece
                used += self._width(piece, line)
        return rows

    def height(self, lines: Sequence[Line], width: float) -> float:
        """The height of some paragraphs, once wrapped."""
        spaces = sum(line.before for line in lines[1:]) / 72
        return spaces + sum(_height(self, line, width) for line in lines)

    def fitted(self, lines: Sequence[Line], box: Box, least: float = 0.4) -> list[Line] | None:
        """Paragraphs in the largest letters that fit a box, down to the `least` share of their size."""
        tries = ([line.scaled(step / 20) for line in lines] for step in range(20, round(20 * least) - 1, -1))
        return next((tried for tried in tries if self.height(tried, box.width) <= box.height + 1e-6), None)

    def flowed(self, lines: Sequence[Line], box: Box) -> Iterator[list[Line]]:
        """Paragraphs in as many boxfuls as they need. Only one that is taller than the box is divided."""
        boxful: list[Line] = []
        for line in lines:
            rows, most = self.wrapped(line, box.width), max(1, int(box.height / line.row_height))
            for start in range(0, len(rows), most):
                piece = replace(line, text="".join(rows[start : start + most]))
                if boxful and self.height([*boxful, piece], box.width) > box.height:
                    yield boxful
                    boxful = []
                boxful.append(piece)
        yield boxful

    def _width(self, text: str, line: Line) -> float:
        widening = (1.02 if self.name in _AS_WIDE_AS_ARIAL else 1.17) * (_BOLD if line.bold else 1)
        return _ems(text) * widening * line.size / 72


@lru_cache(maxsize=10_000)
def _height(font: Font, line: Line, width: float) -> float:
    """Fitting a table measures each cell many times."""
    return len(font.wrapped(line, width)) * line.row_height


def _words(text: str) -> list[str]:
    return _WORD.findall(printable(text))


@lru_cache(maxsize=20_000)
def _ems(text: str) -> float:
    return sum(
        1 if east_asian_width(letter) in "WF" else _WIDTHS.get(normalize("NFD", letter)[0], 0.7) for letter in text
    )
