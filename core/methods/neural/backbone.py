"""A pretrained encoder, and a corpus passed once through its frozen layers. Training works on copies of the rest."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...domain.arrays import Rows
from ...domain.errors import EncoderUnavailable
from ...domain.progress import Progress, Step
from ...features.corpus import Corpus, SharedKey
from ...features.devices import detect_device
from ...features.pretrained import Pretrained, load_pretrained
from ...storage.atomic import whole_or_absent
from ...storage.model_files import DamagedArrays, add_checksums, verify_checksums
from ...storage.predicted_codes import TrainingFamilies
from .runtime import Runtime
from .settings import SEPARATOR, EncoderSettings, Section, sections_of

# The families whose layers take hidden states and an additive mask, and nothing else.
LAYER_LISTS = {
    "bert": "encoder.layer",
    "distilbert": "transformer.layer",
    "roberta": "encoder.layer",
    "xlm-roberta": "encoder.layer",
}
# BERT for Patents was pretrained with these. It has no token for a description, of which the summary is a part.
SECTION_TOKENS: dict[Section, str] = {"abstract": "[abstract]", "description": "[summary]", "claims": "[claim]"}

CACHE_BYTES = 2 * 2**30  # of frozen states; those of further patents are computed again when needed
LENGTH_STEP = 8  # texts are padded to a multiple of this
TOKENS_PER_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}
_AS_TEXT = {"add_special_tokens": False, "split_special_tokens": True}  # “[MASK]” in a patent is only text
_INPUTS = SharedKey["Inputs"]("encoder inputs")


@dataclass(frozen=True)
class Tokens:
    """One text's token ids, and where each starts and ends in it. Special tokens start and end at 0."""

    ids: NDArray[np.int64]
    offsets: NDArray[np.int32]


class Backbone:
    """The encoder as it was published, with its tokenizer."""

    def __init__(self, pretrained: Pretrained, name: str) -> None:
        self.model = pretrained.model.base_model.requires_grad_(False)
        config = self.model.config
        if config.model_type not in LAYER_LISTS:
            raise EncoderUnavailable(
                f"“{name}” is of the {config.model_type} family, which cannot be trained layer by layer here. "
                "Choose a BERT, MiniLM, DistilBERT or RoBERTa model."
            )
        self.model.pooler = None  # unused, and random where the checkpoint has none
        if detect_device().kind != "cuda":
            # In bfloat16 on a CPU, the fused kernel's backward pass is seven times slower than the plain one.
            # That of MPS serves passes without gradients and refuses dropout, which MixText's guesses keep on.
            self.model.set_attn_implementation("eager")
        self.exposure = TrainingFamilies.in_folder(name)
        self.tokenizer = pretrained.tokenizer
        self.token_limit = pretrained.token_limit
        self.embeddings: nn.Module = self.model.embeddings
        self.layers: list[nn.Module] = list(self.model.get_submodule(LAYER_LISTS[config.model_type]))
        self.width: int = config.hidden_size
        self.vocabulary: dict[str, int] = self.tokenizer.get_vocab()

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the encoder by its weights and vocabulary, whatever name or folder it came from."""
        digest = hashlib.sha256(repr(sorted(self.vocabulary.items())).encode())
        for weights in self.model.parameters():
            digest.update(weights.cpu().contiguous().numpy().data)
        return digest.hexdigest()[:20]

    def tokenize(self, sections: list[tuple[Section, str]], max_tokens: int) -> Tokens:
        """Fill the token limit from the sections in turn, marking each where the vocabulary has a token for it."""
        room = min(max_tokens, self.token_limit) - 1
        ids, offsets, start = [self.tokenizer.cls_token_id], [(0, 0)], 0
        for name, text in sections:
            if len(ids) >= room:
                break
            if (marker := SECTION_TOKENS.get(name)) in self.vocabulary:
                ids.append(self.vocabulary[marker])
                offsets.append((0, 0))
            pieces = self.tokenizer(text, return_offsets_mapping=True, truncation=True, max_length=room, **_AS_TEXT)
            ids += pieces["input_ids"]
            offsets += [(start + first, start + last) for first, last in pieces["offset_mapping"]]
            start += len(text) + len(SEPARATOR)
        ids, offsets = [*ids[:room], self.tokenizer.sep_token_id], [*offsets[:room], (0, 0)]
        return Tokens(np.array(ids, np.int64), np.array(offsets, np.int32))

    def save_in(self, parent: Path) -> str:
        """Keep one copy for all the models in a folder, and return the name of its subfolder."""
        folder = parent / f"encoder-{self.fingerprint}"
        if not folder.is_dir():
            with whole_or_absent(folder) as draft:
                self.model.save_pretrained(draft)
                add_checksums(draft)
                self.tokenizer.save_pretrained(draft)
                if self.exposure.marks:  # the copy has learnt from the same families
                    self.exposure.save(draft)
        return folder.name


@lru_cache(maxsize=2)
def saved_backbone(folder: Path) -> Backbone:
    """Read what `save_in` wrote, once for all the nodes of a tree. The folder is named after its content."""
    if not folder.is_dir():
        raise DamagedArrays
    verify_checksums(folder)
    return Backbone(load_pretrained(folder), str(folder))


def run_layers(layers: Iterable[nn.Module], hidden: Tensor, weights: Tensor) -> Tensor:
    """Pass hidden states through layers. Attention to a token is multiplied by its weight, which is 0 for padding."""
    bias = weights.log()[:, None, None, :]
    if torch.is_autocast_enabled(bias.device.type):
        bias = bias.to(torch.get_autocast_dtype(bias.device.type))
    for layer in layers:
        hidden = layer(hidden, bias)
    return hidden


def masked_mean(hidden: Tensor, weights: Tensor) -> Tensor:
    """Average each text's tokens by weight."""
    return torch.sum(hidden.float() * weights[..., None], dim=1) / weights.sum(dim=1, keepdim=True)


