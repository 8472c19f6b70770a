"""Loading and editing a project's tree, and help with its keywords."""

from collections import Counter
from typing import Any, get_args

from ..domain.errors import Typed, refuse_stale
from ..domain.labels import UNSURE, Role, labels_in_facet
from ..domain.tree import Tree
from ..domain.tree_edits import Edit, describe_node
from ..domain.wording import counted, listed, paragraph
from ..features.corpus import PreparedCorpus
from ..features.keywords import keyword_advice, keyword_hits, suggest_keywords, wildcards_in_words
from ..readers.outline import split_keywords
from ..readers.tables.trees import read_pasted_tree, tree_csv
from ..storage.project import Project
from ..storage.runs import shown_run
from ..storage.tree_loading import (
    add_waiting_categories,
    discard_waiting_labels,
    labels_without_place,
    load_tree,
    missing_categories,
    namesake,
    place_waiting_labels,
    waiting_labels,
)
from ..storage.trees import apply_edit, awaiting_refinement, label_effect

__all__ = [
    "add_waiting_categories",
    "apply_edit",
    "count_to_refine",
    "discard_waiting_labels",
    "edit_field",
    "effect_in_words",
    "example_counts",
    "keyword_advice",
    "keyword_hits",
    "labels_without_place",
    "load_tree",
    "missing_categories",
    "namesake",
    "place_waiting_labels",
    "read_pasted_tree",
    "shown_run",
    "split_keywords",
    "suggested_keywords",
    "tree_csv",
    "waiting_labels",
    "wildcards_in_words",
]

SUGGESTIONS = 8
# With fewer examples than this, the patents that have a category's keywords say more about it.
ENOUGH_EXAMPLES = 3
_ROLE_NAMES = {"example": "example", "reference": "reference", "audit": "audit answer"}


def edit_field(project: Project, node: str, field: str, shown: Typed, typed: Any) -> None:
    """Change a category's name, keywords or note, unless another tab has changed it since it was `shown`."""
    tree = project.tree()
    edit = describe_node(tree, node, **{field: typed})
    refuse_stale(field, shown, typed, tree.own_keywords(node) if field == "keywords" else getattr(tree[node], field))
    if edit.tree != tree:
        apply_edit(project, edit)


def example_counts(project: Project, tree: Tree) -> Counter[str]:
    """The number of examples at or under each node of a facet."""
    examples = labels_in_facet({id_: it for id_, it in project.labels().items() if it.role == "example"}, tree)
    return tree.totals(label.counted(tree) for label in examples.values() if label.node != UNSURE)


def count_to_refine(project: Project) -> int:
    """How many labels, audit answers aside, an edit has left at a parent."""
    labels = project.labels()
    return sum(labels[id].role != "audit" for id in awaiting_refinement(project))


def suggested_keywords(project: Project, prepared: PreparedCorpus, tree: Tree, node: str) -> list[str]:
    """Words that are typical of a category's examples, or of the patents that have its keywords."""
    # Examples only: keywords drawn from references would inflate a run's score.
    examples = labels_in_facet(prepared.setup(tree.whole, project.labels().values()).labelled("example"), tree)
    rows = [row for row, label in examples.items() if label.says(tree, node)]
    return suggest_keywords(
        prepared.corpus,
        tree.keywords(node) or [tree.name(node)],
        rows if len(rows) >= ENOUGH_EXAMPLES else (),
        sibling_keywords=[word for other in tree.nodes for word in other.keywords],
        count=SUGGESTIONS,
    )


def effect_in_words(project: Project, edit: Edit) -> str:
    """What an edit would do to the project's labels."""
    effect = label_effect(edit, project.labels().values())
    moved = [counted(effect.moved[role], _ROLE_NAMES[role]) for role in get_args(Role) if effect.moved[role]]
    if effect.second_categories:
        moved.append(counted(effect.second_categories, "second category"))
    audited = effect.to_refine["audit"]
    queued = effect.to_refine.total() - audited
    further = counted(abs(effect.counted), "further category")
    until = "for you to answer or a model to fill in"
    sentences = [
        moved and f"This {'changes' if edit.before.takes_sets else 'moves'} {listed(moved)}.",
        effect.counted and f"{further} will {'now' if effect.counted > 0 else 'no longer'} count.",
        effect.undecided and f"{counted(effect.undecided, 'label')} will leave something undecided, {until}.",
        queued and f"{counted(queued, 'label')} will wait at the head of the review queue, to be made more exact.",
        audited and f"{counted(audited, 'audit answer')} will name only a parent, and cannot score its children.",
    ]
    return paragraph(*sentences)
