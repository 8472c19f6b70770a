"""The slides' model: a BERT-like encoder, fine-tuned with one logistic output a code."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ...neural.settings import EncoderSettings, SampledTokens, TrainedShare
from ..contract import ModelKind


@dataclass(frozen=True, kw_only=True)
class BertSettings(EncoderSettings):
    """The defaults follow the Quick preset of the method Fine-tuned BERT."""

    trained_share: TrainedShare = 1.0
    sampled_tokens: SampledTokens = 64
    epochs: Annotated[float, Meta(ge=0, le=100)] = 3.0
    batch_size: Annotated[int, Meta(ge=1, le=512)] = 32
    encoder_rate: Annotated[float, Meta(ge=0, le=0.01)] = 5e-5
    word_rate: Annotated[float, Meta(ge=0, le=0.1)] = 1e-3
    head_rate: Annotated[float, Meta(ge=0, le=1)] = 1e-3


KIND = ModelKind(
    name="bert",
    label="Fine-tuned BERT",
    summary="Trains the language model itself, which takes minutes to hours. MixText and fine-tuned BERT can start "
    "from the result.",
    defaults=BertSettings(),
    model_path="bert.model:BertModel",
    scores_with_torch=lambda settings: True,
    trains_encoder=True,
)
