"""A patent from a weekly file's record: APS text (1976 to 2001), ST.32 XML (to 2004) or ICE XML (since 2005)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from ...domain import dates
from ...domain.codes import normalise_code
from ...domain.errors import InputError
from ...domain.numbers import publication_id
from ...domain.patents import IMAGE_MARK, Patent, distinct

# APS: sections of lines that start with a three-letter key.
_DESCRIPTION_SECTIONS = ("GOVT", "PARN", "BSUM", "DRWD", "DETD")
_KIND_OF_SERIES = {"": "A", "D": "S", "RE": "E", "PP": "P", "H": "H"}
# From this day grants have the kind B1 or B2, and APS does not say which.
_END_OF_KIND_A = "2001-01-02"
_COUNTRIES_BEFORE_1978 = {"DT": "DE", "EN": "GB", "JA": "JP", "OE": "AT", "SF": "FI", "SW": "SE", "UK": "GB"}

_FIELD_START = re.compile(r"\n(?=\S)")
_PICTURE = re.compile(r"##[A-Z]{3}\d+##")
# A space ends an index. Inside a formula it is no part of the text.
_INDEX = re.compile(r"\.su[bp]\.(\w*)(?: (?=[A-Z](?![a-z]{2})|[)\]]|\.su[bp]\.))?")
_LETTER_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon"
)
_LETTERS = dict(zip(f"{_LETTER_NAMES} phi chi psi omega".split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_SYMBOLS = {
    **_LETTERS,
    **{name.upper(): letter.upper() for name, letter in _LETTERS.items()},
    **{"degree": "°", "times": "×", "div": "÷", "+-": "±", "ltoreq": "≤", "gtoreq": "≥", "ANG": "Å", "RTM": "®"},
    **{"dbd": "=", "tbd": "≡", "fwdarw": "→", "rarw": "←", "about": "~", "sym": "⊕", "crclbar": "⊖"},
}
_SYMBOL = re.compile(rf"\.({'|'.join(map(re.escape, _SYMBOLS))})\.")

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
_START_TAG = re.compile(rb"<([A-Z][\w-]*)((?:\s[^<>]*)?)(?<!/)>")
_END_TAG = re.compile(rb"</([A-Z][\w-]*)")

# Paths in an ICE document.
_FILED = "application-reference/document-id/date"
_EARLIER_FILINGS = (
    "priority-claims/priority-claim/date",
    "pct-or-regional-filing-data/document-id/date",
    "us-related-documents/us-provisional-application/document-id/date",
    "us-related-documents//parent-doc/document-id/date",
)
_EARLIER_PUBLICATIONS = "us-related-documents/related-publication/* | pct-or-regional-publishing-data/document-id"
_DESCRIPTION = "description/*[not(self::description-of-drawings)] | description/description-of-drawings/*"
_INVENTORS = "*/inventors/inventor | parties/applicants/applicant[@app-type='applicant-inventor']"
_CITED = "references-cited/citation/patcit/document-id | us-references-cited/us-citation/patcit/document-id"


@dataclass(frozen=True)
class _Section:
    fields: list[tuple[str, str]]

    def all(self, key: str) -> list[str]:
        return [value for name, value in self.fields if name == key]

    def __getitem__(self, key: str) -> str:
        return next(iter(self.all(key)), "")

    @property
    def country(self) -> str:
        """`JPX` is Japan and `GB2` England. A US address has a state instead."""
        code = self["CNT"][:2]
        return _COUNTRIES_BEFORE_1978.get(code, code) or ("US" if self["STA"] else "")


def parse_aps(record: bytes) -> Patent:
    """The patent in one APS record, from its `PATN` line up to the next."""
    sections = _aps_sections(record.decode("latin-1"))
    head = next(iter(sections["PATN"]), _Section([]))
    granted = _iso_date(head["ISD"])
    return Patent(
        id=_aps_id(head["WKU"], granted),
        title=_unescaped(head["TTL"]),
        abstract=_aps_text(sections["ABST"]).replace("\n", " "),
        description=_aps_text([section for name in _DESCRIPTION_SECTIONS for section in sections[name]]),
        claims=_aps_text(sections["CLMS"] + sections["DCLM"]),
        ipc=_class_codes(code for section in sections["CLAS"] for code in section.all("ICL")),
        assignee=distinct(_aps_name(section["NAM"]) for section in sections["ASSG"]),
        assignee_country=distinct(section.country for section in sections["ASSG"]),
        inventors=distinct(_aps_name(section["NAM"]) for section in sections["INVT"]),
        priority_date=_earliest(section["APD"] for section in (head, *sections["PRIR"], *sections["RLAP"])),
        filing_date=_iso_date(head["APD"]),
        publication_date=granted,
        citations=distinct(_cited_id(cited["PNO"], cited.country) for cited in sections["UREF"] + sections["FREF"]),
    )


def parse_ice(record: bytes, root_start: int) -> Patent:
    """The patent in one `us-patent-grant` document. Several tags were renamed over the years; both names are read."""
    root = _parse_document(record, root_start)
    if (front := root.find("us-bibliographic-data-grant")) is None:
        raise InputError("It has no patent number.")
    published = "publication-reference/document-id/"
    older_ipc = map(_written, front.iterfind("classification-ipc/*"))
    return Patent(
        id=_grant_id(_text(front.find(published + "doc-number")), _text(front.find(published + "kind"))),
        title=_text(front.find("invention-title")),
        abstract=_paragraphs(root.iterfind("abstract/*"), " "),
        description=_paragraphs(root.xpath(_DESCRIPTION)),
        claims=_paragraphs(root.iterfind("claims/claim")),
        cpc=_class_codes(map(_ice_code, front.iterfind("classifications-cpc//classification-cpc"))),
        ipc=_class_codes([*map(_ice_code, front.iterfind("classifications-ipcr/*")), *older_ipc]),
        assignee=distinct(map(_xml_name, front.iterfind("assignees/assignee"))),
        assignee_country=distinct(_texts(front, "assignees/assignee//address/country")),
        inventors=distinct(map(_xml_name, front.xpath(_INVENTORS))),
        priority_date=_earliest(_texts(front, _FILED, *_EARLIER_FILINGS)),
        filing_date=_iso_date(_text(front.find(_FILED))),
        publication_date=_iso_date(_text(front.find(published + "date"))),
        family_members=distinct(map(_ice_publication, front.xpath(_EARLIER_PUBLICATIONS))),
        citations=distinct(map(_ice_publication, front.xpath(_CITED))),
    )


def parse_st32(record: bytes, root_start: int) -> Patent:
    """The patent in one `PATDOC` document, whose tags are WIPO's field numbers."""
    if not record.startswith(b"<?xml"):
        record, root_start = _close_empty_tags(record[root_start:]), 0
    root = _parse_document(record, root_start)
    return Patent(
        id=_grant_id(_text(root.find("SDOBI/B100/B110")), _text(root.find("SDOBI/B100/B130"))),
        title=_text(root.find("SDOBI/B500/B540")),
        abstract=_paragraphs(root.iterfind("SDOAB/BTEXT/*"), " "),
        description=_paragraphs(root.iterfind("SDODE/*/BTEXT/*")),
        claims=_paragraphs(root.iterfind("SDOCL/CL/CLM")),
        ipc=_class_codes(map(_written, root.iterfind("SDOBI/B500/B510/*"))),
        assignee=distinct(map(_xml_name, root.iterfind("SDOBI/B700/B730/B731//NAM"))),
        assignee_country=distinct(map(_st32_country, root.iterfind("SDOBI/B700/B730/B731//ADR"))),
        inventors=distinct(map(_xml_name, root.iterfind("SDOBI/B700/B720/B721//NAM"))),
        priority_date=_earliest(
            _texts(root, "SDOBI/B200/B220", "SDOBI/B300/B320", "SDOBI/B600//PDOC//DATE", "SDOBI/B600/B680US//DATE")
        ),
        filing_date=_iso_date(_text(root.find("SDOBI/B200/B220"))),
        publication_date=_iso_date(_text(root.find("SDOBI/B100/B140"))),
        citations=distinct(map(_st32_citation, root.iterfind("SDOBI/B500/B560/B561/PCIT/DOC"))),
    )


