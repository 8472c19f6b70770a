"""One audit, and what-ifs, in a project with facets."""

from dataclasses import replace

import numpy as np
import pytest

from core.domain.facet_edits import add_facet, branches_to_facets, delete_facet, set_several
from core.domain.labels import UNSURE, Label
from core.domain.predictions import Predictions, SetPredictions
from core.domain.tree import NONE, OFF_TOPIC, ROOT
from core.domain.tree_edits import merge_nodes, split_node
from core.evaluation.advice import advice_for, confused_pairs, surest_share
from core.evaluation.corrected import counts_beyond_the_frame
from core.evaluation.estimates import Estimate
from core.evaluation.paired import paired_ticks
from core.evaluation.sampling import Precision, stratify
from core.evaluation.ticks import Ticks
from core.features.corpus import PreparedCorpus
from core.services import compare
from core.services.audit import measure_learning, start_audit
from core.services.explore import landscape_of
from core.services.restoring import preview_restoration, restore_run
from core.services.train import train_project
from core.storage.runs import load_run
from core.storage.trees import apply_edit
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS
from tests.orchard.answers import scored_families
from tests.orchard.audited import check, project_to_audit
from tests.orchard.facets import FACETED_TREE, faceted_orchard, faceted_project

TOOL, FRUIT = FACETED_TREE.facets.values()
TRUTH = faceted_orchard()[1]


def trained(project):
    return load_run(project, train_project(project, WITHOUT_DOWNLOADS))


def audited(answers):
    project = faceted_project(references=False)
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    start_audit(project, run_id, answers, seed=1)
    check(project, answers, TRUTH.get)
    return project, load_run(project, run_id)


def evidence(project, run):
    landscape = landscape_of(project, run, {patent.id: patent for patent in project.patents()})
    return {facet.tree.facet_id: facet.evidence for facet in landscape.facets}


def compared(project, before, after, facet_id):
    what_if = after.of_facet(facet_id)
    return compare.compare_runs(project, compare.facet_like(before, what_if.setup.tree), what_if)


def test_a_family_is_drawn_at_the_rate_of_its_smallest_category_in_any_facet():
    tools = Predictions(TOOL, ("pick", "store"), np.eye(2, dtype=np.float32)[[0] * 6 + [1] * 2])
    chosen = np.array([[1, 1]] + [[1, 0]] * 7, bool)
    strata, rates = stratify([tools, SetPredictions(FRUIT, ("apple", "plum"), chosen.astype(np.float32), chosen)])
    assert rates == pytest.approx(np.array([1, 6, 6, 6, 6, 6, 2, 2]) ** -0.3)
    assert sorted(np.bincount(strata)) == [1, 2, 5]


def test_a_census_counts_every_facet_exactly():
    project, run = audited(60)
    for facet_id, found in evidence(project, run).items():
        facet = FACETED_TREE.facets[facet_id]
        true = facet.totals(Label("", "").naming(nodes).in_facet(facet).nodes or (NONE,) for nodes in TRUTH.values())
        assert found.statement == "Scores from a blind audit of 60 families."
        for node in (ROOT, *facet.walk(), OFF_TOPIC, NONE):
            count = found.counts[node]
            assert (count.low, count.value, count.high) == pytest.approx((true[node],) * 3)


def test_labels_that_leave_a_facet_undecided_neither_shrink_its_counts_nor_leave_them_open():
    project = faceted_project(references=False, per_class=40)
    truth = faceted_orchard(40)[1]
    partly = [id_ for id_ in truth if id_ not in project.labels() and truth[id_][0] != OFF_TOPIC][:80]
    with project.change("Only the tool") as change:
        change.label(Label(id_, truth[id_][0], "reference", undecided=("fruit",)) for id_ in partly)
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    start_audit(project, run_id, 70, seed=1)
    check(project, 70, truth.get)
    found = evidence(project, load_run(project, run_id))
    assert "For 80 families with an unfinished label" in found["fruit"].statement
    assert "not in every category" not in found["tool"].statement
    counts = found["fruit"].counts
    for fruit in FRUIT.leaves():
        true = sum(fruit in nodes for nodes in truth.values())
        assert counts[fruit].low <= true <= counts[fruit].high < counts[fruit].low + 60
        assert counts[fruit].value == pytest.approx(true, abs=10)
    value = {node: count.value for node, count in counts.items()}
    assert max(value["apple"], value["pear"]) <= value["pome"] < value["apple"] + value["pear"]
    assert value[ROOT] + value[NONE] + value[OFF_TOPIC] == pytest.approx(200)


