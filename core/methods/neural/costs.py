"""Roughly how long it takes to train an encoder. This module does not import torch.

An encoder's cost is counted in layer passes: one token through one layer, forwards. Training a layer takes three.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ...features.devices import BERT_FOR_PATENTS, DISTILBERT, MINILM, PAECTER
from ..contract import Workload
from .settings import EncoderSettings

# Useful operations a second, in full and in mixed precision. The CPU's are fitted to runs on two cores of an
# AMD EPYC. The GPUs' are assumed, for a modest card.
SPEEDS = {"cpu": (1.0e11, 1.5e11), "mps": (1.2e12, 1.5e12), "cuda": (4e12, 1.2e13)}
TORCH_START_SECONDS = 10
STEP_SECONDS = 0.03  # what an optimiser step costs however small it is
TYPICAL_TOKENS = 170  # of a title and an abstract
BRANCHING = 4  # children of a typical parent node


@dataclass(frozen=True)
class Size:
    """An encoder's depth and width."""

    layers: int
    width: int


BERT_BASE = Size(12, 768)
SIZES = {MINILM: Size(6, 384), DISTILBERT: Size(6, 768), BERT_FOR_PATENTS: Size(24, 1024), PAECTER: Size(24, 1024)}


def size_of(encoder: str) -> Size:
    """A suggested encoder's size, or that in a folder's configuration. Any other is taken for BERT-base."""
    try:
        config = msgspec.json.decode((Path(encoder) / "config.json").read_bytes())
        names = ("n_layers", "dim") if "n_layers" in config else ("num_hidden_layers", "hidden_size")
        return Size(*(config[name] for name in names))
    except (OSError, ValueError, KeyError):
        return SIZES.get(encoder, BERT_BASE)


class Costs:
    """The seconds that one patent takes in each kind of work, and the size of a typical task."""

    def __init__(self, settings: EncoderSettings, work: Workload) -> None:
        size, tokens = size_of(settings.encoder), min(settings.max_tokens, TYPICAL_TOKENS)
        speed = SPEEDS[work.device.kind][bool(settings.mixed_precision and work.device.mixed_precision)]
        frozen = settings.frozen_layers(size.layers) or 0
        self.operation = tokens * size.width / speed  # one for each token and each unit of width
        layer = self.operation * (24 * size.width + 12 * TYPICAL_TOKENS)  # a layer has about 12 width² weights
        self.frozen = frozen * layer
        self.predicting = (size.layers - frozen) * layer
        self.reading = self.frozen + self.predicting * settings.probe_start
        self.training_whole = 3 * self.predicting
        self.training = self.training_whole * min(1, (settings.sampled_tokens or tokens) / tokens)
        # The tasks of one level of a tree divide the patents among them, but each sorts them all.
        share = math.log(1 + work.tasks * (BRANCHING - 1), BRANCHING) / work.tasks
        self.patents, self.examples = max(1, round(work.patents * share)), max(1, round(work.examples * share))
        self._work = work

    def total(self, reading: float, training: float) -> float:
        """A whole run, from the seconds to read one patent once for all tasks, and those to train one task."""
        work = self._work
        fit = training + work.patents * self.predicting
        return TORCH_START_SECONDS + work.patents * reading + work.fits * work.tasks * fit
