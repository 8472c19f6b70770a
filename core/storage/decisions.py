"""Storing what a person decided about some families, as one step that can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..domain.answers import Answer
from ..domain.errors import InputError, refuse_stale
from ..domain.labels import UNSURE, Choice, Label, label_of_each_family
from ..domain.tree import OFF_TOPIC, ROOT, Tree
from ..domain.tree_edits import still_undecided
from ..domain.wording import counted, shortened
from .audits import AUDITS, drawn_patent_ids
from .history import TREE, Change
from .project import Project

IN_AN_AUDIT = "is in an audit, so it can be placed only on the Audit page."
CATEGORY_GONE = "That category is no longer in the tree. Choose again."
_LONGEST_SUMMARY = 200


@dataclass(frozen=True)
class Decision:
    """A family's whole answer, in every facet. With none, the family loses its label."""

    family: tuple[str, ...]
    answer: Answer | None
    chosen_by: Choice
    seen: Label | None = None  # the family's label as the person saw it
    seen_tree: Tree | None = field(default=None, repr=False)  # a category that has come since stays undecided


def record(project: Project, decisions: Sequence[Decision], summary: str = "") -> None:
    """Store decisions, or none of them if a family's label has changed since it was seen.

    A family that already has a label keeps its role, and how it was first chosen.
    """
    if not decisions:
        return
    with project.change(summary or _summary(project.tree(), decisions)) as change:
        tree, labels, audited = change.read(TREE), change.labels(), drawn_patent_ids(change.read(AUDITS))
        present = label_of_each_family(labels.values(), [decision.family for decision in decisions])
        for position, decision in enumerate(decisions):
            if not audited.isdisjoint(decision.family):
                raise InputError(f"{decision.family[0]} {IN_AN_AUDIT}")
            if not _fits(tree, decision.answer):
                raise InputError(CATEGORY_GONE)
            _refuse_stale(tree, decision, present.get(position))
            _apply(change, tree, labels, decision)


def place_in_words(tree: Tree, node: str) -> str:
    """A label's node as people read and write it."""
    return "Unsure" if node == UNSURE else tree.path(node)


def label_in_words(tree: Tree, label: Label) -> str:
    """All that a label says of a tree, or of one facet."""
    return Answer.of(label).in_words(tree)


def _refuse_stale(tree: Tree, decision: Decision, present: Label | None) -> None:
    def said(label: Label | None) -> Answer | None:
        # Unsure places a family nowhere, so an answer that replaces it loses nothing.
        return Answer.of(label) if label and label.node != UNSURE else None

    if (shown := said(decision.seen)) != (now := said(present)):
        words = decision.answer.in_words(tree) if decision.answer else "No label"
        refuse_stale(f"label of {decision.family[0]}", shown, decision.answer, now, words)


def _apply(change: Change, tree: Tree, labels: Mapping[str, Label], decision: Decision) -> None:
    # Every labelled member is rewritten, or an older label on a relative would outrank the new one.
    earlier = [labels[member] for member in decision.family if member in labels]
    if decision.answer is None:
        change.unlabel(label.patent_id for label in earlier)
        return
    new = decision.answer.on(Label(decision.family[0], ROOT, chosen_by=decision.chosen_by))
    if decision.seen_tree not in (None, tree) and not decision.answer.outside:
        seen = decision.seen_tree or tree
        new = new.naming(new.nodes, still_undecided(new, seen, tree)).succeeding(new, seen)
    change.label([_rewritten(tree, label, new) for label in earlier] or [new])


def _rewritten(tree: Tree, old: Label, new: Label) -> Label:
    # Filling the gaps of only those families that the model or a search picks would skew a score, so they leave it.
    skews = old.typical and not new.typical and old.open_leaves(tree) - new.open_leaves(tree)
    new = new if old.nodes else new.succeeding(old, tree)
    return replace(new, patent_id=old.patent_id, role=old.role, chosen_by=new.chosen_by if skews else old.chosen_by)


def _fits(tree: Tree, answer: Answer | None) -> bool:
    return answer is None or all(n in tree or n in (UNSURE, OFF_TOPIC) for n in (*answer.nodes, *answer.undecided))


def _summary(tree: Tree, decisions: Iterable[Decision]) -> str:
    first, *others = decisions
    subject = counted(len(others) + 1, "family") if others else first.family[0]
    if any(other.answer != first.answer for other in others) or not _fits(tree, first.answer):
        return f"Label {subject}"
    if first.answer is None:
        return f"Remove the label of {subject}"
    return f"Label {subject} as “{shortened(first.answer.in_words(tree), _LONGEST_SUMMARY)}”"
