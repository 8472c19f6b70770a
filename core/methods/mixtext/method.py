"""MixText (Chen, Yang and Yang, 2020; thesis, section 4.2): a few examples, and many unlabelled patents."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ...features.devices import DISTILBERT
from ..contract import Method
from ..neural.settings import AS_IN_THE_THESIS, EncoderSettings, layer_at

# The paper's layers 7, 9 and 12 of BERT-base, as shares of any encoder's depth.
MIXING_DEPTHS = (7 / 12, 9 / 12, 1.0)


def mixing_layers(depth: int) -> tuple[int, ...]:
    """The layers, counted from 1, after which two texts may be mixed."""
    return tuple(sorted({layer_at(share, depth) for share in MIXING_DEPTHS}))


@dataclass(frozen=True, kw_only=True)
class MixTextSettings(EncoderSettings):
    """The defaults are the Quick preset."""

    steps: Annotated[
        int, Meta(title="Training steps", description="Optimiser steps. 0 gives the starting point.", ge=0, le=100_000)
    ] = 200
    max_passes: Annotated[
        int,
        Meta(
            title="Most passes over the patents",
            description="Shortens training on a small branch of the tree. 0 always takes all the steps.",
            ge=0,
            le=1000,
        ),
    ] = 4
    labelled_batch: Annotated[int, Meta(title="Examples in a step", description="Labelled batch.", ge=1, le=256)] = 8
    unlabelled_batch: Annotated[
        int, Meta(title="Unlabelled patents in a step", description="Unlabelled batch.", ge=1, le=256)
    ] = 48
    use_unlabelled: Annotated[
        bool, Meta(title="Learn from unlabelled patents", description="Without them only examples are mixed (TMix).")
    ] = True
    encoder_rate: Annotated[
        float, Meta(title="Learning speed of the language model", description="Learning rate.", ge=0, le=0.01)
    ] = 1e-4
    head_rate: Annotated[
        float, Meta(title="Learning speed of the classifier", description="Learning rate of the head.", ge=0, le=1)
    ] = 4e-4
    scheduled: Annotated[
        bool, Meta(title="Slow down towards the end", description="Warm-up, linear decay and gradient clipping.")
    ] = True
    alpha: Annotated[
        float,
        Meta(
            title="Strength of mixing",
            description="Alpha of the Beta distribution. 16 mixes two texts almost evenly, and 0 not at all.",
            ge=0,
            le=100,
        ),
    ] = 0.75
    temperature: Annotated[
        float,
        Meta(title="Softness of guesses", description="Sharpening temperature. Lower is bolder.", ge=0.05, le=1),
    ] = 0.5
    unlabelled_weight: Annotated[
        float, Meta(title="Weight of guesses", description="Weight of the KL loss after its ramp-up.", ge=0, le=100)
    ] = 6.0
    ramp_up: Annotated[
        float,
        Meta(title="Time until guesses count fully", description="Ramp-up, as a share of the steps.", ge=0, le=1),
    ] = 0.1
    hinge_weight: Annotated[
        float, Meta(title="Push towards confident answers", description="Weight of the entropy margin.", ge=0, le=10)
    ] = 0.0
    hinge_margin: Annotated[
        float,
        Meta(
            title="Confidence to push towards",
            description="The margin on the sum of squared probabilities.",
            ge=0,
            le=1,
        ),
    ] = 0.7
    neighbours: Annotated[
        int,
        Meta(
            title="Similar patents consulted in a guess",
            description="Guesses are remembered, and smoothed over this many nearest neighbours. 0 uses neither.",
            ge=0,
            le=100,
        ),
    ] = 6
    alignment: Annotated[
        float,
        Meta(
            title="Keep guesses spread over the classes",
            description="Distribution alignment. 1 pulls towards the examples' class shares, and 0 not at all.",
            ge=0,
            le=1,
        ),
    ] = 0.5
    found_examples: Annotated[
        int,
        Meta(
            title="Examples found from keywords",
            description="Add up to this many of LOTClass's best finds to each class's examples.",
            ge=0,
            le=1000,
        ),
    ] = 0
    finding_encoder: Annotated[
        str, Meta(title="Language model that finds them", description="An encoder with a masked-word head.")
    ] = DISTILBERT
    translation_model: Annotated[
        str,
        Meta(
            title="Translation model for paraphrases",
            description="Back-translation: a model from English, or a T5 model for German. Empty turns it off.",
        ),
    ] = ""
    return_model: Annotated[
        str, Meta(title="Translation model back to English", description="Empty uses the same model both ways.")
    ] = ""
    translated_patents: Annotated[
        int,
        Meta(title="Patents to paraphrase", description="At most this many: translation is slow.", ge=1, le=100_000),
    ] = 200

    def frozen_layers(self, depth: int) -> int | None:
        """The mixing layers always train."""
        frozen = super().frozen_layers(depth)
        return None if frozen is None else min(frozen, mixing_layers(depth)[0] - 1)

    def steps_for(self, examples: int, unlabelled: int) -> int:
        """How many steps a task of this size takes."""
        steps_a_pass = max(1.0, examples / self.labelled_batch, unlabelled / self.unlabelled_batch)
        return min(self.steps, round(self.max_passes * steps_a_pass)) if self.max_passes else self.steps


METHOD = Method(
    name="mixtext",
    label="MixText",
    summary="Trains a language model on a few examples a class, and on its own guesses for all the other patents.",
    needs=("text", "examples"),
    presets={
        "quick": MixTextSettings(),
        "thorough": MixTextSettings(max_tokens=256, sampled_tokens=80, steps=1000, max_passes=8),
        "thesis": MixTextSettings(
            **AS_IN_THE_THESIS,
            steps=2000,
            max_passes=0,
            labelled_batch=1,
            unlabelled_batch=1,
            encoder_rate=5e-6,
            head_rate=5e-4,
            scheduled=False,
            alpha=16.0,
            unlabelled_weight=1.0,
            ramp_up=1.0,
            hinge_weight=0.1,
            neighbours=0,
            alignment=0.0,
        ),
    },
    model_path="mixtext.model:MixText",
    uses_torch=lambda settings: True,
)
