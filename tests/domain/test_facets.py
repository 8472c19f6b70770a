import numpy as np
import pytest

from core.domain.labels import UNSURE, Label
from core.domain.predictions import Predictions, SetPredictions
from core.domain.tree import NONE, OFF_TOPIC, ROOT
from core.domain.tree_edits import add_node, delete_node, merge_nodes, split_node
from core.services.explore import landscape_of
from core.services.train import train_project
from core.storage.runs import load_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit
from tests.orchard import WITHOUT_DOWNLOADS
from tests.orchard.facets import FACETED_TREE, faceted_orchard, faceted_project

TOOL, FRUIT = FACETED_TREE.facets.values()


def label(*nodes, undecided=()):
    return Label("1", ROOT).naming(nodes, undecided)


def test_a_facet_is_a_tree_of_its_own():
    assert (FRUIT.children(), FRUIT.path("apple"), FRUIT.facet_name) == (("pome", "plum"), "Pome > Apple", "Fruit")
    assert (TOOL.takes_several, FRUIT.takes_several, FRUIT.whole) == (False, True, FACETED_TREE)


def test_a_node_counts_its_distinct_families():
    totals = FRUIT.totals([("apple", "pear"), ("apple", "plum"), (NONE,), (OFF_TOPIC,)])
    assert [totals[node] for node in (ROOT, "pome", "apple", "pear", "plum", NONE)] == [2, 2, 2, 1, 1, 1]


@pytest.mark.parametrize(
    ("whole", "tool", "fruit"),
    [
        (label("water", "apple", "plum"), label("water"), label("apple", "plum")),
        (label("water"), label("water"), label(NONE)),
        (label("water", undecided=["fruit"]), label("water"), None),
        (label(undecided=["tool", "pome"]), None, label(undecided=["pome"])),
        (label(OFF_TOPIC), label(OFF_TOPIC), label(OFF_TOPIC)),
        (label(UNSURE), label(UNSURE), label(UNSURE)),
    ],
)
def test_a_label_is_cut_down_to_each_facet(whole, tool, fruit):
    assert (whole.in_facet(TOOL), whole.in_facet(FRUIT)) == (tool, fruit)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (label("apple"), [True, True, False, False]),
        (label("pome"), [True, None, None, False]),
        (label("apple", undecided=["pear", "plum"]), [True, True, None, None]),
        (label(undecided=["pear", "plum"]), [None, False, None, None]),
        (label(OFF_TOPIC), [False] * 4),
        (label(UNSURE), [None] * 4),
    ],
)
def test_what_a_label_says_of_each_category(given, said):
    assert [given.says(FRUIT, node) for node in ("pome", "apple", "pear", "plum")] == said


def test_nobody_has_said_no_to_a_new_box_to_tick():
    given = label("water", "apple")
    added = add_node(FACETED_TREE, "fruit", "Cherry")
    assert added.carry(given) == label("water", "apple", undecided=[added.node])
    assert add_node(FACETED_TREE, "tool", "Spraying").carry(given) == given
    assert split_node(FACETED_TREE, "plum", [("Damson", ()), ("Sloe", ())]).carry(given) == given
    assert delete_node(FACETED_TREE, "pear").carry(given) == given


def test_a_merge_with_an_undecided_category_is_undecided():
    edit = merge_nodes(FACETED_TREE, ["apple", "plum"], "Both")
    assert edit.carry(label("water", undecided=["plum"])).undecided == (edit.node,)


def test_the_model_decides_only_what_a_label_leaves_undecided():
    chances = np.array([[0.9, 0.6, 0.7]] * 4, np.float32)
    several = SetPredictions(FRUIT, ("apple", "pear", "plum"), chances, chances > 0.65)
    labels = {1: label("pear"), 2: label("pear", undecided=["plum"]), 3: label(undecided=["pear"])}
    assert several.placed(labels) == [("apple", "plum"), ("pear",), ("pear", "plum"), (NONE,)]
    assert several.under(["pome"])[0, 0] == pytest.approx(1 - 0.1 * 0.4)

    one = Predictions(TOOL, ("water", "prune", "pick"), np.array([[0.5, 0.2, 0.3]], np.float32))
    assert one.placed({0: label(undecided=["prune", "harvest"])}) == [("pick",)]


def test_a_stored_run_has_every_facet():
    project, (_, truth) = faceted_project(), faceted_orchard()
    run = load_run(project, train_project(project, WITHOUT_DOWNLOADS))
    assert [type(predictions) for predictions in run.by_facet] == [Predictions, SetPredictions]
    landscape = landscape_of(project, run, {patent.id: patent for patent in project.patents()})
    expected = FACETED_TREE.totals(truth.values())
    assert (landscape.counts["water"], landscape.in_facet("fruit").counts["pome"]) == (16, expected["pome"])


@pytest.mark.parametrize("by_loading", [False, True])
def test_a_new_category_does_not_let_the_model_call_none_of_these_off_topic(by_loading):
    project = faceted_project()
    strays = [it for it in project.labels().values() if it.node == OFF_TOPIC and it.role == "reference"]
    with project.change("These belong, but in no category") as change:
        change.label(it.naming([]) for it in strays)
    edit = add_node(project.tree(), "fruit", "Cherry")
    load_tree(project, edit.tree) if by_loading else apply_edit(project, edit)
    run = load_run(project, train_project(project, WITHOUT_DOWNLOADS))
    landscape = landscape_of(project, run, {patent.id: patent for patent in project.patents()})
    for facet in landscape.facets:
        assert facet.families.set_index("id").loc[[it.patent_id for it in strays], "node"].tolist() == [NONE] * 12
