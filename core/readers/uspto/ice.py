"""ICE, the XML format since 2005. Several tags were renamed over the years, and both names are read."""

from ...domain.errors import InputError
from ...domain.patents import Patent, distinct
from .markup import Element, paragraphs, parse_document, text, texts, written
from .values import cited_id, class_codes, earliest, grant_id, iso_date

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


def parse_ice(record: bytes, root_start: int) -> Patent:
    """The patent in one `us-patent-grant` document."""
    root = parse_document(record, root_start)
    if (front := root.find("us-bibliographic-data-grant")) is None:
        raise InputError("It has no patent number.")
    published = "publication-reference/document-id/"
    return Patent(
        id=grant_id(text(front.find(published + "doc-number")), text(front.find(published + "kind"))),
        title=text(front.find("invention-title")),
        abstract=paragraphs(root.iterfind("abstract/*"), " "),
        description=paragraphs(root.xpath(_DESCRIPTION)),
        claims=paragraphs(root.iterfind("claims/claim")),
        cpc=class_codes(map(_code, front.iterfind("classifications-cpc//classification-cpc"))),
        ipc=class_codes(
            [
                *map(_code, front.iterfind("classifications-ipcr/*")),
                *map(written, front.iterfind("classification-ipc/*")),
            ]
        ),
        assignee=distinct(map(_name, front.iterfind("assignees/assignee"))),
        assignee_country=distinct(texts(front, "assignees/assignee//address/country")),
        inventors=distinct(map(_name, front.xpath(_INVENTORS))),
        priority_date=earliest(texts(front, _FILED, *_EARLIER_FILINGS)),
        filing_date=iso_date(text(front.find(_FILED))),
        publication_date=iso_date(text(front.find(published + "date"))),
        family_members=distinct(map(_publication, front.xpath(_EARLIER_PUBLICATIONS))),
        citations=distinct(map(_publication, front.xpath(_CITED))),
    )


def _children(element: Element) -> dict[str, str]:
    return {child.tag: (child.text or "").strip() for child in element}


def _code(classification: Element) -> str:
    part = _children(classification).get
    return f"{part('section')}{part('class')}{part('subclass')}{part('main-group')}/{part('subgroup')}"


def _name(party: Element) -> str:
    return " ".join(filter(None, texts(party, ".//orgname", ".//first-name", ".//last-name")))


def _publication(document: Element) -> str:
    part = _children(document).get
    return cited_id(part("doc-number", ""), part("country", ""), part("kind", ""))
