"""Finding clusters among a project's families, and making categories of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from ..analysis.cluster_names import OTHER
from ..analysis.clusters import Cluster, Clustering, check_enough, compare_embeddings
from ..analysis.landscape import Landscape
from ..analysis.similarity import Embedding
from ..domain.arrays import Rows
from ..domain.errors import InputError
from ..domain.labels import UNSURE
from ..domain.progress import Progress
from ..domain.tree import NONE, OFF_TOPIC, ROOT, Tree, fold
from ..domain.tree_edits import Edit, add_node
from ..domain.wording import counted
from ..features.corpus import PreparedCorpus, SharedKey
from ..readers.code_titles import names_for
from ..readers.outline import split_keywords
from ..storage.audits import audited_patent_ids
from ..storage.project import Project
from ..storage.trees import apply_edit
from .similar import MapData

__all__ = [
    "OTHER",
    "Cluster",
    "Clustering",
    "Scope",
    "accept",
    "check_enough",
    "compare_embeddings",
    "find_clusters",
    "scopes",
    "split_keywords",
]

CANDIDATES = 12
DOUBTFUL_BELOW = 0.4

_OF_ALL = SharedKey[Clustering]("clustering of all the families")


@dataclass(frozen=True, eq=False)
class Scope:
    """Some families to cluster, and what their clusters would be good for."""

    rows: Rows
    purpose: str
    leaf: str | None = None  # the leaf that they would split


def scopes(data: MapData) -> dict[str, Scope]:
    """All families under `ROOT` and, once there is a run, those that fit nowhere under `OFF_TOPIC`, and each leaf's."""
    purpose = "Clusters are the groups that the patents form by themselves, without any labels."
    if (landscape := data.landscape) is None:
        first_tree = "" if data.project.tree().nodes else " They can be a first draft of the tree."
        return {ROOT: Scope(data.rows, purpose + first_tree)}
    nowhere = (
        f"These families are in no category, or the model is under {DOUBTFUL_BELOW:.0%} sure of theirs. "
        "A cluster among them may be a category that the tree lacks."
    )
    return {ROOT: Scope(data.rows, purpose), OFF_TOPIC: Scope(rows_fitting_nowhere(landscape), nowhere)} | {
        leaf: Scope(rows, f"Clusters within “{landscape.tree.name(leaf)}” show how it could be split.", leaf)
        for leaf, rows in rows_by_leaf(landscape).items()
    }


def find_clusters(data: MapData, embedding: Embedding, rows: Rows, progress: Progress) -> Clustering:
    """Prepare some families for clustering. All viewers share the work on all the families."""
    corpus, names = data.prepared.corpus, names_for(data.project)

    def find() -> Clustering:
        return Clustering.of(corpus, data.index(embedding, progress), rows, progress, names)

    if len(rows) < len(corpus):  # the corpus would keep one for every filter that was ever set
        return find()
    return corpus.shared(_OF_ALL.of(data.space.name, embedding, hash(frozenset(names.items()))), find)


def accept(project: Project, prepared: PreparedCorpus, parent: str, clusters: Sequence[Cluster]) -> Edit:
    """Add the categories, each with its most typical open families as candidates, as one step. Nothing is labelled."""
    edit, nodes = edit_for(project.tree(), parent, clusters)
    closed = audited_patent_ids(project).union(project.labels())

    def candidates(cluster: Cluster) -> tuple[str, ...]:
        families = (prepared.families[row] for row in cluster.rows)
        return tuple(islice((family[0] for family in families if closed.isdisjoint(family)), CANDIDATES))

    apply_edit(project, edit, dict(zip(nodes, map(candidates, clusters), strict=True)))
    return edit


def edit_for(tree: Tree, parent: str, clusters: Sequence[Cluster]) -> tuple[Edit, list[str]]:
    """The edit that adds a category for each cluster, within its branch if it has one, and those categories."""
    splitting = parent in tree and not tree.children(parent)
    if not clusters:
        raise InputError("Tick at least one cluster.")
    if splitting and len(clusters) < 2:
        raise InputError(f"Splitting “{tree.name(parent)}” needs at least two clusters.")
    grown, nodes = tree, []
    for cluster in clusters:
        grown, branch = _with_branch(grown, parent, cluster.branch)
        added = add_node(grown, branch, cluster.name, cluster.keywords)
        grown = added.tree
        nodes.append(added.node)
    if splitting:
        summary = f"Split “{tree.name(parent)}” into {counted(len(clusters), 'part')}"
    else:
        what = counted(len(clusters), "category") if nodes[1:] else f"“{grown.name(nodes[0])}”"
        summary = f"Add {what} from the clusters"
    return Edit(tree, grown, summary, nodes[0]), nodes


def rows_by_leaf(landscape: Landscape) -> dict[str, Rows]:
    """The families in each leaf that has any, the largest leaf first."""
    places = _places(landscape).explode()
    leaves = places[places.isin(landscape.tree.leaves())]
    rows = {str(node): group.index.to_numpy() for node, group in leaves.groupby(leaves)}
    return dict(sorted(rows.items(), key=lambda entry: -len(entry[1])))


def rows_fitting_nowhere(landscape: Landscape) -> Rows:
    """Those in no category, the unsure, and those whose best leaf the model doubts."""
    places, examples = _places(landscape), _examples(landscape)
    rows = places.index.to_numpy()
    doubtful = (landscape.run.predictions.confidence()[rows] < DOUBTFUL_BELOW) & ~np.isin(rows, list(examples))
    unsure = [row for row, label in landscape.labels.items() if label.node == UNSURE and label.role == "example"]
    return np.asarray(rows[places.str[0].isin([OFF_TOPIC, NONE, ROOT]).to_numpy() | doubtful | np.isin(rows, unsure)])


def _places(landscape: Landscape) -> pd.Series:
    """Each family's nodes. Only examples overrule the model: keywords drawn from references would inflate scores."""
    families = landscape.families
    return families["nodes"].where(families.index.isin(_examples(landscape)), landscape.whole.model_nodes)


def _examples(landscape: Landscape) -> set[int]:
    labels = landscape.labels.items()
    return {row for row, label in labels if label.role == "example" and label.node != UNSURE} - landscape.reserved_rows


def _with_branch(tree: Tree, parent: str, name: str) -> tuple[Tree, str]:
    if not name.strip():
        return tree, parent
    for child in tree.children(parent):
        if fold(tree.name(child)) == fold(name) and tree.children(child):
            return tree, child
    added = add_node(tree, parent, name)
    return added.tree, added.node
