"""Writing a report as slides, a workbook or an offline page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from ..exports.contents import Contents
from ..exports.page.html import write_page
from ..exports.slides.writer import write_slides
from ..exports.workbook import write_workbook

_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Format:
    """A kind of file, and the function that writes it."""

    media_type: str
    write: Callable[[Contents, IO[bytes]], None]


FORMATS = {
    ".pptx": Format(f"{_OFFICE}.presentationml.presentation", write_slides),
    ".xlsx": Format(f"{_OFFICE}.spreadsheetml.sheet", write_workbook),
    ".html": Format("text/html", write_page),
}
