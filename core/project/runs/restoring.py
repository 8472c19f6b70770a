"""Going back to the tree, examples and recipe of an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...database import transaction
from ...evaluation.splits import Families
from ...tree.edits import placed
from ...tree.labels import UNSURE, Label
from ...tree.model import Tree
from ..audits import AUDITS, drawn_patent_ids
from ..history import TREE, History
from ..store import Project
from ..trees import replace_tree
from . import RECIPE, Run, load_run
from .past_labels import nearest_place


@dataclass(frozen=True)
class Restoration:
    """The labels that a project has once a run's set-up is restored, and how they differ from today's."""

    labels: dict[str, Label]
    replaced: list[str]
    examples_back: int
    examples_dropped: int
    examples_audited: int  # the run's examples that stay out, because their families have since been audited
    made_inexact: int  # labels in categories that the run's tree lacks


def preview_restoration(project: Project, run: Run, families: Families, *, examples: bool = True) -> Restoration:
    """What `restore_run` would do."""
    with transaction(project.file) as connection:
        return _restoration(History(connection), run, families, examples)


def restore_run(project: Project, run_id: int, families: Families, *, examples: bool = True) -> None:
    """Bring back a run's tree, recipe and, if wanted, examples, as one step that can be undone.

    References and audit answers stay, and no family in an audit becomes an example. `families` are today's.
    """
    run = load_run(project, run_id)
    with project.change(f"Restore the set-up of run {run_id}") as change:
        restoration = _restoration(change, run, families, examples)
        change.unlabel(restoration.replaced)  # these are other answers, not today's carried over
        replace_tree(change, run.setup.tree, restoration.labels)
        change.write(RECIPE, run.summary.recipe)


def _restoration(history: History, run: Run, families: Families, examples: bool) -> Restoration:
    present, carried, tree = history.labels(), _carried(history, run), run.setup.tree
    audited = drawn_patent_ids(history.read(AUDITS)) | {id_ for id_, label in present.items() if label.role == "audit"}
    audited |= {member for family in families if not audited.isdisjoint(family) for member in family}
    then = {label.patent_id: label for label in run.setup.labels if label.role != "audit"}
    taught = {id_: label for id_, label in then.items() if _teaches(label)} if examples else {}
    back = {id_: label for id_, label in taught.items() if id_ not in audited and carried.get(id_) != label}
    newer = [id_ for id_, label in carried.items() if examples and _teaches(label) and id_ not in taught]

    labels = carried | back
    for patent_id in newer:
        del labels[patent_id]
    labels |= {id_: then[id_] for id_ in newer if id_ in then}
    inexact = sum(
        label.node != present[id_].node != UNSURE and (label.node == UNSURE or bool(tree.children(label.node)))
        for id_, label in labels.items()
        if label == carried.get(id_) and label != then.get(id_)
    )
    barred = sum(id_ in audited and carried.get(id_) != label for id_, label in taught.items())
    replaced = [id_ for id_, label in labels.items() if carried.get(id_, label) != label]
    return Restoration(labels, replaced, len(back), len(newer), barred, inexact)


def _teaches(label: Label) -> bool:
    return label.role == "example" and label.node != UNSURE


def _carried(history: History, run: Run) -> dict[str, Label]:
    """Today's labels in the run's tree."""
    today, then = history.read(TREE), {label.patent_id: label for label in run.setup.labels}
    return {id_: _carry(trail, then.get(id_), today, run.setup.tree) for id_, trail in history.label_trails().items()}


def _carry(trail: Sequence[Label], then: Label | None, today: Tree, tree: Tree) -> Label:
    """The form that the run knew, else the earliest with a place in its tree, else the nearest place to the latest."""
    if then and then in trail:
        return then
    latest = trail[-1]
    agreeing = [then] if then and today.place_of(then.node) == latest.node else []
    form = next((form for form in (*trail, *agreeing) if tree.place_of(form.node)), latest)
    second = form.second_node and nearest_place(form.second_node, today, tree)
    return placed(latest, nearest_place(form.node, today, tree), None if second == UNSURE else second)
