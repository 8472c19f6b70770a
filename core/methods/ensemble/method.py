"""The ensemble (thesis 4.4): several methods vote on each patent."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from ...domain.errors import InputError
from ...domain.runs import Preset
from ...features.embedding import NO_ENCODER
from ..contract import Method

Voting = Literal["soft", "hard", "weighted"]
Members = Annotated[tuple[str, ...], Meta(title="Members", description="The methods that vote.")]


@dataclass(frozen=True)
class EnsembleSettings:
    """The defaults are the Quick preset."""

    members: Members = ("instant", "mixtext", "labellr")
    voting: Annotated[
        Voting,
        Meta(
            title="Voting",
            description="Soft averages the members' probabilities, and hard counts their first choices. "
            "Weighted learns from held-back examples how far to trust each member.",
        ),
    ] = "weighted"
    member_preset: Preset = "quick"
    encoder: Annotated[
        str, Meta(title="Language model", description="For every member that reads text. Empty leaves each its own.")
    ] = ""


@dataclass(frozen=True)
class Member:
    """A method, with the settings that it has in an ensemble."""

    method: Method[Any]
    settings: object

    @property
    def uses_torch(self) -> bool:
        """Whether it needs a worker process, and so is slow to train."""
        return self.method.uses_torch(self.settings)

    @property
    def lacks_encoder(self) -> bool:
        """Whether it was told to go without a language model, and cannot."""
        return self.uses_torch and getattr(self.settings, "encoder", "") == NO_ENCODER


def members_of(settings: EnsembleSettings) -> list[Member]:
    """Each member once, set up as it would be on its own, so that a finished model can be reused."""
    from ..table import method_named  # the table lists the ensemble too

    methods = [method_named(name) for name in dict.fromkeys(settings.members)]
    if not methods or METHOD in methods:
        raise InputError("An ensemble needs other methods as its members, such as instant and labellr.")
    members = []
    for method in methods:
        takes_encoder = settings.encoder and hasattr(method.presets[settings.member_preset], "encoder")
        changes = {"encoder": settings.encoder} if takes_encoder else {}
        members.append(Member(method, method.settings(settings.member_preset, changes)))
    return members


METHOD: Method[EnsembleSettings] = Method(
    name="ensemble",
    label="Ensemble",
    summary="Lets several methods vote, and reuses those that are already trained. A member that cannot train is "
    "left out.",
    needs=("keywords or examples",),
    presets={
        "quick": EnsembleSettings(),
        "thorough": EnsembleSettings(member_preset="thorough"),
        "thesis": EnsembleSettings(("lotclass", "mixtext", "labellr"), "soft", "thesis"),
    },
    model_path="ensemble.model:Ensemble",
    uses_torch=lambda settings: any(member.uses_torch and not member.lacks_encoder for member in members_of(settings)),
)
