"""The default tagger: kernel ridge regression on meaning, words and owners, and a second look at its best codes."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ....features.embedding import DEFAULT_ENCODER, NO_ENCODER, needs_torch
from ..contract import ModelKind


@dataclass(frozen=True)
class FastSettings:
    """With the encoder “none”, it goes by words alone."""

    encoder: Annotated[str, Meta(min_length=1)] = DEFAULT_ENCODER
    # The most patents that are compared all with all. Memory grows with its square.
    district_size: Annotated[int, Meta(ge=10, le=20_000)] = 6000


KIND = ModelKind(
    name="fast",
    label="Fast",
    summary="Compares meaning, words and owners. The best choice for most work, and ready in a minute or two.",
    defaults=FastSettings(),
    model_path="fast.model:FastModel",
    scores_with_torch=lambda settings: settings.encoder != NO_ENCODER and needs_torch(settings.encoder),
)
