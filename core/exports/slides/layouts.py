"""Choosing a template's layouts by what they hold, whatever they are called, and finding the room on them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER

from ...domain.errors import InputError
from .artwork import EMU, Artwork
from .box import Box
from .text import Font, Line
from .theme import Theme, contrast

LEAST_ROOM = Box(0, 0, 6, 3)
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
_BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.SUBTITLE)
_FOOT = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_INSETS = {"lIns": 0.1, "tIns": 0.05, "rIns": 0.1, "bIns": 0.05}  # PowerPoint's defaults
_MARGIN = 0.3
_LEGIBLE = 2.5  # the contrast below which a placeholder's own colour is not kept


class Placeholder:
    """A layout's placeholder, with what it inherits from the master."""

    def __init__(self, shape: Any, artwork: Artwork) -> None:
        self.shape, self.kind, self._artwork = shape, shape.placeholder_format.type, artwork
        kinds: tuple[PP_PLACEHOLDER, ...] = next(
            (kinds for kinds in (_TITLES, _BODIES) if self.kind in kinds), (self.kind,)
        )
        self._chain = [shape, *(it for it in artwork.master.placeholders if it.placeholder_format.type in kinds)][:2]
        self._style = "titleStyle" if kinds == _TITLES else "bodyStyle" if kinds == _BODIES else "otherStyle"
        self.given = artwork.box(shape)
        self.box = artwork.clear(self.given) if self.kind not in _FOOT else self.given

    @cached_property
    def inner(self) -> Box:
        """The room for text."""
        stated = (self._inherited(f"a:bodyPr/@{name}") or [usual * EMU] for name, usual in _INSETS.items())
        return self.box.inset(*(int(values[0]) / self._artwork.unit for values in stated))

    @cached_property
    def size(self) -> float:
        """Of its letters."""
        return (
            int(self._letters("@sz", None) or (*self._inherited("a:p/a:r/a:rPr/@sz"), 1800)[0])
            / 100
            * EMU
            / self._artwork.unit
        )

    @cached_property
    def passes_on_size(self) -> bool:
        """Whether a slide inherits `size`. LibreOffice states it only for the prompt."""
        return bool(self._letters("@sz", None))

    @cached_property
    def passes_on_place(self) -> bool:
        """Whether a slide inherits `box`. It does not if the box was cut, or if the index names another placeholder."""
        shape, indexes = self.shape, [it.placeholder_format.idx for it in self._artwork.layout.placeholders]
        is_whole = abs(self.box.area * self._artwork.unit**2 / ((shape.width or 1) * (shape.height or 1)) - 1) < 1e-3
        return is_whole and indexes.count(shape.placeholder_format.idx) == 1

    @cached_property
    def font(self) -> Font:
        """Its font."""
        return Font(self._artwork.font(self._letters("a:latin/@typeface", "+mn-lt")))

    def as_shown(self, line: Line) -> Line:
        """A line as it looks here, for measuring it."""
        is_upper, is_bold = self._emphasis
        return replace(line, text=line.text.upper() if is_upper else line.text, bold=is_bold)

    @cached_property
    def _emphasis(self) -> tuple[bool, bool]:
        return self._letters("@cap", "none") != "none", self._letters("@b", "0") in ("1", "true")

    @cached_property
    def theme_if_illegible(self) -> Theme | None:
        """The colours to write in, if it has none or its own does not show on what is behind it."""
        if self._inherited("../p:spPr/a:solidFill"):
            return None
        artwork, own = self._artwork, self._letters("a:solidFill/*", None)
        behind = artwork.background(self.box)
        return Theme(artwork.scheme, behind) if own is None or contrast(artwork.rgb(own), behind) < _LEGIBLE else None

    def _letters(self, path: str, default: str | None) -> Any:
        path = f"a:lvl1pPr/a:defRPr/{path}"
        styled = self._artwork.master.element.xpath(f"p:txStyles/p:{self._style}/{path}")
        return (*self._inherited(f"a:lstStyle/{path}"), *styled, default)[0]

    def _inherited(self, path: str) -> list[Any]:
        return [found for shape in self._chain for found in shape.element.xpath(f"p:txBody/{path}")]


