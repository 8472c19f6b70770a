"""The part of a classifier that learns: copies of the encoder's upper layers, and a head."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from ...domain.arrays import Floats, Rows, Vectors
from ..contract import SetTask
from ..shares import logistic_regressions
from .backbone import Backbone, masked_mean, run_layers
from .runtime import Rates

HIDDEN_SPREAD = 0.8  # of the widest hidden unit, which keeps tanh near its linear range


@dataclass(frozen=True)
class Shape:
    """The sizes and options from which a network is built."""

    classes: int
    frozen: int | None  # layers frozen above the embeddings; None where even those train
    hidden_units: int = 0  # of the head; 0 makes it one linear layer
    head_dropout: float = 0.0
    standardised: bool = False
    pooling: Literal["mean", "first token"] = "mean"
    several: bool = False  # whether each class is a yes or no of its own


class Head(nn.Module):
    """From a vector to class scores. A standardised head first scales it to unit length, and centres it."""

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, shape: Shape) -> None:
        super().__init__()
        self.standardised = shape.standardised
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(()))
        self.hidden = nn.Linear(width, shape.hidden_units) if shape.hidden_units else None
        self.dropout = nn.Dropout(shape.head_dropout)
        self.output = nn.Linear(shape.hidden_units or width, shape.classes)

    def standardise(self, vectors: Tensor) -> Tensor:
        """What the first layer receives."""
        return (functional.normalize(vectors, dim=-1) - self.centre) / self.spread if self.standardised else vectors

    def features(self, vectors: Tensor) -> Tensor:
        """What the output layer receives."""
        vectors = self.standardise(vectors)
        return torch.tanh(self.hidden(vectors)) if self.hidden else vectors

    def forward(self, vectors: Tensor) -> Tensor:
        """Logits, in full precision: the head is cheap, and half precision would round probabilities visibly."""
        with torch.autocast(vectors.device.type, enabled=False):
            logits: Tensor = self.output(self.dropout(self.features(vectors.float())))
        return logits


class Network(nn.Module):
    """Classifies what `Inputs` gives. Layers are counted from 1 over the whole encoder, frozen ones included."""

    def __init__(self, backbone: Backbone, shape: Shape) -> None:
        super().__init__()
        self.shape, self.depth, self.frozen = shape, len(backbone.layers), shape.frozen or 0
        self.embeddings = deepcopy(backbone.embeddings) if shape.frozen is None else None
        self.layers = nn.ModuleList(deepcopy(backbone.layers[self.frozen :]))
        self.head = Head(backbone.width, shape)
        self.requires_grad_(True).eval()

    def rates(
        self, encoder_rate: float, head_rate: float, head: Head | None = None, word_rate: float | None = None
    ) -> Rates:
        """The encoder's parameters, its word vectors and a head's (by default its own), with their learning rates."""
        encoder = {name: weights for name, weights in self.named_parameters() if not name.startswith("head.")}
        words = [encoder.pop("embeddings.word_embeddings.weight")] if self.embeddings else []
        return [
            (list(encoder.values()), encoder_rate),
            (words, encoder_rate if word_rate is None else word_rate),
            (list((head or self.head).parameters()), head_rate),
        ]

    def enter(self, texts: Tensor, weights: Tensor, sampled_tokens: int = 0) -> tuple[Tensor, Tensor]:
        """The hidden states that the first trainable layer receives, and their weights."""
        hidden = self.embeddings(texts) if self.embeddings else texts
        if sampled_tokens:
            hidden, weights = sample_tokens(hidden, weights, sampled_tokens)
        return hidden.float(), weights

    def encode(self, hidden: Tensor, weights: Tensor, *, after: int | None = None, until: int | None = None) -> Tensor:
        """Run the trainable layers, or only those after one layer or up to and including another."""
        first, last = (None if layer is None else layer - self.frozen for layer in (after, until))
        return run_layers(list(self.layers)[first:last], hidden, weights)

    def classify(self, hidden: Tensor, weights: Tensor) -> Tensor:
        """Logits from the last layer's states."""
        logits: Tensor = self.head(masked_mean(hidden, weights) if self.shape.pooling == "mean" else hidden[:, 0])
        return logits

    def forward(self, texts: Tensor, weights: Tensor, sampled_tokens: int = 0) -> Tensor:
        """Logits for padded texts."""
        hidden, weights = self.enter(texts, weights, sampled_tokens)
        return self.classify(self.encode(hidden, weights), weights)


