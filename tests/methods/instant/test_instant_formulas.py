import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax

from core.features.neighbours import largest_columns
from core.features.terms import principal_axes
from core.methods.instant.learning import (
    Fit,
    Weights,
    calibrated_factor,
    centroids,
    correction,
    naive_bayes,
    spread,
    usual_factor,
)
from core.methods.instant.matrices import Scatter, TrainingMatrices


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def matrices_on(places, labels, classes=2, word_count=1):
    """Patents on a line, each with a term of its own, and no keywords."""
    count = len(places)
    allowed = np.array([np.isin(range(classes), range(classes) if label is None else label) for label in labels])
    dense = np.column_stack([places, np.ones(count)]).astype(np.float32)
    no_phrases = np.zeros((0, 2)), csr_array((0, count)), np.zeros((0, classes))
    terms = csr_array(np.eye(count)), word_count, np.zeros(count, np.uint8)
    return TrainingMatrices(np.arange(count), count, dense, *terms, allowed, *no_phrases)


def test_spread_is_the_mean_lead_of_the_best_class_over_the_average():
    assert spread(np.array([[3.0, 0, 0], [1, 1, 1]])) == 1


def test_scatter_by_hand():
    scatter = Scatter.of(np.array([[3, 5, 1], [-1, 5, 1]], np.float32))
    assert scatter.centre.tolist() == [1, 5, 1]
    assert scatter.damping == pytest.approx(np.diag([1 / 1.5, 1, 1]))
    assert scatter.topical == pytest.approx(np.diag([1.36, 0.36, 0.36]) / (4 * 1.36))
    assert scatter.with_intercept(np.array([[2.0], [1], [0]]), at_centre=10).tolist() == [[2], [1], [10 - 7]]


def test_the_boundary_lies_midway_between_centroids_or_else_at_the_pools_centre():
    matrices, shares = matrices_on([3, -1, -1, -1], [0, 1, 1, 1]), np.eye(2)[[0, 1, 1, 1]]
    midway = (3 / (1 + 4.5) - 3 / (3 + 4.5)) / 2
    for by_distance, boundary in ((True, midway), (False, 0)):
        first, second = np.array([boundary, 1]) @ centroids(matrices, shares, by_distance=by_distance).weights.dense
        assert first == pytest.approx(second, abs=1e-6)


def test_an_example_has_no_say_in_its_own_held_out_score():
    matrices = matrices_on([3, -1, -2], [0, 1, 1])
    held_out = centroids(matrices, np.eye(2)[[0, 1, 1]], by_distance=False).held_out
    assert held_out[0, 0] == pytest.approx(0, abs=1e-6)
    assert held_out[1, 1] == pytest.approx(-1 * -2 / 1.5 / (2 + 4.5))


def test_naive_bayes_by_hand():
    fit = naive_bayes(matrices_on([1, -1], [0, 1]), np.eye(2))
    half_log_odds = np.log(1.02 / 0.02) / 2
    assert fit.weights.terms == pytest.approx(half_log_odds * np.array([[1, -1], [-2.5, 2.5]]))
    assert fit.held_out[0] == pytest.approx([half_log_odds - 1 / 1.02, -half_log_odds])


def corrected_at_first(label, scores):
    matrices = matrices_on([1, 1, -1, -1], [label, None, None, None], classes=len(scores), word_count=4)
    nothing = Weights(np.zeros((2, len(scores))), np.zeros((4, len(scores))))
    return correction(matrices, Fit(nothing, np.tile(scores, (4, 1)))).held_out


def test_a_correction_by_hand():
    pull = 0.5 / (1 + 5 + 0.5 / 0.52)  # the error, over likeness to itself and noise
    expected = np.outer([0, 1 + 5, -1 + 5, -1 + 5], [pull, -pull])
    assert corrected_at_first(0, [0.0, 0]) == pytest.approx(expected, abs=1e-6)


def test_a_label_far_inside_another_class_moves_less_than_one_at_the_boundary():
    assert 0 < corrected_at_first(0, [-4.0, 4])[1, 0] < corrected_at_first(0, [0.0, 0])[1, 0] / 2


def test_a_label_at_a_parent_raises_all_its_children():
    first, second, other = corrected_at_first([0, 1], [0.0, 0, 0])[1]
    assert first == pytest.approx(second) == pytest.approx(-other / 2)
    assert first > 0


@pytest.mark.parametrize("width", [5, 100, 333, 5000])
def test_largest_columns_agrees_with_sorting(chance, width):
    values = chance.normal(size=(20, width))
    assert np.array_equal(np.sort(largest_columns(values, 5)), np.sort(np.argsort(values)[:, -5:]))


def test_principal_axes_span_a_matrix_of_low_rank(chance):
    matrix = (chance.normal(size=(30, 3)) @ chance.normal(size=(3, 50))).astype(np.float32)
    axes = principal_axes(csr_array(matrix), 10)
    assert axes.T @ axes == pytest.approx(np.eye(3), abs=1e-3)
    assert matrix @ axes @ axes.T == pytest.approx(matrix, abs=1e-2)


def test_the_factor_is_the_usual_one_without_examples_or_with_only_hard_ones(chance):
    assert calibrated_factor(np.zeros((0, 4)), np.zeros(0, int)) == pytest.approx(0.4 + np.log(4), rel=0.01)
    toss_ups = calibrated_factor(0.05 * chance.normal(size=(100, 4)), chance.integers(4, size=100))
    assert toss_ups == pytest.approx(usual_factor(4, 100), rel=0.05)


def test_many_examples_overrule_the_usual_factor(chance):
    scores = chance.normal(size=(4000, 4))
    truth = chance.multinomial(1, softmax(0.5 * scores, axis=1)).argmax(axis=1)
    assert calibrated_factor(scores, truth) == pytest.approx(0.5, abs=0.07)