def test_families_beyond_the_frame_get_the_models_count_less_its_mean_error():
    shares = np.array([[0.3], [0.25], [0.35]])
    found = counts_beyond_the_frame(np.full((100, 1), 0.5), np.ones((100, 1), bool), shares, np.array([0.4]))
    allowance = np.hypot(10, 1.959964 * 5)
    assert found[:, 0] == pytest.approx([40, 35 - allowance, 45 + allowance])


def test_adding_a_facet_keeps_the_audit_for_the_first_and_restoring_says_what_is_lost():
    project, run_id = project_to_audit()
    start_audit(project, run_id, 45, seed=1)
    check(project, 40)
    before = load_run(project, run_id)
    then = evidence(project, before)[ROOT]
    fruits = replace(FRUIT.whole, nodes=FRUIT.nodes, faceted=False, several=frozenset())
    apply_edit(project, add_facet(project.tree(), "Fruit", fruits, several=True, first_name="Tool"))
    after = trained(project)
    tool, fruit = evidence(project, after).values()
    assert (tool.statement, tool.counts["pick"], fruit.source) == (then.statement, then.counts["pick"], "none")
    assert compare.setup_differences(before, after) == ["Made “Tool” a facet.", "Added the facet “Fruit”."]
    first, second = after.facets
    assert compared(project, before, after, first).source == "a blind audit of 40 families"
    assert compare.facet_like(before, after.of_facet(second).setup.tree) is None

    plum = project.tree().find(("Plum",))
    check(project, 1, lambda _: ("pick", plum))
    check(project, 1, lambda _: (plum,))
    assert evidence(project, before)[ROOT].scored.truth[-2:] == ["pick", NONE]
    families = before.setup.families
    assert preview_restoration(project, before, families).in_words() == [
        "Lost a category or a facet that this run did not have: 2 labels."
    ]
    restore_run(project, run_id, families)
    assert project.tree() == TREE_OF_TOOLS
    assert not any(label.undecided or label.others for label in project.labels().values())


def test_restoring_a_deleted_facet_brings_back_the_audits_answers():
    project, run = audited(30)
    labels = project.labels()
    apply_edit(project, delete_facet(project.tree(), "fruit"))
    assert compare.tree_differences(run.setup.tree, project.tree())[0] == "Deleted the facet “Fruit”."
    restore_run(project, 1, run.setup.families)
    assert project.labels() == labels


def test_what_ifs_are_compared_facet_by_facet_and_like_with_like():
    project, before = audited(50)
    scores = {id_: found.scores for id_, found in evidence(project, before).items()}
    same = compared(project, before, before, "fruit")
    assert same.scores.micro_f1.after == pytest.approx(scores["fruit"].leaves.micro_f1.value)
    assert same.scores.macro_f1.after == pytest.approx(scores["fruit"].leaves.macro_f1.value)
    assert (same.scores.macro_f1.margin, same.moves) == (0, ())

    with project.change("Tick the wrong fruits") as change:
        examples = [label for label in change.labels().values() if label.role == "example"]
        on_topic = [label for label in examples if label.node != OFF_TOPIC]
        change.label(label.naming([label.node, *sorted({*FRUIT.leaves()} - {*label.nodes})]) for label in on_topic)
    after = trained(project)
    assert compare.setup_differences(before, after) == ["Relabelled 16 examples."]
    found = compared(project, before, after, "fruit")
    assert found.scores.macro_f1.clear
    assert found.scores.groups["plum"].change < 0
    assert sum(move.spoilt for move in found.moves) > sum(move.corrected for move in found.moves)
    assert not compared(project, before, after, "tool").scores.macro_f1.clear


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda tree: merge_nodes(tree, ["apple", "pear"], "Pip"), "Merged “Apple” and “Pear” into “Pip”."),
        (lambda tree: split_node(tree, "plum", [("A", ["plum"]), ("B", ["prunus"])]), "Split “Plum” into “A” and “B”."),
        (lambda tree: set_several(tree, "fruit", several=False), "“Fruit” now takes one category a family."),
    ],
)
def test_an_edit_of_one_facet_stales_only_that_one_and_changes_no_earlier_score(edit, said):
    project, before = audited(40)
    then = evidence(project, before)
    apply_edit(project, edit(project.tree()))
    after = trained(project)
    assert compare.setup_differences(before, after) == [said]
    assert [bool(found.counts) for found in evidence(project, after).values()] == [True, False]
    assert evidence(project, before)["fruit"].scores == then["fruit"].scores
    found = compared(project, before, after, "fruit").scores
    assert found.micro_f1.support == 40
    assert found.groups["plum"].before == pytest.approx(then["fruit"].scores.nodes["plum"].f1.value)


