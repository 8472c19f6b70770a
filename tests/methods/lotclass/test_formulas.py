import numpy as np
import pytest
from torch import tensor
from torch.testing import assert_close

from core.methods.lotclass.method import LOTCLASS
from core.methods.lotclass.model import self_training_targets
from core.methods.lotclass.vocabulary import (
    filter_vocabularies,
    lead_over_others,
    most_predicted,
    overlaps,
    relaxed_threshold,
)


def test_a_frequent_keyword_drowns_a_rare_one_unless_they_have_an_equal_weight():
    frequent, rare = np.array([[1, 2], [1, 2], [1, 3]]), np.array([[7, 3]])
    assert most_predicted([frequent, rare], 3, equal_weight=False) == [1, 2, 3]  # 3, 2 and 2 votes
    assert most_predicted([frequent, rare], 3, equal_weight=True) == [3, 1, 7]  # 4/3, 1 and 1


def test_the_filter_keeps_content_words_of_one_class_and_its_own_keywords():
    candidates = [["cell", "##s", "the", "x", "3d", "power", "anode"], ["cell", "power", "probe"]]
    assert filter_vocabularies(candidates, [["cell"], ["sensor"]]) == [["cell", "anode"], ["probe"]]


def test_overlaps_count_replacements_in_the_vocabulary():
    replacements = np.array([[1, 2, 3], [3, 4, 5], [6, 7, 8]], np.uint16)
    assert overlaps(replacements, np.array([2, 3])).tolist() == [2, 1, 0]
    assert overlaps(replacements, np.array([], int)).tolist() == [0, 0, 0]


@pytest.mark.parametrize(("wanted", "threshold"), [(1, 20), (2, 19), (3, 14), (4, 10)])
def test_a_threshold_must_be_exceeded_and_relaxes_only_as_far_as_needed(wanted, threshold):
    assert relaxed_threshold(np.array([21, 20, 15, 2]), 20, wanted, floor=10) == threshold


def test_lead_over_other_classes():
    assert lead_over_others({0: 5, 2: 3}) == {0: 2, 2: -2}
    assert lead_over_others({1: 4}) == {1: 4}


def test_self_training_targets():
    # The classes' totals are 1.2 and 0.8. Row 1: .64/1.2 against .04/.8. Row 2: .16/1.2 against .36/.8.
    predictions = tensor([[0.8, 0.2], [0.4, 0.6]])
    assert_close(self_training_targets(predictions, tensor([1, 1])), tensor([[32, 3], [8, 27]]) / 35)
    assert_close(self_training_targets(predictions, tensor([3, 2])), tensor([[16 / 17, 1 / 17], [4 / 13, 9 / 13]]))


@pytest.mark.parametrize(
    ("patents", "epochs", "schedule"),
    [(4260, 5, (128, 167)), (1000, 5, (100, 50)), (96, 5, (9, 54)), (3, 5, (3, 50)), (96, 0, (4, 0))],
)
def test_a_small_node_still_takes_steps(patents, epochs, schedule):
    assert LOTCLASS.settings("thesis").schedule(patents, epochs) == schedule
