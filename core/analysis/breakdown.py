"""A landscape cut at one level of its tree, so that every family is in exactly one category."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ..domain.tree import ROOT, Tree
from .landscape import Landscape

# As many as one legend or one row of a matrix can show.
MOST_CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The landscape's families with a `category` column, and the categories' unique names in the tree's order."""

    landscape: Landscape
    families: pd.DataFrame
    names: dict[str, str]
    general: set[str]  # the parents among the categories, which hold only what was placed no deeper

    def under(self, category: str) -> pd.DataFrame:
        """The families in a category."""
        return self.families[self.families["category"] == category]

    @property
    def counts(self) -> dict[str, int]:
        """The families in each category."""
        counts = self.families["category"].value_counts()
        return {category: int(counts.get(category, 0)) for category in self.names}

    def counts_by(self, column: str, rows: Iterable[object]) -> pd.DataFrame:
        """Counts of families, with these years, owners or countries as rows and the categories as columns."""
        rows, pairs = list(rows), self.families[[column, "category"]].explode(column)
        counts = pairs[pairs[column].isin(rows)].groupby([column, "category"]).size().unstack(fill_value=0)
        return counts.reindex(index=rows, columns=list(self.names), fill_value=0).astype(int)


def break_down(landscape: Landscape, level: int | None = None) -> Breakdown:
    """The categories `level` steps below the filtered branch; by default at `usual_level`.

    Families that were placed in a parent and no deeper make a category of that parent, named "… (general)".
    """
    tree, branch, families = landscape.tree, landscape.filters.branch, landscape.under(ROOT)
    depth = len(tree.lineage(branch)) + (level or usual_level(tree, branch))
    category_of = {node: tree.lineage(node)[:depth][-1] for node in (branch, *tree.walk(branch)) if node != ROOT}
    families = families.assign(category=families["node"].map(category_of))
    with_leaves = {category_of[leaf] for leaf in tree.leaves(branch)}
    general = set(families["category"].unique()) - with_leaves
    shown = general | with_leaves
    names = {node: tree.name(node) + " (general)" * (node in general) for node in category_of if node in shown}
    return Breakdown(landscape, families, _unique_names(tree, names), general)


def levels_under(tree: Tree, branch: str) -> int:
    """How many levels a branch can be cut at."""
    return max(1, max((len(tree.lineage(leaf)) for leaf in tree.leaves(branch)), default=0) - len(tree.lineage(branch)))


def usual_level(tree: Tree, branch: str) -> int:
    """The finest level that one chart can show."""
    depth, lineages = len(tree.lineage(branch)), [tree.lineage(leaf) for leaf in tree.leaves(branch)]
    levels = range(1, levels_under(tree, branch) + 1)
    return max((n for n in levels if len({path[: depth + n] for path in lineages}) <= MOST_CATEGORIES), default=1)


def _unique_names(tree: Tree, names: dict[str, str]) -> dict[str, str]:
    uses = Counter(names.values())
    return {
        node: f"{name} ({tree.path(tree[node].parent)})" if uses[name] > 1 and tree[node].parent != ROOT else name
        for node, name in names.items()
    }
