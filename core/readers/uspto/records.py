"""Cuts a weekly file into records, holding one at a time, and parses each by its format."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from ...domain.errors import InputError
from ...domain.patents import Patent
from .aps import parse_aps
from .xml_formats import parse_ice, parse_st32

MAX_RECORD_BYTES = 20_000_000
# Enough to reach the first record's opening lines.
HEAD_BYTES = 4096

_APS_START = re.compile(rb"PATN(?<![^\r\n\xbf]PATN) *[\r\n]")  # at the start of a line, or after a byte order mark
_APS_FILE = re.compile(_APS_START.pattern + rb"\s*WKU ")
_XML_FILE = re.compile(rb"<(?:!DOCTYPE\s+)?(?:us-patent-grant|PATDOC|sequence-cwu|us-patent-application)[\s>]")
_XML_STARTS = tuple(map(re.compile, (rb"<\?xml ", rb"<!DOCTYPE ", rb"<(?:us-patent-grant|PATDOC)[\s>]")))
_ROOT = re.compile(rb"<(us-patent-grant|PATDOC|sequence-cwu|us-patent-application)[\s>]")
_NOT_GRANTS = {
    b"sequence-cwu": "It is a sequence listing, not a patent.",
    b"us-patent-application": "It is a published application, and only grants can be read from weekly files.",
}
_NUMBER = re.compile(rb"(?:<doc-number>|<B110>\s*<DNUM>\s*<PDAT>|WKU  )(\w{0,8})")
_LONGEST_START = 100
_LONGEST_PROLOGUE = 100_000


def record_start(head: bytes) -> re.Pattern[bytes] | None:
    """What begins each record in a file that opens like this, or None if it is not a weekly file."""
    if _APS_FILE.search(head):
        return _APS_START
    if head.removeprefix(BOM_UTF8).lstrip().startswith(b"<") and _XML_FILE.search(head):
        return next((start for start in _XML_STARTS if start.search(head)), None)
    return None


def split_records(chunks: Iterable[bytes], start: re.Pattern[bytes]) -> Iterator[bytes]:
    """The records in order, less the file's header. Of one that is too large, only enough is kept to tell so."""
    pending = bytearray()
    has_begun = False
    for chunk in chunks:
        searched = max(len(pending) - _LONGEST_START, int(has_begun))
        pending += chunk
        cut = 0
        for position in [found.start() for found in start.finditer(pending, searched)]:
            if has_begun:
                yield bytes(pending[cut:position])
            cut, has_begun = position, True
        del pending[:cut]
        del pending[MAX_RECORD_BYTES + 1 : -2 * _LONGEST_START]
    if has_begun:
        yield bytes(pending)


def parse_record(record: bytes) -> Patent:
    """The patent in a record of any of the three formats."""
    root = _ROOT.search(record) if record.startswith(b"<") else None
    if root and root[1] in _NOT_GRANTS:
        raise InputError(_NOT_GRANTS[root[1]])
    if len(record) > MAX_RECORD_BYTES:
        raise InputError(f"It is larger than {MAX_RECORD_BYTES // 10**6} MB, the limit for one patent.")
    if record.startswith(b"PATN"):
        return parse_aps(record)
    if not root:
        raise InputError("Its XML is damaged or cut short.")
    return (parse_st32 if root[1] == b"PATDOC" else parse_ice)(record, root.start())


def stated_number(record: bytes) -> str:
    """The number near the top of a record that cannot be parsed, so that the user can look the patent up."""
    found = _NUMBER.search(record[:_LONGEST_PROLOGUE])
    return found[1].decode() if found else ""
