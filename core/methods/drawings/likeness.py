"""Figures that look like a given one."""

from collections.abc import Sequence

import numpy as np

from ...domain.arrays import Vectors
from ...domain.figures import Figure
from .features import patent_key


def look_alikes(
    figure: Figure, figures: Sequence[Figure], vectors: Vectors, count: int, *, same_patent: bool = False
) -> list[Figure]:
    """The nearest of `figures`, which has a row of `vectors` for each and includes `figure`."""
    own = next(row for row, other in enumerate(figures) if other.id == figure.id)
    nearest = (figures[row] for row in np.linalg.norm(vectors - vectors[own], axis=1).argsort(kind="stable"))
    patent = patent_key(figure)
    return [other for other in nearest if other.id != figure.id and (same_patent or patent_key(other) != patent)][
        :count
    ]
