"""Reads weekly grants and applications, plain or zipped, one record at a time, and keeps those that pass a filter."""

import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from math import ceil
from pathlib import Path
from typing import IO, Self

from ...domain.codes import code_parts, normalise_code
from ...domain.errors import InputError
from ...domain.limits import check_patent
from ...domain.numbers import without_kind
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...domain.wording import listed
from ...storage.atomic import replacing
from ..reading import Reading, Rejection
from ..source import ZIP_SIGNATURE, Source, open_zip, refusing_damage
from ..tables.writing import patents_csv
from .aps import parse_aps
from .documents import parse_ice, parse_pap, parse_st32

_TYPE_OF_SERIES = {"": "utility", "D": "design", "PP": "plant", "RE": "reissue"}
# The others are statutory invention registrations and defensive publications.
PATENT_TYPES = (*_TYPE_OF_SERIES.values(), "other")

MAX_UNZIPPED_BYTES = 5 * 10**9
_CHUNK_BYTES = 10**6
BATCH_SIZE = 25

MAX_RECORD_BYTES = 20_000_000
# Enough to reach the first record's opening lines.
HEAD_BYTES = 4096

_APS_START = re.compile(rb"PATN(?<![^\r\n\xbf]PATN) *[\r\n]")  # at the start of a line, or after a byte order mark
_APS_FILE = re.compile(_APS_START.pattern + rb"\s*WKU ")
_PARSERS = {
    b"us-patent-grant": parse_ice,
    b"us-patent-application": parse_ice,
    b"PATDOC": parse_st32,
    b"patent-application-publication": parse_pap,
}
_ROOTS = b"|".join(_PARSERS)
_XML_FILE = re.compile(rb"<(?:!DOCTYPE\s+)?(?:%s|sequence-cwu)[\s>]" % _ROOTS)
_XML_STARTS = tuple(map(re.compile, (rb"<\?xml ", rb"<!DOCTYPE ", rb"<(?:%s)[\s>]" % _ROOTS)))
_ROOT = re.compile(rb"<(%s|sequence-cwu)[\s>]" % _ROOTS)
_NUMBER = re.compile(rb"(?:<doc-number>|<B110>\s*<DNUM>\s*<PDAT>|WKU  )(\w{0,8})")
_LONGEST_START = 100
_LONGEST_PROLOGUE = 100_000


@dataclass(frozen=True)
class GrantFilter:
    """A grant is kept if it has one of the types, one of the keywords and one of the codes. Empty parts allow all."""

    types: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()

    @classmethod
    def from_written(cls, types: Iterable[str] = (), keywords: Iterable[str] = (), codes: Iterable[str] = ()) -> Self:
        """A filter from what a user typed. Each entry may be a list with commas or semicolons."""
        types = [entry.lower() for entry in _entries(types)]
        if unknown := [f"“{entry}”" for entry in types if entry not in PATENT_TYPES]:
            raise InputError(f"The patent types are {listed(PATENT_TYPES)}, not {listed(unknown)}.")
        normalised = {entry: normalise_code(entry) or "" for entry in _entries(codes)}
        if unknown := [f"“{entry}”" for entry, code in normalised.items() if not code]:
            raise InputError(f"Not a CPC or IPC code: {listed(unknown)}. Write codes like H01M or H01M10/052.")
        return cls(tuple(types), tuple(_entries(keywords)), tuple(normalised.values()))

    def keeps(self, patent: Patent) -> bool:
        """Keywords are sought at the start of words in the title, abstract and claims; codes among CPC and IPC."""
        series = "PP" if patent.id.endswith("P1") else re.split(r"\d", patent.id.removeprefix("US"))[0]
        if self.types and _TYPE_OF_SERIES.get(series, "other") not in self.types:
            return False
        if self.codes and not any(part in self.codes for code in patent.cpc + patent.ipc for part in code_parts(code)):
            return False
        return not self.keywords or any(map(self._keyword.search, (patent.title, patent.abstract, patent.claims)))

    @cached_property
    def _keyword(self) -> re.Pattern[str]:
        phrases = (r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", keyword))) for keyword in self.keywords)
        return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})", re.IGNORECASE)


EVERY_GRANT = GrantFilter()


def is_weekly(source: Source) -> bool:
    """Whether this is a weekly file, plain or zipped. Workbooks and zipped tables are archives too."""
    if not (head := source.head()).startswith(ZIP_SIGNATURE):
        return record_start(head) is not None
    if not source.name.lower().endswith(".zip"):
        return False
    with source.open() as stream, suppress(Exception), open_zip(stream, source.name) as archive:  # reading says why
        has_tables = any(name.lower().endswith((".csv", ".tsv")) for name in archive.namelist())
        return not has_tables and any(_holds_grants(archive, member) for member in archive.infolist())
    return True


def reading_order(name: str) -> int:
    """Sorts a corrected week (`ipg240102_r1.zip`) before what it corrects, since a patent's first record is kept."""
    correction = re.search(r"\d_r(\d{1,3})\.", name, re.IGNORECASE)
    return -int(correction[1]) if correction else 0


def read_weekly(source: Source, keep: GrantFilter = EVERY_GRANT, progress: Progress = silent) -> Reading:
    """All that a filter keeps of one file, in memory. `GrantReader` does not hold the patents."""
    reader = GrantReader(keep, progress)
    return replace(reader.reading(list(reader.patents(source))), files=(source.name,))


