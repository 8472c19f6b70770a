from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from core.domain.errors import Cancelled, InputError
from core.domain.figures import Figure
from core.domain.progress import silent
from core.evaluation.drawings import HeldOut, cautions, examples_among, train
from core.methods.drawings import forest as forests
from core.methods.drawings import learning
from core.methods.drawings.features import Features, caption_vectors
from core.methods.drawings.forest import grow_forest, out_of_bag_accuracy, outlier_measure, with_synthetic_cases
from core.methods.drawings.head import Head, assign_folds, fit_head
from core.methods.drawings.learning import TrainingSet, encode_labels
from core.methods.drawings.model import ConceptModel, fused, pooled, sibling_agreement
from core.methods.drawings.settings import STEPS, Settings
from tests.stand_ins.sketches import QUICK


def made_up(labels, signal=1.0, per_patent=1, captions=None, likeness=0.0):
    """Noise, in which the first features tell the concept, and a patent's figures are alike."""
    random, truth = np.random.default_rng(0), np.unique(labels, return_inverse=True)[1]
    patents = np.arange(len(labels)) // per_patent
    shapes = random.normal(size=(len(labels), 100)) + likeness * random.normal(size=(len(labels), 100))[patents]
    shapes[:, :30] += 4 * signal * (np.arange(30) % (truth.max() + 1) == truth[:, None])
    captions = captions or [""] * len(labels)
    figures = [Figure(str(i), str(i), f"{i}.png", 0, captions[i], f"P{patents[i]}") for i in range(len(labels))]
    return Features(figures, shapes.astype(np.float32), shapes[:, :40].astype(np.float32))


def training_set_of(features, labels, settings=QUICK):
    concepts, truth = encode_labels(labels)
    return TrainingSet(features, truth, concepts, settings, silent)


def test_the_flat_forest_answers_as_its_trees_do():
    random = np.random.default_rng(0)
    cases, truth = random.integers(3, size=(80, 3)).astype(np.float32) / 7, random.choice([0, 2, 3], 80)
    trees = [DecisionTreeClassifier(max_features=1, random_state=seed).fit(cases, truth) for seed in range(5)]
    forest = forests._flattened([tree.tree_ for tree in trees], np.array([0, 2, 3]), 4)
    asked = np.r_[cases, random.random((300, 3), np.float32) / 3]
    expected = np.insert(np.mean([tree.predict_proba(asked) for tree in trees], axis=0), 1, 0, axis=1)
    assert forest.probabilities(asked) == pytest.approx(expected, abs=1e-6)


def test_the_outlier_measure_by_hand():
    # Squared proximities sum to 1.25, 1.25, 0.75 and 0.25: raw 0.8, 0.8, 4/3 and 4, whose median is 16/15.
    leaves = np.array([[0, 10], [0, 10], [0, 11], [1, 11], [0, 10], [0, 10]])
    above = np.array([-4, -4, 4, 44]) / 15
    scores = outlier_measure(leaves, np.array([0, 0, 0, 0, 1, 1]))
    assert scores == pytest.approx([0, 0, above[2] / np.abs(above).mean(), above[3] / np.abs(above).mean(), 0, 0])


def test_a_mislabelled_figure_is_an_outlier_and_is_left_out():
    features = made_up(["a"] * 30 + ["b"] * 30)
    training_set = training_set_of(features, ["b"] + ["a"] * 29 + ["b"] * 30, replace(QUICK, trees=60))
    assert [figure for figure, score in training_set.outliers()["visual"].items() if score > 10] == ["0"]
    opinion = {steps: training_set.model(steps).by_view(features)["visual"][0].argmax() for steps in STEPS}
    assert (opinion["neither"], opinion["outliers"], opinion["both"]) == (1, 0, 0)


def test_smote_adds_five_cases_for_each_on_lines_within_its_concept():
    along = np.array([0, 1, 2, 10, 11, 20, *range(30, 38)], np.float32)
    truth = np.array([0, 0, 0, 1, 1, 2, *[3] * 8])
    cases, more = with_synthetic_cases(np.c_[along, 2 * along], truth, 500, seed=0)
    assert np.bincount(more).tolist() == [18, 12, 6, 48]
    assert np.array_equal(cases[:14, 0], along)
    assert cases[:, 1] == pytest.approx(2 * cases[:, 0])
    for concept, (low, high) in enumerate([(0, 2), (10, 11), (20, 20), (30, 37)]):
        assert (cases[more == concept, 0].min(), cases[more == concept, 0].max()) == (low, high)
    assert len(set(cases[more == 0, 0])) == 18


