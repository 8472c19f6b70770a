"""A deck on a template: its cover, and the title, notes, panel and footer around each slide's chart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import IO, Any, NamedTuple, TypeVar

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from ...readers.tables.writing import clipped
from .box import Box
from .canvas import Canvas, describe
from .layouts import Layout
from .text import SMALLEST, Line
from .theme import HEADING, MUTED, PALE

LARGEST_TITLE = 24  # a finding is a sentence, where most templates expect a few words
PANEL_SHARES = (0.25, 0.34)  # of the width
PADDING, GAP = 0.16, 0.25
NUMBER_WIDTH = 0.5
# Each font, and the runs of characters that call for it. Japanese shares Chinese characters, but mixes them with kana.
EAST_ASIAN_FONTS = {
    "Microsoft YaHei": "[\u4e00-\u9fff]{3}",
    "Yu Gothic": "[\u3040-\u30ff]",
    "Malgun Gothic": "[\uac00-\ud7a3]{2}",
}
Part = TypeVar("Part")


class Template(NamedTuple):
    """A presentation without slides, and its layouts for the cover and for the rest."""

    file: Any
    cover: Layout
    page: Layout


class Deck:
    """A presentation that is being written."""

    def __init__(self, template: Template, title: str) -> None:
        self.file, self.layout, self._cover, self.title = template.file, template.page, template.cover, title

    def cover(self, title: str, lines: Sequence[Line]) -> Canvas:
        """Add the title slide. Its `room` is the layout's place for a picture, if that is clear of the text."""
        layout, canvas = self._cover, Canvas(self.file, self._cover)
        canvas.fill(layout.title, [Line(title, layout.title.size)])
        subtitle = layout.subtitle
        if subtitle and not subtitle.box.shared_with(layout.title.box.inset(*[0.1] * 4)).area:
            # Its longest lines go last, and are dropped first.
            while len(lines) > 1 and not subtitle.font.fitted([*map(subtitle.as_shown, lines)], subtitle.inner):
                lines = lines[:-1]
            canvas.fill(subtitle, lines)
        elif layout.room.height > 0.5:
            canvas.text(lines, layout.room.inset(top=0.1))
        picture, texts = layout.placeholder(PP_PLACEHOLDER.PICTURE), [it.box for it in (layout.title, subtitle) if it]
        is_free = picture and not any(picture.box.shared_with(box).area for box in texts)
        canvas.room = picture.box if picture and is_free else Box(0, 0, 0, 0)
        return canvas

    def slide(self, title: str) -> Canvas:
        """Add a slide with its title, footer and number."""
        layout, canvas = self.layout, Canvas(self.file, self.layout)
        two_rows = int(layout.title.inner.height * 72 / 2.4)
        canvas.fill(
            layout.title,
            [Line(title, min(layout.title.size, LARGEST_TITLE, int(2 * layout.room.width), max(16, two_rows)))],
        )
        if footer := layout.placeholder(PP_PLACEHOLDER.FOOTER):
            own = footer.shape.text_frame.text.strip()  # such as the firm's name, unless it is only a prompt
            line = Line(
                self.title if re.fullmatch(r"(?i)|<.*>|.*\bfooter\b.*", own) else own, max(SMALLEST, footer.size)
            )
            if line.text == own or footer.font.fitted([footer.as_shown(line)], footer.inner):
                canvas.fill(footer, [line])
        self._add_number(canvas)
        return canvas

    @cached_property
    def number_box(self) -> Box | None:
        """Where a slide's number goes, if the template has no place for it."""
        layout, room = self.layout, self.layout.room
        is_drawn = any(shape.element.xpath(".//a:fld[@type='slidenum']") for shape, _ in layout.artwork.shapes)
        if is_drawn or layout.placeholder(PP_PLACEHOLDER.SLIDE_NUMBER):
            return None
        return room.inset(left=room.width - NUMBER_WIDTH, top=room.height - 0.16)

    def save(self, out: IO[bytes]) -> None:
        """Write the file. A theme without an East Asian font gets one for the text, or the viewer's language picks."""
        about = self.file.core_properties
        about.title, about.author, about.last_modified_by = clipped(self.title, 255), "Patent Grove", "Patent Grove"
        about.created = about.modified = datetime.now(UTC)
        parts = self.file.part.package.iter_parts()
        text = "".join(part.blob.decode() for part in parts if re.match(r"/ppt/(slides|charts)/.*xml$", part.partname))
        font = max(EAST_ASIAN_FONTS, key=lambda name: len(re.findall(EAST_ASIAN_FONTS[name], text)))
        theme = self.layout.artwork.master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme._blob = theme.blob.replace(b'<a:ea typeface=""/>', f'<a:ea typeface="{font}"/>'.encode())
        self.file.save(out)

    def _add_number(self, canvas: Canvas) -> None:
        line = Line(str(len(self.file.slides)), SMALLEST, MUTED)
        if placeholder := self.layout.placeholder(PP_PLACEHOLDER.SLIDE_NUMBER):
            shape = canvas.fill(placeholder, [replace(line, size=max(SMALLEST, placeholder.size))])
        elif box := self.number_box:
            shape = canvas.text([line], box, MSO_ANCHOR.BOTTOM, PP_ALIGN.RIGHT)
        else:
            return
        (run,) = shape.element.xpath(".//a:r")
        number = parse_xml(f'<a:fld {nsdecls("a")} id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum"/>')
        number.extend(run)
        run.getparent().replace(run, number)