class Inputs:
    """Gives each text as hidden states from the top frozen layer, or as token ids where nothing is frozen."""

    def __init__(self, backbone: Backbone, tokens: Sequence[Tokens], frozen: int | None, runtime: Runtime) -> None:
        """`frozen` counts the layers frozen above the embeddings, and is None where even those train."""
        self.backbone, self.tokens, self.frozen, self.runtime = backbone, tokens, frozen, runtime
        self._lengths = np.array([len(text.ids) for text in tokens], np.intp)
        self._states: dict[int, Tensor] = {}
        self._cached_bytes = 0
        self._pooled: Tensor | None = None

    @classmethod
    def of(cls, corpus: Corpus, backbone: Backbone, settings: EncoderSettings, frozen: int | None) -> "Inputs":
        """The inputs that all of a corpus's nodes and methods with these settings share."""

        def prepare() -> Inputs:
            texts = (sections_of(patent, title_first=settings.title_first) for patent in corpus.patents)
            tokens = [backbone.tokenize(sections, settings.max_tokens) for sections in texts]
            return cls(backbone, tokens, frozen, Runtime(mixed_precision=settings.mixed_precision))

        reading = (settings.max_tokens, settings.title_first, settings.mixed_precision)
        return corpus.shared(_INPUTS.of(backbone.fingerprint, frozen, reading), prepare)

    def for_texts(self, tokens: Sequence[Tokens]) -> "Inputs":
        """Other texts, such as masked or translated ones, treated in the same way."""
        return Inputs(self.backbone, tokens, self.frozen, self.runtime)

    def get(self, rows: Rows) -> list[Tensor]:
        """One unpadded tensor a row."""
        if self.frozen is None:
            return [torch.from_numpy(self.tokens[row].ids) for row in rows]
        missing = np.array([row for row in np.unique(rows) if row not in self._states], np.intp)
        fresh: dict[int, Tensor] = {}
        for batch in self._batches(missing):
            computed = self.runtime.in_parts("reading", len(batch), partial(self._frozen_in_parts, missing[batch]))
            fresh.update(zip(missing[batch].tolist(), computed, strict=True))
        for row, states in fresh.items():
            if self._cached_bytes + states.nbytes <= CACHE_BYTES:
                self._states[row] = states
                self._cached_bytes += states.nbytes
        return [fresh[row] if row in fresh else self._states[row] for row in rows]

    def pad(self, texts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Stack texts on the device, with a weight of 1 for each token and 0 for padding."""
        lengths = torch.tensor([len(text) for text in texts])
        longest = min(-(-int(lengths.max()) // LENGTH_STEP) * LENGTH_STEP, self.backbone.token_limit)
        filler = 0 if texts[0].is_floating_point() else self.backbone.tokenizer.pad_token_id
        stacked = texts[0].new_full((len(texts), longest, *texts[0].shape[1:]), filler)
        for slot, text in zip(stacked, texts, strict=True):
            slot[: len(text)] = text
        weights = (torch.arange(longest) < lengths[:, None]).float()
        return stacked.to(self.runtime.device), weights.to(self.runtime.device)

    def map(self, rows: Rows, work: Callable[[Rows], Sequence[Tensor]], stage: str, progress: Progress) -> list[Tensor]:
        """Apply `work`, which gives one tensor a row, to batches of texts of like length, without gradients."""

        def apply(batch: Rows, parts: list[slice]) -> list[Tensor]:
            with torch.no_grad(), self.runtime.autocast():
                return [result.cpu() for part in parts for result in work(batch[part])]

        results: dict[int, Tensor] = {}
        for batch in self._batches(rows):
            progress(Step(stage, len(results), len(rows)))
            done = self.runtime.in_parts("reading", len(batch), partial(apply, rows[batch]))
            results.update(zip(batch.tolist(), done, strict=True))
        progress(Step(stage, len(rows), len(rows)))
        return [results[position] for position in range(len(rows))]

    def untrained_states(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """The last layer of the encoder as published, and the token weights."""
        hidden, weights = self.pad(self.get(rows))
        hidden = self.backbone.embeddings(hidden) if self.frozen is None else hidden.float()
        return run_layers(self.backbone.layers[self.frozen :], hidden, weights), weights

    def pooled(self, progress: Progress, visit: Callable[[Rows, Tensor], None] | None = None) -> Tensor:
        """Every text's mean state in the encoder as published. `visit` is shown the last layer on the way."""

        def read(rows: Rows) -> Sequence[Tensor]:
            hidden, weights = self.untrained_states(rows)
            if visit:
                visit(rows, hidden)
            return masked_mean(hidden, weights).unbind()

        if self._pooled is None or visit:
            with self.runtime.holding(self.backbone.model):
                self._pooled = torch.stack(self.map(np.arange(len(self.tokens)), read, "Reading the patents", progress))
        return self._pooled

    @property
    def frozen_modules(self) -> list[nn.Module]:
        """What must be on the device for `get`."""
        return [] if self.frozen is None else [self.backbone.embeddings, *self.backbone.layers[: self.frozen]]

    def _frozen_in_parts(self, rows: Rows, parts: list[slice]) -> list[Tensor]:
        return [states for part in parts for states in self._frozen_states(rows[part])]

    def _frozen_states(self, rows: Rows) -> list[Tensor]:
        ids, weights = self.pad([torch.from_numpy(self.tokens[row].ids) for row in rows])
        with torch.no_grad(), self.runtime.autocast():
            hidden = run_layers(self.backbone.layers[: self.frozen], self.backbone.embeddings(ids), weights)
        hidden = hidden.to("cpu", torch.float16 if self.runtime.half else torch.float32)
        return [states[:length].clone() for states, length in zip(hidden, self._lengths[rows], strict=True)]

    def _batches(self, rows: Rows) -> Iterator[Rows]:
        """Positions in `rows`, grouped by padded length, so that a text's result does not depend on the others."""
        padded = -(-self._lengths[rows] // LENGTH_STEP) * LENGTH_STEP
        for length in np.unique(padded)[::-1]:
            alike = np.flatnonzero(padded == length)
            size = max(1, TOKENS_PER_BATCH[self.runtime.device.type] // int(length))
            yield from (alike[start : start + size] for start in range(0, len(alike), size))
