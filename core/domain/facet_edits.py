"""Edits that add, delete and convert facets. A facet is renamed and reordered like any other node."""

from collections.abc import Iterable
from dataclasses import replace

from .errors import InputError
from .labels import UNSURE
from .tree import NONE, ROOT, Node, Tree, fold
from .tree_edits import Edit, checked, free_name


def add_facet(tree: Tree, name: str, categories: Tree, *, several: bool, first_name: str = "") -> Edit:
    """Add a facet with some categories. A tree that has no facets becomes the first, called `first_name`."""
    if not categories.nodes:
        raise InputError("A facet needs at least one category.")
    after = tree if tree.faceted else _with_facet(replace(tree, nodes=(), several=frozenset()), first_name, tree)
    categories = replace(categories, several=frozenset([ROOT] * several))
    after = _with_facet(after, name, categories, new_ids=True)
    facet = after.children()[-1]
    return Edit(tree, checked(after), f"Add the facet “{after.name(facet)}”", facet)


def delete_facet(tree: Tree, facet: str) -> Edit:
    """Remove a facet. Labels keep what they say of the others, and a last one becomes a tree without facets."""
    _require_facet(tree, facet)
    if len(tree.facets) < 2:
        raise InputError("A project needs at least one facet.")
    moves = dict.fromkeys([facet, *tree.walk(facet)], NONE)
    kept = tuple(node for node in tree.nodes if node.id not in moves)
    heirs = {former: heir for former, heir in tree.heirs.items() if heir not in moves}
    after = replace(tree, nodes=kept, heirs=heirs, several=tree.several - {facet})
    if len(after.facets) == 1:
        ((top, last),) = after.facets.items()
        after = Tree(last.nodes, last.off_topic_keywords, last.heirs, several=last.several)
        moves[top] = UNSURE
    return Edit(tree, after, f"Delete the facet “{tree.name(facet)}”", after.children()[0], moves)


def set_several(tree: Tree, facet: str, *, several: bool) -> Edit:
    """Let a facet take several categories a family, or only one. Labels keep all their categories either way."""
    _require_facet(tree, facet)
    after = replace(tree, several=tree.several | {facet} if several else tree.several - {facet})
    subject = f"“{tree.name(facet)}”" if tree.faceted else "the tree"
    return Edit(tree, after, f"Let {subject} take {'several categories' if several else 'one category'}", facet)


def branches_to_facets(tree: Tree) -> Edit:
    """Make each top branch a facet."""
    return Edit(tree, with_facets(tree), "Turn the branches into facets", ROOT)


def facets_to_branches(tree: Tree) -> Edit:
    """Make the facets the top branches of one tree. It takes several categories, since a family had one in each."""
    several = frozenset([ROOT] * (len(tree.facets) > 1 or bool(tree.several)))
    return Edit(tree, replace(tree, faceted=False, several=several), "Turn the facets into branches", ROOT)


def can_be_facets(tree: Tree) -> bool:
    """Whether every top branch has categories under it."""
    return bool(tree.nodes) and all(map(tree.children, tree.children()))


def has_facet(tree: Tree, names: Iterable[str]) -> bool:
    """Whether the tree has a facet with any of these names."""
    return tree.faceted and any(tree.node_at((name,)) in tree.facets for name in names)


def with_facets(tree: Tree) -> Tree:
    """The tree with its top branches as facets, which take several categories if it did."""
    if tree.faceted:
        return tree
    if bare := [top for top in tree.children() if not tree.children(top)]:
        raise InputError(f"{tree.quoted(bare, 3)} cannot be a facet, with no categories under it.")
    return replace(tree, faceted=True, several=frozenset(tree.children() if tree.several else ()))


def with_choices(tree: Tree, *, facets: bool = False, several: bool = False) -> Tree:
    """The tree with facets and with several categories in each, as far as asked. What it has already stays."""
    tree = with_facets(tree) if facets else tree
    return replace(tree, several=frozenset(tree.facets)) if several else tree


def shaped_like(tree: Tree, model: Tree) -> Tree:
    """A tree that says nothing of facets, with those of an earlier tree as far as it has their names."""
    if tree.takes_sets or not model.faceted:
        return tree if tree.takes_sets else replace(tree, several=model.several)
    known = {fold(model.name(facet)): facet for facet in model.facets}
    same = {top: known[name] for top in tree.children() if (name := fold(tree.name(top))) in known}
    if not same or not can_be_facets(tree):
        return tree
    return replace(tree, faceted=True, several=frozenset(top for top in same if same[top] in model.several))


def _require_facet(tree: Tree, facet: str) -> None:
    if facet not in tree.facets:
        raise InputError("That facet is no longer in the tree.")


def _with_facet(tree: Tree, name: str, categories: Tree, *, new_ids: bool = False) -> Tree:
    name = free_name(tree, ROOT, name, kind="facet")
    # The id must be new to the categories too, one of which may have this name.
    top = Node(replace(tree, nodes=tree.nodes + categories.nodes).unused_id(ROOT, f"facet\n{name}"), name)
    ids, nodes = {ROOT: top.id}, [*tree.nodes, top]
    for node in map(categories.__getitem__, categories.walk()):
        ids[node.id] = tree.unused_id(ids[node.parent], node.name) if new_ids else node.id
        nodes.append(replace(node, id=ids[node.id], parent=ids[node.parent]))
    several = tree.several | ({top.id} if categories.several else set())
    return replace(tree, nodes=tuple(nodes), faceted=True, several=several)
