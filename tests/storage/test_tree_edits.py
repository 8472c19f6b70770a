import uuid
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from core.domain import tree_edits
from core.domain.errors import InputError
from core.domain.labels import UNSURE, Label
from core.domain.predictions import Predictions
from core.domain.runs import Recipe, Run, RunSummary, Setup
from core.domain.shared_leaves import shared_classes
from core.domain.tree import MAX_DEPTH, OFF_TOPIC, ROOT, Tree, fold
from core.evaluation.differences import tree_differences
from core.services.restoring import restore_run
from core.storage.history import TREE
from core.storage.library import create_project
from core.storage.runs import save_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit, awaiting_refinement, label_effect
from tests.orchard import TREE_OF_TOOLS as TOOLS
from tests.orchard import orchard_project

HALVES = [("Arms", ["arm"]), ("Cameras", ["camera"])]
NAMES = st.sampled_from(["A", "a", "B", "C", "Pruning", "Harvest"])


@st.composite
def any_edit(draw, tree):
    """An edit of any kind, or None where it is refused."""
    parent = draw(st.sampled_from([ROOT, *tree.walk()]))
    kind = draw(st.sampled_from(["merge", "split", "move", "delete", "add", "rename"])) if tree.nodes else "add"
    node, *others = draw(st.permutations(tree.walk() or [ROOT]))
    make = {
        "add": lambda: tree_edits.add_node(tree, parent, draw(NAMES)),
        "rename": lambda: tree_edits.describe_node(tree, node, name=draw(NAMES)),
        "move": lambda: tree_edits.move_node(tree, node, parent),
        "split": lambda: tree_edits.split_node(tree, node, [(draw(NAMES), ()), ("Rest", ())]),
        "merge": lambda: tree_edits.merge_nodes(tree, [node, *others[: draw(st.integers(1, 2))]], draw(NAMES)),
        "delete": lambda: tree_edits.delete_node(
            tree, node, draw(st.sampled_from(tree_edits.heirs_on_deletion(tree, node)))
        ),
    }
    with suppress(InputError):
        return make[kind]()


def project_with_every_kind_of_label():
    firsts, seconds = [*TOOLS.walk(), OFF_TOPIC, UNSURE], [None, *TOOLS.leaves()]
    labels = [
        Label(f"{role} {first} {second}", first, role, "random", (second,) if second else ())
        for role in ("example", "reference", "audit")
        for first in firsts
        for second in (seconds if first in TOOLS else [None])
        if first != second
    ]
    project = create_project(uuid.uuid4().hex)
    with project.change("Set up") as change:
        change.write(TREE, TOOLS)
        change.label(labels)
    return project


def snapshot(project):
    """Store a run that holds the project's set-up."""
    setup = Setup(project.tree(), tuple(project.labels().values()), ())
    nothing = Predictions(setup.tree, (ROOT,), np.ones((0, 1), np.float32))
    return save_run(project, Run(RunSummary(Recipe(), {}, {}, "", 0, 0, 0), setup, (), (nothing,)))


def assert_sound(project, original):
    tree, labels = project.tree(), project.labels()
    assert sorted(tree.walk()) == sorted(node.id for node in tree.nodes)
    assert len({(node.parent, fold(node.name)) for node in tree.nodes}) == len(tree.nodes)
    assert all(len(tree.lineage(leaf)) <= MAX_DEPTH for leaf in tree.leaves())
    assert all(former not in tree and tree.place_of(heir) == heir for former, heir in tree.heirs.items())
    assert {id_: label.role for id_, label in labels.items()} == {id_: label.role for id_, label in original.items()}
    for label in labels.values():
        assert label.node in tree or label.node in (OFF_TOPIC, UNSURE)
        assert all(node in tree and node != label.node for node in label.others)
    assert all(tree.children(labels[id_].node) for id_ in awaiting_refinement(project))


@settings(
    derandomize=True, max_examples=40, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_after_any_edits_no_label_is_lost_and_restoring_or_undoing_brings_everything_back(data):
    project = project_with_every_kind_of_label()
    original, first_run, states = project.labels(), snapshot(project), []

    def state():
        return project.tree(), project.tree().heirs, project.labels(), awaiting_refinement(project)

    for _ in range(data.draw(st.integers(2, 7))):
        if edit := data.draw(any_edit(project.tree())):
            states.append(state())
            apply_edit(project, edit)
            assert_sound(project, original)
            assert bool(tree_differences(edit.before, edit.tree)) or len(edit.tree.nodes) == len(edit.before.nodes)
            shared = shared_classes(TOOLS, edit.tree)
            assert shared.members(TOOLS).keys() == shared.members(edit.tree).keys()

    edited, last_run = state(), snapshot(project)
    for run, expected in ((first_run, original), (last_run, edited[2])):
        states.append(state())
        restore_run(project, run, ())
        assert_sound(project, original)
        assert project.labels() == expected

    for earlier in reversed(states):
        assert project.undo(project.last_change()[0])
        assert state() == earlier


def test_a_split_queues_only_its_own_labels_until_somebody_looks_at_them():
    project = orchard_project()
    picking = [label for label in project.labels().values() if label.node == "pick"]
    split = tree_edits.split_node(TOOLS, "pick", HALVES)
    assert label_effect(split, project.labels().values()).to_refine == {"example": 4, "reference": 12}
    apply_edit(project, split)
    assert awaiting_refinement(project) == [label.patent_id for label in picking]

    with project.change("Refine one, and leave another at the parent") as change:
        change.label([replace(picking[0], node=split.tree.children("pick")[0]), picking[1]])
    assert len(awaiting_refinement(project)) == 14
    apply_edit(project, tree_edits.merge_nodes(split.tree, ["pick", "store"], "After harvest"))
    assert len(awaiting_refinement(project)) == 14 + 16
    for _ in range(2):
        project.undo(project.last_change()[0])
    assert len(awaiting_refinement(project)) == 16


def test_a_loaded_tree_that_splits_a_class_queues_its_labels_and_knows_the_old_nodes():
    project = orchard_project()
    tree = Tree.from_paths([TOOLS.names("water"), (*TOOLS.names("pick"), "Arms"), (*TOOLS.names("pick"), "Eyes")])
    load_tree(project, tree)
    assert len(awaiting_refinement(project)) == 16
    assert project.tree().place_of("water") == tree.find(("Irrigation",))


def test_an_edit_of_a_tree_that_has_changed_meanwhile_is_refused():
    project = orchard_project()
    apply_edit(project, tree_edits.delete_node(TOOLS, "pick"))
    with pytest.raises(InputError, match="another tab"):
        apply_edit(project, tree_edits.describe_node(TOOLS, "water", name="Watering"))
    assert project.last_change()[1] == "Delete “Picking”"
