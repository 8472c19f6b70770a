"""Training an encoder and one linear layer on the examples."""

import math
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...domain.progress import Progress, silent
from ..contract import Task
from ..neural.classifier import Findings, NeuralClassifier, on_device, without_unusable_texts
from ..neural.inputs import Inputs
from ..neural.network import MANY_LABELS, Network
from ..neural.runtime import Batch, Plan, endless_batches, optimise
from .method import FinetunedBertSettings


class FinetunedBert(NeuralClassifier):
    """An encoder trained on the examples alone."""

    @classmethod
    def fit(cls, task: Task, settings: FinetunedBertSettings, progress: Progress = silent) -> Self:
        """Learn from the examples alone."""
        findings = Findings()
        task = without_unusable_texts(task, settings, findings).only_classes_with_examples()
        model, inputs = cls.start(task, settings, MANY_LABELS, 0, progress)
        with on_device(inputs, model.network, dropout=settings.dropout):
            _train(model.network, inputs, task, settings, progress)
        return model.with_report(task, inputs, findings)


def log_shares(columns: Tensor) -> Tensor:
    """The logarithm of each class's share of the examples (Menon and others, 2021)."""
    return torch.log(torch.bincount(columns) / len(columns))


def _train(network: Network, inputs: Inputs, task: Task, settings: FinetunedBertSettings, progress: Progress) -> None:
    rows, columns = task.example_rows, torch.from_numpy(task.example_columns)
    adjustment = (log_shares(columns) * settings.balance_classes).to(inputs.runtime.device)
    batches = endless_batches(len(rows), settings.batch_size, np.random.default_rng(task.seed))

    def batch_at(step: int) -> Batch:
        chosen = next(batches)

        def loss(part: slice) -> Tensor:
            logits = network(*inputs.pad(inputs.get(rows[chosen[part]])), settings.sampled_tokens)
            truth = columns[chosen[part]].to(logits.device)
            return functional.cross_entropy(logits + adjustment, truth, reduction="sum") / len(chosen)

        return Batch(len(chosen), loss)

    steps = math.ceil(settings.epochs * max(1, len(rows) / settings.batch_size))
    rates = network.rates(settings.encoder_rate, settings.head_rate, word_rate=settings.word_rate)
    optimise(Plan("Learning from the examples", steps, rates), batch_at, inputs.runtime, progress)
