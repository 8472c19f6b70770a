"""Fine-tuned BERT (thesis, section 4.5): plain supervised training, which shows what many labels can reach."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ..contract import Method
from ..neural.settings import AS_IN_THE_THESIS, EncoderSettings, SampledTokens, TrainedShare


@dataclass(frozen=True, kw_only=True)
class FinetunedBertSettings(EncoderSettings):
    """The defaults are the Quick preset."""

    trained_share: TrainedShare = 1.0
    sampled_tokens: SampledTokens = 64
    epochs: Annotated[
        float,
        Meta(title="Passes over the examples", description="Epochs. 0 gives the starting point.", ge=0, le=100),
    ] = 3.0
    batch_size: Annotated[int, Meta(title="Examples in a step", description="Batch size.", ge=1, le=512)] = 32
    encoder_rate: Annotated[
        float, Meta(title="Learning speed of the language model", description="Peak learning rate.", ge=0, le=0.01)
    ] = 5e-5
    word_rate: Annotated[
        float,
        Meta(
            title="Learning speed of single words",
            description="Peak learning rate of the word embeddings, where the whole model learns. "
            "A technical term turns up in few steps, so it needs large ones.",
            ge=0,
            le=0.1,
        ),
    ] = 1e-3
    head_rate: Annotated[
        float, Meta(title="Learning speed of the classifier", description="Peak learning rate of the head.", ge=0, le=1)
    ] = 3e-4
    balance_classes: Annotated[
        bool,
        Meta(
            title="Give small classes an equal chance",
            description="Logit adjustment: the classes' shares are added in training and left out in sorting.",
        ),
    ] = True


METHOD = Method(
    name="finetuned-bert",
    label="Fine-tuned BERT",
    summary="Trains a language model on all your labels. It shows what is possible once most patents are labelled.",
    needs=("text", "many examples"),
    presets={
        "quick": FinetunedBertSettings(),
        "thorough": FinetunedBertSettings(max_tokens=256, sampled_tokens=128, epochs=5.0),
        "thesis": FinetunedBertSettings(
            **AS_IN_THE_THESIS,
            epochs=5.0,
            encoder_rate=2e-5,
            word_rate=2e-5,
            head_rate=2e-5,
            balance_classes=False,
        ),
    },
    model_path="finetuned_bert.model:FinetunedBert",
    uses_torch=lambda settings: True,
)
