"""Drawing text and shapes on one slide, in its layout's colours and font."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from html import escape
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu, Length

from ...readers.tables.writing import clipped, printable
from .box import Box
from .layouts import Layout, Placeholder
from .text import NUMBERED, SMALLEST, Font, Line
from .theme import INK, Colour

_NAMESPACES = nsdecls("a", "c")


class Canvas:
    """A new slide. `room` is what is still free on it."""

    def __init__(self, file: Any, layout: Layout) -> None:
        relation, self.slide = file.part.add_slide(layout.source)  # `slides.add_slide` would add empty placeholders
        file.element.sldIdLst.add_sldId(relation)
        self.theme, self.font, self.room = layout.theme, layout.font, layout.room
        self.shapes, self._unit = self.slide.shapes, layout.artwork.unit
        self.shapes.turbo_add_enabled = True  # or else each new shape would search all for a free id
        for mapping in layout.source.element.xpath("p:clrMapOvr[a:overrideClrMapping]"):
            self.slide.element.replace(self.slide.element.find("{*}clrMapOvr"), deepcopy(mapping))

    def length(self, inches: float) -> Length:
        """As python-pptx takes it."""
        return Emu(round(inches * self._unit))

    def fill(self, placeholder: Placeholder, lines: Sequence[Line]) -> Any:
        """Write in a placeholder, in the template's font and colour, and as near its size as the text allows."""
        self.shapes.clone_placeholder(placeholder.shape)
        shape = self.shapes[-1]
        if not placeholder.passes_on_place:
            shape.left, shape.top, shape.width, shape.height = map(self.length, placeholder.box)
        shape.text_frame.word_wrap = True
        fitted = _cut_to_fit(placeholder.font, [placeholder.as_shown(line) for line in lines], placeholder.inner)
        for paragraph, line, shown in zip(_paragraphs(shape.text_frame, len(lines)), lines, fitted, strict=True):
            run = paragraph.add_run()
            run.text = printable(line.text if shown.text == placeholder.as_shown(line).text else shown.text)
            if shown.size != placeholder.size or not placeholder.passes_on_size:
                run.font.size = self.length(shown.size / 72)
            if theme := placeholder.theme_if_illegible:
                theme.set(run.font.color, INK)
            if len(lines) > 1:
                paragraph.space_before, paragraph.space_after = self.length(shown.before / 72), Emu(0)
                paragraph._p.pPr.attrib.update({"marL": "0", "indent": "0"})
                paragraph._p.pPr.extend(elements("<a:buNone/>"))
        return shape

    def text(
        self, lines: Sequence[Line], box: Box, anchor: MSO_ANCHOR = MSO_ANCHOR.TOP, align: PP_ALIGN = PP_ALIGN.LEFT
    ) -> Any:
        """Add a text box, in smaller letters if need be."""
        shape = self.shapes.add_textbox(*map(self.length, box))
        self._write_in(shape, _cut_to_fit(self.font, lines, box), 0, anchor, align)
        return shape

    def panel(self, lines: Sequence[Line], box: Box, colour: Colour, padding: float) -> Any:
        """Add text on a ground of its own."""
        shape = self.block(box, colour)
        lines = _cut_to_fit(self.font, lines, box.inset(*[padding] * 4))
        self._write_in(shape, lines, padding, MSO_ANCHOR.TOP, PP_ALIGN.LEFT)
        return shape

    def block(self, box: Box, colour: Colour, form: MSO_SHAPE = MSO_SHAPE.RECTANGLE) -> Any:
        """Add a flat shape with no outline."""
        shape = self.shapes.add_shape(form, *map(self.length, box))
        shape.element.spPr.extend(elements(f"{self.theme.solid(colour)}<a:ln><a:noFill/></a:ln>"))
        shape.element.remove(shape.element.find("{*}style"))  # the theme's shadow
        return shape

    @contextmanager
    def group(self, name: str, description: str = "") -> Iterator[None]:
        """Group what is drawn meanwhile. Adding to a group instead would go over all its shapes each time."""
        before = len(self.shapes)
        yield
        shapes = list(self.shapes)[before:]
        group = self.shapes.add_group_shape([shape for shape in shapes if not shape.rotation])
        group.element.extend(shape.element for shape in shapes if shape.rotation)  # it would measure them unturned
        describe(group, name, description)
        self.shapes.turbo_add_enabled = True  # counts again, because a group finds its own id

    def paragraphs(self, lines: Sequence[Line], align: PP_ALIGN = PP_ALIGN.LEFT) -> str:
        """Paragraphs as DrawingML, which is ten times quicker than python-pptx's setters."""
        return "".join(self._paragraph(line, align, is_first=not at) for at, line in enumerate(lines))

    def set_font(self, font: Any, size: float, colour: Colour = INK, *, bold: bool = False) -> None:
        """Style a run, a label or an axis."""
        font.size, font.bold, font.name = self.length(size / 72), bold, "+mn-lt"
        self.theme.set(font.color, colour)

    def _write_in(self, shape: Any, lines: Sequence[Line], padding: float, anchor: MSO_ANCHOR, align: PP_ALIGN) -> None:
        body = shape.element.txBody
        margins = dict.fromkeys(("lIns", "rIns", "tIns", "bIns"), str(self.length(padding)))
        body.bodyPr.attrib.update({"wrap": "square", "anchor": anchor.xml_value} | margins)
        body[-1:] = elements(self.paragraphs(lines, align))

    def _paragraph(self, line: Line, align: PP_ALIGN, *, is_first: bool) -> str:
        indents, properties = "", ""
        if not is_first:
            properties = f'<a:spcBef><a:spcPts val="{self.length(line.before / 72).centipoints}"/></a:spcBef>'
        if line.bullet:
            indents = f'marL="{self.length(line.indent)}" indent="{-self.length(line.bullet_width)}"'
            numbering = f'buAutoNum type="arabicPeriod" startAt="{line.first_number}"'
            mark = numbering if line.bullet == NUMBERED else f'buChar char="{line.bullet}"'
            properties += (
                f'<a:buClr>{self.theme.xml(line.bullet_colour)}</a:buClr><a:buFont typeface="Arial"/><a:{mark}/>'
            )
        text = escape(printable(line.text)) or " "  # an empty paragraph would be 18 points tall
        return (
            f'<a:p><a:pPr algn="{align.xml_value}" {indents}>{properties}</a:pPr><a:r>'
            f'<a:rPr sz="{self.length(line.size / 72).centipoints}" b="{line.bold:d}">{self.theme.solid(line.colour)}'
            f'<a:latin typeface="+mn-lt"/></a:rPr><a:t>{text}</a:t></a:r></a:p>'
        )


def elements(xml: str) -> list[Any]:
    """Parse a run of DrawingML or chart elements."""
    return list(parse_xml(f"<run {_NAMESPACES}>{xml}</run>"))


def describe(shape: Any, name: str, description: str = "") -> None:
    """Name a shape for the selection pane and for screen readers."""
    shape.name = clipped(name, 100)
    shape.element.find("*/{*}cNvPr").set("descr", clipped(description or name, 500))


def _paragraphs(frame: Any, count: int) -> list[Any]:
    return [frame.paragraphs[0], *(frame.add_paragraph() for _ in range(count - 1))]


def _cut_to_fit(font: Font, lines: Sequence[Line], box: Box) -> list[Line]:
    """Text is only cut if it does not fit in the smallest letters either."""
    longest = max(len(line.text) for line in lines)
    while not (fitted := font.fitted(lines, box)) and (longest := int(0.8 * longest)) > 8:
        lines = [replace(line, text=clipped(line.text, longest)) for line in lines]
    return fitted or [replace(line, size=SMALLEST) for line in lines]
