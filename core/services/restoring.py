"""Going back to the tree, recipe and examples of an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..domain.labels import UNSURE, Families, Label
from ..domain.runs import Run
from ..domain.tree import Tree
from ..domain.wording import counted
from ..storage.audits import AUDITS, drawn_patent_ids
from ..storage.database import transaction
from ..storage.history import TREE, History
from ..storage.past_labels import carried_to, labels_in
from ..storage.project import Project
from ..storage.runs import (
    RECIPE,
    load_run,
)
from ..storage.trees import replace_tree


@dataclass(frozen=True)
class Restoration:
    """The labels that a project has once a run's set-up is restored, and how they differ from today's."""

    labels: dict[str, Label]
    replaced: list[str]
    examples_back: int
    examples_dropped: int
    examples_audited: int  # the run's examples that stay out, because their families have since been audited
    made_inexact: int  # labels in categories that the run's tree lacks
    cut_short: int  # labels that lose some of their categories, because the run's tree has no place for them

    def in_words(self) -> list[str]:
        """One sentence for each kind of change to the labels."""
        changes = [
            (self.examples_back, "example", "Brought back {}."),
            (self.examples_dropped, "example", "Took out {} that this run did not have."),
            (self.examples_audited, "example", "Left out, because audited since: {}."),
            (self.made_inexact, "label", "Moved to a parent or to Unsure, for want of a category: {}."),
            (self.cut_short, "label", "Lost a category or a facet that this run did not have: {}."),
        ]
        return [sentence.format(counted(count, noun)) for count, noun, sentence in changes if count]


def preview_restoration(project: Project, run: Run, families: Families, *, examples: bool = True) -> Restoration:
    """What `restore_run` would do."""
    with transaction(project.file) as connection:
        return _restoration(History(connection), run, families, examples)


def restore_run(project: Project, run_id: int, families: Families, *, examples: bool = True) -> None:
    """Bring back a run's tree, recipe and, if wanted, examples, as one step that can be undone.

    References and audit answers stay, and no family in an audit becomes an example. `families` are today's.
    """
    run = load_run(project, run_id)
    with project.change(f"Restore the set-up of run {run_id}", "restore") as change:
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
    kept = [(present[id_], label) for id_, label in labels.items() if label == carried.get(id_)]
    inexact = sum(
        any(node == UNSURE or tree.children(node) for node in set(new.nodes).difference(old.nodes))
        for old, new in kept
        if old.node != UNSURE and new != then.get(new.patent_id)
    )
    cut_short = sum(len(new.nodes) < len(old.nodes) and new.node != UNSURE for old, new in kept)
    barred = sum(id_ in audited and carried.get(id_) != label for id_, label in taught.items())
    replaced = [id_ for id_, label in labels.items() if carried.get(id_, label) != label]
    return Restoration(labels, replaced, len(back), len(newer), barred, inexact, cut_short)


def _teaches(label: Label) -> bool:
    return label.role == "example" and label.node != UNSURE


def _carried(history: History, run: Run) -> dict[str, Label]:
    """Today's labels in the run's tree."""
    today, then = history.read(TREE), {label.patent_id: label for label in run.setup.labels}
    tree = run.setup.tree
    carried = {id_: _carry(trail, then.get(id_), today, tree) for id_, trail in history.label_trails().items()}
    # Only the history tells whether a label that names nothing in a deleted facet said no, or was never asked.
    for id_, past in labels_in(history, tree).items() if tree.takes_sets else ():
        if id_ in carried and carried[id_].nodes == past.nodes:
            carried[id_] = carried[id_].naming(past.nodes, past.undecided)
    return carried


def _carry(trail: Sequence[Label], then: Label | None, today: Tree, tree: Tree) -> Label:
    """A label in a run's tree: as the run had it, else its earliest version that fits, else the nearest place."""
    if then and then in trail:
        return then
    latest = trail[-1]
    agreeing = [then] if then and set(map(today.place_of, then.nodes)) == set(latest.nodes) else []
    form = next((form for form in (*trail, *agreeing) if all(map(tree.place_of, form.nodes))), latest)
    return carried_to(tree, latest.naming(form.nodes, latest.undecided), today)
