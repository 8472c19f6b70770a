"""Training fine-tuned BERT."""

import math
from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ...domain.arrays import Rows
from ...domain.progress import Progress, silent
from ..contract import SetTask, Task
from ..finetuned_bert import MOST_GUESSES, FinetunedBertSettings
from ..shares import example_weights
from .classifier import AnyTask, NeuralClassifier, ReportDraft, guide_for, on_device, without_unusable_texts
from .guide import Guide
from .network import MANY_LABELS
from .runtime import Batch, Plan, endless_batches, optimise

Loss = Callable[[Tensor, Rows], Tensor]  # of logits, given their examples' positions


class FinetunedBert(NeuralClassifier):
    """An encoder trained on the examples, and on any guesses that Instant is confident of."""

    @classmethod
    def fit(cls, task: AnyTask, settings: FinetunedBertSettings, progress: Progress = silent) -> Self:
        """Take a fixed number of passes."""
        report = ReportDraft()
        whole = without_unusable_texts(task, settings, report)
        taught, guide = whole.only_classes_with_examples(), guide_for(whole, settings, report, progress)
        learnt = guide.task if guide else taught
        model, inputs = cls.start(learnt, guide, settings, MANY_LABELS, 0, progress)
        rows, summed_loss = _set_loss(learnt) if isinstance(learnt, SetTask) else _choice_loss(learnt, guide, settings)
        batches = endless_batches(len(rows), settings.batch_size, np.random.default_rng(task.seed))

        def batch_at(step: int) -> Batch:
            chosen = next(batches)

            def loss(part: slice) -> Tensor:
                logits = model.network(*inputs.pad(inputs.get(rows[chosen[part]])), settings.sampled_tokens)
                return summed_loss(logits, chosen[part]) / len(chosen)

            return Batch(len(chosen), loss)

        steps = math.ceil(settings.epochs * max(1, len(rows) / settings.batch_size))
        rates = model.network.rates(settings.encoder_rate, settings.head_rate, word_rate=settings.word_rate)
        with on_device(inputs, model.network, dropout=settings.dropout):
            optimise(Plan("Learning from the examples", steps, rates), batch_at, inputs.runtime, progress)
        return model.with_report(learnt, inputs, report)


def _choice_loss(task: Task, guide: Guide | None, settings: FinetunedBertSettings) -> tuple[Rows, Loss]:
    """The rows to learn from, and their cross-entropy. A guess counts by its confidence and the guide's share."""
    rows, chosen, weights = task.example_rows, task.example_columns, np.ones(len(task.examples), np.float32)
    if guide:
        rows, chosen, confidence = guide.best_guesses()
        weights = np.where(np.isin(rows, task.example_rows), 1, settings.guide_share * confidence).astype(np.float32)
        kept = np.argsort(-weights, kind="stable")[: len(task.examples) + MOST_GUESSES]
        rows, chosen, weights = rows[kept], chosen[kept], weights[kept]
    columns, counts = torch.from_numpy(chosen), torch.from_numpy(weights)
    adjustment = log_shares(columns, len(task.classes)) * settings.balance_classes

    def loss(logits: Tensor, examples: Rows) -> Tensor:
        truth = columns[examples].to(logits.device)
        losses = nn.functional.cross_entropy(logits + adjustment.to(logits.device), truth, reduction="none")
        return torch.sum(losses * counts[examples].to(logits.device))

    return rows, loss


def _set_loss(task: SetTask) -> tuple[Rows, Loss]:
    """The examples' rows, and the weighted cross-entropy of each yes or no that they give."""
    yes = torch.from_numpy(task.answers.yes).float()
    weights = torch.from_numpy(task.answers.known * example_weights(task)[:, None]).float()

    def loss(logits: Tensor, examples: Rows) -> Tensor:
        truth, counts = yes[examples].to(logits.device), weights[examples].to(logits.device)
        return nn.functional.binary_cross_entropy_with_logits(logits, truth, counts, reduction="sum")

    return task.answers.rows, loss


def log_shares(columns: Tensor, classes: int) -> Tensor:
    """The logarithm of each class's share of the examples (Menon and others, 2021)."""
    return torch.log(torch.bincount(columns, minlength=classes).clamp_min(1) / len(columns))
