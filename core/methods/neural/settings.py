"""The settings of every method that trains an encoder, and the text that it reads (thesis 3.1)."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from ...domain.patents import Patent
from ...domain.pretrained import BERT_FOR_PATENTS, MINILM
from ...features.embedding import AUTOMATIC, NO_ENCODER
from ...storage.server_paths import may_load
from ..contract import offered

MaxTokens = Annotated[int, offered("Text length", "Tokens (word pieces) read from each patent.", 16, 512)]
TrainedShare = Annotated[
    float,
    offered("Share of the model that learns", "The top layers; the rest are frozen. 1 trains all of it.", 0.01, 1),
]
SampledTokens = Annotated[
    int, offered("Tokens seen in a training step", "A random sample of each text. 0 keeps them all.", 0, 512)
]

# Sections 3.1 and 4.7 of the thesis, with every shortcut off.
AS_IN_THE_THESIS: dict[str, Any] = {
    "encoder": BERT_FOR_PATENTS,
    "max_tokens": 256,
    "title_first": False,
    "skip_short_texts": True,
    "trained_share": 1.0,
    "probe_start": False,
    "sampled_tokens": 0,
    "dropout": True,
    "guide_share": 0.0,
}

_GUIDE_HELP = (
    "Instant sorts first, from the keywords, examples and codes, and its guesses are this share of what the model "
    "learns from. 0 leaves Instant out."
)

Section = Literal["title", "abstract", "description", "claims"]
SHORT_TEXT = 100  # characters
SEPARATOR = "\n"
# Spares the tokenizer a 100-page description. No token limit reaches this far.
LONGEST_SECTION = 512 * 16


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """How text is read, and how much of the encoder learns."""

    encoder: Annotated[str, offered("Language model", "A BERT-like model's Hugging Face name or folder.")] = MINILM
    max_tokens: MaxTokens = 160
    title_first: Annotated[bool, offered("Read the title first", "Otherwise the text starts with the abstract.")] = True
    skip_short_texts: Annotated[
        bool, offered("Do not train on short texts", "Texts under 100 characters. They are still sorted.")
    ] = False
    trained_share: TrainedShare = 0.5
    probe_start: Annotated[
        bool, offered("Start from a simple classifier", "A logistic regression on the frozen encoder (a probe).")
    ] = True
    sampled_tokens: SampledTokens = 32
    dropout: Annotated[bool, offered("Dropout", "The encoder's own, in training. It is slow on a CPU.")] = False
    mixed_precision: Annotated[bool, offered("Faster arithmetic", "Mixed precision, where the device has it.")] = True

    def frozen_layers(self, depth: int) -> int | None:
        """How many of an encoder's lower layers are frozen, or None where even its embeddings train."""
        return None if self.trained_share == 1 else depth - layer_at(self.trained_share, depth)


@dataclass(frozen=True, kw_only=True)
class GuidedSettings(EncoderSettings):
    """The settings of a method that can also learn from Instant's guesses."""

    guide_share: Annotated[float, offered("Learn from Instant's guesses", _GUIDE_HELP, 0, 1)] = 0.7

    @property
    def guide_encoder(self) -> str:
        """Instant's. Whoever gives a folder may have no network to download another model."""
        return NO_ENCODER if may_load(self.encoder) and Path(self.encoder).is_dir() else AUTOMATIC

    @property
    def guide_encoders(self) -> set[str]:
        """Those whose embeddings the guide needs."""
        return {self.guide_encoder} - {NO_ENCODER} if self.guide_share else set()


def layer_at(share: float, depth: int) -> int:
    """The layer, counted from 1, at a share of an encoder's depth."""
    return max(1, math.ceil(round(share * depth, 6)))


def sections_of(patent: Patent, *, title_first: bool) -> list[tuple[Section, str]]:
    """Abstract, then description. A patent with neither is read from its title and claims."""
    body: list[Section] = ["abstract", "description"]
    names: list[Section] = ["title", *body] if title_first else body
    if not (patent.abstract.strip() or patent.description.strip()):
        names = ["title", "claims"]
    return [(name, text) for name in names if (text := getattr(patent, name).strip()[:LONGEST_SECTION])]


def text_of(patent: Patent, *, title_first: bool) -> str:
    """The sections, joined."""
    return SEPARATOR.join(text for _, text in sections_of(patent, title_first=title_first))
