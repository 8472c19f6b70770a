"""Training MixText: guess targets, pair texts and mix them. Equation numbers are the thesis's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...domain.arrays import Rows
from ...domain.progress import Progress, silent
from ..contract import Task
from ..lotclass.method import LotClassSettings
from ..lotclass.vocabulary import find_matches
from ..neural.backbone import Inputs
from ..neural.classifier import NeuralClassifier, ReportDraft, guide_for, on_device, without_unusable_texts
from ..neural.guide import Guide
from ..neural.network import FEW_LABELS, Network
from ..neural.runtime import Batch, Plan, endless_batches, optimise
from .method import MixTextSettings, mixing_layers
from .translation import paraphrases_of

NEIGHBOUR_SHARE = 0.85
SPREADING_ROUNDS = 5
MEMORY = 0.7  # how much of a patent's remembered guess outlasts a new one
SHARES_MEMORY = 0.95
# Neighbours in a small task would reach into other classes, so at most this share of an average class is consulted.
NEIGHBOURHOOD = 0.25

HIDDEN_UNITS = 128
GUIDED_HIDDEN_UNITS = 384  # fewer cannot hold the distinctions that Instant draws


def draw_mixing_weight(alpha: float, random: np.random.Generator) -> float:
    """Lambda, from Beta(alpha, alpha). The first text of a pair always has the larger share."""
    weight = float(random.beta(alpha, alpha)) if alpha else 1.0
    return max(weight, 1 - weight)


def interpolate(first: Tensor, second: Tensor, weight: float) -> Tensor:
    """Equations 4.1 and 4.2."""
    return weight * first + (1 - weight) * second


def mix_states(first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor], weight: float) -> tuple[Tensor, Tensor]:
    """TMix of two batches of (hidden states, token weights).

    The result covers the tokens of either text. Where only one has a token, that token is kept as it is and counts
    by its text's share, so padding is never mixed in and a weight of 1 gives back the first text.
    """
    weights = interpolate(first[1], second[1], weight)
    total = interpolate(first[0] * first[1][..., None], second[0] * second[1][..., None], weight)
    return total / weights.clamp_min(1e-9)[..., None], weights


def sharpen(probabilities: Tensor, temperature: float) -> Tensor:
    """Raise probabilities to 1 / temperature, and renormalise."""
    return torch.softmax(probabilities.log() / temperature, dim=-1)


def divergence(logits: Tensor, targets: Tensor) -> Tensor:
    """KL(target, prediction) for each row."""
    return functional.kl_div(logits.log_softmax(dim=-1), targets, reduction="none").sum(dim=-1)


def ramp_up(step: int, steps: float) -> float:
    """A weight that climbs linearly from 0 to 1 over some steps."""
    return min(1.0, step / steps) if steps else 1.0


def entropy_margin(probabilities: Tensor, margin: float) -> Tensor:
    """Equation 4.3 for each row: how far the sum of squared probabilities falls short of the margin."""
    return torch.relu(margin - probabilities.square().sum(dim=-1))


def align(guesses: Tensor, guessed_shares: Tensor, wanted_shares: Tensor, strength: float) -> Tensor:
    """Distribution alignment (Berthelot and others, 2020): favour the classes that are guessed too seldom."""
    return functional.normalize(guesses * (wanted_shares / guessed_shares.clamp_min(1e-6)) ** strength, p=1, dim=-1)


def spread_over_neighbours(guesses: Tensor, neighbours: Tensor, share: float, rounds: int) -> Tensor:
    """Label spreading: in each round a row takes `share` from its neighbours, and the rest from its own guess."""
    spread = guesses
    for _ in range(rounds):
        spread = interpolate(functional.embedding_bag(neighbours, spread, mode="mean"), guesses, share)
    return spread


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

    def __init__(
        self, task: Task, settings: MixTextSettings, narrowed: Mapping[int, tuple[str, ...]], guide: Guide | None = None
    ) -> None:
        self.task, self.settings, self._guide = task, settings, guide
        self.truth = functional.one_hot(torch.from_numpy(task.example_columns), len(task.classes)).float()
        known = torch.from_numpy(guide.probabilities[task.rows]) if guide else self.truth
        self._wanted_shares = self._guessed_shares = known.sum(dim=0) / known.sum()
        self._allowed = torch.ones(len(task.unlabelled), len(task.classes))
        for position, row in enumerate(task.unlabelled.tolist()):
            if any(allowed := [class_id in narrowed.get(row, ()) for class_id in task.class_ids]):
                self._allowed[position] = torch.tensor(allowed)
        self._memory: tuple[Tensor, Tensor] | None = None

    def remember(self, vectors: Tensor, predictions: Tensor) -> None:
        """Start smoothing over neighbours, from every corpus row's vector and the unlabelled rows' predictions."""
        rows = np.concatenate([self.task.unlabelled, self.task.example_rows])
        count = min(self.settings.neighbours, max(1, int(NEIGHBOURHOOD * len(rows) / len(self.task.classes))))
        self._memory = torch.cat([predictions, self.truth]), nearest_neighbours(vectors[rows], count)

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
        aligned = align(guesses, self._guessed_shares, self._wanted_shares, self.settings.alignment)
        if self._guide:
            rows = self.task.unlabelled[positions]
            aligned = torch.from_numpy(self._guide.blended(rows, aligned.numpy(), self.settings.guide_share))
        return sharpen(aligned, self.settings.temperature)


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


def with_found_examples(task: Task, settings: MixTextSettings, report: ReportDraft, progress: Progress) -> Task:
    """Add each class's best matches among the unlabelled patents to the examples."""
    finding = LotClassSettings(
        encoder=settings.finding_encoder, title_first=settings.title_first, mixed_precision=settings.mixed_precision
    )
    matches = find_matches(task, task.unlabelled, finding, report, progress)
    best = zip(task.class_ids, (best_first[: settings.found_examples] for best_first in matches), strict=True)
    found = {match.row: class_id for class_id, taken in best for match in taken}
    report.notes.append(f"LOTClass found {len(found):,} examples from the keywords. Nobody has checked them.")
    return replace(task, examples={**found, **task.examples}, unlabelled=np.setdiff1d(task.unlabelled, list(found)))