def sample_tokens(hidden: Tensor, weights: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Keep each text's first token and a random sample of the rest, in order. States carry their own positions."""
    if count >= weights.shape[1]:
        return hidden, weights
    priority = torch.rand(weights.shape).to(weights.device) + weights  # drawn on the CPU, so alike on any device
    priority[:, 0] = torch.inf
    kept = priority.topk(count, dim=1).indices.sort(dim=1).values
    texts = torch.arange(len(kept), device=kept.device)[:, None]
    return hidden[texts, kept], weights[texts, kept]


@dataclass(frozen=True)
class Probe:
    """A regression's C for features of unit length, and a factor on its logits."""

    inverse_penalty: float
    gain: float = 1.0


MANY_LABELS = Probe(10.0)
# Few or doubtful labels rank the classes best under a strong penalty, which leaves the probabilities too flat.
FEW_LABELS = Probe(1.0, gain=3.0)
# Instant's guesses are many and consistent, so they are followed closely.
GUESSES = Probe(100.0)


@torch.no_grad()
def start_from_probes(head: Head, probe: Probe, vectors: Tensor, task: SetTask) -> None:
    """Fit each of the head's outputs to the answers on its class."""
    features, length = _probed_features(head, vectors, task.answers.rows)
    weights, bias = logistic_regressions(task, features / length, probe.inverse_penalty)
    head.output.weight.copy_(torch.from_numpy(weights / length))
    head.output.bias.copy_(torch.from_numpy(bias))


@torch.no_grad()
def start_from_probe(
    head: Head, probe: Probe, vectors: Tensor, rows: Rows, columns: Rows, confidence: Vectors | None = None
) -> None:
    """Fit the head to the classes of some rows, each of which counts by its `confidence`."""
    features, length = _probed_features(head, vectors, rows)
    regression = LogisticRegression(C=probe.inverse_penalty, class_weight="balanced", max_iter=500)
    regression.fit(features / length, columns, confidence)
    weights, bias = torch.from_numpy(regression.coef_ / length), torch.from_numpy(regression.intercept_)
    if len(weights) == 1:  # two classes are fitted as one log-odds
        weights, bias = torch.cat([-weights, weights]) / 2, torch.cat([-bias, bias]) / 2
    head.output.weight.copy_(weights * probe.gain)
    head.output.bias.copy_(bias * probe.gain)


def _probed_features(head: Head, vectors: Tensor, rows: Rows) -> tuple[Floats, float]:
    """Set the head's centre and hidden layer from all the vectors. Returns some rows' features, and their length."""
    unit = functional.normalize(vectors, dim=-1)
    head.centre.copy_(unit.mean(dim=0))
    head.spread.copy_((unit - head.centre).square().mean().sqrt().clamp_min(1e-6))
    if head.hidden:
        axes = principal_axes(head.standardise(vectors), head.hidden.out_features)
        head.hidden.weight.zero_()[: len(axes)] = axes * HIDDEN_SPREAD
        head.hidden.bias.zero_()

    features = head.features(vectors[rows]).double().numpy()
    return features, max(float(np.linalg.norm(features, axis=1).mean()), 1e-6)


def principal_axes(centred: Tensor, count: int) -> Tensor:
    """Up to `count` principal axes, widest first, scaled together so that the first has a variance of 1."""
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(centred))
    scaled: Tensor = axes.T.flip(0)[:count] / variances[-1].clamp_min(1e-12).sqrt()
    return scaled
