"""ST.32, the format of 2001 to 2004, whose tags are WIPO's field numbers."""

import re

from ...domain.patents import Patent, distinct
from .markup import Element, paragraphs, parse_document, text, texts, written
from .values import cited_id, class_codes, earliest, grant_id, iso_date

_START_TAG = re.compile(rb"<([A-Z][\w-]*)((?:\s[^<>]*)?)(?<!/)>")
_END_TAG = re.compile(rb"</([A-Z][\w-]*)")


def parse_st32(record: bytes, root_start: int) -> Patent:
    """The patent in one `PATDOC` document."""
    is_sgml = not record.startswith(b"<?xml")
    root = parse_document(_close_empty_tags(record[root_start:]), 0) if is_sgml else parse_document(record, root_start)
    return Patent(
        id=grant_id(text(root.find("SDOBI/B100/B110")), text(root.find("SDOBI/B100/B130"))),
        title=text(root.find("SDOBI/B500/B540")),
        abstract=paragraphs(root.iterfind("SDOAB/BTEXT/*"), " "),
        description=paragraphs(root.iterfind("SDODE/*/BTEXT/*")),
        claims=paragraphs(root.iterfind("SDOCL/CL/CLM")),
        ipc=class_codes(map(written, root.iterfind("SDOBI/B500/B510/*"))),
        assignee=distinct(map(_name, root.iterfind("SDOBI/B700/B730/B731//NAM"))),
        assignee_country=distinct(map(_country, root.iterfind("SDOBI/B700/B730/B731//ADR"))),
        inventors=distinct(map(_name, root.iterfind("SDOBI/B700/B720/B721//NAM"))),
        priority_date=earliest(
            texts(root, "SDOBI/B200/B220", "SDOBI/B300/B320", "SDOBI/B600//PDOC//DATE", "SDOBI/B600/B680US//DATE")
        ),
        filing_date=iso_date(text(root.find("SDOBI/B200/B220"))),
        publication_date=iso_date(text(root.find("SDOBI/B100/B140"))),
        citations=distinct(map(_citation, root.iterfind("SDOBI/B500/B560/B561/PCIT/DOC"))),
    )


def _close_empty_tags(document: bytes) -> bytes:
    """The files of 2001 are SGML, where an empty element such as `<CITED-BY-EXAMINER>` has no end tag."""
    closed = {b"PATDOC", *_END_TAG.findall(document)}
    return _START_TAG.sub(lambda tag: tag[0] if tag[1] in closed else b"<%s%s/>" % (tag[1], tag[2]), document)


def _name(name: Element) -> str:
    return " ".join(filter(None, texts(name, "ONM", "FNM", "SNM")))


def _country(address: Element) -> str:
    return text(address.find("CTRY")) or ("US" if address.find("STATE") is not None else "")


def _citation(document: Element) -> str:
    return cited_id(text(document.find("DNUM")), text(document.find("CTRY")), text(document.find("KIND")))
