from dataclasses import replace

import numpy as np
import pytest

from core.domain.answers import Answer
from core.domain.errors import InputError
from core.domain.labels import UNSURE, Label, WrittenLabel
from core.domain.patents import Patent
from core.domain.predictions import Predictions
from core.domain.tree import OFF_TOPIC, ROOT, Tree
from core.domain.tree_edits import add_node, delete_node, merge_nodes, move_node, split_node
from core.evaluation.advice import accuracy_by_origin, confused_pairs, surest_share
from core.evaluation.answers import scoring_set
from core.evaluation.comparison import compare_runs
from core.evaluation.scores import score
from core.features.corpus import PreparedCorpus
from core.services.audit import correct_answer, extend_audit, runs_scored, start_audit
from core.services.explore import changes_since, landscape_of
from core.services.importing import add_labels
from core.services.train import hold_out_references, train_project
from core.storage.audits import audited_patent_ids, without_audited_examples
from core.storage.history import TREE
from core.storage.runs import load_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS
from tests.orchard.answers import scored_families
from tests.orchard.audited import TRUTH, check, project_to_audit

COVERED = "The intervals cover whatever the Unsure ones truly are."


def evidence(project, run_id):
    patents = {patent.id: patent for patent in project.patents()}
    return landscape_of(project, load_run(project, run_id), patents).evidence


def test_a_half_finished_audit_scores_and_a_census_counts_exactly():
    project, run_id = project_to_audit()
    audit = start_audit(project, run_id, 40, seed=1)
    assert len(audit.frame) == 60
    assert audited_patent_ids(project).isdisjoint(project.labels())
    check(project, 1, lambda _: UNSURE)
    check(project, 29)
    assert evidence(project, run_id).source != "audit"
    check(project, 1)
    found = evidence(project, run_id)
    assert found.statement == f"Scores from a blind audit of 30 families. Answered Unsure: 1 more. {COVERED}"
    assert found.counts["growing"].low <= 32 <= found.counts["growing"].high
    assert changes_since(project, load_run(project, run_id)) == ""

    with project.change("Settle the unsure one") as change:
        change.unlabel(audit.frame[0])
    extend_audit(project, 100)
    check(project, 30)
    count = evidence(project, run_id).counts["pick"]
    assert (count.low, count.value, count.high) == pytest.approx((16, 16, 16))


def test_an_audited_family_never_becomes_an_example():
    project, run_id = project_to_audit()
    audit = start_audit(project, run_id, 40, seed=1)
    check(project, 30)
    (answered,), (waiting,) = audit.frame[0], audit.frame[35]
    used, refused = add_labels(project, [WrittenLabel(id_, ("Picking",)) for id_ in (answered, waiting)])
    assert (used, len(refused), project.labels()[answered].role) == (0, 2, "audit")
    with project.change("Any other route") as change:
        change.label([Label(waiting, "pick")])
    hold_out_references(project, PreparedCorpus.of_project(project), 50)
    examples = load_run(project, train_project(project, WITHOUT_DOWNLOADS)).setup.labelled("example").values()
    assert audited_patent_ids(project).isdisjoint(label.patent_id for label in examples)
    assert runs_scored(project, audit) == 2
    assert without_audited_examples([Label("kin", "pick")], [("kin", answered)], {answered})[0].role == "reference"


def test_after_a_merge_each_run_is_scored_in_its_own_tree_and_the_audit_is_stale():
    project, before = project_to_audit()
    start_audit(project, before, 40, seed=1)
    check(project, 40)
    with project.change("Merge") as change:
        change.write(TREE, Tree(tuple(node for node in TREE_OF_TOOLS.nodes if node.id != "store")))
        change.label([replace(label, node="pick") for label in change.labels().values() if label.node == "store"])
    after = train_project(project, WITHOUT_DOWNLOADS)
    answers = scoring_set(project, [load_run(project, before), load_run(project, after)])
    then, now = ([label.node for label in labels] for labels in answers.truths)
    assert then == [TRUTH[id_] for id_ in answers.patent_ids]
    assert "store" in set(then) - set(now)
    assert "stale" in evidence(project, after).headline
    assert evidence(project, after).counts == {}
    with pytest.raises(InputError, match="tree has changed"):
        start_audit(project, before, 30)


