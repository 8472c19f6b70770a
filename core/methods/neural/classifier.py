"""What every neural model does (check texts, report, predict, save and load), and plain fine-tuning on examples."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ...domain.arrays import Probabilities, Rows
from ...domain.progress import Progress, Step, silent
from ...domain.runs import Report
from ...features.corpus import Corpus, SharedKey
from ...features.pretrained import load_pretrained
from ..contract import Task
from ..finetuned_bert import FinetunedBertSettings
from .backbone import Backbone, Inputs, saved_backbone
from .network import MANY_LABELS, Network, Probe, Shape, start_from_probe
from .runtime import Batch, Plan, endless_batches, optimise
from .settings import SHORT_TEXT, EncoderSettings, text_of

COLLAPSE_SHARE = 0.9
FEWEST_TO_JUDGE = 20
MOST_TO_JUDGE = 128  # enough patents to show a collapse
MANIFEST_FILE = "model.json"
WEIGHTS_FILE = "trained.safetensors"
_BACKBONE = SharedKey[Backbone]("backbone")


@dataclass
class Findings:
    """Notes, warnings and tables, collected during training for its `Report`."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: dict[str, list[dict[str, str | int | float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    """Everything about a saved model but its weights."""

    classes: tuple[str, ...]
    report: Report
    settings: EncoderSettings
    shape: Shape
    encoder_folder: str  # a sibling of the model's own


@dataclass
class NeuralClassifier:
    """The trained layers and head, on top of the encoder that they came from."""

    classes: tuple[str, ...]
    report: Report
    settings: EncoderSettings
    backbone: Backbone
    network: Network

    @classmethod
    def start(
        cls, task: Task, settings: EncoderSettings, probe: Probe, hidden_units: int, progress: Progress
    ) -> tuple[Self, Inputs]:
        """An untrained model for a task with examples, and the corpus as its network receives it."""
        backbone = open_backbone(task.corpus, settings.encoder, progress)
        frozen = settings.frozen_layers(len(backbone.layers))
        inputs = Inputs.of(task.corpus, backbone, settings, frozen)
        torch.manual_seed(task.seed)
        network = Network(backbone, Shape(len(task.classes), frozen, hidden_units, standardised=settings.probe_start))
        if settings.probe_start:
            start_from_probe(network.head, probe, inputs.pooled(progress), task.example_rows, task.example_columns)
        return cls(task.class_ids, Report(), settings, backbone, network), inputs

    def with_report(self, task: Task, inputs: Inputs, findings: Findings) -> Self:
        """The trained model with its findings, and a warning if it puts nearly every patent in one class."""
        sample = np.random.default_rng(task.seed).permutation(task.rows)[:MOST_TO_JUDGE]
        warnings = (*findings.warnings, *collapse_warnings(task, self.predict_proba(task.corpus, sample)))
        return replace(self, report=Report((*findings.notes, *inputs.runtime.notes), warnings, findings.tables))

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus, abstaining on a patent that has no text at all."""
        probabilities = np.zeros((len(rows), len(self.classes)), np.float32)
        readable = np.array([bool(text_of(corpus.patents[row], title_first=True)) for row in rows], bool)
        if readable.any():
            inputs = Inputs.of(corpus, self.backbone, self.settings, self.network.shape.frozen)
            with on_device(inputs, self.network):
                probabilities[readable] = predict(self.network, inputs, np.asarray(rows)[readable], progress).numpy()
        return probabilities

    def save(self, folder: Path) -> None:
        """Write what was trained here, and the encoder once in a sibling folder."""
        reading = EncoderSettings(**{item.name: getattr(self.settings, item.name) for item in fields(EncoderSettings)})
        encoder_folder = self.backbone.save_in(folder.parent)
        manifest = Manifest(self.classes, self.report, reading, self.network.shape, encoder_folder)
        (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
        safetensors.torch.save_file(self.network.state_dict(), folder / WEIGHTS_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote. Neither the network nor the encoder's original folder is needed."""
        manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
        backbone = saved_backbone(folder.resolve().parent / manifest.encoder_folder)
        network = Network(backbone, manifest.shape)
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_FILE))
        return cls(manifest.classes, manifest.report, manifest.settings, backbone, network)


