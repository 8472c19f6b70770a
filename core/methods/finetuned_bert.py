"""Fine-tuned BERT (thesis, section 4.5): plain supervised training, which shows what many labels can reach."""

from dataclasses import dataclass
from typing import Annotated

from .contract import Method, Workload, offered
from .neural.costs import Costs
from .neural.settings import AS_IN_THE_THESIS, GuidedSettings, SampledTokens, TrainedShare

MOST_GUESSES = 3000  # of Instant's, the surest, so that the time does not grow with the corpus


@dataclass(frozen=True, kw_only=True)
class FinetunedBertSettings(GuidedSettings):
    """The defaults are the Quick preset."""

    trained_share: TrainedShare = 1.0
    sampled_tokens: SampledTokens = 64
    epochs: Annotated[float, offered("Passes over the examples", "Epochs. 0 gives the starting point.", 0, 100)] = 3.0
    batch_size: Annotated[int, offered("Examples in a step", "Batch size.", 1, 512)] = 32
    encoder_rate: Annotated[float, offered("Learning speed of the language model", "Its peak rate.", 0, 0.01)] = 5e-5
    word_rate: Annotated[
        float,
        offered("Learning speed of single words", "Peak rate of word embeddings. Rare terms need a high one.", 0, 0.1),
    ] = 1e-3
    head_rate: Annotated[float, offered("Learning speed of the classifier", "The head's peak rate.", 0, 1)] = 3e-4
    balance_classes: Annotated[
        bool,
        offered("Give small categories an equal chance", "Logit adjustment by each category's share of the examples."),
    ] = True


def _seconds(settings: FinetunedBertSettings, work: Workload) -> float:
    costs = Costs(settings, work)
    guessed = min(MOST_GUESSES, max(0, costs.patents - costs.examples)) * bool(settings.guide_share)
    one_pass = (costs.examples + guessed) * (costs.training + costs.step / settings.batch_size)
    return costs.total(costs.reading, settings.epochs * one_pass)


FINETUNED_BERT = Method(
    name="finetuned-bert",
    label="Fine-tuned BERT",
    summary="Trains a language model on all your labels. It shows what is possible once most patents are labelled.",
    advice="Try it with many labels and a graphics card. With a small model it ends near Instant.",
    needs=("text", "many examples"),
    presets={
        "quick": FinetunedBertSettings(),
        "thorough": FinetunedBertSettings(max_tokens=256, sampled_tokens=128, epochs=5.0),
        "thesis": FinetunedBertSettings(
            **AS_IN_THE_THESIS, epochs=5.0, encoder_rate=2e-5, word_rate=2e-5, head_rate=2e-5, balance_classes=False
        ),
    },
    trainer="neural.finetuning:FinetunedBert",
    set_trainer="neural.finetuning:FinetunedBert",
    uses_torch=lambda settings: True,
    seconds=_seconds,
    encoders=lambda settings: settings.guide_encoders,
)