class Layout:
    """A layout's placeholders, and its room and colours for everything else."""

    def __init__(self, presentation: Any, layout: Any) -> None:
        self.source, self.artwork = layout, Artwork(presentation, layout)
        every = (Placeholder(shape, self.artwork) for shape in layout.placeholders)
        self.placeholders = [it for it in every if it.given.width > 0.1 and it.given.height > 0.05]
        masters = (Placeholder(it, self.artwork) for it in self.artwork.master.placeholders)
        self._masters = [it for it in masters if it.given.area]
        self.borrows_title = not self.placeholder(*_TITLES)
        if self.borrows_title:
            self.placeholders += [it for it in self._masters if it.kind in _TITLES]
        self.content = [it for it in self.placeholders if it.kind not in (*_TITLES, *_FOOT)]
        self.font = Font(self.artwork.font("+mn-lt"))

    def placeholder(self, *kinds: PP_PLACEHOLDER) -> Placeholder | None:
        """The largest placeholder of the first of these kinds that it has."""
        found = (it for it in self.placeholders if it.kind in kinds)
        return min(found, key=lambda it: (kinds.index(it.kind), -it.box.area), default=None)

    @cached_property
    def title(self) -> Placeholder:
        """Only layouts that have one are chosen."""
        return next(it for it in self.placeholders if it.kind in _TITLES)

    @property
    def subtitle(self) -> Placeholder | None:
        """Where a cover's details go."""
        return self.placeholder(PP_PLACEHOLDER.SUBTITLE, PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)

    @property
    def likeness_to_a_cover(self) -> int:
        """How many of the signs of a title slide it has."""
        kinds = (PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.SUBTITLE)
        return sum((self.source.element.get("type") == "title", *(bool(self.placeholder(kind)) for kind in kinds)))

    @cached_property
    def room(self) -> Box:
        """Below the title, above the footer, within the template's margins, and clear of its artwork."""
        artwork, title, slide = self.artwork, self.title, self.artwork.slide
        masters = [it for it in self._masters if it.kind in _BODIES]
        bodies = [it for it in self.content if it.box.area > slide.area / 5] or masters or [title]
        left, right = min(it.inner.left for it in bodies), max(it.inner.right for it in bodies)
        feet = [it.box.top - 0.05 for it in self.placeholders if it.kind in _FOOT and it.box.top > slide.height * 0.7]
        lowest = max(it.given.bottom for it in bodies) + 0.1 if bodies != [title] else slide.bottom
        room = Box.between(left, title.box.bottom + 0.05, right, min([*feet, lowest]))
        return artwork.clear(room.shared_with(slide.inset(_MARGIN, 0, _MARGIN, _MARGIN)))

    @cached_property
    def theme(self) -> Theme:
        """The colours that suit the background of the `room`."""
        return Theme(self.artwork.scheme, self.artwork.background(self.room if self.room.area else self.title.box))


def choose_layouts(presentation: Any, in_use: Sequence[Any]) -> tuple[Layout, Layout]:
    """The layouts for the cover and for every other slide. Of two that suit alike, the template's first is taken.

    `in_use` has the master's part for each of the template's own slides.
    """
    every = [Layout(presentation, layout) for master in presentation.slide_masters for layout in master.slide_layouts]
    titled = [layout for layout in every if layout.placeholder(*_TITLES)]
    roomy = [it for it in titled if it.room.width >= LEAST_ROOM.width and it.room.height >= LEAST_ROOM.height]
    if not roomy:
        raise InputError(
            f"The template has no layout with a title and {LEAST_ROOM.width} by {LEAST_ROOM.height} inches of room "
            "below it. Add a Title Only layout in PowerPoint, under View > Slide Master."
        )
    most = max(layout.room.area for layout in roomy)

    def unsuitability(layout: Layout) -> tuple[int, ...]:
        is_small, is_unused = layout.room.area < 0.6 * most, layout.artwork.master.part not in (in_use[1:] or in_use)
        is_title_only = layout.source.element.get("type") == "titleOnly"
        shortage = int(4 * (1 - layout.room.area / most))
        return (
            layout.likeness_to_a_cover,
            is_small,
            is_unused,
            layout.borrows_title,
            shortage,
            len(layout.content),
            not is_title_only,
        )

    def suitability_as_cover(layout: Layout) -> tuple[int, ...]:
        is_used = layout.artwork.master.part in in_use[:1]
        return bool(layout.likeness_to_a_cover), is_used, layout.likeness_to_a_cover, not layout.borrows_title

    cover, page = max(titled, key=suitability_as_cover), min(roomy, key=unsuitability)
    for layout in {it for it in (cover, page) if it.borrows_title}:
        layout.source.shapes._spTree.add_placeholder(1000, "Title", PP_PLACEHOLDER.TITLE, "horz", "full", 0)
    return cover, page
