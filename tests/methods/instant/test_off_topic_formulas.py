import numpy as np
import pytest

from core.methods.instant.off_topic import held_out_cosines, likeliest_cut


def test_a_rows_own_share_is_taken_out_of_its_class():
    rows = np.array([[1.0, 0], [0.6, 0.8]])
    cosines = held_out_cosines(rows, rows.sum(axis=0, keepdims=True), np.ones((2, 1)))
    assert cosines.ravel() == pytest.approx([0.6, 0.6])


def test_one_label_barely_moves_the_cut_and_many_do():
    scores = np.random.default_rng(0).normal(-0.25, 0.12, 2000)

    def cut_with(count):
        strays = np.zeros(len(scores))
        strays[np.flatnonzero(scores > -0.15)[:count]] = 1
        return likeliest_cut(scores, strays, np.zeros(len(scores)))

    assert cut_with(1) == pytest.approx(cut_with(0), abs=0.005)
    assert cut_with(200) < -0.04
