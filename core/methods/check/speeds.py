"""Timing the reading and the training steps that the neural methods are made of."""

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import torch

from ...domain.computer import Speed, Speeds
from ...domain.progress import Step, silent
from ...features.devices import detect_device
from ..neural.backbone import TOKENS_PER_BATCH, Backbone, Inputs, Tokens
from ..neural.classifier import on_device, predict
from ..neural.costs import NARROW, WIDE, layer_operations
from ..neural.network import Network, Shape
from ..neural.runtime import Batch, Plan, Runtime, optimise
from .made_up import random_encoder

SECONDS = 1.0  # for each measurement, after a first pass that warms it up
READ_TOKENS, TRAINED_TOKENS, TRAINED_TEXTS = 144, 40, 32  # about as in the Quick presets
_MOST_STEPS = 200


class _Enough(Exception):
    """Ends a training that has been timed."""


def measure(*, mixed_precision: bool) -> Speeds | None:
    """The device's speeds, or None if it lacks this precision."""
    if mixed_precision and not detect_device().mixed_precision:
        return None
    return Speeds(*(_speed(width, Runtime(mixed_precision=mixed_precision)) for width in (NARROW, WIDE)))


def _speed(width: int, runtime: Runtime) -> Speed:
    # Every layer takes as long as the next, but a card also waits for each batch, which more layers share.
    depth = 1 if runtime.device.type == "cpu" else 3
    backbone = Backbone(random_encoder(depth, width), "")
    network, rows = Network(backbone, Shape(2, 0)), np.arange(TOKENS_PER_BATCH[runtime.device.type] // READ_TOKENS)
    texts = np.random.default_rng(0).integers(
        len(backbone.vocabulary), size=(max(len(rows), TRAINED_TEXTS), READ_TOKENS)
    )
    inputs = Inputs(backbone, [Tokens(ids, np.zeros((len(ids), 2), np.int32)) for ids in texts], 0, runtime)

    def step_seconds(size: int, tokens: int) -> float:
        def loss(part: slice) -> torch.Tensor:
            logits: torch.Tensor = network(*inputs.pad(inputs.get(np.arange(size)[part])), tokens)
            return logits.square().mean()

        plan = Plan("", _MOST_STEPS, network.rates(1e-6, 1e-6))
        return _seconds_a_lap(lambda lap: optimise(plan, lambda _: Batch(size, loss), runtime, lap))

    def read(lap: Callable[[Step], None]) -> None:
        while True:
            predict(network, inputs, rows, silent)
            lap(Step(""))

    with on_device(inputs, network):
        reading, least, step = _seconds_a_lap(read), step_seconds(1, 2), step_seconds(TRAINED_TEXTS, TRAINED_TOKENS)
    operations = depth * layer_operations(width)
    training = 3 * TRAINED_TEXTS * TRAINED_TOKENS * operations / max(step - least, step / 10)
    return Speed(len(rows) * READ_TOKENS * operations / reading, training, least / depth)


def _seconds_a_lap(work: Callable[[Callable[[Step], None]], None]) -> float:
    """The time between the reports of `work`, each of which has waited for the device's results.

    The shortest is the one that other programs disturbed least.
    """
    times: list[float] = []

    def lap(_: Step) -> None:
        times.append(time.perf_counter())
        if len(times) > 2 and times[-1] - times[0] > SECONDS:
            raise _Enough

    with suppress(_Enough):
        work(lap)
    return float(np.diff(times).min())
