"""What every neural model does: check its texts, report, predict, save and load."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self, TypeVar

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from ...domain.arrays import Probabilities, Rows
from ...domain.progress import Progress, Step, silent
from ...domain.runs import Report
from ...domain.wording import counted
from ...features.corpus import Corpus, SharedKey
from ...features.devices import SUGGESTED_ENCODERS
from ...features.languages import is_multilingual, languages_in_words, languages_of
from ...features.pretrained import load_pretrained
from ...storage.model_files import read_arrays, write_arrays
from ..contract import CannotTrain, SetTask, Task
from .backbone import Backbone, Inputs, saved_backbone
from .guide import Guide
from .network import GUESSES, Network, Probe, Shape, start_from_probe, start_from_probes
from .settings import SHORT_TEXT, EncoderSettings, GuidedSettings, text_of

COLLAPSE_SHARE = 0.9
FEWEST_TO_JUDGE = 20
MOST_TO_JUDGE = 128  # enough patents to show a collapse
MANIFEST_FILE = "model.json"
WEIGHTS_FILE = "trained.safetensors"
_BACKBONE = SharedKey[Backbone]("backbone")

AnyTask = TypeVar("AnyTask", Task, SetTask)


@dataclass
class ReportDraft:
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
        cls,
        task: Task | SetTask,
        guide: Guide | None,
        settings: EncoderSettings,
        probe: Probe,
        hidden_units: int,
        progress: Progress,
    ) -> tuple[Self, Inputs]:
        """An untrained model for a task with examples, and the corpus as its network receives it."""
        backbone = open_backbone(task.corpus, settings.encoder, progress)
        frozen = settings.frozen_layers(len(backbone.layers))
        inputs = Inputs.of(task.corpus, backbone, settings, frozen)
        torch.manual_seed(task.seed)
        shape = Shape(len(task.classes), frozen, hidden_units, standardised=settings.probe_start)
        network = Network(backbone, replace(shape, several=isinstance(task, SetTask)))
        if settings.probe_start and guide:
            start_from_probe(network.head, GUESSES, inputs.pooled(progress), *guide.best_guesses())
        elif settings.probe_start and isinstance(task, SetTask):
            start_from_probes(network.head, probe, inputs.pooled(progress), task)
        elif settings.probe_start and isinstance(task, Task):
            start_from_probe(network.head, probe, inputs.pooled(progress), task.example_rows, task.example_columns)
        return cls(task.class_ids, Report(), settings, backbone, network), inputs

    def with_report(self, task: Task | SetTask, inputs: Inputs, report: ReportDraft) -> Self:
        """The trained model with its report, and a warning if it puts nearly every patent in one class."""
        sample = np.random.default_rng(task.seed).permutation(task.rows)[:MOST_TO_JUDGE]
        collapse = collapse_warnings(task, self.predict_proba(task.corpus, sample)) if isinstance(task, Task) else ()
        warnings = (*report.warnings, *collapse)
        if self.settings.encoder in {each.name for each in SUGGESTED_ENCODERS} and is_multilingual(task.corpus):
            languages = languages_in_words(languages_of(task.corpus))
            warnings += (f"The patents are in {languages}, and this language model reads only English. Use Instant.",)
        return replace(self, report=Report((*report.notes, *inputs.runtime.notes), warnings, report.tables))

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
        write_arrays(folder / WEIGHTS_FILE, {name: each.numpy() for name, each in self.network.state_dict().items()})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote. Neither the network nor the encoder's original folder is needed."""
        manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
        backbone = saved_backbone(folder.resolve().parent / manifest.encoder_folder)
        network = Network(backbone, manifest.shape)
        network.load_state_dict({name: torch.tensor(each) for name, each in read_arrays(folder / WEIGHTS_FILE).items()})
        return cls(manifest.classes, manifest.report, manifest.settings, backbone, network)


def without_unusable_texts(task: AnyTask, settings: EncoderSettings, report: ReportDraft) -> AnyTask:
    """Flag short texts. Leave out of training the empty ones, and the short ones too if the settings say so."""
    rows = task.rows.tolist()
    lengths = {row: len(text_of(task.corpus.patents[row], title_first=settings.title_first)) for row in rows}
    if short := sum(0 < length < SHORT_TEXT for length in lengths.values()):
        fate = "were left out of training but still sorted" if settings.skip_short_texts else "are harder to sort"
        report.notes.append(f"Texts under {SHORT_TEXT} characters {fate}: {short:,} of {len(rows):,}.")
    if empty := sum(length == 0 for length in lengths.values()):
        report.notes.append(f"Patents without any text cannot be sorted by this method: {empty:,} of {len(rows):,}.")
    shortest = SHORT_TEXT if settings.skip_short_texts else 1
    return task.among(np.array([row for row in rows if lengths[row] >= shortest], np.intp))


def guide_for(task: Task | SetTask, settings: GuidedSettings, report: ReportDraft, progress: Progress) -> Guide | None:
    """Instant's guesses, if the settings ask for them and there are unlabelled patents to guess one class of."""
    if not (settings.guide_share and isinstance(task, Task) and len(task.unlabelled)):
        return None
    try:
        guide = Guide.of(task, settings.guide_encoder, progress)
    except CannotTrain as refusal:
        report.notes.append(f"Instant had no guesses to learn from: {refusal.problem}")
        return None
    report.notes.append(f"It also learnt from Instant's guesses for {counted(len(task.unlabelled), 'patent')}.")
    return guide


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
        logits: Tensor = network(*inputs.pad(inputs.get(batch)))
        return (logits.sigmoid() if network.shape.several else logits.softmax(dim=-1)).cpu().unbind()

    return torch.stack(inputs.map(rows, probabilities, "Sorting the patents", progress))
