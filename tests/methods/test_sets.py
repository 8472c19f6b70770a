"""Facets, and several categories a family, from the runner down."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks.stability import fictional_sample, moved
from core.analysis.labelling.working_model import WorkingModel
from core.domain.labels import Label
from core.domain.predictions import Predictions, SetPredictions, Thresholds, stacked
from core.domain.runs import Recipe
from core.domain.tree import NONE, OFF_TOPIC, ROOT, Node, Tree
from core.evaluation.splits import with_cross_validation
from core.features.corpus import PreparedCorpus
from core.features.space import FeatureSpace
from core.methods import runner
from core.methods.contract import Answers, CannotTrain
from core.methods.instant import set_learning
from core.methods.instant.matrices import matrices_of
from core.methods.instant.method import InstantSettings
from core.methods.model_store import ModelStore
from core.methods.shares import example_weights, inverse_chances, share_by_class, share_to_fill
from core.methods.tasks import set_task
from core.methods.voting import learn_set_weights, set_vote
from tests.orchard import WITHOUT_DOWNLOADS
from tests.orchard.facets import FACETED_TREE, FRUITS, faceted_labels, faceted_orchard

PATENTS, TRUTH = faceted_orchard()
CODES = {"apple": "C12G3/02", "pear": "A23L2/02", "plum": "B65D85/34"}
PATENTS = [replace(p, cpc=(*p.cpc, *(CODES[fruit] for fruit in TRUTH[p.id][1:]))) for p in PATENTS]
PREPARED = PreparedCorpus.of(PATENTS)
IDS = [family[0] for family in PREPARED.families]
LABELS = faceted_labels(TRUTH, 8)
TOOL, FRUIT = FACETED_TREE.facets.values()
FRUIT_ALONE = Tree(FRUIT.nodes, several=frozenset([ROOT]))


def trained(labels=LABELS, recipe=WITHOUT_DOWNLOADS, tree=FACETED_TREE, store=None):
    return runner.train(PREPARED.corpus, PREPARED.setup(tree, labels), recipe, store)


def right_fruits(predictions, ids=IDS):
    found = zip(ids, predictions.nodes(), strict=True)
    return np.mean([set(nodes) & set(FRUITS) == set(TRUTH[id_][1:]) for id_, nodes in found])


def label(row, *nodes, undecided=(), **more):
    return Label(IDS[row], ROOT, **more).naming(nodes, undecided)


@pytest.mark.parametrize(
    "recipe",
    [
        WITHOUT_DOWNLOADS,
        replace(WITHOUT_DOWNLOADS, mode="tree"),
        Recipe("labellr", changes={"inverse_regularisation": 10}),
        Recipe("keyword-search"),
        Recipe("ensemble", changes={"members": ("instant", "mixtext", "labellr"), "encoder": "none"}),
    ],
    ids=lambda recipe: f"{recipe.method}-{recipe.mode}",
)
def test_a_method_finds_each_set_and_its_stored_models_sort_new_patents_alike(recipe, tmp_path):
    run = trained(recipe=recipe, store=ModelStore(tmp_path))
    assert right_fruits(run.of_facet("fruit").predictions) > 0.85
    assert [outcome.node for outcome in run.of_facet("fruit").outcomes] == [OFF_TOPIC, ROOT]

    added = replace(PATENTS[0], id="zz", family_id="zz", abstract=f"{PATENTS[0].abstract} and more")
    again = runner.extend(run, 1, PreparedCorpus.of([*PATENTS, added]), tmp_path)
    for before, after in zip(run.by_facet, again.by_facet, strict=True):
        assert after.nodes()[:-1] == before.nodes()
    assert {outcome.status for outcome in trained(recipe=recipe, store=ModelStore(tmp_path)).outcomes} == {"reused"}


def test_fine_tuned_bert_has_one_output_a_category(tiny_bert, tmp_path):
    from tests.stand_ins.tiny_bert import toy_patents

    patents, topics = toy_patents(per_topic=10)
    prepared, nodes = PreparedCorpus.of(patents), (*sorted(set(topics)), "first two")
    tree = Tree(tuple(Node(name, name) for name in nodes), several=frozenset([ROOT]))
    truth = {p.id: {topic, *nodes[3:] * (topic != nodes[2])} for p, topic in zip(patents, topics, strict=True)}
    labels = [Label(id_, ROOT, chosen_by="random").naming(own) for id_, own in truth.items()]
    recipe = Recipe("finetuned-bert", changes={"encoder": str(tiny_bert)})
    run = runner.train(prepared.corpus, prepared.setup(tree, labels), recipe, ModelStore(tmp_path))
    found = zip(prepared.families, run.predictions.nodes(), strict=True)
    assert np.mean([set(own) == truth[family[0]] for family, own in found]) > 0.8
    assert runner.extend(run, 1, prepared, tmp_path).predictions.nodes() == run.predictions.nodes()


def test_instant_finds_sets_from_keywords_alone_and_names_the_words():
    sorting = runner.sort(PREPARED.corpus, PREPARED.setup(FACETED_TREE, []), WITHOUT_DOWNLOADS)
    assert right_fruits(sorting.by_facet[1]) > 0.8
    row = next(row for row, id_ in enumerate(IDS) if "plum" in TRUTH[id_])
    assert "prunus" in sorting.models["fruit"].explain(PREPARED.corpus, row, "plum")


def test_a_yes_or_no_on_one_category_teaches_it_without_keywords():
    tree = replace(FRUIT_ALONE, nodes=(*FRUIT.nodes, Node("new", "Zzz")))
    asked = [label(row, *["new"] * ("water" in TRUTH[IDS[row]]), undecided=["pome", "plum"]) for row in range(0, 80, 3)]
    found = trained(asked, tree=tree).predictions
    agreeing = [("new" in nodes) == ("water" in TRUTH[id_]) for id_, nodes in zip(IDS, found.nodes(), strict=True)]
    assert np.mean(agreeing) > 0.9


@pytest.mark.parametrize("several", [frozenset(), frozenset(["plum only"])])
def test_a_facet_of_one_category_asks_whether_a_family_has_it(several):
    nodes = (*FACETED_TREE.nodes[:-5], Node("plum only", "Stone"), Node("plum", "Plum", "plum only", ("prunus",)))
    labels = [Label(id_, "plum" if "plum" in TRUTH[id_] else ROOT, chosen_by="random") for id_ in IDS[:20]]
    found = trained(labels, tree=Tree(nodes, faceted=True, several=several)).of_facet("plum only").predictions
    assert (
        np.mean([(node == "plum") == ("plum" in TRUTH[id_]) for id_, node in zip(IDS, found.best(), strict=True)]) > 0.8
    )


def test_off_topic_is_the_same_in_every_facet():
    tools, fruits = ([node == OFF_TOPIC for node in facet.best()] for facet in trained().by_facet)
    assert tools == fruits == [TRUTH[id_] == (OFF_TOPIC,) for id_ in IDS]


def test_a_close_call_on_off_topic_is_not_won_against_an_undecided_facet():
    even = Predictions(TOOL, ("water", "prune", "pick"), np.full((2, 3), 1 / 3, np.float32))
    found = even.beside_off_topic(np.array([0.4, 0.6], np.float32))
    assert found.best() == ["water", OFF_TOPIC]
    assert found.probabilities.sum(axis=1) == pytest.approx(1)


def test_a_one_category_facet_learns_none_of_these_from_examples():
    labels = [it.naming(node for node in it.nodes if node != "water") for it in LABELS]
    tree = replace(FACETED_TREE, nodes=tuple(node for node in FACETED_TREE.nodes if node.id != "water"))
    found = trained(labels, tree=tree).of_facet("tool").predictions.best()
    assert [node == NONE for node in found] == ["water" in TRUTH[id_] for id_ in IDS]


@pytest.mark.parametrize("method", ["lotclass", "mixtext"])
def test_a_one_category_method_refuses_before_it_starts(method):
    with pytest.raises(CannotTrain, match=r"exactly one category.*Use Instant, LabelLR"):
        trained([], Recipe(method, changes={"encoder": "no such model"}), FRUIT_ALONE)


def test_a_one_category_method_sorts_the_facets_that_it_can(monkeypatch):
    monkeypatch.setitem(runner.METHODS, "labellr", replace(runner.METHODS["labellr"], set_trainer=None))
    tool, fruit = trained(recipe=Recipe("labellr")).facets.values()
    assert set(fruit.predictions.best()) <= {ROOT, OFF_TOPIC}
    assert "exactly one category" in fruit.outcomes[-1].problem
    assert tool.outcomes[-1].status == "trained"


def test_examples_are_cross_validated_in_every_facet():
    run = with_cross_validation(trained([it for it in LABELS if it.role == "example"]), PREPARED.corpus)
    rows, (tools, fruits) = run.cross_validated
    assert len(rows) == 40
    assert right_fruits(fruits, [IDS[row] for row in rows]) > 0.8
    assert np.mean([TRUTH[IDS[row]][0] == node for row, node in zip(rows, tools.best(), strict=True)]) > 0.8


def test_a_few_examples_without_a_category_do_not_stand_for_most_patents():
    labels = [label(row, *[list(FRUITS)[row % 3]] * (row < 30)) for row in range(32)]
    task = set_task(PREPARED.corpus, PREPARED.setup(FRUIT_ALONE, labels), Recipe(), PREPARED.corpus.rows)
    assert example_weights(task) == pytest.approx(1)


def test_labels_become_yes_no_and_unknown():
    labels = [
        label(0, "apple"),
        label(1, "pome", chosen_by="queue"),
        label(2, undecided=["pome"]),
        label(3, OFF_TOPIC),
    ]
    task = set_task(PREPARED.corpus, PREPARED.setup(FRUIT_ALONE, labels), Recipe(), PREPARED.corpus.rows)
    answers = task.answers
    assert (answers.yes * 1 - answers.no).tolist() == [[1, -1, -1], [0, 0, -1], [0, 0, -1]]
    assert (answers.likely.sum(axis=1).tolist(), answers.picked.tolist()) == ([0, 2, 0], [True, False, False])
    assert 3 not in task.rows


def test_a_threshold_gives_a_category_the_sum_of_its_probabilities():
    chances = np.array([[0.9, 0.4], [0.4, 0.3], [0.36, 0.2], [0.3, 0.1], [0, 0]], np.float32)
    thresholds = Thresholds.matching_counts(["apple", "pear"], chances, filled=0)
    assert thresholds.by_node == pytest.approx({"apple": 0.38, "pear": 0.35})
    found = SetPredictions.of(FRUIT, chances, thresholds)
    assert found.nodes() == [("apple", "pear"), ("apple",), (NONE,), (NONE,), (ROOT,)]
    assert SetPredictions.of(FRUIT, chances, replace(thresholds, at_least_one=True)).best()[2:] == [
        *["apple"] * 2,
        ROOT,
    ]
    half = Thresholds.matching_counts(["apple", "pear"], chances, filled=0.5)
    assert SetPredictions.of(FRUIT, chances, half).best() == ["apple", "apple", "apple", NONE, ROOT]
    other = SetPredictions.of(FRUIT, np.ones((1, 1), np.float32), Thresholds({"plum": 0.5}))
    assert stacked([other, found]).nodes() == [("plum",), *found.nodes()]


def test_weights_undo_the_picking_of_examples_by_class():
    chance, shares = np.random.default_rng(0), np.array([0.6, 0.3, 0.1, 0.04])
    patents = chance.random((200_000, 4)) < shares
    patents = patents[patents.any(axis=1)]
    picked = patents[np.concatenate([chance.choice(np.flatnonzero(own), 1000, replace=False) for own in patents.T])]
    weights = inverse_chances(picked, 1, len(patents))
    assert picked.mean(axis=0)[-1] > 0.25
    assert weights @ picked / len(picked) == pytest.approx(patents.mean(axis=0), rel=0.15)
    assert share_by_class(patents[:2000]) < 0.25 < 0.95 < share_by_class(picked)


def test_a_new_categorys_first_examples_do_not_reweigh_the_others():
    ten_each = np.repeat(np.eye(9, dtype=bool), 10, axis=0)
    assert min(share_by_class(ten_each[: 80 + new]) for new in range(11)) > 0.89


@pytest.mark.parametrize(
    ("examples", "lacking", "filled"), [(0, 0, 0), (10, 0, 0.15), (70, 0, 1), (70, 7, 0.35), (70, 11, 0)]
)
def test_families_get_their_likeliest_category_as_far_as_many_examples_have_one(examples, lacking, filled):
    labels = [label(row, *["plum"] * (row >= lacking)) for row in range(examples)]
    task = set_task(PREPARED.corpus, PREPARED.setup(FRUIT_ALONE, labels), Recipe(), PREPARED.corpus.rows)
    assert share_to_fill(task, 0) == pytest.approx(filled)


def test_no_label_makes_the_samples_landscape_jump():
    sample = fictional_sample()
    prepared, labels = sample.prepared, [replace(it, role="example", chosen_by="random") for it in sample.truth[::97]]
    labels[2] = labels[2].naming([])  # the first “None of these”, in both facets
    setups = (prepared.setup(sample.tree, labels[:count]) for count in range(4))
    models = [WorkingModel.fit(prepared, setup, InstantSettings("none")) for setup in setups]
    for before, after in pairwise(models):
        assert 0 < max(moved(before, after)) < 8


def by_regression(matrices, answers):
    return set_learning.regression(matrices, answers.rows, answers).held_out


def by_strongest_term(matrices, answers):
    guesses = np.full((len(matrices.pool), len(FRUITS)), 0.3, np.float32)
    return set_learning.term_precisions(matrices.terms, answers.rows, answers, guesses)[1]


@pytest.mark.parametrize(("score", "error"), [(by_regression, 0.02), (by_strongest_term, 1e-5)])
def test_an_example_is_scored_as_if_it_were_left_out(score, error):
    task = set_task(PREPARED.corpus, PREPARED.setup(FRUIT_ALONE, []), Recipe(), PREPARED.corpus.rows)
    _, matrices = matrices_of(task.as_choice(), FeatureSpace.of(PREPARED.corpus, "none"))
    yes = np.array([[fruit in TRUTH[id_] for fruit in FRUITS] for id_ in IDS])
    known = np.random.default_rng(0).random(yes.shape) < 0.8
    known[0] = True
    answers = Answers(matrices.pool, yes & known, ~yes & known, ~known & known, known[:, 0])
    others = answers.of_examples(answers.rows > 0)
    held_out, truly = (score(matrices, it)[0] for it in (answers, others))
    assert held_out == pytest.approx(truly, abs=error)


def test_a_terms_precision_starts_from_the_guesses_and_moves_with_the_answers():
    terms = csr_array(np.array([[0.5, 0]] * 6 + [[0, 0.1]] * 6, np.float32))
    yes, no = np.array([[[1], [1], [0], [0]], [[0], [0], [1], [0]]], bool)
    answers = Answers(np.arange(4), yes, no, yes & no, yes[:, 0])
    precisions, _ = set_learning.term_precisions(terms, answers.rows, answers, np.full((12, 1), 0.95, np.float32))
    guess = (6 * 0.95 - 0.7) / (6 + 4)
    assert precisions[:, 0] == pytest.approx([(2 + 12 * guess) / (3 + 12), guess])


def test_one_strong_term_outweighs_many_weak_ones():
    terms = csr_array(np.array([[0.1] + [0] * 64, [0] + [1] * 64], np.float32))
    precisions = np.array([[0.9]] + [[0.2]] * 64, np.float32)
    assert set_learning.strongest_term(terms, precisions)[:, 0] == pytest.approx([0.9, 0.4])


def test_categories_that_go_together_have_a_lift():
    yes = np.array([[1, 1, 0]] * 4 + [[0, 0, 1]] * 4, bool)
    lifts = set_learning.log_lifts(Answers(np.arange(8), yes, ~yes, yes & ~yes, yes[:, 0]))
    assert np.exp(lifts[0]) == pytest.approx([1, (4 + 2) / (2 + 2), (0 + 2) / (2 + 2)])


def test_votes_on_sets_are_averaged_among_the_members_that_have_one():
    votes = np.array([[[0.8, 0.2], [0, 0]], [[0.4, np.nan], [0.6, np.nan]]], np.float32)
    assert set_vote(votes, [0.75, 0.25]) == pytest.approx(np.array([[0.7, 0.2], [0.6, 0]]))
    assert set_vote(votes, [0.5, 0.5], hard=True)[0] == pytest.approx([1.6 / 3, 0.1])
    yes = np.arange(40)[:, None] % 2 == 0
    good, useless = learn_set_weights(np.stack([0.1 + 0.8 * yes, 0.5 + 0 * yes]).astype(np.float32), yes, yes | ~yes)
    assert good > 4 * useless
