"""The choices that a run must learn, and the task that each of them poses."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..evaluation.splits import shuffle_key
from ..methods.keywords import written_out
from ..methods.task import Category, Corpus, Rows, Task
from ..project.runs import Recipe, Setup
from ..tree.model import OFF_TOPIC, OFF_TOPIC_NAME, ROOT, Tree

Choices = dict[str, tuple[str, ...]]


def plan_choices(setup: Setup, recipe: Recipe) -> Choices:
    """Each node at which a choice is made, before its descendants, with the nodes that it chooses among."""
    tree = setup.tree
    if not setup.families:
        raise InputError("There are no patents to sort. Import some first.")
    taught = tree.off_topic_keywords or any(label.node == OFF_TOPIC for label in setup.labelled("example").values())
    if not tree.nodes:
        raise InputError("There are no categories to sort into. Give a tree, or labels to make one from.")
    # With a single class, the question is whether a patent belongs at all.
    beside = (OFF_TOPIC,) if taught or len(tree.leaves()) == 1 else ()
    if recipe.top_split_only:
        return {ROOT: (*tree.children(), *beside)}
    if recipe.mode == "flat":
        return {ROOT: (*tree.leaves(), *beside)}
    return {parent: tree.children(parent) for parent in tree.parents()} | {ROOT: (*tree.children(), *beside)}


def build_task(corpus: Corpus, setup: Setup, recipe: Recipe, node: str, options: tuple[str, ...], routed: Rows) -> Task:
    """The task at one node. `routed` are the rows that the models above sent here; no true label routes a row."""
    tree, labels = setup.tree, setup.labelled("example")
    examples, narrowed, placed_here = {}, {}, []
    for row, label in labels.items():
        lineage = tree.lineage(label.node)
        if option := next((step for step in lineage if step in options), None):
            examples[row] = option
        elif node in (ROOT, *lineage):
            placed_here.append(row)
            if label.node != node:
                narrowed[row] = tuple(option for option in options if label.node in tree.lineage(option))
    unlabelled = np.union1d(np.setdiff1d(routed, list(labels)), placed_here).astype(np.intp)
    classes = tuple(_category(corpus, tree, option, _inherited(tree, option, node)) for option in options)
    task = Task(tree.path(node) or tree.name(node), classes, corpus, examples, unlabelled, recipe.seed, narrowed)
    return (
        task if recipe.examples_per_child is None else task.without_examples(_surplus(task, recipe.examples_per_child))
    )


def _category(corpus: Corpus, tree: Tree, node: str, inherited: Sequence[str] = ()) -> Category:
    if node == OFF_TOPIC:
        return Category(OFF_TOPIC, OFF_TOPIC_NAME, written_out(corpus, tree.off_topic_keywords))
    return Category(
        node,
        tree.name(node),
        written_out(corpus, tree.keywords(node)),
        inherited=written_out(corpus, inherited),
        note=tree[node].note,
        leaves=tuple(_category(corpus, tree, leaf) for leaf in tree.leaves(node) if leaf != node),
        distinct_name=tree.distinct_name(node),
    )


def _inherited(tree: Tree, option: str, node: str) -> tuple[str, ...]:
    """The keywords of the parents that a choice at `node` skips, except any that was given to a category under them."""
    skipped = [parent for parent in tree.lineage(option)[:-1] if parent not in tree.lineage(node)]
    inherited = []
    for parent in skipped:
        given = {word.casefold() for child in tree.children(parent) for word in tree.keywords(child)}
        inherited += [word for word in tree[parent].keywords if word.casefold() not in given]
    return tuple(inherited)


def _surplus(task: Task, per_class: int) -> list[int]:
    seen: Counter[str] = Counter()
    surplus = []
    for row in sorted(task.examples, key=lambda row: shuffle_key(task.corpus.patents[row].id, task.seed)):
        seen[task.examples[row]] += 1
        if seen[task.examples[row]] > per_class:
            surplus.append(row)
    return surplus
