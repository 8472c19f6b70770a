"""Adaptive Hierarchical Density Histograms: where a drawing's ink lies, in 100 numbers."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...domain.arrays import Floats, Vectors
from ...readers.figures.pictures import Ink

LEVELS = 7
DENSITY_LEVELS = 2
WORDS = 16
SIZE = 4 * (4**DENSITY_LEVELS - 1) // 3 + WORDS * (LEVELS - DENSITY_LEVELS)

Integers = NDArray[np.int64]

_BITS = np.array([8, 4, 2, 1])


@dataclass(frozen=True)
class Level:
    """A row for each region, and a column for each of its quarters: top left, top right, bottom left, bottom right."""

    ink: Integers
    area: Integers

    @property
    def densities(self) -> Floats:
        """Each quarter's share of its region's ink."""
        return np.asarray(self.ink / np.maximum(self.ink.sum(axis=1, keepdims=True), 1))

    @property
    def words(self) -> Integers:
        """Four bits a region, set for the quarters whose share of the ink is at least their share of the area."""
        dense = self.ink * self.area.sum(axis=1, keepdims=True) >= self.area * self.ink.sum(axis=1, keepdims=True)
        return np.asarray(dense @ _BITS)


def ahdh(ink: Ink) -> Vectors:
    """The densities of the first two levels, then a histogram of words for each of the other five."""
    parts = [
        level.densities.ravel() if depth < DENSITY_LEVELS else np.bincount(level.words, minlength=WORDS) / 4**depth
        for depth, level in enumerate(itertools.islice(levels(tidied(ink)), LEVELS))
    ]
    return np.concatenate(parts).astype(np.float32)


def tidied(ink: Ink) -> Ink:
    """The ink without its margins, and without lone pixels, which are a scanner's noise."""
    padded = np.pad(ink, 1).view(np.uint8)
    across = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    joined = ink & (across[:-2] + across[1:-1] + across[2:] > 1)
    ink = joined if joined.any() else ink
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else ink


def levels(ink: Ink) -> Iterator[Level]:
    """Cut every region through the centroid of its ink, recursively. All of a level's regions are cut at once."""
    height, width = ink.shape
    y, x = np.divmod(np.flatnonzero(ink), width)
    region = np.zeros(len(x), np.intp)
    counts = np.array([len(x)])
    left, right, top, bottom = (np.array([edge]) for edge in (0, width, 0, height))
    while True:
        x_cut, y_cut = _cut(x, region, counts, left, right), _cut(y, region, counts, top, bottom)
        region = 4 * region + 2 * (y >= y_cut[region]) + (x >= x_cut[region])
        counts = np.bincount(region, minlength=4 * len(counts))
        left, right = _quarters(left, x_cut, left, x_cut), _quarters(x_cut, right, x_cut, right)
        top, bottom = _quarters(top, top, y_cut, y_cut), _quarters(y_cut, y_cut, bottom, bottom)
        yield Level(counts.reshape(-1, 4), ((right - left) * (bottom - top)).reshape(-1, 4))


def _cut(places: Integers, region: Integers, counts: Integers, start: Integers, stop: Integers) -> Integers:
    """The first row or column that is not before each region's centroid, or the middle of a region without ink."""
    sums = np.bincount(region, places, len(counts)).astype(np.int64)
    return np.where(counts > 0, -(-sums // np.maximum(counts, 1)), (start + stop) // 2)


def _quarters(*edges: Integers) -> Integers:
    return np.stack(edges, axis=1).ravel()
