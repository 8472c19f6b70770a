"""MixText (Chen, Yang and Yang, 2020; thesis, section 4.2): a few examples, and many unlabelled patents."""

from dataclasses import dataclass
from typing import Annotated

from ...domain.pretrained import DISTILBERT
from ..contract import Method, Workload, offered
from ..lotclass.method import LotClassSettings, masked_word_seconds
from ..neural.costs import Costs
from ..neural.settings import AS_IN_THE_THESIS, GuidedSettings, layer_at

# The paper's layers 7, 9 and 12 of BERT-base, as shares of any encoder's depth.
MIXING_DEPTHS = (7 / 12, 9 / 12, 1.0)
TRANSLATION_SECONDS = 2  # a patent, out and back, on a CPU


def mixing_layers(depth: int) -> tuple[int, ...]:
    """The layers, counted from 1, after which two texts may be mixed."""
    return tuple(sorted({layer_at(share, depth) for share in MIXING_DEPTHS}))


@dataclass(frozen=True, kw_only=True)
class MixTextSettings(GuidedSettings):
    """The defaults are the Quick preset."""

    steps: Annotated[int, offered("Training steps", "Optimiser steps. 0 gives the starting point.", 0, 100_000)] = 200
    max_passes: Annotated[
        int, offered("Most passes over the patents", "Shortens a small training. 0 takes all the steps.", 0, 1000)
    ] = 4
    labelled_batch: Annotated[int, offered("Examples in a step", "Labelled batch.", 1, 256)] = 8
    unlabelled_batch: Annotated[int, offered("Unlabelled patents in a step", "Unlabelled batch.", 1, 256)] = 48
    use_unlabelled: Annotated[
        bool, offered("Learn from unlabelled patents", "Without them only examples are mixed (TMix).")
    ] = True
    encoder_rate: Annotated[float, offered("Learning speed of the language model", "Learning rate.", 0, 0.01)] = 4e-5
    head_rate: Annotated[float, offered("Learning speed of the classifier", "The head's learning rate.", 0, 1)] = 1e-4
    scheduled: Annotated[bool, offered("Slow down towards the end", "Warm-up, decay and gradient clipping.")] = True
    alpha: Annotated[
        float,
        offered("Strength of mixing", "Beta's alpha. 16 mixes two texts almost evenly, and 0 not at all.", 0, 100),
    ] = 0.75
    temperature: Annotated[
        float, offered("Softness of guesses", "Sharpening temperature. Lower is bolder.", 0.05, 1)
    ] = 0.5
    unlabelled_weight: Annotated[
        float, offered("Weight of guesses", "Weight of the KL loss after its ramp-up.", 0, 100)
    ] = 6.0
    ramp_up: Annotated[float, offered("Time until guesses count fully", "A share of the steps.", 0, 1)] = 0.1
    hinge_weight: Annotated[
        float, offered("Push towards confident answers", "Weight of the entropy margin.", 0, 10)
    ] = 0.0
    hinge_margin: Annotated[
        float, offered("Confidence to push towards", "The margin on the sum of squared probabilities.", 0, 1)
    ] = 0.7
    neighbours: Annotated[
        int, offered("Similar patents consulted in a guess", "Guesses are smoothed over them. 0 turns it off.", 0, 100)
    ] = 6
    alignment: Annotated[
        float, offered("Keep guesses spread over the categories", "Distribution alignment. 0 turns it off.", 0, 1)
    ] = 0.5
    found_examples: Annotated[
        int, offered("Examples found from keywords", "Adds up to this many LOTClass matches to a category.", 0, 1000)
    ] = 0
    finding_encoder: Annotated[
        str, offered("Language model that finds them", "An encoder with a masked-word head.")
    ] = DISTILBERT
    translation_model: Annotated[
        str, offered("Translation model for paraphrases", "From English, or T5 for German. Empty turns it off.")
    ] = ""
    return_model: Annotated[
        str, offered("Translation model back to English", "Empty uses the same model both ways.")
    ] = ""
    translated_patents: Annotated[
        int, offered("Patents to paraphrase", "At most this many: translation is slow.", 1, 100_000)
    ] = 200

    def frozen_layers(self, depth: int) -> int | None:
        """The mixing layers always train."""
        frozen = super().frozen_layers(depth)
        return None if frozen is None else min(frozen, mixing_layers(depth)[0] - 1)

    def steps_for(self, examples: int, unlabelled: int) -> int:
        """How many steps a task of this size takes."""
        steps_a_pass = max(1.0, examples / self.labelled_batch, unlabelled / self.unlabelled_batch)
        return min(self.steps, round(self.max_passes * steps_a_pass)) if self.max_passes else self.steps


def _seconds(settings: MixTextSettings, work: Workload) -> float:
    costs, guessed = Costs(settings, work), settings.unlabelled_batch * settings.use_unlabelled
    step = (settings.labelled_batch + guessed) * costs.training + guessed * costs.training / 3 + costs.step
    steps = settings.steps_for(costs.examples, (costs.patents - costs.examples) * settings.use_unlabelled)
    finding = LotClassSettings(encoder=settings.finding_encoder)
    reading = costs.reading + (masked_word_seconds(finding, work) if settings.found_examples else 0)
    translated = min(work.patents, work.tasks * settings.translated_patents) * bool(settings.translation_model)
    translating = translated * TRANSLATION_SECONDS / (10 if work.device.is_gpu else 1)
    return costs.total(reading, step * steps) + translating


MIXTEXT = Method(
    name="mixtext",
    label="MixText",
    summary="Trains a language model on a few examples a category, and on its own guesses for all the other patents.",
    advice="Run it to compare with the thesis. It ends about level with Instant, which teaches it.",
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
    trainer="mixtext.model:MixText",
    uses_torch=lambda settings: True,
    seconds=_seconds,
    encoders=lambda settings: settings.guide_encoders,
)
