"""Training MixText."""

from collections.abc import Mapping
from dataclasses import replace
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
from ..neural.classifier import Findings, NeuralClassifier, on_device, without_unusable_texts
from ..neural.inputs import Inputs
from ..neural.network import FEW_LABELS, Network
from ..neural.runtime import Batch, Plan, endless_batches, optimise
from .method import MixTextSettings, mixing_layers
from .steps import Guesser, Mixture, draw_mixing_weight, ramp_up
from .translation import paraphrases_of

HIDDEN_UNITS = 128


def with_found_examples(task: Task, settings: MixTextSettings, findings: Findings, progress: Progress) -> Task:
    """Add each class's best matches among the unlabelled patents to the examples."""
    finding = LotClassSettings(
        encoder=settings.finding_encoder, title_first=settings.title_first, mixed_precision=settings.mixed_precision
    )
    matches = find_matches(task, task.unlabelled, finding, findings, progress)
    found = {
        match.row: class_id
        for class_id, best_first in zip(task.class_ids, matches, strict=True)
        for match in best_first[: settings.found_examples]
    }
    findings.notes.append(f"LOTClass found {len(found):,} examples from the keywords. Nobody has checked them.")
    return replace(task, examples={**found, **task.examples}, unlabelled=np.setdiff1d(task.unlabelled, list(found)))


class MixText(NeuralClassifier):
    """An encoder trained on mixtures of examples and guessed patents."""

    @classmethod
    def fit(cls, task: Task, settings: MixTextSettings, progress: Progress = silent) -> Self:
        """Train for a fixed number of steps. No labels are held back to choose among them."""
        findings = Findings()
        narrowed = task.narrowed
        task = without_unusable_texts(task, settings, findings)
        if settings.found_examples:
            task = with_found_examples(task, settings, findings, progress)
        task = whole = task.only_classes_with_examples()
        if not (settings.use_unlabelled and len(task.unlabelled)):
            task = replace(task, unlabelled=task.unlabelled[:0])
            findings.notes.append("No unlabelled patents were used: only examples were mixed.")
        paraphrases = paraphrases_of(task, settings, findings, progress) if settings.translation_model else {}

        model, inputs = cls.start(task, settings, FEW_LABELS, HIDDEN_UNITS, progress)
        network = model.network
        guesser = Guesser(task, settings, narrowed)
        if settings.neighbours and len(task.unlabelled):
            vectors = inputs.pooled(progress)
            guesser.remember(vectors, network.head(vectors[task.unlabelled]).detach().softmax(dim=-1))

        batches = Batches(task, settings, network, inputs, guesser, paraphrases)
        if batches.steps < settings.steps:
            findings.notes.append(f"With so few patents, training took {batches.steps} of {settings.steps} steps.")
        rates = network.rates(settings.encoder_rate, settings.head_rate)
        with on_device(inputs, network, dropout=settings.dropout):
            plan = Plan("Mixing patents", batches.steps, rates, settings.scheduled)
            optimise(plan, batches.at, inputs.runtime, progress)
        return model.with_report(whole, inputs, findings)


class Batches:
    """Draws each step's examples, unlabelled patents, partners, mixing weight and layer."""

    def __init__(
        self,
        task: Task,
        settings: MixTextSettings,
        network: Network,
        inputs: Inputs,
        guesser: Guesser,
        paraphrases: Mapping[int, str],
    ) -> None:
        self.task, self.settings, self.network, self.inputs, self.guesser = task, settings, network, inputs, guesser
        self.steps = settings.steps_for(len(task.examples), len(task.unlabelled))
        self.random = np.random.default_rng(task.seed)
        self.example_rows = task.example_rows
        self.truth = functional.one_hot(torch.from_numpy(task.example_columns), len(task.classes)).float()
        self.examples = endless_batches(len(task.examples), settings.labelled_batch, self.random)
        self.unlabelled = endless_batches(len(task.unlabelled), settings.unlabelled_batch, self.random)
        self.paraphrase_of = {row: position for position, row in enumerate(paraphrases)}
        self.paraphrases = inputs.for_texts(
            [inputs.backbone.tokenize([("abstract", text)], settings.max_tokens) for text in paraphrases.values()]
        )

    def at(self, step: int) -> Batch:
        """The batch of one step."""
        chosen = next(self.examples)
        texts, targets = self.inputs.get(self.example_rows[chosen]), self.truth[chosen]
        if len(self.task.unlabelled):
            unlabelled_texts, guesses = self._guess(next(self.unlabelled))
            texts, targets = texts + unlabelled_texts, torch.cat([targets, guesses])
        mixture = Mixture(
            texts,
            targets,
            labelled=len(chosen),
            partners=self.random.permutation(len(texts)),
            weight=draw_mixing_weight(self.settings.alpha, self.random),
            layer=int(self.random.choice(mixing_layers(self.network.depth))),
            unlabelled_weight=self.settings.unlabelled_weight * ramp_up(step, self.settings.ramp_up * self.steps),
        )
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