EDITS = {
    "delete to unsure": lambda project: apply_edit(project, delete_node(project.tree(), "harvest", UNSURE)),
    "delete to off-topic": lambda project: apply_edit(project, delete_node(project.tree(), "pick", OFF_TOPIC)),
    "delete to parent": lambda project: apply_edit(project, delete_node(project.tree(), "pick")),
    "merge": lambda project: apply_edit(project, merge_nodes(project.tree(), ["pick", "water"], "Both")),
    "move": lambda project: apply_edit(project, move_node(project.tree(), "pick", "growing")),
    "split": lambda project: apply_edit(project, split_node(project.tree(), "pick", [("A", []), ("B", [])])),
    "load": lambda project: load_tree(project, Tree(TREE_OF_TOOLS.nodes[:3])),
}


def figures(project, run_id):
    found, run = evidence(project, run_id), load_run(project, run_id)
    return found.statement, found.scores, found.counts, compare_runs(project, run, run).scores


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("answered_in_a_later_tree", [False, True])
def test_no_edit_of_the_tree_changes_an_earlier_runs_scores(edit, answered_in_a_later_tree):
    project, run_id = project_to_audit()
    start_audit(project, run_id, 45, seed=1)
    if answered_in_a_later_tree:
        apply_edit(project, add_node(project.tree(), "growing", "Grafting"))
    check(project, 1, lambda _: UNSURE)
    check(project, 40)
    before = figures(project, run_id)
    assert before[0] == f"Scores from a blind audit of 40 families. Answered Unsure: 1 more. {COVERED}"
    EDITS[edit](project)
    assert figures(project, run_id) == before


def test_corrected_counts_add_up_even_when_the_answers_are_far_from_the_model():
    project, run_id = project_to_audit()
    audit = start_audit(project, run_id, 30, seed=1)
    check(project, 30, lambda id_: "water" if TRUTH[id_] == "prune" else TRUTH[id_])
    with project.change("Label some that were not drawn") as change:
        change.label(Label(id_, "prune") for (id_,) in audit.frame[30:40])
    found = evidence(project, run_id).counts
    counts = {node: count.value for node, count in found.items()}
    assert counts["prune"] == pytest.approx(4 + 10)
    assert counts["water"] + counts["prune"] == pytest.approx(counts["growing"])
    assert counts["growing"] + counts["harvest"] == pytest.approx(counts[ROOT])
    assert counts[ROOT] + counts[OFF_TOPIC] == pytest.approx(80)
    assert all(count.low <= count.value <= count.high for count in found.values())


def test_a_replaced_audit_keeps_its_answers_and_releases_the_rest():
    project, run_id = project_to_audit()
    first = start_audit(project, run_id, 60, seed=1)
    check(project, 30)
    scored = evidence(project, run_id).scores
    project.add_patents(
        [replace(patent, id=f"YY{patent.id[2:]}", abstract=patent.title) for patent in project.patents()]
    )
    second = start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 30, seed=2)
    assert audited_patent_ids(project) == {id_ for family in first.frame[:30] + second.frame[:30] for id_ in family}
    assert evidence(project, run_id).scores == scored


def test_an_audit_under_way_takes_over_once_it_is_as_large_as_the_last_or_finished():
    project, run_id = project_to_audit(per_class=32)
    first = start_audit(project, run_id, 40, seed=0)
    check(project, 40, lambda _: "water")
    second = start_audit(project, run_id, 45, seed=1)
    check(project, 39, lambda _: "water")
    assert evidence(project, run_id).audit == first
    check(project, 1, lambda _: "water")
    assert evidence(project, run_id).audit == second
    third = start_audit(project, run_id, 30, seed=2)
    check(project, 30, lambda _: "water")
    assert evidence(project, run_id).audit == third


def test_a_run_keeps_its_own_audit_when_a_newer_one_is_stale_for_it():
    project, run_id = project_to_audit(per_class=32)
    own = start_audit(project, run_id, 30, seed=0)
    check(project, 30, lambda _: "water")
    project.add_patents([Patent("XX2000000A1", "Hose", "A drip valve.")])
    later_run = train_project(project, WITHOUT_DOWNLOADS)
    later = start_audit(project, later_run, 40, seed=1)
    check(project, 40, lambda _: "water")
    assert [evidence(project, run).audit for run in (run_id, later_run)] == [own, later]


