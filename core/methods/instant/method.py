"""Instant: linear models over fixed features, refitted while the user watches."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from ...features.embedding import AUTOMATIC, NO_ENCODER, needs_torch
from ..contract import Method, Workload, in_every_preset, offered

EMBEDDED_A_SECOND = 150
ENOUGH_LABELS = 20  # to set the cut of a lone category
_ENCODER_HELP = (
    "Automatic suits the patents' languages. You can also give a Hugging Face name or a folder. "
    "With “none”, Instant goes by words and codes alone."
)


@dataclass(frozen=True)
class InstantSettings:
    """The one setting. Everything else adapts to the data."""

    encoder: Annotated[str, offered("Language model", _ENCODER_HELP), Meta(min_length=1)] = AUTOMATIC


def _seconds(settings: InstantSettings, work: Workload) -> float:
    return work.counting_seconds + (0 if settings.encoder == NO_ENCODER else work.patents / EMBEDDED_A_SECOND)


INSTANT = Method(
    name="instant",
    label="Instant",
    summary="Sorts in seconds from keywords, examples or both. Reads text, codes, owners, inventors and citations.",
    advice="Start here. On our benchmarks no other method is clearly more accurate.",
    needs=("keywords or examples",),
    presets=in_every_preset(InstantSettings()),
    trainer="instant.model:InstantModel",
    set_trainer="instant.set_model:InstantSetModel",
    uses_torch=lambda settings: needs_torch(settings.encoder),
    seconds=_seconds,
    encoders=lambda settings: {settings.encoder} - {NO_ENCODER},
    calibrated=True,
)