def test_a_large_concept_does_not_win_every_doubt():
    labels = ["a"] * 36 + ["b"] * 4
    features = made_up(labels)
    alike = replace(features, shapes=0 * features.shapes)
    opinion = training_set_of(alike, labels, replace(QUICK, trees=200)).model("neither").by_view(alike)["visual"]
    assert opinion[0] == pytest.approx([6 / 8, 2 / 8], abs=0.02)  # the trees alone say 36 to 4


def test_neither_smote_nor_a_patents_other_figures_inflate_a_weight():
    labels = [concept for concept in "abcd" for _ in range(24)]
    features, truth = made_up(labels, signal=0, per_patent=4, likeness=3), encode_labels(labels)[1]
    for cases, codes in [(features.shapes, truth), with_synthetic_cases(features.shapes, truth, 500, 0)]:
        assert out_of_bag_accuracy(*grow_forest(cases, codes, 4, trees=40, seed=0), cases, codes) > 0.8
    accuracy = training_set_of(features, labels, replace(QUICK, trees=40)).model("both").manifest.accuracy
    assert max(accuracy["visual"], accuracy["encoder"]) < 0.4  # chance is 0.25


def test_fusion_by_hand_and_without_a_caption():
    by_view = {"visual": np.array([[0.8, 0.2], [0.8, 0.2]]), "textual": np.array([[0.0, 1], [0, 0]])}
    assert fused(by_view, {"visual": 0.2, "textual": 0.6}) == pytest.approx(np.array([[0.2, 0.8], [0.8, 0.2]]))
    assert fused(by_view, {"visual": 0, "textual": 0})[0] == pytest.approx([0.4, 0.6])


def test_a_head_leans_by_hand():
    head = Head(np.zeros((1, 2)), np.zeros(2)).shifted(np.array([[np.log(3), 0]]), np.array([2.0]))
    assert head.probabilities(np.array([[2.0], [3]])) == pytest.approx(np.array([[0.5, 0.5], [0.75, 0.25]]))


@pytest.mark.parametrize(("order", "telling"), [([0, 1, 2], True), ([1, 2, 0], False)])
def test_names_count_only_if_they_fit_the_examples(order, telling):
    truth, names = np.arange(18) % 3, np.eye(3, 60, dtype=np.float32)
    vectors = 0.3 * names[truth] + np.random.default_rng(0).normal(0, 0.12, (18, 60)).astype(np.float32)
    (plain, before), (named, after) = (fit_head(vectors, truth, 3, np.arange(18), 0, n) for n in (None, names[order]))
    assert (after > before, not np.array_equal(plain.weights, named.weights)) == (telling, telling)


@pytest.mark.real_model
def test_a_caption_is_understood_without_a_word_in_common(tmp_path):
    things = ["chair", "table", "wardrobe", "truck", "bus", "motorcycle", "sofa", "car"]
    labels, settings = ["furniture"] * 3 + ["road_vehicle"] * 3, replace(QUICK, language_model=Settings.language_model)
    noise = made_up(list("aaabbbaba"), signal=0, captions=[*(f"FIG. 1 is a view of a {t}" for t in things), ""])
    features = Features(noise.figures, noise.shapes, meanings=caption_vectors(noise.figures, settings.language_model))
    train(features.take(np.arange(6)), labels, settings, scored=()).model.save(tmp_path)
    by_view = ConceptModel.load(tmp_path).by_view(features.take(np.arange(6, 9)))
    assert by_view["all"][:2].argmax(axis=1).tolist() == [0, 1]
    assert by_view["meaning"][2].tolist() == [0, 0]
    assert by_view["all"][2] == pytest.approx(by_view["visual"][2])


