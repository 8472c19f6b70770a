import numpy as np
import pytest
from sklearn.metrics import coverage_error

from core.methods.tagging.metrics import (
    Tally,
    assess,
    best_threshold,
    coverage_errors,
    decide,
    decide_out_of_fold,
    ranking_of,
)

# The two worked examples of the slides.
TRUTH = np.array([[0, 1, 1, 0], [1, 1, 0, 1]], bool)
SCORES = np.array([[0.1, 0.9, 0.4, 0.8], [0.7, 0.9, 0.3, 0.8]], np.float32)


def test_the_slides_examples_each_take_three_codes():
    assert coverage_errors(TRUTH, SCORES).tolist() == [3, 3]
    ranking = ranking_of(TRUTH, SCORES)
    assert ranking.coverage_error == 3
    assert ranking.normalised_coverage == pytest.approx((2 / 3 + 3 / 3) / 2)
    assert ranking.ranking_loss == pytest.approx((1 / 4 + 0) / 2)
    assert ranking.roc_auc == pytest.approx(12.5 / 15)


def test_ties_count_as_in_scikit_learn():
    chance = np.random.default_rng(0)
    truth, scores = chance.random((40, 6)) < 0.4, chance.integers(0, 4, (40, 6)) / 4
    assert coverage_errors(truth, scores).mean() == pytest.approx(coverage_error(truth, scores))


def test_an_unknown_code_is_missed_and_parents_are_scored_on_their_own():
    scores = np.array([[0.9, 0.6, 0.1], [0.2, 0.1, 0.3], [0.1, 0.2, 0.8]], np.float32)
    true_codes = [("A01B", "B65D"), ("A01G",), ("H01M",)]
    found = assess(true_codes, ("A01B", "A01G", "H01M"), scores, decide(scores, 0.5))
    assert (found.top_1, found.top_3, found.exact) == pytest.approx((2 / 3, 1, 1 / 3))
    assert found.overall == Tally(right=2, given=4, true=4)
    assert found.accuracy == pytest.approx(8 / 12)
    assert found.macro_f1 == pytest.approx((1 + 0 + 0 + 2 / 3) / 4)
    assert found.by_code["A01"] == Tally(1, 1, 2)
    assert (found.by_code["A"].precision, found.by_code["A"].recall) == (1, 0.5)


def test_nothing_is_ranked_where_no_code_is_false_or_none_true():
    assert ranking_of(np.ones((2, 4), bool), SCORES) is None
    assert ranking_of(np.zeros((2, 4), bool), SCORES) is None


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_best(seed):
    chance = np.random.default_rng(seed)
    scores = (chance.integers(0, 8, (12, 5)) / 8).astype(np.float32)
    truth = chance.random(scores.shape) < scores

    def f1(threshold):
        given = decide(scores, threshold)
        return (given & truth).sum() / (given.sum() + truth.sum())

    assert f1(best_threshold(truth, scores)) == max(map(f1, np.arange(9) / 8))


def test_a_patents_own_codes_do_not_set_its_threshold():
    truth, scores = np.array([[1, 1], [1, 0]], bool), np.array([[0.9, 0.4], [0.9, 0.5]], np.float32)
    assert decide_out_of_fold(truth, scores).tolist() == [[True, False], [True, True]]
