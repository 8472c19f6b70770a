import random
from dataclasses import replace

import numpy as np
import pytest

from core.domain.errors import Cancelled, InputError
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.predictions import PathProbabilities
from core.domain.runs import Recipe
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.evaluation.evidence import evidence_for
from core.evaluation.splits import with_cross_validation
from core.features.corpus import PreparedCorpus
from core.methods.contract import CannotTrain
from core.methods.model_store import ModelStore
from core.methods.runner import train
from core.methods.tasks import build_task
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, labels_for, orchard

PATENTS, TRUTH = orchard()
LABELS = labels_for(TRUTH)
EXAMPLES = [label for label in LABELS if label.role == "example"]
MATERIAL = PreparedCorpus.of(PATENTS)
BY_NODE = Recipe("labellr", "tree")


def run_of(labels, recipe=WITHOUT_DOWNLOADS, tree=TREE_OF_TOOLS, **options):
    return train(MATERIAL.corpus, MATERIAL.setup(tree, labels), recipe, **options)


@pytest.mark.parametrize("mode", ["flat", "tree"])
def test_it_learns_the_leaves_and_off_topic(mode):
    run = run_of(LABELS, replace(WITHOUT_DOWNLOADS, mode=mode))
    scores = evidence_for(run).scores
    assert min(scores.leaves.macro_f1.value, scores.nodes[OFF_TOPIC].f1.value) > 0.9
    assert len(run.outcomes) == (3 if mode == "tree" else 1)


@pytest.mark.parametrize("mode", ["flat", "tree"])
def test_reference_labels_make_no_difference_to_the_model(mode):
    recipe = replace(WITHOUT_DOWNLOADS, mode=mode)
    with_references, without = run_of(LABELS, recipe), run_of(EXAMPLES, recipe)
    assert np.array_equal(with_references.predictions.probabilities, without.predictions.probabilities)


def test_a_leafs_probability_is_the_product_down_its_path():
    paths = PathProbabilities(TREE_OF_TOOLS, 2)
    paths.choose(ROOT, ["growing", "harvest"], np.array([[0.8, 0.2], [0.4, 0.6]]))
    assert (list(paths.routed("growing")), list(paths.routed("harvest"))) == ([0], [1])
    paths.choose("growing", ["water", "prune"], np.array([[0.75, 0.25], [0, 0]]))
    result = paths.predictions()
    assert result.columns == ("growing", "water", "prune", "harvest")
    assert result.probabilities == pytest.approx(np.array([[0, 0.6, 0.2, 0.2], [0.4, 0, 0, 0.6]]))


def test_a_parent_only_example_teaches_above_and_narrows_below():
    setup = MATERIAL.setup(TREE_OF_TOOLS, [Label(PATENTS[0].id, "growing")])

    def task(node, *options):
        return build_task(MATERIAL.corpus, setup, BY_NODE, node, options, np.array([7]))

    assert task(ROOT, "growing", "harvest").examples == {0: "growing"}
    assert list(task("growing", "water", "prune").unlabelled) == [0, 7]
    assert list(task("harvest", "pick", "store").unlabelled) == [7]
    assert task(ROOT, "water", "prune", "pick").narrowed == {0: ("water", "prune")}


def test_classes_inherit_the_keywords_of_the_parents_that_a_choice_skips():
    tree = Tree(
        (
            Node("growing", "Growing", keywords=("orchard",)),
            Node("water", "Irrigation", "growing", ("Drip", "moist*")),
            Node("drip", "Drip lines", "water", ("drip",)),
            Node("spray", "Sprinklers", "water"),
            Node("prune", "Pruning", "growing"),
            Node("pick", "Picking"),
        )
    )

    def inherited(node, *options):
        task = build_task(MATERIAL.corpus, MATERIAL.setup(tree, []), Recipe(), node, options, MATERIAL.corpus.rows)
        return [category.inherited for category in task.classes]

    both = ("orchard", "moisture")  # "drip" was given to one of the parts
    assert inherited(ROOT, *tree.leaves(), OFF_TOPIC) == [both, both, ("orchard",), (), ()]
    assert inherited("water", "drip", "spray") == inherited(ROOT, "growing", "pick") == [(), ()]


def test_messages_tell_classes_of_one_name_apart():
    others = Node("a", "Other", "growing"), Node("b", "Other", "harvest", ("zeppelin", "drip"))
    tree = Tree((*TREE_OF_TOOLS.nodes, *others, Node("c", "Valve", "growing")))
    assert tree.quoted(["a", "c"]) == "“Growing > Other” and “Valve”"
    deeper = Tree((*tree.nodes, Node("d", "Other", "water")))
    assert [deeper.distinct_name(node) for node in ("d", OFF_TOPIC)] == ["Irrigation > Other", "Off-topic"]
    (outcome,) = run_of(EXAMPLES, tree=tree).outcomes
    assert "There is no example of “Harvest > Other”" in " ".join(outcome.report.warnings)


