"""A project's figures, labels and results, read once for each of their revisions."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from core.domain.arrays import Vectors
from core.domain.errors import InputError
from core.domain.figures import Figure
from core.methods.drawings.features import shape_vectors
from core.services.drawing_results import Results, latest_name, load_results
from core.storage import figures as stored
from core.storage.project import Project

from ..progress import progress_bar
from ..text import plain


@dataclass(frozen=True)
class FigureCollection:
    """What every tab shows. Shared between browser tabs: do not change it."""

    project: Project
    figures: list[Figure]
    labels: dict[str, str]
    typical: set[str]
    results: Results | None

    @property
    def concepts(self) -> list[str]:
        """Those that some figure is labelled as."""
        return sorted(set(self.labels.values()), key=str.casefold)

    def appearances(self, figure: Figure) -> tuple[list[Figure], Vectors, str]:
        """The figures that one can be compared with, their vectors, and what those are called."""
        if (results := self.results) and results.encoded is not None and figure.id in results.row_of:
            known = [other for other in self.figures if other.id in results.row_of]
            return known, results.encoded[[results.row_of[other.id] for other in known]], "the image encoder"
        with progress_bar("Measuring the figures") as progress:
            vectors = shape_vectors(self.figures, partial(stored.image, self.project), progress)
        return self.figures, vectors, "where the ink lies"


def open_album(project: Project) -> FigureCollection:
    """The album as it is now. Damaged results are reported, and leave the page free to train again."""
    try:
        results = _results(project.folder, latest_name(project))
    except InputError as error:
        results = None
        st.warning(plain(error), icon=":material/warning:")
    figures = _figures(project.folder, project.revision)
    return FigureCollection(project, figures, stored.concepts(project), stored.typical_figures(project), results)


@st.cache_resource(max_entries=2, show_spinner=False)
def _figures(folder: Path, revision: str) -> list[Figure]:
    return stored.figures(Project(folder))


@st.cache_resource(max_entries=2, show_spinner=False)
def _results(folder: Path, name: str) -> Results | None:
    return load_results(Project(folder))