@dataclass(frozen=True)
class Topic:
    """The words around one chart or table, on as many slides as that takes."""

    deck: Deck
    title: str
    source: str
    commentary: str = ""
    subtitle: str = ""
    caveat: str = ""
    remarks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    panel_above: bool = False  # for a table that needs the whole width
    filters: str = ""  # those of an added slide, without which its title would mislead

    @property
    def room(self) -> Box:
        """For the chart on the first slide. Later slides have at least as much."""
        body, (lines, box, _) = self.body, self._panel
        if not lines:
            return body
        return body.inset(top=box.height + GAP / 2) if self.panel_above else body.inset(right=box.width + GAP)

    def slides(self, parts: Sequence[Part]) -> Iterator[tuple[Canvas, Part]]:
        """A slide for each part. Text that is too long for the panel follows them."""
        beside, box, after = self._panel
        for number, part in enumerate(parts, 1):
            counter = f" ({number} of {len(parts)})" * (len(parts) > 1)
            canvas = self._slide(self.title + " (continued)" * (number > 1), counter)
            canvas.room = self.body
            if beside and number == 1:
                describe(canvas.panel(beside, box, PALE, PADDING), "Commentary")
                canvas.room = self.room
            yield canvas, part
        self.add_text_slides(after)

    def slide(self) -> Iterator[Canvas]:
        """`slides` for what takes only one."""
        return (canvas for canvas, _ in self.slides([None]))

    def add_text_slides(self, lines: Sequence[Line]) -> None:
        """Continue the topic with nothing but text."""
        plain = replace(self, subtitle="", caveat="")
        room = plain.body
        for boxful in self.deck.layout.font.flowed(lines, room) if lines else ():
            describe(plain._slide(f"{self.title} (continued)").text(boxful, room), "Commentary")

    @property
    def paragraphs(self) -> list[Line]:
        """The commentary."""
        return [Line(text.strip(), 13, before=8) for text in self.commentary.splitlines() if text.strip()]

    def _slide(self, title: str, counter: str = "") -> Canvas:
        canvas, (heading, above), (notes, below) = self.deck.slide(title), self._heading(counter), self._notes()
        if self.subtitle:
            describe(canvas.text(heading, above), "Subtitle")
        if notes:
            describe(canvas.text(notes, below, MSO_ANCHOR.BOTTOM), "Notes and source")
        return canvas

    def _heading(self, counter: str = " (00 of 00)") -> tuple[list[Line], Box]:
        room, font = self.deck.layout.room, self.deck.layout.font
        size = 13 if room.width > 10 else 11
        subtitle = ". ".join(filter(None, (self.subtitle, self.filters)))
        height = font.height([Line(f"{subtitle} (00 of 00)", size)], room.width) * bool(self.subtitle)
        return [Line(subtitle + counter, size, MUTED)], room._replace(height=min(height, room.height / 6))

    def _notes(self) -> tuple[list[Line], Box]:
        room = self.deck.layout.room.inset(right=NUMBER_WIDTH * bool(self.deck.number_box))
        lines = [Line(text, SMALLEST, MUTED, before=2) for text in (self.caveat.strip(), self.source) if text]
        height = min(max(0.16, self.deck.layout.font.height(lines, room.width)), room.height / 3)
        return lines, room.inset(top=room.height - height)

    @cached_property
    def body(self) -> Box:
        """Between the subtitle and the notes."""
        room = self.deck.layout.room
        return Box.between(room.left, self._heading()[1].bottom + 0.14, room.right, self._notes()[1].top - 0.08)

    @cached_property
    def _panel(self) -> tuple[list[Line], Box, list[Line]]:
        """The text that goes with the chart, its place, and the text for which there is no room."""
        remarks: list[Line] = []
        for heading, entries in self.remarks.items():
            remarks += [Line(heading, 13, HEADING, bold=True, before=14), *(Line(it, 12, before=5) for it in entries)]
        body, own, font = self.body, self.paragraphs, self.deck.layout.font
        places = [body.inset(left=(1 - share) * body.width) for share in PANEL_SHARES]
        if self.panel_above:
            places = [body._replace(height=PANEL_SHARES[-1] * body.height)]
        for beside, after in ((own + remarks, []), (own, remarks), (remarks, own)):
            for place in places if beside else ():
                if fitted := font.fitted(beside, inner := place.inset(*[PADDING] * 4), least=0.8):
                    height = min(place.height, font.height(fitted, inner.width) + 2 * PADDING + 0.01)
                    return fitted, place._replace(height=height), after
        return [], body, own + remarks

    @property
    def has_text_left_over(self) -> bool:
        """Whether some is too long for the panel."""
        return bool(self._panel[2])
