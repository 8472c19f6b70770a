"""What a category in a returned workbook means today. The tree may have been edited while the workbook was out."""

from collections.abc import Iterable
from functools import partial

from ..errors import InputError
from ..sources.tables.categories import written_path
from ..sources.tables.cells import tidy, unguard
from ..sources.tables.table import Table
from ..tree.labels import UNSURE, nodes_named
from ..tree.model import OFF_TOPIC, CategoryPath, Tree, fold, split_path
from .decisions import place_in_words
from .workbook import NODE_KEY, hidden_cell


class SentCategories:
    """Reads a cell in the words of the workbook's own list of categories, and failing that in today's."""

    def __init__(self, tree: Tree, tables: Iterable[Table]) -> None:
        listed = {
            unguard(table.cell(row, "category")): key
            for table in tables
            for row in table.rows
            if (key := hidden_cell(table, row, NODE_KEY))
        }
        self._tree, self._sent_tree = tree, Tree.from_paths(map(split_path, listed))
        self._sent = {fold(path): node for path, key in listed.items() if (node := tree.place_of(key))}
        in_words = partial(place_in_words, tree)
        self._today = {fold(tidy(in_words(node))): node for node in (UNSURE, OFF_TOPIC, *tree.walk())}

    def node(self, cell: str) -> str | None:
        """The one node that a cell names, or None if it is empty."""
        if len(nodes := self.nodes(cell)) > 1:
            raise InputError(f"“{cell}” names two categories, where there is room for one.")
        return next(iter(nodes), None)

    def nodes(self, cell: str) -> list[str]:
        """The nodes that a cell names: none, one, or a first and a second. An unknown name is an `InputError`."""
        words, path = fold(unguard(cell)), written_path(unguard(cell))
        if node := self._sent.get(words) or self._typed(path) or self._today.get(words):
            return [node]
        return nodes_named(self._tree, path) if path else []

    def _typed(self, path: CategoryPath) -> str | None:
        """People also type the end of a path."""
        matches = self._sent_tree.matches(path)
        return self._sent.get(fold(self._sent_tree.path(matches[0]))) if len(matches) == 1 else None
