import numpy as np
import pytest

from core.analysis import similarity as layout
from core.charts import map as map_charts
from core.domain.patents import Patent


def test_like_lands_beside_like_even_for_rows_that_are_not_landmarks(monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 90)
    random, groups = np.random.default_rng(0), np.arange(240) % 3
    vectors = (np.eye(12)[groups] + random.normal(0, 0.1, (240, 12))).astype(np.float32)
    points = layout.lay_out(vectors)
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    assert (groups[nearest] == groups).all()
    assert np.array_equal(points, layout.lay_out(vectors))


@pytest.mark.parametrize("vectors", [np.eye(3), np.eye(4), np.zeros((9, 4))])
def test_tiny_and_featureless_collections_get_distinct_places(vectors):
    assert len(np.unique(layout.lay_out(vectors.astype(np.float32)), axis=0)) == len(vectors)


def test_a_lasso_leaves_out_what_lies_in_its_notch():
    points = np.array([[1, 1], [2, 3], [3.5, 3], [5, 1]], np.float32)
    assert layout.inside(points, [0, 4, 4, 2, 0], [0, 0, 4, 2, 4]).tolist() == [True, False, True, False]


def test_what_a_search_found_is_drawn_first(monkeypatch):
    monkeypatch.setattr(map_charts, "MOST_DRAWN", 5)
    (dots,) = map_charts.plain_map([Patent(str(row)) for row in range(100)], np.zeros((100, 2)), [7, 70], 400).data
    assert (len(dots.customdata), {7, 70} <= set(dots.customdata)) == (5, True)
