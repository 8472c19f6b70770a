"""The settings of every method that trains an encoder, and the text that it reads (thesis, section 3.1)."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from ...domain.patents import Patent
from ...features.devices import BERT_FOR_PATENTS, MINILM

MaxTokens = Annotated[
    int, Meta(title="Text length", description="Tokens (word pieces) read from each patent.", ge=16, le=512)
]
TrainedShare = Annotated[
    float,
    Meta(
        title="Share of the model that learns",
        description="The top layers. The rest are frozen and computed once. 1 trains the embeddings too.",
        ge=0.01,
        le=1,
    ),
]
SampledTokens = Annotated[
    int,
    Meta(
        title="Tokens seen in a training step",
        description="Token dropout: each text is cut to a random sample of this many. 0 keeps them all.",
        ge=0,
        le=512,
    ),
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
}

Section = Literal["title", "abstract", "description", "claims"]
SHORT_TEXT = 100  # characters
SEPARATOR = "\n"
# Spares the tokenizer a 100-page description. No token limit reaches this far.
LONGEST_SECTION = 512 * 16


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """How text is read, and how much of the encoder learns."""

    encoder: Annotated[
        str,
        Meta(
            title="Language model",
            description="A BERT-like encoder: its Hugging Face name, or a folder, such as one tuned on CPC codes.",
        ),
    ] = MINILM
    max_tokens: MaxTokens = 160
    title_first: Annotated[
        bool, Meta(title="Read the title first", description="Otherwise the text starts with the abstract.")
    ] = True
    skip_short_texts: Annotated[
        bool,
        Meta(title="Do not train on short texts", description="Texts under 100 characters. They are still sorted."),
    ] = False
    trained_share: TrainedShare = 0.5
    probe_start: Annotated[
        bool,
        Meta(
            title="Start from a simple classifier",
            description="Start the head from a logistic regression on the frozen encoder (a probe), not at random.",
        ),
    ] = True
    sampled_tokens: SampledTokens = 32
    dropout: Annotated[
        bool, Meta(title="Dropout", description="The encoder's own dropout while training. It is slow on a CPU.")
    ] = False
    mixed_precision: Annotated[
        bool, Meta(title="Faster arithmetic", description="Mixed precision, where the device has it.")
    ] = True

    def frozen_layers(self, depth: int) -> int | None:
        """How many of an encoder's lower layers are frozen, or None where even its embeddings train."""
        return None if self.trained_share == 1 else depth - layer_at(self.trained_share, depth)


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
