"""Training LOTClass."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...domain.arrays import Rows
from ...domain.progress import Progress, Step, silent
from ...domain.runs import Report
from ..contract import CannotTrain, Task
from ..neural.backbone import Inputs
from ..neural.classifier import NeuralClassifier, ReportDraft, guide_for, on_device, predict, without_unusable_texts
from ..neural.guide import Guide
from ..neural.network import FEW_LABELS, GUESSES, Head, Network, Shape, start_from_probe
from ..neural.runtime import Batch, Plan, endless_batches, optimise
from .masked_words import MaskedWords
from .method import LotClassSettings
from .vocabulary import WANTED_MATCHES, Match, find_matches

REFRESH_STEPS = 50
FEWEST_MATCHES_WHEN_ADAPTING = 3
DISPENSABLE_SHARE = 0.2  # when adapting, this share of the classes may be left out for want of matches
HEAD_DROPOUT = 0.1


def self_training_targets(probabilities: Tensor, class_sizes: Tensor) -> Tensor:
    """Square each probability, divide it by its class's total, and renormalise each row.

    The division pulls the classes towards the given relative sizes, which in the paper are equal.
    """
    weights = class_sizes * probabilities.square() / probabilities.sum(dim=0).clamp_min(1e-12)
    return weights / weights.sum(dim=1, keepdim=True)


@dataclass(frozen=True)
class Training:
    """The two stages that train one network."""

    network: Network
    inputs: Inputs
    settings: LotClassSettings
    random: np.random.Generator
    progress: Progress

    def predict_masked_categories(self, matches: list[list[Match]]) -> None:
        """Hide all of a match's indicative words, and train the encoder to tell their class from what is left."""
        network, inputs, settings, progress = self.network, self.inputs, self.settings, self.progress
        best = (found[: settings.matches_per_class or None] for found in matches)
        taken = [(column, match) for column, found in enumerate(best) for match in found]
        texts = []
        for _, match in taken:
            ids = inputs.tokens[match.row].ids.copy()
            ids[match.positions] = inputs.backbone.tokenizer.mask_token_id
            texts.append(replace(inputs.tokens[match.row], ids=ids))
        masked = inputs.for_texts(texts)
        # A probe is fitted to whole texts and would be spoilt by single words, which then get a head of their own.
        word_shape = replace(network.shape, standardised=False)
        head = Head(inputs.backbone.width, word_shape) if settings.probe_start else network.head
        size, steps = settings.schedule(len(taken), settings.epochs)
        batches = endless_batches(len(taken), size, self.random)

        def batch_at(step: int) -> Batch:
            chosen = next(batches)
            words = sum(len(taken[item][1].positions) for item in chosen)

            def loss(part: slice) -> Tensor:
                hidden, weights = network.enter(*masked.pad(masked.get(chosen[part])))
                hidden = network.encode(hidden, weights)
                items = [taken[item] for item in chosen[part]]
                states = torch.cat([text[match.positions] for text, (_, match) in zip(hidden, items, strict=True)])
                truth = torch.tensor([column for column, match in items for _ in match.positions], device=states.device)
                return functional.cross_entropy(head(states), truth, reduction="sum") / words

            return Batch(len(chosen), loss)

        rates = network.rates(settings.encoder_rate, settings.head_rate, head)
        with on_device(inputs, network, head, dropout=settings.dropout):
            optimise(Plan("Learning from the matches", steps, rates), batch_at, inputs.runtime, progress)

    def self_train(self, rows: Rows, class_sizes: Tensor, guide: Guide | None) -> None:
        """Train on all the patents, towards a sharpened version of the model's own predictions and the guide's."""
        network, inputs, settings, progress = self.network, self.inputs, self.settings, self.progress
        stage = "Learning from all the patents"
        size, steps = settings.schedule(len(rows), settings.self_training_epochs)
        interval = max(1, min(REFRESH_STEPS, steps, len(rows) // size))
        chunks = endless_batches(len(rows), interval * size, self.random)
        waiting: list[tuple[Rows, Tensor]] = []

        def batch_at(step: int) -> Batch:
            if not waiting:
                chunk = rows[next(chunks)]
                # Reporting keeps a long refresh cancellable.
                predictions = predict(network.eval(), inputs, chunk, lambda _: progress(Step(stage, step, steps)))
                network.train(settings.dropout)
                if guide:
                    predictions = torch.from_numpy(guide.blended(chunk, predictions.numpy(), settings.guide_share))
                sharpened = self_training_targets(predictions, class_sizes)
                waiting.extend(zip(np.split(chunk, interval), sharpened.split(size), strict=True))
            chosen, targets = waiting.pop()

            def loss(part: slice) -> Tensor:
                logits: Tensor = network(*inputs.pad(inputs.get(chosen[part])), settings.sampled_tokens)
                wanted = targets[part].to(logits.device)
                return functional.kl_div(logits.log_softmax(dim=-1), wanted, reduction="sum") / size

            return Batch(size, loss)

        rates = network.rates(settings.self_training_rate, settings.self_training_rate)
        with on_device(inputs, network, dropout=settings.dropout):
            optimise(Plan(stage, steps, rates), batch_at, inputs.runtime, progress)


class LotClass(NeuralClassifier):
    """An encoder trained from keywords. It reads the examples' texts, but not their labels."""

    @classmethod
    def fit(cls, task: Task, settings: LotClassSettings, progress: Progress = silent) -> Self:
        """Find matches, predict their masked categories, and self-train."""
        report = ReportDraft()
        task = without_unusable_texts(task, settings, report)
        matches = find_matches(task, task.rows, settings, report, progress)
        unlabelled = replace(task.without_examples(list(task.examples)), narrowed={})
        if guide := guide_for(unlabelled, settings, report, progress):
            task, matches = guide.task, [matches[task.class_ids.index(class_id)] for class_id in guide.task.class_ids]
            sizes = guide.probabilities[task.rows].sum(axis=0)
        else:
            task, matches = _only_matched_classes(task, matches, settings, report)
            sizes = np.array([len(found) for found in matches])

        inputs = MaskedWords.of(task.corpus, settings, progress).inputs
        backbone = inputs.backbone
        torch.manual_seed(task.seed)
        shape = Shape(len(matches), inputs.frozen, backbone.width, HEAD_DROPOUT, settings.probe_start, settings.pooling)
        network = Network(backbone, shape)
        if settings.probe_start and guide:
            start_from_probe(network.head, GUESSES, inputs.pooled(progress), *guide.best_guesses())
        elif settings.probe_start:
            matched = np.array([(match.row, column) for column, found in enumerate(matches) for match in found])
            start_from_probe(network.head, FEW_LABELS, inputs.pooled(progress), *matched.T)
        training = Training(network, inputs, settings, np.random.default_rng(task.seed), progress)
        if any(matches):
            training.predict_masked_categories(matches)
        training.self_train(task.rows, torch.tensor(np.ones_like(sizes) if settings.equal_classes else sizes), guide)
        return cls(task.class_ids, Report(), settings, backbone, network).with_report(task, inputs, report)


def _only_matched_classes(
    task: Task, matches: list[list[Match]], settings: LotClassSettings, report: ReportDraft
) -> tuple[Task, list[list[Match]]]:
    fewest = FEWEST_MATCHES_WHEN_ADAPTING if settings.adapt else WANTED_MATCHES

    def listed(below: int, at_least: int = 0) -> list[str]:
        counts = zip(task.classes, map(len, matches), strict=True)
        return [f"{category.quoted} ({count})" for category, count in counts if at_least <= count < below]

    if short := listed(below=fewest):
        problem = f"too few matches for {', '.join(short)}. Each category needs {fewest} patents."
        remedy = "Add keywords that those patents really use, or use Instant."
        if not settings.adapt:
            raise CannotTrain(task.node, problem, f"{remedy} The Quick and Thorough presets adapt to few patents.")
        if len(short) > DISPENSABLE_SHARE * len(matches):
            raise CannotTrain(task.node, problem, remedy)
        report.warnings.append(f"Some categories were left out: {problem} {remedy}")
    if thin := listed(below=WANTED_MATCHES, at_least=fewest):
        report.notes.append(f"Trained on fewer than the usual {WANTED_MATCHES} matches: {', '.join(thin)}.")
    kept = [column for column, found in enumerate(matches) if len(found) >= fewest]
    return replace(task, classes=tuple(task.classes[column] for column in kept)), [matches[column] for column in kept]
