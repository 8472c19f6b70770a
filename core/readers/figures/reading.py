"""Reading figures from a zip, a folder or loose images, with a table of captions."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...domain.errors import InputError
from ...domain.figures import Drawing, Figure, Remark
from ...domain.progress import Progress, Step, silent
from ...storage.figures import MAX_FIGURES
from ..source import MEGABYTE, Source
from .captions import Entry, patent_in_name, read_entries
from .pictures import MAX_FILE_BYTES, ImageFile, drawing_of
from .rows import RowMatcher, entry_of_each_page, nameless, path_parts, table_entries

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
MAX_TOTAL_BYTES = 2_000 * MEGABYTE

_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass
class FigureReading:
    """The figures that were read, and why the rest were skipped."""

    drawings: list[Drawing] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _File:
    """A file on disk, in an upload or in a zip. `load` gives its first so many bytes."""

    name: str
    load: Callable[[int], bytes]

    def read(self) -> bytes:
        if len(content := self.load(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
        return content


def read_path(path: Path, progress: Progress = silent) -> FigureReading:
    """A folder, a zip, an image, or a table whose files are named from its own folder."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return read_sources([Source(file.relative_to(path).as_posix(), file) for file in files], progress)
    if path.suffix.lower() in (".zip", *IMAGE_ENDINGS):
        return read_sources([Source.from_path(path)], progress)
    reading, rows = FigureReading(), defaultdict(list)
    for entry in read_entries(Source.from_path(path)):
        rows[entry.file].append(entry)
    reading.skipped += map(nameless, rows.pop("", []))
    sources = (Source(name, path.parent / name.replace("\\", "/")) for name in rows)
    listed = {loose_file(source): rows[source.name] for source in sources}
    return _read_images(listed, reading, progress)


def read_sources(sources: Sequence[Source], progress: Progress = silent) -> FigureReading:
    """Zips, images and tables. Images that no table lists are read too, without a caption."""
    reading = FigureReading()
    with ExitStack() as archives:
        files = [file for source in sources for file in _files(source, archives) if not _is_system_file(file.name)]
        images = {file: file.name for file in files if file.name.lower().endswith(IMAGE_ENDINGS)}
        if not images:
            raise InputError("There is no PNG, JPEG or TIFF image here. Choose the images together with their table.")
        matcher = RowMatcher(images, reading.skipped)
        for file in files:
            if file.name.lower().endswith(TABLE_ENDINGS):
                matcher.add(table_entries(file.name, file.read, reading.skipped), file.name)
            elif file not in images:
                reading.skipped.append(Remark(file.name, "It is neither a table nor a PNG, JPEG or TIFF image."))
        return _read_images(matcher.entries, reading, progress)


def _read_images(listed: Mapping[_File, list[Entry]], reading: FigureReading, progress: Progress) -> FigureReading:
    _check_limits(len(listed), 0)
    size = 0
    for done, (file, entries) in enumerate(listed.items()):
        progress(Step("Reading the figures", done, len(listed)))
        try:
            image = ImageFile(file.read())
        except InputError as error:
            reading.skipped.append(Remark(file.name, str(error)))
            continue
        for page, entry in entry_of_each_page(file.name, image.pages, entries, reading.skipped).items():
            patent = entry.patent or patent_in_name(file.name)
            figure = Figure("", "", file.name, page if image.pages > 1 else 0, entry.caption, patent)
            try:
                reading.drawings.append(drawing_of(image.page(page), figure, entry.concept))
                size += len(reading.drawings[-1].image)
            except InputError as error:
                reading.skipped.append(Remark(figure.name, str(error)))
            _check_limits(len(reading.drawings), size)
    return reading


def _check_limits(figures: int, size: int) -> None:
    if figures > MAX_FIGURES or size > MAX_TOTAL_BYTES:
        raise InputError(
            f"At most {MAX_FIGURES:,} figures and {MAX_TOTAL_BYTES // MEGABYTE:,} MB of pictures can be read at once. "
            "Choose fewer."
        )


def _files(source: Source, archives: ExitStack) -> list[_File]:
    if not source.name.lower().endswith(".zip"):
        return [loose_file(source)]
    try:
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(source.open())))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"“{source.name}” is damaged, or is not a zip file.") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(min(member.file_size, MAX_FILE_BYTES) for member in members) > MAX_TOTAL_BYTES:
        raise InputError(f"“{source.name}” unpacks to more than the limit of {MAX_TOTAL_BYTES // MEGABYTE:,} MB.")
    return [_File(member.filename.replace("\\", "/"), partial(_unzip, archive, member)) for member in members]


def loose_file(source: Source) -> _File:
    """A file that is in no zip."""
    return _File(source.name, source.head)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    # Python unpacks the other compressions without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("It is packed in an unusual way. Make the zip file again with the standard settings.")
    try:
        with archive.open(member) as stream:
            return stream.read(size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError("It cannot be unpacked: the zip file is damaged or has a password.") from error


def _is_system_file(name: str) -> bool:
    return any(step.startswith((".", "~$")) or step in _SYSTEM_FILES for step in path_parts(name) if step != "..")
