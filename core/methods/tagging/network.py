"""The network with two hidden layers (the report's sections 4.1.2 and 4.1.3), trained in torch on the best device."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...domain.arrays import Vectors
from ...domain.progress import Progress
from ..neural.runtime import Batch, Plan, Runtime, endless_batches, optimise
from .learners import Layer, Targets
from .table import NetworkSettings

_BATCH_SIZE = 128
_LEAST_STEPS = 200
_RATE = 0.01
_DROPOUT = 0.3


def fit_network(
    features: Vectors, targets: Targets, settings: NetworkSettings, seed: int, progress: Progress
) -> list[Layer]:
    """Minimise the weighted cross-entropy of all outputs at once."""
    torch.manual_seed(seed)
    first = nn.Linear(features.shape[1], settings.first_layer)
    second = nn.Linear(settings.first_layer, settings.second_layer)
    last = nn.Linear(settings.second_layer, targets.truth.shape[1])
    network = nn.Sequential(first, nn.ReLU(), nn.Dropout(_DROPOUT), second, nn.ReLU(), nn.Dropout(_DROPOUT), last)
    runtime = Runtime(mixed_precision=False)
    batches = endless_batches(len(features), _BATCH_SIZE, np.random.default_rng(seed))

    def batch_at(step: int) -> Batch:
        rows = next(batches)

        def loss(part: slice) -> Tensor:
            arrays = features[rows[part]], *targets.block(rows[part], slice(None))
            inputs, truth, weights = (torch.from_numpy(array).to(runtime.device) for array in arrays)
            summed = functional.binary_cross_entropy_with_logits(network(inputs), truth, weights, reduction="sum")
            return summed / len(rows)

        return Batch(len(rows), loss)

    steps = max(_LEAST_STEPS, math.ceil(settings.epochs * len(features) / _BATCH_SIZE))
    with runtime.holding(network):
        plan = Plan("Learning the codes", steps, [(list(network.parameters()), _RATE)])
        optimise(plan, batch_at, runtime, progress)
    return [Layer(it.weight.detach().numpy().T.copy(), it.bias.detach().numpy()) for it in (first, second, last)]
