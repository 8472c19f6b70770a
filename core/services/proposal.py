"""What an import proposes for the tree before anything is stored: facets, and several categories a family."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..domain.facet_edits import add_facet, can_be_facets
from ..domain.label_matching import match_labels, respelt
from ..domain.labels import Label, WrittenLabel
from ..domain.limits import check_tree
from ..domain.proposed_tree import holds_lists, plainly_several, proposed_tree, set_sizes, tree_from_labels
from ..domain.tree import Tree
from ..storage.project import Project
from ..storage.tree_loading import missing_categories

FIRST_FACET = "Categories"  # what a tree without facets is called when an import gives it a second


@dataclass(frozen=True)
class Proposal:
    """Some written labels, and what they would make of a project's tree."""

    written: Sequence[WrittenLabel]
    present: Tree
    labels: dict[str, Label]  # the project's

    @classmethod
    def of(cls, project: Project, written: Sequence[WrittenLabel]) -> "Proposal":
        """For the project as it stands."""
        labels = project.labels()
        return cls(respelt(written, labels.keys()), project.tree(), labels)

    def first_tree(self) -> Tree:
        """For a project that has no tree."""
        return check_tree(proposed_tree(self.written))

    def new_facets(self) -> Tree:
        """The branches that the tree lacks altogether, if they answer another question than it does.

        They do if the project has facets already, or if most of their patents have a category in it too.
        """
        unknown = [
            path for path in missing_categories(self.written, self.present) if not self.present.matches(path[:1])
        ]
        cells = [WrittenLabel("", path) for path in unknown]
        found = tree_from_labels(cells, lists=holds_lists(cells))
        found = Tree.from_paths(
            it for it in map(found.names, found.leaves()) if it[1:] and not self.present.matches(it[:1])
        )
        if not can_be_facets(found):
            return Tree()
        patents = {label.patent_id for label in self.written if not set(unknown).isdisjoint(label.paths)}
        placed = self.labels.keys() | {it.patent_id for it in match_labels(self.written, self.present, patents)[0]}
        is_another = self.present.faceted or 2 * len(patents & placed) > len(patents)
        return replace(found, faceted=True) if is_another else Tree()

    def with_facets(self, new: Tree) -> Tree:
        """The project's tree with `new_facets`."""
        tree = self.present
        for facet in new.facets.values():
            tree = add_facet(tree, facet.facet_name, facet, several=False, first_name=FIRST_FACET).tree
        return tree

    def several(self, tree: Tree) -> frozenset[str]:
        """The facets that should take several categories, but for those whose labels have further ones already."""
        kept_to_one = {
            facet_id
            for facet_id, facet in tree.facets.items()
            if any(sum(node in facet for node in label.nodes) > 1 for label in self.labels.values())
        }
        return tree.several | (plainly_several(self.written, tree) - kept_to_one)

    def further(self, tree: Tree) -> dict[str, int]:
        """For each facet, how many categories the patents have there after their first."""
        sizes = set_sizes(self.written, tree)
        return {facet: sum((size - 1) * count for size, count in sizes.get(facet, {}).items()) for facet in tree.facets}

    def counts(self, tree: Tree) -> Counter[str]:
        """How many of the patents would count at or under each node."""
        labels, _ = match_labels(self.written, tree, {label.patent_id for label in self.written})
        return tree.totals(label.counted_in(tree) for label in labels if label.node in tree)
