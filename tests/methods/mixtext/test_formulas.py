import math

import numpy as np
import pytest
from torch import tensor
from torch.testing import assert_close

from core.methods.mixtext.method import MixTextSettings, mixing_layers
from core.methods.mixtext.model import (
    align,
    divergence,
    draw_mixing_weight,
    entropy_margin,
    interpolate,
    mix_states,
    ramp_up,
    sharpen,
    spread_over_neighbours,
)


def test_labels_are_interpolated():
    assert_close(interpolate(tensor([1.0, 0.0]), tensor([0.2, 0.8]), 0.75), tensor([0.8, 0.2]))


def test_mixing_covers_both_texts_and_leaves_padding_out():
    short = tensor([[[4.0], [99.0], [99.0]]]), tensor([[1.0, 0.0, 0.0]])
    long = tensor([[[8.0], [2.0], [99.0]]]), tensor([[1.0, 1.0, 0.0]])
    hidden, weights = mix_states(short, long, 0.75)
    assert_close(hidden, tensor([[[5.0], [2.0], [0.0]]]))
    assert_close(weights, tensor([[1.0, 0.25, 0.0]]))


def test_the_first_text_has_the_larger_share():
    random = np.random.default_rng(0)
    weights = [draw_mixing_weight(16, random) for _ in range(2000)]
    assert min(weights) >= 0.5
    assert np.mean(weights) == pytest.approx(0.57, abs=0.005)
    assert draw_mixing_weight(0, random) == 1


def test_sharpening():
    assert_close(sharpen(tensor([[0.75, 0.25, 0.0]]), 0.5), tensor([[0.9, 0.1, 0.0]]))


def test_divergence_is_from_the_target_to_the_prediction():
    logits, targets = tensor([[0.0, math.log(3)], [0.0, 0.0]]), tensor([[0.5, 0.5], [1.0, 0.0]])
    assert_close(divergence(logits, targets), tensor([0.5 * math.log(4 / 3), math.log(2)]))


def test_ramp_up():
    assert [ramp_up(step, 4) for step in (0, 1, 4, 9)] == [0, 0.25, 1, 1]
    assert ramp_up(0, 0) == 1


def test_the_entropy_margin_acts_on_two_classes_and_spares_confident_rows():
    assert_close(entropy_margin(tensor([[0.5, 0.5], [0.9, 0.1]]), 0.7), tensor([0.2, 0.0]))


def test_alignment_favours_the_class_that_is_guessed_too_seldom():
    guesses, guessed, wanted = tensor([[0.5, 0.5]]), tensor([0.8, 0.2]), tensor([0.5, 0.5])
    assert_close(align(guesses, guessed, wanted, 1), tensor([[0.2, 0.8]]))
    assert_close(align(guesses, guessed, wanted, 0.5), tensor([[1 / 3, 2 / 3]]))
    assert_close(align(guesses, guessed, wanted, 0), guesses)


def test_spreading_reaches_a_neighbours_neighbour_in_two_rounds():
    guesses, neighbours = tensor([[1.0], [0.0], [0.0]]), tensor([[1], [0], [1]])
    assert_close(spread_over_neighbours(guesses, neighbours, 0.5, 1), tensor([[0.5], [0.5], [0.0]]))
    assert_close(spread_over_neighbours(guesses, neighbours, 0.5, 2), tensor([[0.75], [0.25], [0.25]]))


@pytest.mark.parametrize(("depth", "layers"), [(12, (7, 9, 12)), (24, (14, 18, 24)), (6, (4, 5, 6)), (1, (1,))])
def test_mixing_layers_follow_the_depth_and_always_train(depth, layers):
    assert mixing_layers(depth) == layers
    assert MixTextSettings(trained_share=0.01).frozen_layers(depth) == layers[0] - 1
