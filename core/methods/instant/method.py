"""Instant: linear models over fixed features, refitted while the user watches."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ...features.embedding import DEFAULT_ENCODER, NO_ENCODER, needs_torch
from ..contract import Method


@dataclass(frozen=True)
class InstantSettings:
    """Everything else adapts to the data."""

    encoder: Annotated[
        str,
        Meta(
            title="Language model",
            description="A Hugging Face name or a folder. With “none”, Instant goes by words and codes alone.",
            min_length=1,
        ),
    ] = DEFAULT_ENCODER


METHOD = Method(
    name="instant",
    label="Instant",
    summary="Sorts in seconds from keywords, examples or both. Reads text, codes, owners, inventors and citations.",
    needs=("keywords or examples",),
    presets={"quick": InstantSettings(), "thorough": InstantSettings(), "thesis": InstantSettings()},
    model_path="instant.model:InstantModel",
    uses_torch=lambda settings: settings.encoder != NO_ENCODER and needs_torch(settings.encoder),
)
