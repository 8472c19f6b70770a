"""Making categories of themes."""

from collections.abc import Sequence
from itertools import islice

from ..analysis.themes import Theme
from ..domain.errors import InputError
from ..domain.tree import Tree, fold
from ..domain.tree_edits import Edit, add_node
from ..domain.wording import counted
from ..features.corpus import PreparedCorpus
from ..storage.audits import audited_patent_ids
from ..storage.project import Project
from ..storage.trees import apply_edit

CANDIDATES = 12


def edit_for(tree: Tree, parent: str, themes: Sequence[Theme]) -> tuple[Edit, list[str]]:
    """The edit that adds a category for each theme, within its branch if it has one, and those categories."""
    splitting = parent in tree and not tree.children(parent)
    if not themes:
        raise InputError("Tick at least one cluster.")
    if splitting and len(themes) < 2:
        raise InputError(f"Splitting “{tree.name(parent)}” needs at least two clusters.")
    grown, nodes = tree, []
    for theme in themes:
        grown, branch = _with_branch(grown, parent, theme.branch)
        added = add_node(grown, branch, theme.name, theme.keywords)
        grown = added.tree
        nodes.append(added.node)
    if splitting:
        summary = f"Split “{tree.name(parent)}” into {counted(len(themes), 'part')}"
    else:
        what = counted(len(themes), "category", "categories") if nodes[1:] else f"“{grown.name(nodes[0])}”"
        summary = f"Add {what} from the clusters"
    return Edit(tree, grown, summary, nodes[0]), nodes


def accept_themes(project: Project, prepared: PreparedCorpus, parent: str, themes: Sequence[Theme]) -> Edit:
    """Add the categories, each with its most typical open families as candidates, as one step. Nothing is labelled."""
    edit, nodes = edit_for(project.tree(), parent, themes)
    closed = audited_patent_ids(project).union(project.labels())

    def candidates(theme: Theme) -> tuple[str, ...]:
        families = (prepared.families[row] for row in theme.rows)
        return tuple(islice((family[0] for family in families if closed.isdisjoint(family)), CANDIDATES))

    apply_edit(project, edit, dict(zip(nodes, map(candidates, themes), strict=True)))
    return edit


def _with_branch(tree: Tree, parent: str, name: str) -> tuple[Tree, str]:
    if not name.strip():
        return tree, parent
    for child in tree.children(parent):
        if fold(tree.name(child)) == fold(name) and tree.children(child):
            return tree, child
    added = add_node(tree, parent, name)
    return added.tree, added.node