class MixText(NeuralClassifier):
    """An encoder trained on mixtures of examples and guessed patents."""

    @classmethod
    def fit(cls, task: Task, settings: MixTextSettings, progress: Progress = silent) -> Self:
        """Train for a fixed number of steps. No labels are held back to choose among them."""
        report, narrowed = ReportDraft(), task.narrowed
        task = without_unusable_texts(task, settings, report)
        if settings.found_examples:
            task = with_found_examples(task, settings, report, progress)
        taught = task.only_classes_with_examples()
        guide = guide_for(task, settings, report, progress) if settings.use_unlabelled else None
        task = whole = guide.task if guide else taught
        if not (settings.use_unlabelled and len(task.unlabelled)):
            task = replace(task, unlabelled=task.unlabelled[:0])
            report.notes.append("No unlabelled patents were used: only examples were mixed.")
        paraphrases = paraphrases_of(task, settings, report, progress) if settings.translation_model else {}

        hidden_units = GUIDED_HIDDEN_UNITS if guide else HIDDEN_UNITS
        model, inputs = cls.start(task, guide, settings, FEW_LABELS, hidden_units, progress)
        network, guesser = model.network, Guesser(task, settings, narrowed, guide)
        if settings.neighbours and len(task.unlabelled):
            vectors = inputs.pooled(progress)
            guesser.remember(vectors, network.head(vectors[task.unlabelled]).detach().softmax(dim=-1))

        batches = Batches(guesser, network, inputs, paraphrases)
        if batches.steps < settings.steps:
            report.notes.append(f"With so few patents, training took {batches.steps} of {settings.steps} steps.")
        rates = network.rates(settings.encoder_rate, settings.head_rate)
        with on_device(inputs, network, dropout=settings.dropout):
            plan = Plan("Mixing patents", batches.steps, rates, settings.scheduled)
            optimise(plan, batches.at, inputs.runtime, progress)
        return model.with_report(whole, inputs, report)


class Batches:
    """Draws each step's examples, unlabelled patents, partners, mixing weight and layer."""

    def __init__(self, guesser: Guesser, network: Network, inputs: Inputs, paraphrases: Mapping[int, str]) -> None:
        task, settings = guesser.task, guesser.settings
        self.task, self.settings, self.network, self.inputs, self.guesser = task, settings, network, inputs, guesser
        self.steps = settings.steps_for(len(task.examples), len(task.unlabelled))
        self.random = np.random.default_rng(task.seed)
        self.example_rows = task.example_rows
        self.examples = endless_batches(len(task.examples), settings.labelled_batch, self.random)
        self.unlabelled = endless_batches(len(task.unlabelled), settings.unlabelled_batch, self.random)
        self.paraphrase_of = {row: position for position, row in enumerate(paraphrases)}
        tokens = [inputs.backbone.tokenize([("abstract", text)], settings.max_tokens) for text in paraphrases.values()]
        self.paraphrases = inputs.for_texts(tokens)

    def at(self, step: int) -> Batch:
        """The batch of one step."""
        chosen = next(self.examples)
        texts, targets = self.inputs.get(self.example_rows[chosen]), self.guesser.truth[chosen]
        if len(self.task.unlabelled):
            unlabelled_texts, guesses = self._guess(next(self.unlabelled))
            texts, targets = texts + unlabelled_texts, torch.cat([targets, guesses])
        partners, weight = self.random.permutation(len(texts)), draw_mixing_weight(self.settings.alpha, self.random)
        layer = int(self.random.choice(mixing_layers(self.network.depth)))
        unlabelled_weight = self.settings.unlabelled_weight * ramp_up(step, self.settings.ramp_up * self.steps)
        mixture = Mixture(texts, targets, len(chosen), partners, weight, layer, unlabelled_weight)
        return Batch(len(texts), partial(mixture.loss, self.network, self.inputs, self.settings))

    def _guess(self, positions: Rows) -> tuple[list[Tensor], Tensor]:
        """Unlabelled texts and their targets. A patent and its paraphrase share one, from their mean prediction."""
        rows = self.task.unlabelled[positions]
        paraphrased = np.flatnonzero([row in self.paraphrase_of for row in rows])
        places = np.array([self.paraphrase_of[row] for row in rows[paraphrased]], np.intp)
        texts = self.inputs.get(rows) + self.paraphrases.get(places)
        both = self.inputs.runtime.in_parts("guessing", len(texts), partial(self._predict, texts))
        predictions = both[: len(rows)]
        predictions[paraphrased] = (predictions[paraphrased] + both[len(rows) :]) / 2
        targets = self.guesser.targets(positions, predictions)
        return texts, torch.cat([targets, targets[paraphrased]])

    def _predict(self, texts: list[Tensor], parts: list[slice]) -> Tensor:
        """As in the authors' code, the noise of training stays on."""
        with torch.no_grad(), self.inputs.runtime.autocast():
            logits = [self.network(*self.inputs.pad(texts[part]), self.settings.sampled_tokens) for part in parts]
        return torch.cat(logits).softmax(dim=-1).cpu()
