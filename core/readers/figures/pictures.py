"""Reading image files as black on white pages, and finding the ink on a page."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from ...domain.errors import InputError
from ...domain.figures import Drawing, Figure

FORMATS = ("PNG", "JPEG", "TIFF")
MAX_FILE_BYTES = 50_000_000
MAX_PIXELS = 50_000_000  # an A4 sheet at 600 dpi has 35 million
MAX_PAGES = 500
# Black and white packs well at any size. Shades of grey do not, so such pictures are reduced to this.
GREY_SIDE = 1_400
THUMBNAIL_SIDE = 220

Ink = NDArray[np.bool_]


class ImageFile:
    """A PNG, JPEG or TIFF file. Whatever cannot be read raises an `InputError` that says why."""

    def __init__(self, content: bytes) -> None:
        with _decoding():
            self._image = Image.open(io.BytesIO(content), formats=FORMATS)
            # The further frames of other formats are previews and animations.
            self.pages: int = getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1
        if self.pages > MAX_PAGES:
            raise InputError(f"It has {self.pages:,} pages; the limit is {MAX_PAGES}.")

    def page(self, number: int) -> Image.Image:
        """A page, counted from 1: upright, in black and white or in grey."""
        with _decoding():
            self._image.seek(number - 1)
            width, height = self._image.size
            if width * height > MAX_PIXELS:
                raise _too_large(f"{width:,} × {height:,} pixels")
            return _without_colour(ImageOps.exif_transpose(self._image))


def drawing_of(picture: Image.Image, described: Figure, concept: str = "") -> Drawing:
    """A page as it is stored. The figure's id and digest are filled in here."""
    darkest, lightest = picture.getextrema()
    if darkest == lightest:
        raise InputError("It is blank.")
    digest = _digest(f"{picture.mode} {picture.size}".encode(), picture.tobytes())
    figure_id = _digest(f"{described.name.rpartition('/')[2]} {digest}".encode())
    figure = replace(described, id=figure_id, digest=digest)
    return Drawing(figure, as_png(picture), as_png(on_square(picture, THUMBNAIL_SIDE)), concept)


def as_png(picture: Image.Image) -> bytes:
    """A picture as PNG, without its file's metadata."""
    picture.info.clear()
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()


def ink_of(picture: Image.Image) -> Ink:
    """True where a picture is dark, by Otsu's threshold; in a negative, where it is light."""
    return _dark(_positive(picture))


def otsu_threshold(histogram: NDArray[np.int64]) -> int:
    """The shade up to which pixels count as dark: the cut with the greatest variance between the two sides."""
    shares = histogram / histogram.sum()
    dark, moment = np.cumsum(shares), np.cumsum(shares * np.arange(len(shares)))
    between = (moment[-1] * dark - moment) ** 2 / np.maximum(dark * (1 - dark), 1e-12)
    return int(between.argmax())


def on_square(picture: Image.Image, side: int) -> Image.Image:
    """The whole drawing, without its margins, in the middle of a white square."""
    ink = _dark(picture := _positive(picture))
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if len(rows):
        picture = picture.crop((int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1))
    scale = 0.96 * side / max(picture.size)
    width, height = (max(1, round(length * scale)) for length in picture.size)
    square = Image.new("L", (side, side), 255)
    small = picture.convert("L").resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    square.paste(small, ((side - width) // 2, (side - height) // 2))
    return ImageOps.autocontrast(square)  # shrinking turns thin lines pale


def _dark(picture: Image.Image) -> Ink:
    if picture.mode == "1":
        return ~np.asarray(picture)
    return np.asarray(picture) <= otsu_threshold(np.array(picture.histogram()))


def _positive(picture: Image.Image) -> Image.Image:
    """Dark on light. A negative is mostly dark, and so is nearly all of its edge."""
    dark = _dark(picture)
    is_negative = dark.mean() > 0.5 and np.r_[dark[0], dark[-1], dark[:, 0], dark[:, -1]].mean() > 0.9
    return ImageOps.invert(picture) if is_negative else picture


def _without_colour(picture: Image.Image) -> Image.Image:
    if picture.mode == "1":
        return picture
    if picture.mode.startswith(("I", "F")):  # Pillow would clip 16 bits at 255, which turns the page white
        shades = np.asarray(picture, np.float32)
        picture = Image.fromarray((255 * shades / max(float(shades.max()), 1e-9)).clip(0).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    grey = picture.convert("L")
    if not any(grey.histogram()[1:255]):
        return grey.convert("1", dither=Image.Dither.NONE)
    grey.thumbnail((GREY_SIDE, GREY_SIDE))
    return grey


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd tags, and about sizes that are refused here
            yield
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError("It is not a PNG, JPEG or TIFF image, or its start is damaged.") from error
    except Image.DecompressionBombError as error:
        raise _too_large("too many pixels") from error
    except Exception as error:  # Pillow's decoders share no base class
        raise InputError("It is damaged or cut short.") from error


def _too_large(size: str) -> InputError:
    return InputError(f"It has {size}; the limit is {MAX_PIXELS // 10**6} million pixels.")


def _digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"".join(parts), digest_size=12).hexdigest()