def without_unusable_texts(task: Task, settings: EncoderSettings, findings: Findings) -> Task:
    """Flag short texts. Leave out of training the empty ones, and the short ones too if the settings say so."""
    rows = task.rows.tolist()
    lengths = {row: len(text_of(task.corpus.patents[row], title_first=settings.title_first)) for row in rows}
    if short := sum(0 < length < SHORT_TEXT for length in lengths.values()):
        fate = "were left out of training but still sorted" if settings.skip_short_texts else "are harder to sort"
        findings.notes.append(f"Texts under {SHORT_TEXT} characters {fate}: {short:,} of {len(rows):,}.")
    if empty := sum(length == 0 for length in lengths.values()):
        findings.notes.append(f"Patents without any text cannot be sorted by this method: {empty:,} of {len(rows):,}.")
    shortest = SHORT_TEXT if settings.skip_short_texts else 1
    examples = {row: class_id for row, class_id in task.examples.items() if lengths[row] >= shortest}
    unlabelled = np.array([row for row in task.unlabelled if lengths[row] >= shortest], np.intp)
    return replace(task, examples=examples, unlabelled=unlabelled)


def collapse_warnings(task: Task, probabilities: Probabilities) -> list[str]:
    """Warn where nearly every patent goes to one class."""
    if len(probabilities) < FEWEST_TO_JUDGE:
        return []
    shares = np.bincount(probabilities.argmax(axis=1)) / len(probabilities)
    if shares.max() < COLLAPSE_SHARE:
        return []
    return [
        f"Predictions may have collapsed: {shares.max():.0%} of {len(probabilities)} patents checked went to "
        f"{task.classes[shares.argmax()].quoted}. Unless that category really is so large, give the others more "
        "examples or keywords, or lower the learning rates."
    ]


def open_backbone(corpus: Corpus, name: str, progress: Progress) -> Backbone:
    """Load an encoder once for all of a corpus's nodes."""
    progress(Step("Loading the language model"))
    return corpus.shared(_BACKBONE.of(name), lambda: Backbone(load_pretrained(name), name))


@contextmanager
def on_device(inputs: Inputs, network: Network, *others: nn.Module, dropout: bool = False) -> Iterator[None]:
    """Hold a network, and the frozen layers under it, on the device."""
    with inputs.runtime.holding(nn.ModuleList([*inputs.frozen_modules, network, *others])):
        network.train(dropout)
        try:
            yield
        finally:
            network.eval()


def predict(network: Network, inputs: Inputs, rows: Rows, progress: Progress) -> Tensor:
    """Class probabilities from whole texts, on the CPU."""

    def probabilities(batch: Rows) -> Sequence[Tensor]:
        return torch.softmax(network(*inputs.pad(inputs.get(batch))), dim=-1).cpu().unbind()

    return torch.stack(inputs.map(rows, probabilities, "Sorting the patents", progress))


class FinetunedBert(NeuralClassifier):
    """An encoder trained on the examples alone."""

    @classmethod
    def fit(cls, task: Task, settings: FinetunedBertSettings, progress: Progress = silent) -> Self:
        """Learn from the examples alone."""
        findings = Findings()
        task = without_unusable_texts(task, settings, findings).only_classes_with_examples()
        model, inputs = cls.start(task, settings, MANY_LABELS, 0, progress)
        rows, columns = task.example_rows, torch.from_numpy(task.example_columns)
        adjustment = (log_shares(columns) * settings.balance_classes).to(inputs.runtime.device)
        batches = endless_batches(len(rows), settings.batch_size, np.random.default_rng(task.seed))

        def batch_at(step: int) -> Batch:
            chosen = next(batches)

            def loss(part: slice) -> Tensor:
                logits = model.network(*inputs.pad(inputs.get(rows[chosen[part]])), settings.sampled_tokens)
                truth = columns[chosen[part]].to(logits.device)
                return nn.functional.cross_entropy(logits + adjustment, truth, reduction="sum") / len(chosen)

            return Batch(len(chosen), loss)

        steps = math.ceil(settings.epochs * max(1, len(rows) / settings.batch_size))
        rates = model.network.rates(settings.encoder_rate, settings.head_rate, word_rate=settings.word_rate)
        with on_device(inputs, model.network, dropout=settings.dropout):
            optimise(Plan("Learning from the examples", steps, rates), batch_at, inputs.runtime, progress)
        return model.with_report(task, inputs, findings)


def log_shares(columns: Tensor) -> Tensor:
    """The logarithm of each class's share of the examples (Menon and others, 2021)."""
    return torch.log(torch.bincount(columns) / len(columns))
