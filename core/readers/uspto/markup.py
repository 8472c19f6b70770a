"""What the two XML formats share: safe parsing, the entities of the missing DTD, and running text."""

import re
from collections.abc import Iterable
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from ...domain.errors import InputError
from .values import IMAGE_MARK

Element: TypeAlias = Any

# ISO 8879's "Greek letters" set, which HTML lacks: `&agr;` is α and `&OHgr;` is Ω.
_GREEK_NAMES = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρςστυφχψω", strict=True))
_CHARACTERS = {
    **{name.removesuffix(";"): characters for name, characters in html5.items()},
    **{f"{name}gr": letter for name, letter in _GREEK.items()},
    **{f"{name.upper()}gr": letter.upper() for name, letter in _GREEK.items()},
    # MathML's invisible operators.
    "af": "",
    "it": "",
}
_ENTITY = re.compile(rb"&([A-Za-z][\w.-]*);")
_DECLARATION = re.compile(rb"<\?xml [^>]*>")
_PICTURES = ("img", "EMI")
_SPACED = ("br", "li", "claim-text", "PTEXT")
# Some patents hold a million table cells, which as elements would take thirty times the size of the record.
_CELL_TAG = rb"</?(?:entry|row|ENTRY|ROW)\b[^<>]*>\s*"
_CELL_BORDER = re.compile(rb"%s(?:%s)*+" % (_CELL_TAG, _CELL_TAG))


def parse_document(record: bytes, root_start: int) -> Element:
    """Parse a record without its DOCTYPE, so that no entity can name a file or an address, or expand."""
    declaration = _DECLARATION.match(record)
    body = _ENTITY.sub(_as_characters, _CELL_BORDER.sub(b" ", record[root_start:]))
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(declaration[0] + body if declaration else body, parser)
    except etree.XMLSyntaxError as error:
        raise InputError("Its XML is damaged or cut short.") from error
    etree.strip_elements(root, "MATHEMATICA", with_tail=False)  # a program's source for the formula beside it
    for picture in root.iter(*_PICTURES):
        picture.text = f" {IMAGE_MARK} "
    for element in root.iter(*_SPACED):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return root


def written(element: Element | None) -> str:
    """All the text in an element, with its inner spacing kept, which old class codes depend on."""
    if element is None:
        return ""
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False)).strip()


def text(element: Element | None) -> str:
    """All the text in an element, as one line."""
    return " ".join(written(element).split())


def texts(parent: Element, *paths: str) -> list[str]:
    """The text of every element at these paths."""
    return [text(element) for path in paths for element in parent.iterfind(path)]


def paragraphs(elements: Iterable[Element], separator: str = "\n") -> str:
    """The text of each element that has any."""
    return separator.join(filter(None, map(text, elements)))


def _as_characters(entity: re.Match[bytes]) -> bytes:
    """An unknown entity keeps its name, so that the gap shows."""
    name = entity[1].decode()
    return b"".join(b"&#%d;" % ord(character) for character in _CHARACTERS.get(name, f"[{name}]"))