def _grant_id(number: str, kind: str) -> str:
    """The id of the record's own patent."""
    if not number:
        raise InputError("It has no patent number.")
    return publication_id(number, "US", kind)


def _iso_date(written: str) -> str:
    """`19760210` as an ISO date. Where the day is unknown the files write 00, which leaves the year."""
    if not (len(written) == 8 and written.isdecimal()):
        return ""
    return dates.iso_date(written) or dates.iso_date(written[:4]) or ""


def _earliest(written: Iterable[str]) -> str:
    """The first of some dates, in ISO form."""
    return min(filter(None, map(_iso_date, written)), default="")


def _class_codes(written: Iterable[str]) -> tuple[str, ...]:
    """The CPC or IPC codes among these. Designs have Locarno classes in the same place."""
    return distinct(map(normalise_code, written))


def _cited_id(number: str, country: str, kind: str = "") -> str:
    """The id of a cited publication, or its number as written if that is not a publication number."""
    country = country or "US"
    written = f"{country} {number.removeprefix(country).strip()}"
    try:
        return publication_id(written, kind=kind)
    except InputError:
        return written if number else ""


def _aps_sections(record: str) -> dict[str, list[_Section]]:
    """Keys such as `ISD` and `NAM` recur with other meanings, so each stays with its section."""
    sections: dict[str, list[_Section]] = defaultdict(list)
    fields: list[tuple[str, str]] = []
    for field in _FIELD_START.split(record.replace("\r", "\n")):
        key, value = field[:4].strip(), field[4:].strip()
        if len(key) == 4 and key.isalpha() and not value:
            fields = []
            sections[key].append(_Section(fields))
        else:
            fields.append((key, value))
    return sections


