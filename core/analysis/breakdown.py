"""A landscape cut at one level of its tree, so that every family is in at least one category."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..domain.filters import having
from ..domain.tree import NONE, ROOT, Tree, fold
from .incidence import Incidence
from .landscape import Landscape

# As many as one legend or one row of a matrix can show.
MOST_CATEGORIES = 12
LEAST_KNOWN = 0.2  # of a category's families
# Names that say nothing without their parent's.
_VAGUE = frozenset(("general", "other", "others", "misc", "miscellaneous"))


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The landscape's families with their `categories` and main `category`, and unique names in the tree's order."""

    landscape: Landscape
    families: pd.DataFrame
    names: dict[str, str]
    # The categories that get no verdict: `NONE`, and parents, which hold only what was placed no deeper.
    general: set[str]
    members: csr_array  # 1 where a family (rows) is in a category (columns)

    def under(self, category: str) -> pd.DataFrame:
        """The families in a category."""
        return having(self.families, "categories", [category])

    @property
    def remainders(self) -> set[str]:
        """The categories that hold what the rest leave over, such as “Other”, and so are no subject of a finding."""
        first_words = {node: fold(self.landscape.tree.name(node)).partition(" ")[0] for node in self.names}
        return self.general | {node for node, word in first_words.items() if word in _VAGUE - {"general"}}

    @cached_property
    def counts(self) -> dict[str, int]:
        """The families in each category."""
        return dict(zip(self.names, self.members.sum(axis=0).tolist(), strict=True))

    @property
    def overlaps(self) -> bool:
        """Whether any family is in more than one category, so that counts must not be added up or stacked."""
        return int(self.members.nnz) > len(self.families)

    def counts_by(self, column: str, rows: Iterable[object]) -> pd.DataFrame:
        """Counts of families, with these years, owners or countries as rows and the categories as columns."""
        rows = pd.Index(list(rows), name=column)
        counts = self._incidence(column).among(rows.tolist()).T @ self.members
        return pd.DataFrame(counts.toarray(), rows, list(self.names))

    def totals_by(self, column: str, rows: Iterable[object]) -> list[int]:
        """The distinct families in each row of `counts_by`."""
        return list(map(int, self._incidence(column).among(rows).sum(axis=0)))

    def lacking(self, column: str) -> list[str]:
        """The categories whose families nearly all have no year, or no owner, though other categories' have.

        A chart by that column would show them as empty.
        """
        counts = zip(self.counts.items(), (self._incidence(column).lengths > 0) @ self.members, strict=True)
        lacking = [node for (node, total), count in counts if count < LEAST_KNOWN * total]
        return lacking if len(lacking) < sum(map(bool, self.counts.values())) else []

    def with_values(self, heading: str) -> "Breakdown":
        """The same, with the families' `values` in one of the user's own columns."""
        return replace(self, families=self.landscape.own_columns.beside(self.families, heading))

    def _incidence(self, column: str) -> Incidence:
        if column == "values":
            return Incidence.of_column(self.families[column])
        return self.landscape.facts.incidence(column).take(self.families.index)


def break_down(landscape: Landscape, level: int | None = None) -> Breakdown:
    """The categories `level` steps below the filtered branch; by default at `usual_level`.

    Families that were placed in a parent and no deeper make a category of that parent, named "… (general)".
    """
    tree, branch, families = landscape.tree, landscape.filters.branch, landscape.under(ROOT)
    depth = len(tree.lineage(branch)) + (level or usual_level(tree, branch))
    category_of = {node: tree.lineage(node)[:depth][-1] for node in (branch, *tree.walk(branch), NONE) if node != ROOT}

    counted = landscape.as_counted(landscape.whole.places)
    by_place = [tuple(dict.fromkeys(filter(None, map(category_of.get, place)))) for place in counted]
    places = families["place"].to_numpy()
    with_leaves = {category_of[leaf] for leaf in tree.leaves(branch)}
    general = {node for place in np.unique(places).tolist() for node in by_place[place]} - with_leaves
    shown = [node for node in category_of if node in general or node in with_leaves]
    names = {node: landscape.name(node) + " (general)" * (node in general and node != NONE) for node in shown}
    families = families.assign(
        category=pd.array([own[0] if own else ROOT for own in by_place], "str").take(places),
        categories=pd.Series(by_place, dtype=object).to_numpy()[places],
    )
    column = {node: position for position, node in enumerate(shown)}
    cells = [(place, column[node]) for place, own in enumerate(by_place) for node in own if node in column]
    rows, columns = np.array(cells, np.intp).reshape(-1, 2).T
    members = csr_array((np.ones(len(rows), int), (rows, columns)), (len(by_place), len(shown)))[places]
    return Breakdown(landscape, families, _unique_names(tree, names), general, members)


def levels_under(tree: Tree, branch: str) -> int:
    """How many levels a branch can be cut at."""
    return max(1, max((len(tree.lineage(leaf)) for leaf in tree.leaves(branch)), default=0) - len(tree.lineage(branch)))


def usual_level(tree: Tree, branch: str, most: int = MOST_CATEGORIES) -> int:
    """The finest level that one chart can show."""
    depth, lineages = len(tree.lineage(branch)), [tree.lineage(leaf) for leaf in tree.leaves(branch)]
    levels = range(1, levels_under(tree, branch) + 1)
    return max((n for n in levels if len({path[: depth + n] for path in lineages}) <= most), default=1)


def _unique_names(tree: Tree, names: dict[str, str]) -> dict[str, str]:
    unclear = {name for name, uses in Counter(names.values()).items() if uses > 1 or fold(name) in _VAGUE}
    parents = {node: tree[node].parent for node, name in names.items() if name in unclear and tree.lineage(node)[1:]}
    short = {node: f"{names[node]} ({tree.name(parent)})" for node, parent in parents.items()}
    uses = Counter(map(fold, short.values()))
    return names | {
        node: name if uses[fold(name)] == 1 else f"{names[node]} ({tree.distinct_name(parents[node])})"
        for node, name in short.items()
    }