def test_one_answer_is_corrected_and_the_later_ones_stay():
    project, run_id = project_to_audit()
    audit = start_audit(project, run_id, 40, seed=1)
    check(project, 1, lambda _: UNSURE)
    check(project, 30)
    correct_answer(project, audit.frame[0][0], Answer(("pick",)))
    assert evidence(project, run_id).statement == "Scores from a blind audit of 31 families."
    with pytest.raises(InputError, match="no answer"):
        correct_answer(project, audit.frame[35][0], Answer(("pick",)))


def test_mix_ups_and_countries_are_weighted():
    guesses = Predictions(TREE_OF_TOOLS, ("pick", "store"), np.array([[0.9, 0.1]] * 20, np.float32))
    scored = scored_families(["store"] * 2 + ["pick"] * 18, guesses, np.array([3.0] * 2 + [1.0] * 18))
    (pair,) = confused_pairs(scored)
    assert (pair.nodes, pair.times, pair.gain.value) == (("pick", "store"), 2, 6 / 24)
    groups = accuracy_by_origin(scored, [Patent(code, assignee_country=(code,)) for code in ["SE"] * 10 + ["JP"] * 10])
    assert {name: group.accuracy.value for name, group in groups.items()} == pytest.approx(
        {"Sweden": 8 / 14, "Japan": 1}
    )


@pytest.mark.parametrize("marked_before_the_draw", [0, 2])
def test_in_a_census_the_intervals_are_what_the_unsure_families_leave_open(marked_before_the_draw):
    project, run_id = project_to_audit()
    run = load_run(project, run_id)
    guess = {family[0]: node for family, node in zip(run.setup.families, run.predictions.best(), strict=True)}
    unsure = [id_ for id_ in TRUTH if id_ not in project.labels() and guess[id_] == "pick"][:6]
    with project.change("Mark") as change:
        change.label(Label(id_, UNSURE) for id_ in unsure[:marked_before_the_draw])
    audit = start_audit(project, run_id, 60, seed=1)
    assert audited_patent_ids(project).isdisjoint(unsure[:marked_before_the_draw])
    check(project, len(audit.frame), lambda id_: UNSURE if id_ in unsure else guess[id_])

    found = evidence(project, run_id)
    assert f"Answered Unsure: {6 - marked_before_the_draw} more." in found.statement
    assert ("Marked Unsure outside this audit: 2." in found.statement) == bool(marked_before_the_draw)
    accuracy = found.scores.leaves.micro_f1
    assert (accuracy.value, accuracy.high) == pytest.approx((1, 1))
    assert accuracy.low <= 54 / 60 + 1e-9
    for node in ("pick", "water"):
        known = sum(label.node == node for label in project.labels().values())
        assert (found.counts[node].low, found.counts[node].high) == pytest.approx((known, known + 6))
    assert found.counts[ROOT].value + found.counts[OFF_TOPIC].value == pytest.approx(80)
    assert found.scores.support == 54


def test_a_fresh_audit_does_not_inherit_an_unsure_answer():
    project, run_id = project_to_audit()
    first = start_audit(project, run_id, 30, seed=1)
    check(project, 1, lambda _: UNSURE)
    assert first.frame[0] not in start_audit(project, run_id, 60, seed=1).frame


def test_families_that_are_not_sorted_are_wrong_and_never_the_surest():
    rows = [[0.9, 0.1, 0]] * 20 + [[0, 0, 1]] * 22
    guesses = Predictions(TREE_OF_TOOLS, ("pick", "store", ROOT), np.array(rows, np.float32))
    scored = scored_families(["pick"] * 40 + [UNSURE] * 2, guesses, np.ones(42))
    assert (score(scored).leaves.micro_f1.value, scored.right.sum()) == (0.5, 20)
    least, surest = surest_share(scored, 0.25)
    assert (least, surest.accuracy.value) == pytest.approx((0.9, 1))


def test_a_reference_that_is_marked_unsure_widens_the_intervals():
    project, _ = project_to_audit()
    rest = [id_ for id_ in TRUTH if id_ not in project.labels()]
    with project.change("References") as change:
        change.label(Label(id_, TRUTH[id_] if at < 30 else UNSURE, "reference") for at, id_ in enumerate(rest))
    found = evidence(project, train_project(project, WITHOUT_DOWNLOADS))
    assert found.statement.endswith(f"30 reference labels that the model never saw. Marked Unsure: 30 more. {COVERED}")
    assert found.scores.leaves.micro_f1.low < 0.5 < found.scores.leaves.micro_f1.value
