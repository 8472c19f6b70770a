"""MixText's step: guess the unlabelled patents' targets, pair the texts, and mix them at a hidden layer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...domain.arrays import Rows
from ..contract import Task
from ..neural.inputs import Inputs
from ..neural.network import Network
from .formulas import align, divergence, entropy_margin, interpolate, mix_states, sharpen, spread_over_neighbours
from .method import MixTextSettings

NEIGHBOUR_SHARE = 0.85
SPREADING_ROUNDS = 5
MEMORY = 0.7  # how much of a patent's remembered guess outlasts a new one
SHARES_MEMORY = 0.95
# Neighbours in a small task would reach into other classes, so at most this share of an average class is consulted.
NEIGHBOURHOOD = 0.25


@dataclass(frozen=True)
class Mixture:
    """A batch. The first `labelled` texts are examples, and the targets of the rest are guesses."""

    texts: list[Tensor]
    targets: Tensor
    labelled: int
    partners: Rows
    weight: float
    layer: int
    unlabelled_weight: float

    def loss(self, network: Network, inputs: Inputs, settings: MixTextSettings, part: slice) -> Tensor:
        """A slice's part of equation 4.4. A pair counts as labelled when its first text is."""
        firsts = np.arange(len(self.texts))[part]
        seconds = self.partners[part]
        # A text passes the layers below the mixing once, whether it comes first, second or both.
        needed, places = np.unique(np.concatenate([firsts, seconds]), return_inverse=True)
        hidden, weights = network.enter(*inputs.pad([self.texts[text] for text in needed]), settings.sampled_tokens)
        hidden = network.encode(hidden, weights, until=self.layer)
        first, second = ((hidden[chosen], weights[chosen]) for chosen in np.split(places, 2))

        def finish(hidden: Tensor, weights: Tensor) -> Tensor:
            return network.classify(network.encode(hidden, weights, after=self.layer), weights)

        logits = finish(*mix_states(first, second, self.weight))
        targets = interpolate(self.targets[firsts], self.targets[seconds], self.weight).to(logits.device)
        split = int(np.sum(firsts < self.labelled))
        loss = functional.cross_entropy(logits[:split], targets[:split], reduction="sum") / self.labelled
        if split < len(firsts):
            guessed = self.unlabelled_weight * divergence(logits[split:], targets[split:])
            if settings.hinge_weight:
                unmixed = torch.softmax(finish(first[0][split:], first[1][split:]), dim=-1)
                guessed = guessed + settings.hinge_weight * entropy_margin(unmixed, settings.hinge_margin)
            loss = loss + guessed.sum() / (len(self.texts) - self.labelled)
        return loss


class Guesser:
    """Turns the model's predictions into targets. In the paper that is sharpening alone."""

    def __init__(self, task: Task, settings: MixTextSettings, narrowed: Mapping[int, tuple[str, ...]]) -> None:
        self._settings = settings
        self._task = task
        self._truth = functional.one_hot(torch.from_numpy(task.example_columns), len(task.classes)).float()
        self._wanted_shares = self._guessed_shares = self._truth.mean(dim=0)
        self._allowed = torch.ones(len(task.unlabelled), len(task.classes))
        for position, row in enumerate(task.unlabelled.tolist()):
            if any(allowed := [class_id in narrowed.get(row, ()) for class_id in task.class_ids]):
                self._allowed[position] = torch.tensor(allowed)
        self._memory: tuple[Tensor, Tensor] | None = None

    def remember(self, vectors: Tensor, predictions: Tensor) -> None:
        """Start smoothing over neighbours, from every corpus row's vector and the unlabelled rows' predictions."""
        rows = np.concatenate([self._task.unlabelled, self._task.example_rows])
        count = min(self._settings.neighbours, max(1, int(NEIGHBOURHOOD * len(rows) / len(self._task.classes))))
        self._memory = torch.cat([predictions, self._truth]), nearest_neighbours(vectors[rows], count)

    def targets(self, positions: Rows, predictions: Tensor) -> Tensor:
        """Targets for some positions in the task's unlabelled rows, given what the model now predicts for them."""
        if self._memory:
            remembered, neighbours = self._memory
            remembered[positions] = interpolate(remembered[positions], predictions, MEMORY)
            spread = spread_over_neighbours(remembered, neighbours, NEIGHBOUR_SHARE, SPREADING_ROUNDS)
            guesses, self._guessed_shares = spread[positions], spread.mean(dim=0)
        else:
            guesses = predictions
            self._guessed_shares = interpolate(self._guessed_shares, guesses.mean(dim=0), SHARES_MEMORY)
        guesses = guesses.clamp_min(1e-9) * self._allowed[positions]
        aligned = align(guesses, self._guessed_shares, self._wanted_shares, self._settings.alignment)
        return sharpen(aligned, self._settings.temperature)


def nearest_neighbours(vectors: Tensor, count: int) -> Tensor:
    """Each row's nearest other rows, by the cosine of centred vectors."""
    unit = functional.normalize(vectors, dim=-1)
    unit = functional.normalize(unit - unit.mean(dim=0), dim=-1)
    nearest = []
    for block in torch.arange(len(unit)).split(1024):
        similarity = unit[block] @ unit.T
        similarity[torch.arange(len(block)), block] = -torch.inf
        nearest.append(similarity.topk(count, dim=1).indices)
    return torch.cat(nearest)
