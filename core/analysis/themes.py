"""Clusters of some families as named themes."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..domain.arrays import Rows, Vectors
from ..domain.errors import InputError
from ..domain.labels import UNSURE
from ..domain.progress import Progress, Step, silent
from ..domain.tree import OFF_TOPIC, ROOT
from ..domain.wording import counted
from ..features.corpus import Corpus
from ..features.space import FeatureSpace
from ..features.term_views import unit
from ..features.terms import sections_of, stems_of
from .clusters import (
    NGRAMS,
    Elbow,
    cluster,
    coherence,
    distinct,
    distinct_names,
    elbow_of,
    keywords_of,
    ngram_counts,
    reduced,
    sample_of,
)
from .landscape import Landscape
from .similarity import EMBEDDINGS, Embedding, Index, why_unavailable

FEWEST_FAMILIES = 12
FEWEST_THEMES_FOR_BRANCHES = 8
MOST_READ_FOR_COHERENCE = 5_000

DOUBTFUL_BELOW = 0.4


@dataclass(frozen=True, eq=False)
class Theme:
    """One cluster."""

    name: str
    keywords: tuple[str, ...]
    rows: Rows  # the most typical first
    branch: str = ""  # the name of its group of related themes, if it is in one


@dataclass(frozen=True, eq=False)
class Clustering:
    """Some families in one embedding, ready to be cut into any number of themes."""

    corpus: Corpus
    rows: Rows
    points: Vectors  # one for each of `rows`
    elbow: Elbow
    _themes: dict[int, list[Theme]] = field(default_factory=dict)

    @classmethod
    def of(cls, corpus: Corpus, index: Index, rows: Rows, progress: Progress = silent) -> "Clustering":
        """Families of which the embedding can say nothing are left out."""
        check_enough(len(rows))
        rows = rows[index.is_placed[rows]]
        check_enough(len(rows), " with something to read")
        points = reduced(index.vectors, rows)
        if distinct(points) < 2:
            raise InputError(f"These {len(rows):,} families all read the same, so they form no clusters.")
        return cls(corpus, rows, points, elbow_of(points, progress))

    def themes(self, count: int, progress: Progress = silent) -> list[Theme]:
        """The clusters, the largest first."""
        if count not in self._themes:
            progress(Step("Forming the clusters"))
            clusters, distances = cluster(self.points, count)
            typical_first = np.argsort(distances, kind="stable")
            members = [typical_first[clusters[typical_first] == number] for number in np.unique(clusters)]
            self._themes[count] = self._named(sorted(members, key=len, reverse=True), progress)
        return self._themes[count]

    def in_branches(self, themes: list[Theme]) -> list[Theme]:
        """Many themes grouped by Ward's linkage of their centres, as the top level of a tree."""
        from scipy.cluster.hierarchy import fcluster, ward

        if len(themes) < FEWEST_THEMES_FOR_BRANCHES:
            return themes
        members = [np.flatnonzero(np.isin(self.rows, theme.rows)) for theme in themes]
        # At unit length, or all the loose themes would meet near the origin.
        centres = unit(np.array([self.points[positions].mean(axis=0) for positions in members]))
        numbers = fcluster(ward(centres), round(np.sqrt(len(themes))), "maxclust")
        groups = [np.flatnonzero(numbers == number) for number in dict.fromkeys(numbers)]
        branches = self._named([np.concatenate([members[at] for at in group]) for group in groups], silent)
        return [
            replace(themes[at], branch=branch.name if len(group) > 1 else "")
            for branch, group in zip(branches, groups, strict=True)
            for at in group
        ]

    def _named(self, members: list[Rows], progress: Progress) -> list[Theme]:
        keywords = []
        for done, positions in enumerate(members):
            progress(Step("Naming the clusters", done, len(members)))
            keywords.append(keywords_of(self.corpus, self.rows[positions], np.delete(self.rows, positions)))
        named = zip(distinct_names(keywords), keywords, members, strict=True)
        return [Theme(name, tuple(words), self.rows[positions]) for name, words, positions in named]


def check_enough(families: int, which: str = "") -> None:
    """Refuse too few families to cluster."""
    if families < FEWEST_FAMILIES:
        here = f"{counted(families, 'family', 'families')}{which}"
        raise InputError(f"Clusters need at least {FEWEST_FAMILIES} families, and this choice has {here}.")


def compare_embeddings(
    corpus: Corpus, space: FeatureSpace, rows: Rows, count: int, progress: Progress = silent
) -> pd.DataFrame:
    """The coherence of `count` clusters: a row for each embedding that can be used, a column for each of `NGRAMS`."""
    progress(Step("Counting words and phrases"))
    read = sample_of(len(rows), MOST_READ_FOR_COHERENCE)
    texts = [stems_of(". ".join(sections_of(corpus.patents[row]))) for row in rows[read]]
    counts = {length: ngram_counts(texts, length) for length in NGRAMS}
    scores: dict[Embedding, dict[int, float | None]] = {}
    for embedding, name in EMBEDDINGS.items():
        if not why_unavailable(embedding, space.encoder):
            index = Index.of(corpus, space, embedding, progress)
            progress(Step(f"Clustering by: {name}"))
            clusters, _ = cluster(reduced(index.vectors, rows), count)
            scores[embedding] = {length: coherence(counts[length], clusters[read]) for length in NGRAMS}
    return pd.DataFrame.from_dict(scores, orient="index", dtype=float)


def rows_by_class(landscape: Landscape) -> dict[str, Rows]:
    """The families in each class that has any, the largest class first."""
    places = _places(landscape)
    classes = places[places.isin(landscape.tree.leaves())]
    rows = {str(node): group.index.to_numpy() for node, group in classes.groupby(classes)}
    return dict(sorted(rows.items(), key=lambda entry: -len(entry[1])))


def rows_fitting_nowhere(landscape: Landscape, doubtful_below: float = DOUBTFUL_BELOW) -> Rows:
    """The off-topic, the unsorted, the unsure, and those for which the model's best class is less likely than this."""
    places, examples = _places(landscape), _examples(landscape)
    rows = places.index.to_numpy()
    doubtful = (landscape.run.predictions.confidence()[rows] < doubtful_below) & ~np.isin(rows, list(examples))
    unsure = [row for row, label in landscape.labels.items() if label.node == UNSURE and label.role == "example"]
    return np.asarray(rows[places.isin([OFF_TOPIC, ROOT]).to_numpy() | doubtful | np.isin(rows, unsure)])


def _places(landscape: Landscape) -> "pd.Series[str]":
    """Only examples overrule the model here: keywords drawn from the labels that score a run would flatter the next."""
    families = landscape.families
    return families["node"].where(families.index.isin(_examples(landscape)), families["model_node"])


def _examples(landscape: Landscape) -> set[int]:
    labels = landscape.labels.items()
    return {row for row, label in labels if label.role == "example" and label.node != UNSURE} - landscape.reserved_rows
