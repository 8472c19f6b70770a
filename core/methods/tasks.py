"""From a tree and its labels to the tasks that methods learn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..domain.arrays import Flags, Rows, union_of
from ..domain.labels import Label, shuffle_key
from ..domain.runs import Recipe, Setup
from ..domain.tree import BESIDE_THE_TREE, NONE, OFF_TOPIC, ROOT, Tree
from ..domain.wording import listed
from ..features.code_search import ranges_of
from ..features.corpus import Corpus
from ..features.keywords import written_out
from .contract import Answers, Category, SetTask, Task

Choices = dict[str, tuple[str, ...]]


def teaches_off_topic(setup: Setup) -> bool:
    """Whether there are off-topic keywords or examples."""
    return bool(setup.tree.off_topic_keywords) or OFF_TOPIC in _main_nodes(setup)


def plan_choices(setup: Setup, recipe: Recipe) -> Choices:
    """Each node of a one-category facet at which a choice is made, before its descendants, with its options."""
    tree = setup.tree
    # With a single class, the question is whether a patent belongs in it at all.
    single = len(tree.leaves()) == 1
    offered = {
        NONE: NONE in _main_nodes(setup) or (single and tree.takes_sets),
        OFF_TOPIC: not tree.takes_sets and (single or teaches_off_topic(setup)),  # or else it is a task of its own
    }
    beside = tuple(node for node, is_offered in offered.items() if is_offered)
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
        elif node in (ROOT, *lineage) and label.node != OFF_TOPIC:
            placed_here.append(row)
            possible = tuple(option for option in options if _allows(label, tree, option))
            if len(possible) < len(options):
                narrowed[row] = possible
    unlabelled = union_of(np.setdiff1d(routed, list(labels), assume_unique=True), np.array(placed_here, np.intp))
    classes = tuple(_category(corpus, tree, option, _inherited(tree, option, node)) for option in options)
    task = Task(model_name(tree, node), classes, corpus, examples, unlabelled, recipe.seed, narrowed, setup.twin_rows)
    task = replace(task, picked=_picked(labels))
    return task if (most := recipe.examples_per_child) is None else task.without_examples(_surplus(task, most))


def off_topic_task(corpus: Corpus, setup: Setup, recipe: Recipe) -> Task:
    """Whether a patent belongs in the project at all, whatever its facets."""
    tree, labels = setup.tree, setup.labelled("example")
    leaves = tuple(_category(corpus, tree, leaf) for leaf in tree.leaves())
    typed = [word for top in tree.children() for word in tree.keywords(top)]
    topic = Category(ROOT, "", written_out(corpus, typed), (), "", leaves, "On topic", ranges_of(typed))
    classes = topic, _category(corpus, tree, OFF_TOPIC)
    decided = {row: label for row, label in labels.items() if label.node == OFF_TOPIC or label.is_on_topic(tree)}
    examples = {row: OFF_TOPIC if label.node == OFF_TOPIC else ROOT for row, label in decided.items()}
    unlabelled = np.setdiff1d(corpus.rows, list(examples), assume_unique=True)
    task = Task(tree.name(OFF_TOPIC), classes, corpus, examples, unlabelled, recipe.seed, twins=setup.twin_rows)
    return replace(task, picked=_picked(labels))


def set_task(corpus: Corpus, setup: Setup, recipe: Recipe, on_topic: Rows) -> SetTask:
    """A yes or no for every leaf of the facets that take several, among the rows that are thought to be `on_topic`."""
    tree, all_labels = setup.tree, setup.labelled("example")
    labels = {row: label for row, label in all_labels.items() if label.node != OFF_TOPIC}
    facets = [facet for facet in tree.facets.values() if facet.takes_several and facet.nodes]
    options = [facet.children() if recipe.top_split_only else facet.leaves() for facet in facets]
    said = [_answers(list(labels.values()), facet, own) for facet, own in zip(facets, options, strict=True)]
    yes, no, likely = np.concatenate(said, axis=2)
    # No class can have picked a patent that has none. A yes-or-no pass asks because of the text, not of the answer.
    picked = np.array([label.is_picked for label in labels.values()], bool)
    picked &= yes.any(axis=1) & ((yes | no).sum(axis=1) > 1)
    return SetTask(
        node=model_name(facets[0]),
        classes=tuple(
            _category(corpus, tree, option, _inherited(facet, option, ROOT))
            for facet, own in zip(facets, options, strict=True)
            for option in own
        ),
        facets=np.repeat(np.arange(len(facets)), [len(own) for own in options]),
        corpus=corpus,
        answers=Answers(np.fromiter(labels, np.intp), yes, no, likely, picked),
        unlabelled=np.setdiff1d(on_topic, list(all_labels), assume_unique=True),
        seed=recipe.seed,
        twins=setup.twin_rows,
    )


def model_name(facet: Tree, node: str = ROOT) -> str:
    """What messages call the model at a node of a facet. The facets that take several categories share one."""
    tree = facet.whole
    nodes = [facet.facet_id if node == ROOT else node]
    if node == ROOT and facet.takes_several:
        nodes = [facet_id for facet_id in tree.facets if facet_id in tree.several]
    return listed([tree.path(each) or tree.name(each) for each in nodes])


def _main_nodes(setup: Setup) -> set[str]:
    return {label.node for label in setup.labelled("example").values()}


def _picked(labels: Mapping[int, Label]) -> frozenset[int]:
    return frozenset(row for row, label in labels.items() if label.is_picked)


def _allows(label: Label, tree: Tree, option: str) -> bool:
    """Whether a label that names none of the options still allows this one."""
    return label.node == ROOT if option in BESIDE_THE_TREE else label.says(tree, option) is not False


def _answers(labels: Sequence[Label], facet: Tree, options: Sequence[str]) -> Flags:
    """Yes, no and likely, each as labels x options."""
    column = {option: place for place, option in enumerate(options)}

    @cache
    def above(node: str) -> list[int]:
        return [column[step] for step in facet.lineage(node) if step in column]

    @cache
    def below(node: str) -> list[int]:
        return [column[step] for step in facet.walk(node) if step in column]

    yes, no, likely = said = np.zeros((3, len(labels), len(options)), bool)
    for row, whole in enumerate(labels):
        if label := whole.in_facet(facet):
            named = label.counted(facet)
            yes[row, [place for node in named for place in above(node)]] = True
            likely[row, [place for node in named for place in below(node)]] = True
            no[row] = ~(yes[row] | likely[row])
            no[row, [place for node in label.undecided for place in (*above(node), *below(node))]] = False
    return said


def _category(corpus: Corpus, tree: Tree, node: str, inherited: Sequence[str] = ()) -> Category:
    if node in BESIDE_THE_TREE:
        typed = tree.off_topic_keywords * (node == OFF_TOPIC)
        return Category(node, tree.name(node), written_out(corpus, typed), codes=ranges_of(typed))
    own, shared = written_out(corpus, tree.keywords(node)), written_out(corpus, inherited)
    leaves = tuple(_category(corpus, tree, leaf) for leaf in tree.leaves(node) if leaf != node)
    codes = ranges_of(tree.keywords(node)), ranges_of(inherited)
    return Category(node, tree.name(node), own, shared, tree[node].note, leaves, tree.distinct_name(node), *codes)


def _inherited(tree: Tree, option: str, node: str) -> tuple[str, ...]:
    """The keywords of the parents that a choice at `node` skips, except any that was given to a category under them."""
    skipped = [parent for parent in tree.lineage(option)[:-1] if parent not in tree.lineage(node)]
    inherited = []
    for parent in skipped:
        given = {word.casefold() for child in tree.children(parent) for word in tree.keywords(child)}
        inherited += [word for word in tree[parent].keywords if word.casefold() not in given]
    return tuple(inherited)


def _surplus(task: Task, per_class: int) -> list[int]:
    rows = sorted(task.examples, key=lambda row: shuffle_key(task.corpus.patents[row].id, task.seed))
    by_class = ([row for row in rows if task.examples[row] == class_id] for class_id in task.class_ids)
    return [row for examples in by_class for row in examples[per_class:]]