def _aps_id(wku: str, granted: str) -> str:
    number = wku[:8]  # the ninth character is a check digit
    series = number.rstrip("0123456789")
    return _grant_id(number, "" if not series and granted >= _END_OF_KIND_A else _KIND_OF_SERIES.get(series, ""))


def _aps_name(written: str) -> str:
    """People are written `Daniels; Everette E.`."""
    surname, _, given = _unescaped(written).partition(";")
    return f"{given.replace(';', '')} {surname}".strip()


def _aps_text(sections: list[_Section]) -> str:
    # A claim's paragraph repeats its `NUM`, and `STM` is only "What is claimed is".
    paragraphs = (value for section in sections for key, value in section.fields if key not in {"NUM", "STM"})
    return "\n".join(map(_unescaped, filter(None, paragraphs)))


def _unescaped(written: str) -> str:
    """Text with the format's escapes replaced: `H.sub.2 O at 4.degree.` is `H2O at 4°`."""
    text = _SYMBOL.sub(lambda symbol: _SYMBOLS[symbol[1]], " ".join(written.split()))
    return _PICTURE.sub(IMAGE_MARK, _INDEX.sub(lambda index: index[1], text))


def _parse_document(record: bytes, root_start: int) -> Element:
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


def _written(element: Element | None) -> str:
    """All the text in an element, with its inner spacing kept, which old class codes depend on."""
    if element is None:
        return ""
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False)).strip()


def _text(element: Element | None) -> str:
    """All the text in an element, as one line."""
    return " ".join(_written(element).split())


def _texts(parent: Element, *paths: str) -> list[str]:
    """The text of every element at these paths."""
    return [_text(element) for path in paths for element in parent.iterfind(path)]


def _paragraphs(elements: Iterable[Element], separator: str = "\n") -> str:
    """The text of each element that has any."""
    return separator.join(filter(None, map(_text, elements)))


def _as_characters(entity: re.Match[bytes]) -> bytes:
    """An unknown entity keeps its name, so that the gap shows."""
    name = entity[1].decode()
    return b"".join(b"&#%d;" % ord(character) for character in _CHARACTERS.get(name, f"[{name}]"))


def _children(element: Element) -> dict[str, str]:
    return {child.tag: (child.text or "").strip() for child in element}


def _ice_code(classification: Element) -> str:
    part = _children(classification).get
    return f"{part('section')}{part('class')}{part('subclass')}{part('main-group')}/{part('subgroup')}"


def _xml_name(party: Element) -> str:
    """An organisation's or a person's name, in ICE's tags or ST.32's."""
    return " ".join(filter(None, _texts(party, ".//orgname", ".//first-name", ".//last-name", "ONM", "FNM", "SNM")))


def _ice_publication(document: Element) -> str:
    part = _children(document).get
    return _cited_id(part("doc-number", ""), part("country", ""), part("kind", ""))


def _close_empty_tags(document: bytes) -> bytes:
    """The files of 2001 are SGML, where an empty element such as `<CITED-BY-EXAMINER>` has no end tag."""
    closed = {b"PATDOC", *_END_TAG.findall(document)}
    return _START_TAG.sub(lambda tag: tag[0] if tag[1] in closed else b"<%s%s/>" % (tag[1], tag[2]), document)


def _st32_country(address: Element) -> str:
    return _text(address.find("CTRY")) or ("US" if address.find("STATE") is not None else "")


def _st32_citation(document: Element) -> str:
    return _cited_id(_text(document.find("DNUM")), _text(document.find("CTRY")), _text(document.find("KIND")))
