"""How long training will take, roughly, without importing torch.

An encoder's cost is counted in layer passes: one token through one layer, forwards. Training a layer takes three.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..features.devices import BERT_FOR_PATENTS, DISTILBERT, MINILM, PAECTER, Device
from ..features.embedding import NO_ENCODER
from .ensemble.method import EnsembleSettings, members_of
from .finetuned_bert.method import FinetunedBertSettings
from .lotclass.method import LotClassSettings
from .mixtext.method import MixTextSettings
from .neural.settings import EncoderSettings

# Useful operations a second, by device and mixed precision. The CPU's are fitted to runs on two cores of an AMD EPYC.
# The GPUs' are assumed, for a modest card.
SPEEDS = {
    ("cpu", True): 1.5e11,
    ("cpu", False): 1.0e11,
    ("mps", True): 1.5e12,
    ("mps", False): 1.2e12,
    ("cuda", True): 1.2e13,
    ("cuda", False): 4e12,
}
TORCH_START_SECONDS = 10
STEP_SECONDS = 0.03  # what an optimiser step costs however small it is
EMBEDDED_A_SECOND = 150
COUNTED_A_SECOND = 3000  # patents, where a method only counts words or codes
NODE_SECONDS = 0.2
TRANSLATION_SECONDS = 2  # a patent, out and back, on a CPU
TYPICAL_TOKENS = 170  # of a title and an abstract
MASKED_WORD_OPERATIONS = 2 * 30_000  # for each tested token and each unit of width
BRANCHING = 4  # children of a typical parent node


@dataclass(frozen=True)
class Size:
    """An encoder's depth and width."""

    layers: int
    width: int

    @property
    def layer_pass(self) -> float:
        """Operations for one token in one layer, which has about 12 width² weights."""
        return 24 * self.width**2 + 12 * self.width * TYPICAL_TOKENS


BERT_BASE = Size(12, 768)
SIZES = {MINILM: Size(6, 384), DISTILBERT: Size(6, 768), BERT_FOR_PATENTS: Size(24, 1024), PAECTER: Size(24, 1024)}


def estimate_seconds(settings: object, device: Device, patents: int, examples: int, nodes: int, fits: int = 1) -> float:
    """The time to encode, train and sort from a cold start. A flat run has one node. Each is fitted `fits` times."""
    if isinstance(settings, EncoderSettings):
        once, a_node = _neural_seconds(settings, device, patents, examples, max(1, nodes))
        return TORCH_START_SECONDS + once + fits * nodes * a_node
    if isinstance(settings, EnsembleSettings):
        members = [member for member in members_of(settings) if not member.lacks_encoder]
        # Learning weights trains the members again without some examples.
        fits *= 2 if settings.voting == "weighted" else 1
        return sum(estimate_seconds(member.settings, device, patents, examples, nodes, fits) for member in members)
    embedding = 0 if getattr(settings, "encoder", NO_ENCODER) == NO_ENCODER else patents / EMBEDDED_A_SECOND
    return embedding + patents / COUNTED_A_SECOND + fits * nodes * NODE_SECONDS


def size_of(encoder: str) -> Size:
    """A suggested encoder's size, or that in a folder's configuration. Any other is taken for BERT-base."""
    try:
        config = msgspec.json.decode((Path(encoder) / "config.json").read_bytes())
        names = ("n_layers", "dim") if "n_layers" in config else ("num_hidden_layers", "hidden_size")
        return Size(*(config[name] for name in names))
    except (OSError, ValueError, KeyError):
        return SIZES.get(encoder, BERT_BASE)


class _Costs:
    """The seconds that one patent takes in each kind of work."""

    def __init__(self, settings: EncoderSettings, device: Device) -> None:
        size = size_of(settings.encoder)
        speed = SPEEDS[device.kind, bool(settings.mixed_precision and device.mixed_precision)]
        tokens = min(settings.max_tokens, TYPICAL_TOKENS)
        frozen = settings.frozen_layers(size.layers) or 0
        layer = tokens * size.layer_pass / speed
        self.frozen = frozen * layer
        self.predicting = (size.layers - frozen) * layer
        self.training_whole = 3 * self.predicting
        self.training = self.training_whole * min(1, (settings.sampled_tokens or tokens) / tokens)
        self.masked_words = tokens * size.width * MASKED_WORD_OPERATIONS / speed


def _neural_seconds(
    settings: EncoderSettings, device: Device, patents: int, examples: int, nodes: int
) -> tuple[float, float]:
    """The work that all the nodes share, and that of one."""
    costs = _Costs(settings, device)
    # The nodes of one level of a tree divide the patents among them, but each sorts them all.
    share = math.log(1 + nodes * (BRANCHING - 1), BRANCHING) / nodes
    seen, taught = max(1, round(patents * share)), max(1, round(examples * share))
    once = patents * (costs.frozen + costs.predicting * settings.probe_start)
    node = patents * costs.predicting
    if isinstance(settings, FinetunedBertSettings):
        node += settings.epochs * taught * (costs.training + STEP_SECONDS / settings.batch_size)
    elif isinstance(settings, MixTextSettings):
        guessed = settings.unlabelled_batch * settings.use_unlabelled
        step = (settings.labelled_batch + guessed) * costs.training + guessed * costs.training / 3 + STEP_SECONDS
        node += step * settings.steps_for(taught, (seen - taught) * settings.use_unlabelled)
        if settings.found_examples:
            finding = LotClassSettings(encoder=settings.finding_encoder)
            once += patents * _masked_word_pass(finding, _Costs(finding, device))
        if settings.translation_model:
            translating = TRANSLATION_SECONDS / (10 if device.is_gpu else 1)
            once += min(patents, nodes * settings.translated_patents) * translating
    elif isinstance(settings, LotClassSettings):
        once = patents * _masked_word_pass(settings, costs)
        classes = BRANCHING if nodes > 1 else BRANCHING**2
        matched = min(seen, classes * settings.matches_per_class or seen)
        node += matched * (costs.frozen + settings.epochs * costs.training_whole)
        size, steps = settings.schedule(seen, settings.self_training_epochs)
        node += steps * (size * (costs.predicting + costs.training) + STEP_SECONDS)
    return once, node


def _masked_word_pass(settings: LotClassSettings, costs: _Costs) -> float:
    return costs.frozen + costs.predicting + costs.masked_words * (0.5 if settings.content_words_only else 1)
