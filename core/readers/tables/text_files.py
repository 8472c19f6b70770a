"""A text file's encoding and lines. The file is never held whole, as that takes up to five times its size."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import chardet

from ...domain.errors import InputError
from ..source import Source

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows)",
}
_OTHER_FORMATS = {
    "a PDF": rb"%PDF",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8",
    "a compressed archive other than zip": rb"\x1f\x8b|7z\xbc|Rar!",
    "a web page or XML": rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table)",
    "JSON": rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"',
}
_CHARACTERS_A_BLOCK = 100_000


@contextmanager
def open_lines(source: Source) -> Iterator[tuple[Iterator[str], str]]:
    """The lines with their endings, and the encoding that they are read in."""
    source.check_size()
    head = source.head(200)
    for kind, signature in _OTHER_FORMATS.items():
        if re.match(signature, head):
            raise InputError(f"“{source.name}” is {kind}, not a table. Save it as CSV or as an Excel workbook.")
    encoding = _encoding_of(source)
    with _opened(source, encoding) as text:
        yield chain(filter(None, [text.readline().lstrip("\ufeff")]), text), encoding


def read_text(source: Source) -> str:
    """The whole content."""
    with open_lines(source) as (lines, _):
        return "".join(lines)


def _encoding_of(source: Source) -> str:
    """The chosen encoding, or else one of `ENCODINGS`. The whole file can be read in it."""
    chosen = source.options.encoding
    if not chosen and b"\0" not in source.head(200) and _decodes(source, "utf_8"):  # UTF-16 can pass for it
        return "utf_8"
    if _decodes(source, encoding := chosen or _detected(source.read())):
        return encoding
    wanted = f"in the encoding {ENCODINGS.get(chosen, chosen)}" if chosen else "text in a usual encoding"
    raise InputError(f"“{source.name}” is not {wanted}. Choose its encoding, or save it as “CSV UTF-8”.")


def _detected(data: bytes) -> str:
    """One of `ENCODINGS`. Given more candidates, detection takes Western files with few accents for others."""
    candidates = ["ascii", "utf_8_sig", "utf_16_le", "utf_16_be", *ENCODINGS]
    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=candidates, compat_names=False)
    name = (guess["encoding"] or "").replace("-", "_").removesuffix("_le").removesuffix("_be")
    return name if name in ENCODINGS else "utf_8"


def _decodes(source: Source, encoding: str) -> bool:
    try:
        with _opened(source, encoding) as text:
            while text.read(_CHARACTERS_A_BLOCK):
                pass
    except LookupError as error:
        raise InputError(f"“{encoding}” is not an encoding. Choose from {', '.join(ENCODINGS)}.") from error
    except UnicodeError:
        return False
    return True


@contextmanager
def _opened(source: Source, encoding: str) -> Iterator[io.TextIOWrapper]:
    # Python refuses a stream in UTF-16 that has no byte-order mark.
    if codecs.lookup(encoding).name == "utf-16" and (start := source.head(2)) not in (codecs.BOM_LE, codecs.BOM_BE):
        encoding = "utf_16_be" if start.startswith(b"\0") else "utf_16_le"
    with source.open() as stream:
        yield io.TextIOWrapper(stream, encoding, newline="")
