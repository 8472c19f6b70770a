"""Training an encoder and one linear layer on the examples."""

import math
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...domain.progress import Progress, silent
from ..contract import Task
from ..neural.checks import Findings, collapse_warnings, rows_to_judge, without_unusable_texts
from ..neural.classifier import NeuralClassifier, on_device, open_backbone
from ..neural.inputs import Inputs
from ..neural.network import MANY_LABELS, Network, Shape, start_from_probe
from ..neural.runtime import Batch, Plan, endless_batches, optimise
from .method import FinetunedBertSettings


class FinetunedBert(NeuralClassifier):
    """The thesis's fully supervised ceiling."""

    @classmethod
    def fit(cls, task: Task, settings: FinetunedBertSettings, progress: Progress = silent) -> Self:
        """Learn from the examples alone."""
        findings = Findings()
        task = without_unusable_texts(task, settings, findings).only_classes_with_examples()
        backbone = open_backbone(task.corpus, settings.encoder, progress)
        shape = Shape(
            len(task.classes), settings.frozen_layers(len(backbone.layers)), standardised=settings.probe_start
        )
        inputs = Inputs.of(task.corpus, backbone, settings, shape.frozen)
        torch.manual_seed(task.seed)
        network = Network(backbone, shape)
        if settings.probe_start:
            start_from_probe(
                network.head, MANY_LABELS, inputs.pooled(progress), task.example_rows, task.example_columns
            )
        with on_device(inputs, network, dropout=settings.dropout):
            _train(network, inputs, task, settings, progress)

        model = cls(task.class_ids, findings.report(), settings, backbone, network)
        findings.warnings += collapse_warnings(task, model.predict_proba(task.corpus, rows_to_judge(task)))
        findings.notes += inputs.runtime.notes
        model.report = findings.report()
        return model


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
