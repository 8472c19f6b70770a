"""Reads weekly grant files, plain or zipped, one record at a time."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from math import ceil
from pathlib import Path
from typing import IO

from ...domain.errors import InputError
from ...domain.numbers import without_kind
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...storage.folders import replacing
from ..reading import Reading, Rejection
from ..source import ZIP_SIGNATURE, Source, refusing_damage
from ..tables.writing import patents_csv
from .grant_filter import EVERY_GRANT, GrantFilter
from .records import HEAD_BYTES, parse_record, record_start, split_records, stated_number

MAX_UNZIPPED_BYTES = 5 * 10**9
_CHUNK_BYTES = 10**6
BATCH_SIZE = 25


def is_weekly(source: Source) -> bool:
    """Whether this is a weekly grant file, plain or zipped. Workbooks and zipped tables are archives too."""
    if not (head := source.head()).startswith(ZIP_SIGNATURE):
        return record_start(head) is not None
    with source.open() as stream, suppress(Exception), zipfile.ZipFile(stream) as archive:  # reading reports damage
        if any(name.lower().endswith((".csv", ".tsv")) for name in archive.namelist()):
            return False
    return source.name.lower().endswith(".zip")


def reading_order(name: str) -> int:
    """Sorts a corrected week (`ipg240102_r1.zip`) before what it corrects, since a patent's first record is kept."""
    correction = re.search(r"\d_r(\d{1,3})\.", name, re.IGNORECASE)
    return -int(correction[1]) if correction else 0


def read_weekly(source: Source, keep: GrantFilter = EVERY_GRANT, progress: Progress = silent) -> Reading:
    """All that a filter keeps of one file, in memory. `GrantReader` does not hold the patents."""
    reader = GrantReader(keep, progress)
    return reader.reading(list(reader.patents(source)))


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
        with refusing_damage(damaged), zipfile.ZipFile(stream) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            # zipfile stops at the size that a member declares, so an archive cannot understate it.
            _check_size(name, sum(member.file_size for member in members))
            weekly = [member for member in members if _holds_grants(archive, member)]
            if not weekly:
                raise InputError(f"{name} holds no USPTO weekly grant file.")
            self.notices += [
                f"{member.filename} in {name} is not a weekly grant file and was not read."
                for member in members
                if member not in weekly and not member.filename.startswith("__MACOSX/")
            ]
            for member in sorted(weekly, key=lambda member: reading_order(member.filename)):
                with archive.open(member) as unzipped:
                    yield from self._plain(name if len(weekly) == 1 else member.filename, unzipped, member.file_size)

    def _plain(self, name: str, stream: IO[bytes], size: int) -> Iterator[Patent]:
        if not (start := record_start(stream.read(HEAD_BYTES))):
            raise InputError(f"{name} is not a USPTO weekly grant file (pftaps….txt, pg….xml, ipg….xml, or their zip).")
        stream.seek(0)
        for position, record in enumerate(split_records(self._chunks(name, stream, size), start), 1):
            try:
                patent = parse_record(record)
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


def _holds_grants(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    try:
        with archive.open(member) as unzipped:
            return record_start(unzipped.read(HEAD_BYTES)) is not None
    except RuntimeError as error:
        raise InputError(
            f"{member.filename} is zipped with a password or by an unusual method. Unzip it, then add it."
        ) from error


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNZIPPED_BYTES:
        raise InputError(
            f"{name} holds {size / 10**9:,.1f} GB, and the limit is {MAX_UNZIPPED_BYTES // 10**9} GB a file, unzipped. "
            "Add the weeks as separate files."
        )
