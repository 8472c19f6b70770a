"""Finding the families that are like a patent or a text, and searching the map of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..analysis import similarity
from ..analysis.labelling.queue import rows_matching
from ..analysis.landscape import Landscape
from ..analysis.similarity import EMBEDDINGS, Embedding, Index, Matches, check_text, project_encoder, why_unavailable
from ..analysis.view import LandscapeView
from ..domain.answers import Answer
from ..domain.arrays import Rows, Vectors
from ..domain.errors import InputError
from ..domain.labels import UNSURE, label_of_each_family
from ..domain.numbers import patents_numbered
from ..domain.patents import Patent
from ..domain.progress import Progress, silent
from ..features.corpus import PreparedCorpus, SharedKey
from ..features.embedding import AUTOMATIC, NO_ENCODER
from ..features.space import FeatureSpace
from ..storage.atomic import write_whole
from ..storage.audits import audited_patent_ids
from ..storage.decisions import Decision
from ..storage.project import Project

__all__ = [
    "AUTOMATIC",
    "EMBEDDINGS",
    "NO_ENCODER",
    "Embedding",
    "MapData",
    "Matches",
    "check_text",
    "in_patents",
    "project_encoder",
    "why_unavailable",
    "write_whole",
]

LISTED = 25

_POINTS = SharedKey[Vectors]("map points")


@dataclass(frozen=True)
class MapData:
    """A project's families with their features and, once there is a run, the view of its landscape."""

    project: Project
    prepared: PreparedCorpus  # it has the landscape's rows, if there is one
    space: FeatureSpace
    view: LandscapeView | None = None

    @classmethod
    def of(
        cls,
        project: Project,
        prepared: PreparedCorpus,
        view: LandscapeView | None,
        encoder: str,
        progress: Progress = silent,
    ) -> "MapData":
        """Load the features, or compute them."""
        return cls(project, prepared, FeatureSpace.of(prepared.corpus, encoder, progress, project.models_folder), view)

    @property
    def landscape(self) -> Landscape | None:
        """The filtered landscape, once there is a run."""
        return self.view.landscape if self.view else None

    @property
    def rows(self) -> Rows:
        """The families that pass the filters."""
        return self.prepared.corpus.rows if self.landscape is None else np.asarray(self.landscape.families.index)

    def points(self, progress: Progress = silent) -> Vectors:
        """Where each family lies on the map."""
        corpus, space = self.prepared.corpus, self.space
        return corpus.shared(
            _POINTS.of(space.name), lambda: similarity.lay_out(space.across_languages(space.fitted), progress)
        )

    def index(self, embedding: Embedding, progress: Progress = silent) -> Index:
        """The families as vectors in an embedding."""
        return Index.of(self.prepared.corpus, self.space, embedding, progress)

    def table(self, rows: Sequence[int], cosines: Sequence[float] | None = None) -> pd.DataFrame:
        """Some families' numbers, titles, owners and years."""
        return similarity.families_table(self.prepared.corpus, rows, cosines)

    def like_family(self, row: int, query: str, most: int) -> Matches:
        """The families that are most like one of them."""
        return similarity.more_like(self.index("combined"), row, query, most)

    def like_text(
        self, text: str, query: str, embedding: Embedding, present: PreparedCorpus, progress: Progress
    ) -> Matches:
        """The families in view that are most like a text, or like the patent of `present` with that number."""
        subject = similarity.subject_named(self.prepared, text, present)
        return similarity.more_like(self.index(embedding, progress), subject, query, LISTED, self.rows)

    @property
    def is_multilingual(self) -> bool:
        """Whether a search for exact words would miss the families in other languages."""
        return bool(self.space.fitted.languages.any())

    def search(self, query: str, patent_ids: Collection[str]) -> tuple[list[int], bool]:
        """The families with some words or numbers, and whether a number is of a patent that came after the run."""
        row_of = self.prepared.rows_by_id
        if numbered := patents_numbered(query, patent_ids, self.prepared.corpus.patents):
            return [row_of[id_] for id_ in numbered if id_ in row_of], not row_of.keys() >= set(numbered)
        return [int(row) for row in rows_matching(self.prepared.corpus, query)], False

    def within(self, families: pd.DataFrame, outlines: Sequence[Mapping[str, Sequence[float]]]) -> pd.DataFrame:
        """The families that lie inside any of some outlines on the map."""
        points = self.points()[families.index]
        return families[np.any([similarity.inside(points, line["x"], line["y"]) for line in outlines], axis=0)]

    def decisions(self, rows: Iterable[int], node: str) -> list[Decision]:
        """Put some families in a category, but for those in an audit and those whose label has decided it.

        That is as the project stands now, whatever a published run shows.
        """
        tree, audited = self.project.tree(), audited_patent_ids(self.project)
        families = [self.prepared.families[row] for row in rows if audited.isdisjoint(self.prepared.families[row])]
        labels = label_of_each_family(self.project.labels().values(), families)
        facet, leaves = (tree.facet_of(node), tree.leaves(node)) if node in tree else (tree, [])

        @cache
        def with_yes(answer: Answer) -> Answer | None:
            is_open = answer.outside == UNSURE or answer.is_blank(tree)
            is_open = is_open or (bool(leaves) and answer.open_leaves(facet).issuperset(leaves))
            return answer.with_yes(tree, node) if is_open else None

        answers = (with_yes(Answer.so_far(tree, labels.get(at))) for at in range(len(families)))
        return [Decision(families[at], answer, "search", labels.get(at)) for at, answer in enumerate(answers) if answer]


def in_patents(
    patents: Sequence[Patent], text: str, query: str, most: int, embedding: Embedding, encoder: str, progress: Progress
) -> tuple[pd.DataFrame, list[str]]:
    """Without a project: a table of the families that are most like a text or a numbered patent, and any cautions."""
    if not patents:
        raise InputError("The files hold no patent to search.")
    prepared = PreparedCorpus.of(patents)
    corpus, subject = prepared.corpus, similarity.subject_named(prepared, text)
    space = FeatureSpace.of(corpus, encoder if embedding in similarity.WITH_LANGUAGE_MODEL else NO_ENCODER, progress)
    matches = similarity.more_like(Index.of(corpus, space, embedding, progress), subject, query, most)
    return similarity.families_table(corpus, matches.rows, matches.similarity), matches.cautions
