"""Estimates of the time that training an encoder takes on a device."""

import math
from pathlib import Path
from statistics import fmean

import msgspec

from ...domain.computer import Speed
from ...domain.pretrained import BERT_FOR_PATENTS, DISTILBERT, MINILM, PAECTER
from ...storage.server_paths import may_load
from ..contract import Workload
from ..instant.method import INSTANT, InstantSettings
from .settings import GuidedSettings

# Until the computer has been checked: useful operations a second, in full and in mixed precision. The CPU's are fitted
# to runs on two cores of an AMD EPYC. The GPUs' are those of a modest card.
ASSUMED_SPEEDS = {"cpu": (0.9e11, 1.35e11), "mps": (1.2e12, 1.5e12), "cuda": (4e12, 1.2e13)}
ASSUMED_STEP_SECONDS = 0.01
NARROW, WIDE = 384, 768  # the widths whose speeds are measured
TORCH_START_SECONDS = 10
TYPICAL_LENGTHS = 85, 135, 175, 235  # in tokens, of four titles with their abstracts
ATTENTION_OPERATIONS = 2000  # for each token and each unit of width, with the small operations around it
BRANCHING = 4  # children of a typical parent node
BERT_BASE = 12, 768  # layers and width
SIZES = {MINILM: (6, 384), DISTILBERT: (6, 768), BERT_FOR_PATENTS: (24, 1024), PAECTER: (24, 1024)}


def size_of(encoder: str) -> tuple[int, int]:
    """The depth and width of a suggested encoder, or of one in a folder. Any other is taken for BERT-base."""
    if not may_load(encoder):
        return BERT_BASE
    try:
        config = msgspec.json.decode((Path(encoder) / "config.json").read_bytes())
        depth, width = ("n_layers", "dim") if "n_layers" in config else ("num_hidden_layers", "hidden_size")
        return config[depth], config[width]
    except (OSError, ValueError, KeyError):
        return SIZES.get(encoder, BERT_BASE)


def layer_operations(width: int) -> int:
    """Those of one token in one layer, which has about 12 width² weights."""
    return width * (24 * width + ATTENTION_OPERATIONS)


def speed_of(work: Workload, width: int, *, mixed_precision: bool) -> Speed:
    """As measured for the nearer width, or else as assumed."""
    mixed = bool(mixed_precision and work.device.mixed_precision)
    if speeds := work.check and (work.check.mixed_precision if mixed else work.check.full_precision):
        return speeds.narrow if width < (NARROW + WIDE) / 2 else speeds.wide
    assumed = ASSUMED_SPEEDS[work.device.kind][mixed]
    return Speed(assumed, assumed, ASSUMED_STEP_SECONDS)


class Costs:
    """The seconds that one patent takes in each kind of work, and the size of a typical task."""

    def __init__(self, settings: GuidedSettings, work: Workload) -> None:
        depth, width = size_of(settings.encoder)
        tokens = fmean(min(settings.max_tokens, length) for length in TYPICAL_LENGTHS)
        speed = speed_of(work, width, mixed_precision=settings.mixed_precision)
        frozen = settings.frozen_layers(depth) or 0
        self.operation = tokens * width / speed.reading  # one for each token and each unit of width
        layer = tokens * layer_operations(width) / speed.reading
        self.frozen = frozen * layer
        self.predicting = (depth - frozen) * layer
        self.reading = self.frozen + self.predicting * settings.probe_start
        self.training_whole = 3 * self.predicting * speed.reading / speed.training
        self.step = (depth - frozen) * speed.step_seconds
        self.training = self.training_whole * min(1, (settings.sampled_tokens or tokens) / tokens)
        # The tasks of one level of a tree divide the patents among them, but each sorts them all.
        share = math.log(1 + work.tasks * (BRANCHING - 1), BRANCHING) / work.tasks
        self.patents, self.examples = max(1, round(work.patents * share)), max(1, round(work.examples * share))
        self._work = work
        self._guide = INSTANT.seconds(InstantSettings(settings.guide_encoder), work) if settings.guide_share else 0

    def total(self, reading: float, training: float) -> float:
        """A whole run, from the seconds to read one patent once for all tasks, and those to train one task."""
        work = self._work
        fit = training + work.patents * self.predicting
        return TORCH_START_SECONDS + self._guide + work.patents * reading + work.fits * work.tasks * fit