def test_the_thesis_protocol_gives_each_child_n_examples():
    run = run_of(LABELS, replace(BY_NODE, examples_per_child=3))
    assert [outcome.examples for outcome in run.outcomes] == [9, 6, 6]


def test_a_node_that_cannot_train_keeps_its_patents_and_says_why():
    run = run_of([label for label in EXAMPLES if label.node != "store"], BY_NODE)
    assert [outcome.status for outcome in run.outcomes] == ["trained", "trained", "failed"]
    assert "1 of its 2 categories has examples" in run.outcomes[2].problem
    assert run.predictions.best()[2] == "harvest"


def test_a_class_without_examples_warns():
    run = run_of([label for label in EXAMPLES if label.node != "store"], Recipe("labellr"))
    assert "“Cold storage”" in run.outcomes[0].report.warnings[0]


def test_nothing_to_learn_is_an_error():
    with pytest.raises(CannotTrain, match="0 of its 2 categories"):
        run_of([], BY_NODE)
    with pytest.raises(InputError, match="no categories"):
        run_of([], tree=Tree())


def test_a_single_category_is_set_against_off_topic():
    labels = [Label(it.id, "water" if row % 5 == 0 else OFF_TOPIC) for row, it in enumerate(PATENTS[:10])]
    best = run_of(labels, tree=Tree((Node("water", "Irrigation", keywords=("drip", "valve")),))).predictions.best()
    assert (set(best[::5]), set(best[4::5])) == ({"water"}, {OFF_TOPIC})


def test_a_cancelled_run_resumes_from_its_last_finished_node(tmp_path):
    def cancel_at_the_third(step):
        if step.parts_done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_of(LABELS, BY_NODE, store=ModelStore(tmp_path), progress=cancel_at_the_third)
    resumed = run_of(LABELS, BY_NODE, store=ModelStore(tmp_path))
    assert [outcome.status for outcome in resumed.outcomes] == ["reused", "reused", "trained"]
    assert np.array_equal(resumed.predictions.probabilities, run_of(LABELS, BY_NODE).predictions.probabilities)


@pytest.mark.parametrize(("chosen_by", "source"), [("import", "cross-validation"), ("queue", "none")])
def test_only_typical_examples_are_cross_validated(chosen_by, source):
    run = run_of([replace(label, chosen_by=chosen_by) for label in EXAMPLES])
    assert evidence_for(with_cross_validation(run, MATERIAL.corpus)).source == source


def test_cross_validation_does_not_reward_memorising():
    noise = [Label(patent.id, TREE_OF_TOOLS.leaves()[row // 5 % 4]) for row, patent in enumerate(PATENTS)]
    evidence = evidence_for(with_cross_validation(run_of(noise), MATERIAL.corpus))
    assert evidence.scores.leaves.micro_f1.value < 0.45
    assert evidence.statement.startswith("Provisional")


def test_withheld_codes_and_those_under_them_are_hidden_from_methods():
    patent = Patent("p", cpc=("G21C3/02", "G21C3/30", "G21F1/00"), ipc=("G21C3/02",))
    (seen,) = PreparedCorpus.of([patent], withheld_codes=("G21C3/02", "G21F")).corpus.patents
    assert (seen.cpc, seen.ipc) == (("G21C3/30",), ())


def test_keywords_with_wildcards_teach_what_the_whole_words_do():
    def cut_short(node):
        return replace(node, keywords=tuple(f"{word[:-1]}*" for word in node.keywords))

    wild = Tree(tuple(map(cut_short, TREE_OF_TOOLS.nodes)))
    found, expected = (run_of([], tree=tree).predictions.probabilities for tree in (wild, TREE_OF_TOOLS))
    np.testing.assert_array_equal(found, expected)


def test_classes_with_little_to_go_on_are_named():
    extra = (Node("a", "Hoses"), Node("b", "Twigs", keywords=("zeppelin",)), Node("c", "Saws", keywords=("saw", "awl")))
    tree = Tree((*TREE_OF_TOOLS.nodes, *extra))
    taught, untaught = (
        [warning.partition(". ")[0] for warning in run_of(labels, tree=tree).outcomes[0].report.warnings]
        for labels in (EXAMPLES, [])
    )
    assert untaught == ["Only the name was known of “Hoses”", "No patent has any keyword of “Twigs”"]
    assert taught == [*untaught, "There is no example of “Saws”, so only the keywords were learnt."]


@pytest.mark.parametrize("method", ["instant", "labellr", "keyword-search"])
def test_the_order_of_the_rows_changes_nothing(method):
    patents, truth = orchard()
    labels, recipe = labels_for(truth), replace(WITHOUT_DOWNLOADS if method == "instant" else Recipe(), method=method)

    def sorted_from(patents, labels):
        prepared = PreparedCorpus.of(patents)
        run = train(prepared.corpus, prepared.setup(TREE_OF_TOOLS, labels), recipe)
        return run.setup.families, run.predictions.probabilities.tolist()

    chance = random.Random(0)
    shuffled = chance.sample(patents, len(patents)), chance.sample(labels, len(labels))
    assert sorted_from(*shuffled) == sorted_from(patents, labels)
