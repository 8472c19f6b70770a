"""LOTClass (Meng and others, 2020; thesis, section 4.1): learning from keywords alone."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ...features.devices import DISTILBERT
from ..contract import Method
from ..neural.settings import AS_IN_THE_THESIS, EncoderSettings, MaxTokens, TrainedShare

SMALLEST_BATCH = 4


@dataclass(frozen=True, kw_only=True)
class LotClassSettings(EncoderSettings):
    """The defaults are the Quick preset."""

    encoder: Annotated[
        str,
        Meta(title="Language model", description="A BERT with a masked-word head: its Hugging Face name, or a folder."),
    ] = DISTILBERT
    max_tokens: MaxTokens = 128
    trained_share: TrainedShare = 0.15
    vocabulary_size: Annotated[
        int, Meta(title="Related words for a class", description="Size of a category vocabulary.", ge=1, le=5000)
    ] = 100
    match_threshold: Annotated[
        int,
        Meta(
            title="Strictness of a match",
            description="A word indicates a class when more than this many of its 50 replacements are related words.",
            ge=0,
            le=49,
        ),
    ] = 20
    adapt: Annotated[
        bool,
        Meta(
            title="Adapt to a small set of patents",
            description="Give each keyword an equal say, enlarge a parent's vocabulary, and relax the thresholds "
            "of classes with few matches. The run records what changed.",
        ),
    ] = True
    keywords_match: Annotated[
        bool,
        Meta(
            title="Keywords always count as matches",
            description="Needed for technical terms that the language model does not know.",
        ),
    ] = True
    one_class_each: Annotated[
        bool,
        Meta(
            title="One class for each matched patent", description="The one with most matches. Otherwise, all of them."
        ),
    ] = True
    content_words_only: Annotated[
        bool,
        Meta(title="Skip filler words", description="Test only whole words that are not stop words. Twice as fast."),
    ] = True
    masked_per_keyword: Annotated[
        int,
        Meta(
            title="Uses of a phrase to study",
            description="Phrases and unknown words are masked one use at a time. 0 studies all, in their whole texts.",
            ge=0,
            le=10_000,
        ),
    ] = 12
    matches_per_class: Annotated[
        int,
        Meta(title="Matched patents to train on", description="The best of each class. 0 takes all.", ge=0, le=100_000),
    ] = 48
    epochs: Annotated[
        float,
        Meta(title="Passes over the matches", description="Epochs of masked category prediction.", ge=0, le=100),
    ] = 2.0
    encoder_rate: Annotated[
        float, Meta(title="Learning speed on the matches", description="Peak learning rate.", ge=0, le=0.01)
    ] = 1e-5
    head_rate: Annotated[
        float, Meta(title="Learning speed of the classifier", description="Peak learning rate of the head.", ge=0, le=1)
    ] = 1e-3
    self_training_epochs: Annotated[
        float, Meta(title="Passes over all the patents", description="Epochs of self-training.", ge=0, le=100)
    ] = 0.25
    self_training_rate: Annotated[
        float, Meta(title="Learning speed on all the patents", description="Peak learning rate.", ge=0, le=0.01)
    ] = 1e-5
    equal_classes: Annotated[
        bool,
        Meta(
            title="Expect classes of equal size",
            description="As the paper's self-training does. Otherwise their sizes follow the numbers of matches.",
        ),
    ] = False
    batch_size: Annotated[
        int, Meta(title="Patents in a step", description="Batch size. A small task takes fewer.", ge=1, le=512)
    ] = 32
    min_steps: Annotated[
        int, Meta(title="Fewest training steps", description="Of each stage that is not turned off.", ge=1, le=10_000)
    ] = 12
    pooling: Annotated[
        Literal["mean", "first token"],
        Meta(
            title="How a whole text is read", description="The mean of its tokens, or the [CLS] token as in the paper."
        ),
    ] = "mean"

    def schedule(self, patents: int, epochs: float) -> tuple[int, int]:
        """A stage's batch size and steps. Few patents get smaller batches, and then more passes."""
        seen = patents * epochs
        batch = min(self.batch_size, patents, max(SMALLEST_BATCH, int(seen / self.min_steps)))
        return batch, max(self.min_steps, math.ceil(seen / batch)) if epochs else 0


METHOD = Method(
    name="lotclass",
    label="LOTClass",
    summary="Needs no labels. A language model finds words related to your keywords, and learns from their patents.",
    needs=("text", "keywords"),
    presets={
        "quick": LotClassSettings(),
        "thorough": LotClassSettings(
            max_tokens=256,
            trained_share=0.5,
            sampled_tokens=96,
            masked_per_keyword=50,
            matches_per_class=300,
            self_training_epochs=2.0,
            min_steps=30,
        ),
        "thesis": LotClassSettings(
            **AS_IN_THE_THESIS,
            adapt=False,
            keywords_match=False,
            one_class_each=False,
            content_words_only=False,
            masked_per_keyword=0,
            matches_per_class=0,
            epochs=5.0,
            encoder_rate=2e-5,
            head_rate=2e-5,
            self_training_epochs=5.0,
            self_training_rate=1e-6,
            equal_classes=True,
            batch_size=128,
            min_steps=50,
            pooling="first token",
        ),
    },
    model_path="lotclass.model:LotClass",
    uses_torch=lambda settings: True,
)
