"""Training LOTClass."""

from dataclasses import replace
from typing import Self

import numpy as np
import torch

from ...progress import Progress, silent
from ..neural.checks import Findings, collapse_warnings, rows_to_judge, without_unusable_texts
from ..neural.classifier import NeuralClassifier
from ..neural.network import Network, Shape
from ..neural.probe import FEW_LABELS, start_from_probe
from ..task import CannotTrain, Task
from . import LotClassSettings
from .finding import WANTED_MATCHES, Match, find_matches
from .masked_words import MaskedWords
from .training import predict_masked_categories, self_train

FEWEST_MATCHES_WHEN_ADAPTING = 3
DISPENSABLE_SHARE = 0.2  # when adapting, this share of the classes may be left out for want of matches
HEAD_DROPOUT = 0.1


class LotClass(NeuralClassifier):
    """An encoder trained from keywords. It reads the examples' texts, but not their labels."""

    @classmethod
    def fit(cls, task: Task, settings: LotClassSettings, progress: Progress = silent) -> Self:
        """Find matches, predict their masked categories, and self-train."""
        findings = Findings()
        task = without_unusable_texts(task, settings, findings)
        rows = np.union1d(task.example_rows, task.unlabelled)
        task, matches = _only_matched_classes(
            task, find_matches(task, rows, settings, findings, progress), settings, findings
        )

        inputs = MaskedWords.of(task.corpus, settings, progress).inputs
        backbone = inputs.backbone
        torch.manual_seed(task.seed)
        random = np.random.default_rng(task.seed)
        shape = Shape(
            len(task.classes), inputs.frozen, backbone.width, HEAD_DROPOUT, settings.probe_start, settings.pooling
        )
        network = Network(backbone, shape)
        if settings.probe_start:
            matched = np.array([(match.row, column) for column, found in enumerate(matches) for match in found])
            start_from_probe(network.head, FEW_LABELS, inputs.pooled(progress), *matched.T)
        predict_masked_categories(network, inputs, matches, settings, random, progress)
        sizes = torch.tensor([1 if settings.equal_classes else len(found) for found in matches])
        self_train(network, inputs, rows, sizes, settings, random, progress)

        model = cls(task.class_ids, findings.report(), settings, backbone, network)
        findings.warnings += collapse_warnings(task, model.predict_proba(task.corpus, rows_to_judge(task)))
        findings.notes += inputs.runtime.notes
        model.report = findings.report()
        return model


def _only_matched_classes(
    task: Task, matches: list[list[Match]], settings: LotClassSettings, findings: Findings
) -> tuple[Task, list[list[Match]]]:
    fewest = FEWEST_MATCHES_WHEN_ADAPTING if settings.adapt else WANTED_MATCHES

    def listed(below: int, at_least: int = 0) -> list[str]:
        counts = zip(task.classes, map(len, matches), strict=True)
        return [f"{category.quoted} ({count})" for category, count in counts if at_least <= count < below]

    if short := listed(below=fewest):
        problem = f"too few matches for {', '.join(short)}. Each class needs {fewest} patents."
        remedy = "Add keywords that those patents really use, or use Instant."
        if not settings.adapt:
            raise CannotTrain(task.node, problem, f"{remedy} The Quick and Thorough presets adapt to few patents.")
        if len(short) > DISPENSABLE_SHARE * len(matches):
            raise CannotTrain(task.node, problem, remedy)
        findings.warnings.append(f"Some classes were left out: {problem} {remedy}")
    if thin := listed(below=WANTED_MATCHES, at_least=fewest):
        findings.notes.append(f"Trained on fewer than the usual {WANTED_MATCHES} matches: {', '.join(thin)}.")
    kept = [column for column, found in enumerate(matches) if len(found) >= fewest]
    return replace(task, classes=tuple(task.classes[column] for column in kept)), [matches[column] for column in kept]
