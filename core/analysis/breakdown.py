"""A landscape cut at one level of its tree, so that every family is in exactly one category."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from ..domain.tree import ROOT, Tree
from ..evaluation.scores import Scores
from .landscape import Landscape, tally

# As many as one legend or one row of a matrix can show.
MOST_CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`families` are the landscape's, with a `category` column. `names` are in the tree's order, and all differ."""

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


def break_down(landscape: Landscape, level: int | None = None) -> Breakdown:
    """The categories `level` steps below the filtered branch; by default at `usual_level`.

    Families that were placed in a parent and no deeper make a category of that parent, named "… (general)".
    """
    tree, branch, families = landscape.tree, landscape.filters.branch, landscape.under(ROOT)
    category_of = _categories(tree, branch, level or usual_level(tree, branch))
    families = families.assign(category=families["node"].map(category_of))
    general = set(families["category"].unique()) - _cut(tree, category_of)
    shown = general | _cut(tree, category_of)
    names = {node: tree.name(node) + " (general)" * (node in general) for node in category_of if node in shown}
    return Breakdown(landscape, families, _told_apart(tree, names), general)


def levels_under(tree: Tree, branch: str) -> int:
    """How many levels a branch can be cut at."""
    return max(1, max((len(tree.lineage(leaf)) for leaf in tree.leaves(branch)), default=0) - len(tree.lineage(branch)))


def usual_level(tree: Tree, branch: str) -> int:
    """The finest level that one chart can show."""
    levels = range(1, levels_under(tree, branch) + 1)
    return max((n for n in levels if len(_cut(tree, _categories(tree, branch, n))) <= MOST_CATEGORIES), default=1)


def _categories(tree: Tree, branch: str, level: int) -> dict[str, str]:
    depth = len(tree.lineage(branch)) + level
    return {node: tree.lineage(node)[:depth][-1] for node in (branch, *tree.walk(branch)) if node != ROOT}


def _cut(tree: Tree, category_of: dict[str, str]) -> set[str]:
    return {category for node, category in category_of.items() if not tree.children(node)}


def _told_apart(tree: Tree, names: dict[str, str]) -> dict[str, str]:
    uses = Counter(names.values())
    return {
        node: f"{name} ({tree.path(tree[node].parent)})" if uses[name] > 1 and tree[node].parent != ROOT else name
        for node, name in names.items()
    }


@dataclass(frozen=True)
class Confusion:
    """How many scored families belong in one node and were put in another."""

    belongs: str
    predicted: str
    count: int


def confusions(scores: Scores, tree: Tree, node: str = ROOT) -> list[Confusion]:
    """The mistakes that take a family out of, into, or to the wrong place within a node; the commonest first."""
    cells = scores.leaves.confusion if scores.leaves else {}
    found = [
        Confusion(belongs, predicted, count)
        for belongs, row in cells.items()
        for predicted, count in row.items()
        if belongs != predicted and node in (ROOT, *tree.lineage(belongs), *tree.lineage(predicted))
    ]
    return sorted(found, key=lambda confusion: -confusion.count)


def families_by_year(families: pd.DataFrame) -> dict[int, int]:
    """Counts for every year from the first to the last."""
    counts = Counter(families["year"].dropna().tolist())
    return {year: counts[year] for year in range(min(counts), max(counts) + 1)} if counts else {}


def top_owners(families: pd.DataFrame, most: int = 8) -> dict[str, int]:
    """The owners with the most families. A shared family counts for each of its owners."""
    return dict(islice(tally(families, "owners").items(), most))
