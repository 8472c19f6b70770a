"""Choosing figures to label: by a search, or at random."""

from collections.abc import Container, Sequence

from ..errors import InputError
from ..evaluation.splits import shuffle_key
from ..patents.lookup import patents_numbered
from ..project.figures import Figure


def figures_matching(figures: Sequence[Figure], query: str) -> set[str]:
    """The ids of a numbered patent's figures, or else of those with every word in their caption, patent or file."""
    words = query.casefold().split()
    found = {f.id for f in figures if all(word in f"{f.caption} {f.patent} {f.file}".casefold() for word in words)}
    try:
        patents = set(patents_numbered(query, {figure.patent for figure in figures if figure.patent}))
    except InputError:
        if found:  # a file may be named by a number, or hold a date
            return found
        raise
    return {figure.id for figure in figures if figure.patent in patents} if patents else found


def drawn_at_random(figures: Sequence[Figure], labelled: Container[str]) -> list[Figure]:
    """The unlabelled figures in one fixed random order."""
    return sorted((f for f in figures if f.id not in labelled), key=lambda figure: shuffle_key(figure.id, 0))
