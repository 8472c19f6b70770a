"""Small dense networks that run in numpy, whatever trained them."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from ...domain.arrays import Vectors
from ...storage.arrays import Arrays


class Layer(NamedTuple):
    """Inputs by outputs, and a constant for each output."""

    weights: Vectors
    bias: Vectors


def through(layers: Sequence[Layer], values: Vectors) -> Vectors:
    """Rectified hidden layers, if there are any, and then logistic outputs."""
    for layer in layers[:-1]:
        values = (values @ layer.weights + layer.bias).clip(0)
    outputs: Vectors = expit(values @ layers[-1].weights + layers[-1].bias)
    return outputs


def packed_layers(layers: Sequence[Layer]) -> Arrays:
    """Layers as named arrays."""
    return {f"layer{depth}.{part}": a for depth, layer in enumerate(layers) for part, a in layer._asdict().items()}


def unpacked_layers(arrays: Arrays) -> list[Layer]:
    """Undo `packed_layers`."""
    depths = range(sum(name.startswith("layer") for name in arrays) // 2)
    return [Layer(arrays[f"layer{depth}.weights"], arrays[f"layer{depth}.bias"]) for depth in depths]
