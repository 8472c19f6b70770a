"""A corpus as the trainable layers receive it: tokenised once, and passed through the frozen layers once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ...domain.arrays import Rows
from ...domain.progress import Progress, Step
from ...features.corpus import Corpus, SharedKey
from .backbone import Backbone, Tokens, masked_mean, run_layers
from .runtime import Runtime
from .settings import EncoderSettings, sections_of

CACHE_BYTES = 2 * 2**30  # of frozen states; those of further patents are computed again when needed
LENGTH_STEP = 8  # texts are padded to a multiple of this
TOKENS_PER_BATCH = {"cpu": 1024, "mps": 8192, "cuda": 16384}
_INPUTS = SharedKey["Inputs"]("encoder inputs")


class Inputs:
    """Gives each text as hidden states from the top frozen layer, or as token ids where nothing is frozen."""

    def __init__(self, backbone: Backbone, tokens: Sequence[Tokens], frozen: int | None, runtime: Runtime) -> None:
        """`frozen` counts the layers frozen above the embeddings, and is None where even those train."""
        self.backbone = backbone
        self.tokens = tokens
        self.frozen = frozen
        self.runtime = runtime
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
            fresh.update(zip(missing[batch].tolist(), self._frozen_states(missing[batch]), strict=True))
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