def test_figures_are_pooled_only_as_far_as_a_patents_labels_agree():
    patents = np.array([0, 0, 1, 1, 2, 2, 3, 3])
    assert sibling_agreement(np.array([0, 0, 0, 0, 1, 1, 1, 1]), patents) == pytest.approx(4 / 6)
    assert sibling_agreement(np.array([0, 1] * 4), patents) == 0
    assert sibling_agreement(np.array([0, 1] * 4), np.arange(8)) == 0
    moved = pooled(np.array([[1.0, 0], [0, 1], [1, 0]]), np.array([0, 0, 1]), 0.5)
    assert moved.tolist() == [[0.75, 0.25], [0.25, 0.75], [1, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_patents_whole_and_spread_each_concept(seed):
    sizes = np.random.default_rng(seed).integers(1, 8, 15)
    groups = np.repeat(np.arange(15), sizes)
    folds = assign_folds(groups % 5, groups, 3, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in range(15))
    assert all(set(folds[groups % 5 == concept]) == {0, 1, 2} for concept in range(5))


def test_the_tables_by_hand():
    held_out = HeldOut(("a", "b"), [0, 0, 0, 1], [0, 0, 1, 1], {"both": {"textual": [0, 1, -1, 1]}})
    expected = [[100, 100 / 3, 50], [50, 100, 200 / 3], [75, 200 / 3, 175 / 3]]
    assert held_out.table("both")["Textual"].to_numpy() == pytest.approx(np.array(expected))
    assert held_out.summary(fold=1).to_numpy().tolist() == [[50]]


def test_scores_are_not_earned_by_recognising_a_patent():
    labels = [concept for concept in "abc" for _ in range(24)]
    held_out = train(made_up(labels, signal=0, per_patent=4, likeness=3), labels, QUICK).held_out
    assert held_out.summary().to_numpy().max() < 55
    assert list(held_out.summary()) == ["Visual", "Image encoder", "All views", "Pooled by patent"]


def test_concepts_of_three_figures_are_learnt_and_scored():
    labels = ["a"] * 3 + ["b"] * 3 + ["c"] * 3
    features = made_up(labels, signal=3, captions=["a heel", "the heel", "", *["laces"] * 3, *["a spring"] * 3])
    summary = train(features, labels, QUICK).held_out.summary()
    assert summary["All views"].tolist() == [100] * 4
    assert summary["Textual"].max() < 100  # one figure has no caption


@pytest.mark.parametrize(("labels", "per_patent"), [("ab", 1), ("aaab", 1), ("aaabbb", 3), ("aabbc", 2), ("aabb", 4)])
def test_the_fewest_labels_give_a_model_and_a_caution(labels, per_patent):
    features = made_up(list(labels), 3, per_patent, [f"{label}{label}x" for label in labels])
    trained = train(features, list(labels), replace(QUICK, trees=10, pool_by_patent=False))
    assert [trained.model.manifest.concepts[best] for best in trained.model.probabilities(features).argmax(1)] == [
        *labels
    ]
    assert trained.held_out is None
    assert cautions(features.figures, list(labels))


def test_synthetic_figures_teach_only_until_a_real_one_is_labelled():
    real, *others = made_up(list("aab")).figures
    figures = [real, *(replace(figure, synthetic=True) for figure in others)]
    synthetic = {figure.id: "Gear" for figure in others}
    assert examples_among(figures, synthetic) == synthetic
    assert examples_among(figures, synthetic | {real.id: "Heel"}) == {real.id: "Heel"}


def test_only_the_chosen_figures_are_scored_and_no_concept_of_one_patent():
    features = made_up(labels := list("aaaaaabbbbbbcc"), signal=3, per_patent=2)
    trained = train(features, labels, QUICK, scored={figure.id for figure in features.figures[2:]})
    score = trained.held_out.score("both")
    assert ({name: found.support for name, found in score.classes.items()}, score.unchecked) == ({"a": 4, "b": 6}, 1)
    assert trained.model.manifest.concepts == ("a", "b", "c")


def test_one_concept_is_refused():
    with pytest.raises(InputError, match="have 1 concept"):
        train(made_up(["a"] * 4), ["a"] * 4, QUICK)


def test_the_four_models_share_their_forests(monkeypatch):
    grown = []
    monkeypatch.setattr(learning, "grow_forest", lambda *a, **k: grown.append(len(a[0])) or grow_forest(*a, **k))
    training_set = training_set_of(made_up(list("aaabbb")), list("aaabbb"))
    for steps in STEPS:
        training_set.model(steps)
    assert sorted(grown) == [6, 6, 6, 36]  # two for outliers, one for the weight, and one after SMOTE


def test_training_repeats_and_survives_saving(tmp_path):
    labels = list("abc" * 6)
    features = made_up(labels, 0.2, captions=[f"{label}{label}x view" for label in labels])
    model, again = (train(features, labels, QUICK, scored=()).model for _ in range(2))
    model.save(tmp_path)
    for other in (again, ConceptModel.load(tmp_path)):
        assert other.probabilities(features) == pytest.approx(model.probabilities(features), abs=1e-6)
    model.visual.children[0] = 0
    model.save(tmp_path)
    with pytest.raises(ValueError, match="do not fit"):
        ConceptModel.load(tmp_path)


def test_training_can_be_cancelled_within_a_forest():
    def progress(step):
        if step.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(made_up(list("aabb")), list("aabb"), replace(QUICK, trees=100_000), progress)
