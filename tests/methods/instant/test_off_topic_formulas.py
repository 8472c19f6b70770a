import numpy as np
import pytest

from core.methods.instant.off_topic import bulk_of, held_out_cosines, likeliest_cut


def test_a_rows_own_share_is_taken_out_of_its_class():
    rows = np.array([[1.0, 0], [0.6, 0.8]])
    cosines = held_out_cosines(rows, rows.sum(axis=0, keepdims=True), np.ones((2, 1)))
    assert cosines.ravel() == pytest.approx([0.6, 0.6])


def test_the_bulk_leaves_out_a_large_cluster_of_strays():
    chance = np.random.default_rng(0)
    scores = np.concatenate([chance.normal(0, 1, 2000), chance.normal(8, 1, 1200)])
    assert bulk_of(scores) == pytest.approx((0, 1), abs=0.1)


def test_one_label_barely_moves_the_cut_and_many_do():
    scores = np.random.default_rng(0).normal(0, 1, 2000)

    def cut_with(count):
        strays = np.zeros(len(scores))
        strays[np.flatnonzero(scores > 1)[:count]] = 1
        return likeliest_cut(scores, strays, np.zeros(len(scores)))

    assert cut_with(1) == pytest.approx(cut_with(0), abs=0.06)
    assert cut_with(200) < cut_with(0) - 1
