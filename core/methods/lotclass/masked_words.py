"""The masked-word pass: the words that a language model would put in the place of each word of a patent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch import Tensor, nn

from ...domain.arrays import Rows
from ...domain.errors import EncoderUnavailable
from ...domain.progress import Progress, Step
from ...features.corpus import Corpus, SharedKey
from ...features.pretrained import load_pretrained
from ..neural.backbone import Backbone, Inputs
from .method import LotClassSettings

WordIds = NDArray[np.integer]
REPLACEMENTS = 50
POSITIONS_AT_ONCE = 512  # each takes a score for every word in the vocabulary
NEARBY_TOKENS = 20
HEADS = {"bert": ("cls",), "distilbert": ("vocab_transform", "activation", "vocab_layer_norm", "vocab_projector")}
_MODEL = SharedKey[tuple[Backbone, nn.Module]]("masked-word model")
_PASS = SharedKey["MaskedWords"]("masked-word pass")


def is_content_word(token: str) -> bool:
    """Alphabetic, which rules out `##` pieces, and neither a single letter nor a stop word."""
    return token.isalpha() and len(token) > 1 and token.lower() not in ENGLISH_STOP_WORDS


@dataclass(frozen=True)
class Span:
    """Some neighbouring tokens of one text."""

    row: int
    start: int
    stop: int


class MaskedWords:
    """The likeliest replacements at each tested position. As in the authors' code, the word itself stays visible."""

    def __init__(self, inputs: Inputs, head: nn.Module, settings: LotClassSettings, progress: Progress) -> None:
        self.inputs, self._head = inputs, head
        self._whole_texts = not settings.masked_per_keyword
        self._hidden: dict[Span, WordIds] = {}
        known = {number: word for word, number in inputs.backbone.vocabulary.items()}
        # A word that is listed twice in a vocabulary file leaves a gap in the numbers.
        self.words = {number: known.get(number, "") for number in range(max(known) + 1)}
        content = np.array([number for number, word in self.words.items() if is_content_word(word)])
        pieces = np.array([number for number, word in self.words.items() if word.startswith("##")])
        self.positions: list[Rows] = []  # by row, like `replacements`
        for text in inputs.tokens:
            whole_words = np.isin(text.ids, content) & ~np.isin(np.roll(text.ids, -1), pieces)
            self.positions.append(np.flatnonzero(whole_words | (not settings.content_words_only)))

        found: dict[int, WordIds] = {}

        def visit(rows: Rows, hidden: Tensor) -> None:
            tested = [states[self.positions[row]] for row, states in zip(rows, hidden, strict=True)]
            best = self._best_words(torch.cat(tested)).split([len(states) for states in tested])
            compact = np.min_scalar_type(len(self.words))
            found.update((row, words.numpy().astype(compact)) for row, words in zip(rows, best, strict=True))

        with inputs.runtime.holding(head):
            inputs.pooled(progress, visit)
        self.replacements = [found[row] for row in range(len(inputs.tokens))]

    @classmethod
    def of(cls, corpus: Corpus, settings: LotClassSettings, progress: Progress) -> "MaskedWords":
        """The one pass that serves all of a corpus's nodes."""
        progress(Step("Loading the language model"))
        backbone, head = corpus.shared(_MODEL.of(settings.encoder), lambda: _load_with_head(settings.encoder))
        inputs = Inputs.of(corpus, backbone, settings, settings.frozen_layers(len(backbone.layers)))
        key = _PASS.of(inputs, settings.content_words_only, not settings.masked_per_keyword)
        return corpus.shared(key, lambda: cls(inputs, head, settings, progress))

    def seen(self, span: Span) -> WordIds | None:
        """The replacements of a span that is one tested word."""
        places = np.flatnonzero(self.positions[span.row] == span.start)
        return self.replacements[span.row][places[0]] if span.stop == span.start + 1 and len(places) else None

    def behind_mask(self, spans: Sequence[Span], progress: Progress) -> dict[Span, WordIds]:
        """The replacements of phrases and of words that the model does not know, each swapped for one mask."""
        if new := [span for span in spans if span not in self._hidden]:
            mask = self.inputs.backbone.tokenizer.mask_token_id
            texts = []
            for span in new:
                text = self.inputs.tokens[span.row]
                reach = len(text.ids) if self._whole_texts else NEARBY_TOKENS
                before, after = text.ids[1 : span.start][-reach:], text.ids[span.stop : -1][:reach]
                texts.append(replace(text, ids=np.concatenate([text.ids[:1], before, [mask], after, text.ids[-1:]])))
            masked = self.inputs.for_texts(texts)

            def read(rows: Rows) -> Sequence[Tensor]:
                places = [int(np.argmax(texts[row].ids == mask)) for row in rows]
                return self._best_words(masked.untrained_states(rows)[0][range(len(rows)), places]).unbind()

            with masked.runtime.holding(nn.ModuleList([masked.backbone.model, self._head])):
                best = masked.map(np.arange(len(new)), read, "Finding related words", progress)
            self._hidden.update((span, words.numpy()) for span, words in zip(new, best, strict=True))
        return {span: self._hidden[span] for span in spans}

    def _best_words(self, states: Tensor) -> Tensor:
        known = len(self.words)  # some heads are padded with rows that are no word
        scores = (self._head(part)[:, :known] for part in states.split(POSITIONS_AT_ONCE))
        return torch.cat([part.topk(min(REPLACEMENTS, known)).indices.cpu() for part in scores])


def _load_with_head(name: str) -> tuple[Backbone, nn.Module]:
    pretrained = load_pretrained(name, "masked words")
    if (family := pretrained.model.config.model_type) not in HEADS:
        raise EncoderUnavailable(f"LOTClass needs a BERT or DistilBERT model, and “{name}” is of the {family} family.")
    return Backbone(pretrained, name), nn.Sequential(*(getattr(pretrained.model, part) for part in HEADS[family]))
