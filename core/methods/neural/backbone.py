"""A pretrained encoder, split into embeddings and layers. It is never changed: training works on copies."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...domain.errors import EncoderUnavailable
from ...features.devices import detect_device
from ...features.pretrained import Pretrained, load_pretrained
from ...storage.folders import whole_or_absent
from ...storage.predicted_codes import Exposure
from .settings import SEPARATOR, Section

# The families whose layers take hidden states and an additive mask, and nothing else.
LAYER_LISTS = {
    "bert": "encoder.layer",
    "distilbert": "transformer.layer",
    "roberta": "encoder.layer",
    "xlm-roberta": "encoder.layer",
}
# BERT for Patents was pretrained with these. It has no token for a description, of which the summary is a part.
SECTION_TOKENS: dict[Section, str] = {"abstract": "[abstract]", "description": "[summary]", "claims": "[claim]"}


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
        if not detect_device().is_gpu:
            # In bfloat16 on a CPU, the fused kernel's backward pass is seven times slower than the plain one.
            self.model.set_attn_implementation("eager")
        self.exposure = Exposure.in_folder(name)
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
            pieces = self.tokenizer(
                text,
                add_special_tokens=False,
                split_special_tokens=True,  # “[MASK]” in a patent is only text
                return_offsets_mapping=True,
                truncation=True,
                max_length=room,
            )
            ids += pieces["input_ids"]
            offsets += [(start + first, start + last) for first, last in pieces["offset_mapping"]]
            start += len(text) + len(SEPARATOR)
        return Tokens(
            np.array([*ids[:room], self.tokenizer.sep_token_id], np.int64),
            np.array([*offsets[:room], (0, 0)], np.int32),
        )

    def save_in(self, parent: Path) -> str:
        """Keep one copy for all the models in a folder, and return the name of its subfolder."""
        folder = parent / f"encoder-{self.fingerprint}"
        if not folder.is_dir():
            with whole_or_absent(folder) as draft:
                self.model.save_pretrained(draft)
                self.tokenizer.save_pretrained(draft)
                if self.exposure.marks:  # the copy has learnt from the same families
                    self.exposure.save(draft)
        return folder.name


@lru_cache(maxsize=2)
def saved_backbone(folder: Path) -> Backbone:
    """Read what `save_in` wrote, once for all the nodes of a tree. The folder is named after its content."""
    if not folder.is_dir():
        raise EncoderUnavailable(f"The saved language model “{folder.name}” is missing. Train again.")
    return Backbone(load_pretrained(str(folder)), str(folder))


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