def test_turning_branches_into_facets_is_one_difference():
    turned = branches_to_facets(TREE_OF_TOOLS).tree
    assert compare.tree_differences(TREE_OF_TOOLS, turned) == ["Turned the branches into facets."]


def test_a_familys_ticks_are_swapped_together():
    random, alarms = np.random.default_rng(0), []
    for _ in range(60):
        belongs, sure = random.random((60, 6)) < 0.4, np.ones(60, bool)
        guesses = (np.where(random.random((60, 1)) < 0.4, ~belongs, belongs) for _ in range(2))
        sides = (Ticks(tuple("abcdef"), belongs, named, np.ones(60), ~sure, sure) for named in guesses)
        alarms.append(paired_ticks(*sides, classes=6).macro_f1.clear)
    assert np.mean(alarms) <= 0.1


def test_unsure_answers_that_could_undo_a_lead_keep_it_from_being_clear():
    unsure = np.arange(100) >= 30
    first, second = np.tile([True, False], (100, 1)), np.tile([False, True], (100, 1))
    belongs = second & ~unsure[:, None]
    sides = [Ticks(("a", "b"), belongs, named, np.ones(100), unsure, ~unsure) for named in (first, second)]
    sure, found = (paired_ticks(*pair, classes=2).micro_f1 for pair in ([side.take(~unsure) for side in sides], sides))
    assert (sure.change, sure.clear, found.change, found.clear) == (1, True, 1, False)


def test_advice_counts_ticks():
    chances = np.array([[0.9, 0, 0.6]] * 20, np.float32)
    guesses = SetPredictions(FRUIT, ("apple", "pear", "plum"), chances, chances > 0.5)
    scored = scored_families([("apple", "pear")] * 4 + [("apple", "plum")] * 15 + [UNSURE], guesses)
    (pair,) = confused_pairs(scored)
    assert (pair.nodes, pair.times, pair.gain.value) == (("pear", "plum"), 4, pytest.approx(4 / 38))
    least, surest = surest_share(scored, 0.25)
    assert (least, surest.accuracy.value, surest.answers) == pytest.approx((0.9, 1, 19))


def test_a_plan_for_micro_f1_takes_no_credit_for_a_small_frame():
    assert Precision(several=True).expected_margin(100, 100) == pytest.approx(0.098, abs=1e-4)
    plan, more = Precision(40, 40, 100, Estimate(0.5, 0.4, 0.6), several=True).plan(0.02)
    assert (plan.startswith("There may be too few families"), more) == (True, 60)


def test_the_learning_curve_of_a_set_is_of_micro_f1():
    project, run = audited(30)
    found, fruit = evidence(project, run)["fruit"], run.of_facet("fruit")
    curve = measure_learning(PreparedCorpus.of_project(project), fruit, found.scored)
    assert curve.shares(curve.weights)[-1] == pytest.approx(found.scores.leaves.micro_f1.value)
    assert str(curve).startswith("Micro F1 by number of examples")
    assert not any("accuracy" in line for advice in advice_for(fruit, found) for line in advice.lines)
