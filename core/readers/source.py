"""A file to read, the user's choices about how to read it, and the limit on its size."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, BinaryIO, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ..domain.dates import DateOrder
from ..domain.errors import Cancelled, GroveError, InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
ZIP_SIGNATURE = b"PK\x03\x04"

CategorySource = Literal["columns", "sheets", "ticks"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices on how to read a file. Whatever is left empty is worked out from the file."""

    country: str = ""
    date_order: DateOrder | None = None
    encoding: str = ""
    sheets: tuple[str, ...] = ()
    # Counted from 1, as a spreadsheet shows it; 0 says that there is no header.
    header_row: int | None = None
    # From a column's heading to a name in `layouts.FIELDS`, or to "" for a column to leave out.
    columns: Mapping[str, str] = field(default_factory=dict)
    categories_from: CategorySource = "columns"


@dataclass(frozen=True)
class Source:
    """A file on disk or an upload. `name` is what messages call it."""

    name: str
    data: bytes | Path = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def from_path(cls, path: Path | str, options: ReadOptions | None = None) -> "Source":
        """A file on disk, which is opened only when it is read."""
        return cls(Path(path).name, Path(path), options or ReadOptions())

    def open(self) -> BinaryIO:
        """The content as a stream, for the caller to close."""
        if isinstance(self.data, bytes):
            return io.BytesIO(self.data)
        try:
            return self.data.open("rb")
        except OSError as error:
            raise InputError(f"“{self.data}” cannot be opened: {error.strerror}.") from error

    def head(self, size: int = 65_536) -> bytes:
        """The first bytes, which tell the kind of file."""
        with self.open() as stream:
            return stream.read(size)

    def size(self) -> int:
        """The length in bytes."""
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    def check_size(self) -> None:
        """Refuse a file that is past the limit for a table."""
        if (size := self.size()) > MAX_FILE_BYTES:
            raise InputError(
                f"“{self.name}” is {size / MEGABYTE:,.0f} MB; the limit for a table is "
                f"{MAX_FILE_BYTES // MEGABYTE:,} MB. Split it into smaller files."
            )

    def read(self) -> bytes:
        """The whole content, unless it is past the limit for a table."""
        self.check_size()
        with self.open() as stream:
            return stream.read()


def open_zip(stream: IO[bytes], name: str) -> ZipFile:
    """A zip file with the standard compression. Python unpacks the others without a bound."""
    archive = ZipFile(stream)
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise InputError(f"“{name}” is packed in an unusual way. Unzip it, or zip it again with the standard settings.")
    return archive


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """Turn any failure to unpack a file into an `InputError`. `zipfile` raises many kinds besides its own."""
    try:
        yield
    except (GroveError, Cancelled, MemoryError):
        raise
    except BaseException as error:
        # The workbook reader is written in Rust. Its panics are no `Exception`, and their class cannot be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise InputError(message) from error
        raise