@dataclass
class GrantReader:
    """Streams the patents of any number of files, and counts the outcome of every record."""

    keep: GrantFilter = EVERY_GRANT
    progress: Progress = silent
    repeated: int = field(default=0, init=False)
    filtered: int = field(default=0, init=False)
    rejections: list[Rejection] = field(default_factory=list, init=False)
    notices: list[str] = field(default_factory=list, init=False)
    _numbers: set[str] = field(default_factory=set, init=False)

    @property
    def kept(self) -> int:
        """How many patents have been yielded."""
        return len(self._numbers)

    @property
    def records(self) -> int:
        """Records = kept + repeated + filtered + rejected."""
        return self.kept + self.repeated + self.filtered + len(self.rejections)

    def reading(self, patents: list[Patent]) -> Reading:
        """The counts so far, with whichever patents the caller has kept."""
        return Reading(patents, [], self.repeated, self.rejections, self.notices, filtered=self.filtered)

    def patents(self, source: Source) -> Iterator[Patent]:
        """Each patent that passes the filter and has not come before. A broken record is noted and skipped."""
        try:
            with source.open() as stream:
                if source.head(4) == ZIP_SIGNATURE:
                    yield from self._unzipped(source.name, stream)
                else:
                    _check_size(source.name, size := source.size())
                    yield from self._plain(source.name, stream, size)
        except OSError as error:
            raise InputError(f"{source.name} cannot be read: {error.strerror or error}.") from error

    def _unzipped(self, name: str, stream: IO[bytes]) -> Iterator[Patent]:
        damaged = f"{name} is a damaged or incomplete zip file. Download it again."
        with refusing_damage(damaged), open_zip(stream, name) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            # zipfile stops at the size that a member declares, so an archive cannot understate it.
            _check_size(name, sum(member.file_size for member in members))
            weekly = [member for member in members if _holds_grants(archive, member)]
            if not weekly:
                raise InputError(f"{name} holds no USPTO weekly file.")
            self.notices += [
                f"{member.filename} in {name} is not a weekly file and was not read."
                for member in members
                if member not in weekly and not member.filename.startswith("__MACOSX/")
            ]
            for member in sorted(weekly, key=lambda member: reading_order(member.filename)):
                with archive.open(member) as unzipped:
                    yield from self._plain(name if len(weekly) == 1 else member.filename, unzipped, member.file_size)

    def _plain(self, name: str, stream: IO[bytes], size: int) -> Iterator[Patent]:
        if not (start := record_start(stream.read(HEAD_BYTES))):
            raise InputError(
                f"{name} is not a USPTO weekly file (pftaps….txt, ipg….xml, ipa….xml and the like, or a zip)."
            )
        stream.seek(0)
        for position, record in enumerate(split_records(self._chunks(name, stream, size), start), 1):
            try:
                patent = check_patent(_parse_record(record))
            except InputError as error:
                number = stated_number(record)
                self.rejections.append(Rejection(name, position, f"{number}: {error}" if number else str(error)))
                continue
            if self._admit(patent):
                yield patent

    def _chunks(self, name: str, stream: IO[bytes], size: int) -> Iterator[bytes]:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk
            self.progress(Step(f"Reading {name}, in MB", ceil(stream.tell() / _CHUNK_BYTES), ceil(size / _CHUNK_BYTES)))

    def _admit(self, patent: Patent) -> bool:
        # Without the kind, because 2001 was published twice and only one of its formats states it.
        number = without_kind(patent.id)
        if number in self._numbers:
            self.repeated += 1
        elif not self.keep.keeps(patent):
            self.filtered += 1
        else:
            self._numbers.add(number)
            return True
        return False


def write_grants(grants: Iterator[Patent], out: Path) -> None:
    """The same table as `patents_csv` gives. `out` is replaced only once all of it is written."""
    header = patents_csv([])
    with replacing(out) as file:
        file.write(header)
        while batch := list(islice(grants, BATCH_SIZE)):
            file.write(patents_csv(batch).removeprefix(header))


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


def stated_number(record: bytes) -> str:
    """The number near the top of a record that cannot be parsed, so that the user can look the patent up."""
    found = _NUMBER.search(record[:_LONGEST_PROLOGUE])
    return found[1].decode() if found else ""


def _entries(written: Iterable[str]) -> list[str]:
    # People bring quotes and a final star from search engines; both are implied here.
    entries = (entry.strip().strip('"“”*') for text in written for entry in re.split(r"[,;\n]", text))
    return [entry for entry in entries if entry]


def _holds_grants(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    try:
        with archive.open(member) as unzipped:
            return record_start(unzipped.read(HEAD_BYTES)) is not None
    except RuntimeError as error:
        problem = f"{member.filename} is zipped with a password or by an unusual method."
        raise InputError(f"{problem} Unzip it, then add it.") from error


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNZIPPED_BYTES:
        raise InputError(
            f"{name} holds {size / 10**9:,.1f} GB, and the limit is {MAX_UNZIPPED_BYTES // 10**9} GB a file, unzipped. "
            "Add the weeks as separate files."
        )


def _parse_record(record: bytes) -> Patent:
    """The patent in a record of any of the formats."""
    root = _ROOT.search(record) if record.startswith(b"<") else None
    if root and root[1] not in _PARSERS:
        raise InputError("It is a sequence listing, not a patent.")
    if len(record) > MAX_RECORD_BYTES:
        raise InputError(f"It is larger than {MAX_RECORD_BYTES // 10**6} MB, the limit for one patent.")
    if record.startswith(b"PATN"):
        return parse_aps(record)
    if not root:
        raise InputError("Its XML is damaged or cut short.")
    return _PARSERS[root[1]](record, root.start())
