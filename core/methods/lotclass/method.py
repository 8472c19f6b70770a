"""LOTClass (Meng and others, 2020; thesis, section 4.1): learning from keywords alone."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from ...domain.pretrained import DISTILBERT
from ..contract import Method, Workload, offered
from ..neural.costs import BRANCHING, Costs
from ..neural.settings import AS_IN_THE_THESIS, GuidedSettings, MaxTokens, TrainedShare

SMALLEST_BATCH = 4
MASKED_WORD_OPERATIONS = 2 * 30_000  # for each tested token and each unit of width
_ADAPT_HELP = (
    "Give each keyword equal weight, enlarge a parent's vocabulary, and relax the thresholds "
    "of categories with few matches. The run records what changed."
)
_USES_HELP = "Each use is masked in turn. 0 studies all, in their whole texts."
_POOLING_HELP = "The mean of its tokens, or the [CLS] token as in the paper."


@dataclass(frozen=True, kw_only=True)
class LotClassSettings(GuidedSettings):
    """The defaults are the Quick preset."""

    encoder: Annotated[
        str, offered("Language model", "A BERT with a masked-word head: its Hugging Face name, or a folder.")
    ] = DISTILBERT
    max_tokens: MaxTokens = 128
    trained_share: TrainedShare = 0.15
    vocabulary_size: Annotated[int, offered("Related words for a category", "Vocabulary size.", 1, 5000)] = 100
    match_threshold: Annotated[
        int, offered("Strictness of a match", "More than this many of a word's 50 replacements must be related.", 0, 49)
    ] = 20
    adapt: Annotated[bool, offered("Adapt to a small set of patents", _ADAPT_HELP)] = True
    keywords_match: Annotated[
        bool, offered("Keywords always count as matches", "Needed for terms that the language model does not know.")
    ] = True
    one_class_each: Annotated[
        bool, offered("One category for each matched patent", "The one with most matches. Otherwise, all of them.")
    ] = True
    content_words_only: Annotated[
        bool, offered("Skip filler words", "Test only whole words that are not stop words. Twice as fast.")
    ] = True
    masked_per_keyword: Annotated[int, offered("Uses of a phrase to study", _USES_HELP, 0, 10_000)] = 12
    matches_per_class: Annotated[
        int, offered("Matched patents to train on", "The best of each category. 0 takes all.", 0, 100_000)
    ] = 48
    epochs: Annotated[float, offered("Passes over the matches", "Epochs of masked category prediction.", 0, 100)] = 2.0
    encoder_rate: Annotated[float, offered("Learning speed on the matches", "Peak learning rate.", 0, 0.01)] = 1e-5
    head_rate: Annotated[float, offered("Learning speed of the classifier", "The head's peak rate.", 0, 1)] = 1e-3
    self_training_epochs: Annotated[
        float, offered("Passes over all the patents", "Epochs of self-training.", 0, 100)
    ] = 0.25
    self_training_rate: Annotated[
        float, offered("Learning speed on all the patents", "Peak learning rate.", 0, 0.01)
    ] = 1e-5
    equal_classes: Annotated[
        bool, offered("Expect categories of equal size", "As in the paper. Otherwise sizes follow the matches.")
    ] = False
    batch_size: Annotated[int, offered("Patents in a step", "Batch size. A small task takes fewer.", 1, 512)] = 32
    min_steps: Annotated[int, offered("Fewest training steps", "Of each stage that is not turned off.", 1, 10_000)] = 12
    pooling: Annotated[Literal["mean", "first token"], offered("How a whole text is read", _POOLING_HELP)] = "mean"

    def schedule(self, patents: int, epochs: float) -> tuple[int, int]:
        """A stage's batch size and steps. Few patents get smaller batches, and then more passes."""
        seen = patents * epochs
        batch = min(self.batch_size, patents, max(SMALLEST_BATCH, int(seen / self.min_steps)))
        return batch, max(self.min_steps, math.ceil(seen / batch)) if epochs else 0


def masked_word_seconds(settings: LotClassSettings, work: Workload) -> float:
    """Roughly how long the masked-word pass takes for one patent."""
    costs, tested = Costs(settings, work), 0.5 if settings.content_words_only else 1
    return costs.frozen + costs.predicting + tested * MASKED_WORD_OPERATIONS * costs.operation


def _seconds(settings: LotClassSettings, work: Workload) -> float:
    costs, classes = Costs(settings, work), BRANCHING if work.tasks > 1 else BRANCHING**2
    matched = min(costs.patents, classes * settings.matches_per_class or costs.patents)
    on_matches = matched * (costs.frozen + settings.epochs * costs.training_whole)
    size, steps = settings.schedule(costs.patents, settings.self_training_epochs)
    self_training = steps * (size * (costs.predicting + costs.training) + costs.step)
    return costs.total(masked_word_seconds(settings, work), on_matches + self_training)


LOTCLASS = Method(
    name="lotclass",
    label="LOTClass",
    summary="Needs no labels. A language model finds words related to your keywords, and learns from their patents.",
    advice="Run it for its related words, which can become keywords. It sorts no better than Instant.",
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
    trainer="lotclass.model:LotClass",
    uses_torch=lambda settings: True,
    seconds=_seconds,
    encoders=lambda settings: settings.guide_encoders,
)
