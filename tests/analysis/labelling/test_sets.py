"""Labelling where there are facets, and several categories a family."""

from types import SimpleNamespace

import numpy as np
import pytest

from core.analysis.labelling.questions import Draft
from core.analysis.labelling.queue import CategoryQueue, Queue, proposals
from core.analysis.labelling.review_plan import review_plan
from core.analysis.labelling.suspects import find_suspects, unresolved, uphold
from core.analysis.labelling.working_model import WorkingModel
from core.domain.answers import Answer
from core.domain.errors import InputError
from core.domain.labels import Label
from core.domain.predictions import Predictions, SetPredictions, review_order
from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.tree_edits import add_node, split_node
from core.storage.decisions import record
from core.storage.trees import apply_edit
from tests.analysis.labelling.states import SETTINGS, model_of, state_of
from tests.orchard import give
from tests.orchard.facets import FACETED_TREE, faceted_orchard, faceted_project

TOOL, FRUIT = FACETED_TREE.facets.values()
TRUTH = faceted_orchard()[1]
IDS = list(TRUTH)


@pytest.fixture
def project():
    return faceted_project(references=False)


def predicted(tools, fruits):
    fruits = np.array(fruits, np.float32)
    return [
        Predictions(TOOL, ("water", "prune", OFF_TOPIC), np.array(tools, np.float32)),
        SetPredictions(FRUIT, ("apple", "pear", "plum"), fruits, fruits > 0.5),
    ]


def draft_of(project, label=None, tools=(0.6, 0.3, 0.1), fruits=(0.9, 0.2, 0.7)):
    give(project, *filter(None, [label]))
    labelling = state_of(project)
    return Draft.about(labelling.row_of(IDS[70]), labelling, predicted([tools] * 80, [fruits] * 80))


def test_a_draft_is_the_models_guess_at_what_nobody_has_answered(project):
    assert draft_of(project).answer == Answer(("water", "apple", "plum"))
    assert draft_of(project, fruits=(0.1, 0.2, 0.1)).answer == Answer(("water",))
    assert draft_of(project, tools=(0.1, 0.1, 0.8)).answer.ticks(TOOL) == ()

    only_noes = Label(IDS[70], ROOT, undecided=("prune", "harvest", "pear", "plum"))
    assert draft_of(project, only_noes).answer == Answer(("prune", "plum"))
    assert draft_of(project, Label(IDS[70], "pear", undecided=("tool", "plum"))).answer.nodes == (
        "water",
        "pear",
        "plum",
    )


def test_a_reference_is_shown_no_guesses(project):
    draft = draft_of(project, Label(IDS[70], "store", "reference", undecided=("pome",)))
    assert (draft.answer.nodes, draft.options["fruit"]) == (("store",), [("apple", None), ("pear", None)])


def test_a_split_in_any_facet_is_asked_about_first(project):
    apply_edit(project, split := split_node(project.tree(), "plum", [("Damson", ["prunus"]), ("Sloe", ["sloe"])]))
    labelling = state_of(project)
    model = model_of(labelling)
    first = Queue().rows(labelling, model)[0]
    assert "plum" in labelling.labels[first].nodes
    assert (
        set(split.tree.children("plum")) <= dict(Draft.about(first, labelling, model.by_facet).options["fruit"]).keys()
    )


def test_doubt_in_any_facet_brings_a_family_forward():
    sure, torn = [0.98, 0.01, 0.01], [0.5, 0.49, 0.01]
    clear, unclear = [0.99, 0.01, 0.01], [0.99, 0.5, 0.01]
    by_facet = predicted([sure, sure, torn], [clear, unclear, unclear])
    assert review_order(by_facet, (), ()) == [2, 1, 0]

    by_facet, vectors = (
        predicted([sure] * 4, [clear, clear, unclear, unclear]),
        np.eye(2, dtype=np.float32)[[0, 0, 1, 1]],
    )
    assert review_plan(by_facet, vectors, {}, ())[0] == 2


def test_a_no_closes_one_category_and_leaves_the_family_in_the_queue(project):
    labelling = state_of(project)
    model = model_of(labelling)
    row = CategoryQueue("plum").rows(labelling, model)[0]
    assert "plum" in TRUTH[labelling.patent(row).id]
    record(project, [labelling.decision(row, labelling.answer(row).with_no(labelling.tree, "plum"), "search")])

    labelling = state_of(project)
    assert not labelling.labels[row].typical
    assert labelling.labels[row].in_facet(FRUIT).says(FRUIT, OFF_TOPIC) is None
    assert row not in CategoryQueue("plum", doubtful_first=True).rows(labelling, model)
    assert row in proposals(labelling, model, "apple")
    assert row in Queue().rows(labelling, model)


def test_labels_that_can_score_are_finished_in_a_fair_order_or_else_stop_scoring(project):
    give(project, Label(IDS[70], "water", "reference"))
    apply_edit(project, cherry := add_node(project.tree(), "fruit", "Cherry"))
    labelling = state_of(project)
    model, unfinished = model_of(labelling), Queue("unfinished")
    on_topic = {row for row, label in labelling.labels.items() if label.node != OFF_TOPIC}
    assert set(unfinished.rows(labelling, model)) == on_topic
    assert on_topic.isdisjoint(Queue().rows(labelling, model))
    assert on_topic - set(CategoryQueue(cherry.node).rows(labelling, model)) == {labelling.row_of(IDS[70])}

    fair, picked = (labelling.row_of(id_) for id_ in IDS[:2])
    record(project, [labelling.placing(fair, cherry.node, unfinished.chosen_by)])
    record(project, [labelling.placing(picked, cherry.node, "search")])
    assert [project.labels()[id_].typical for id_ in IDS[:2]] == [True, False]


def test_an_answer_overwrites_no_newer_one_and_says_nothing_of_a_newer_category(project):
    labelling = state_of(project)
    give(project, Label(IDS[70], ROOT, undecided=("tool", "pome")))
    with pytest.raises(InputError, match="Another tab"):
        record(project, [labelling.decision(labelling.row_of(IDS[70]), Answer(("water", "plum")), "queue")])
    apply_edit(project, cherry := add_node(project.tree(), "fruit", "Cherry"))
    record(project, [labelling.decision(labelling.row_of(IDS[71]), Answer(("water", "plum")), "queue")])
    assert project.labels()[IDS[71]].undecided == (cherry.node,)


def test_a_missing_and_a_stray_tick_are_flagged_and_settled_one_by_one(project, monkeypatch):
    def still_flagged():
        return [suspect.point[1] for suspect in unresolved(project, state_of(project), [stray, missing])]

    model = SimpleNamespace(by_facet=predicted([[0.4, 0.4, 0.2]] * 80, [[0.85, 0.3, 0.005]] * 80))
    monkeypatch.setattr(WorkingModel, "fit", lambda *_: model)
    give(project, Label(IDS[70], "water", others=("pear", "plum")))
    labelling = state_of(project)
    stray, missing = (it for it in find_suspects(labelling, SETTINGS) if it.label.patent_id == IDS[70])
    assert stray.corrected(labelling.tree) == Answer(("water", "pear"))
    record(project, [labelling.decision(missing.row, missing.corrected(labelling.tree), "search")])
    assert (project.labels()[IDS[70]].nodes, still_flagged()) == (("water", "pear", "plum", "apple"), ["plum"])
    uphold(project, stray)
    assert still_flagged() == []
