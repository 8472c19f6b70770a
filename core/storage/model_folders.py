"""The names of the model folders that no run owns, and encoders that are a tagger's folder."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from .project import Project

TAGGER_PREFIX = "tagger-"
DRAWINGS_PREFIX = "drawings-"


def tagger_behind(encoder: object) -> str | None:
    """The tagger's name, if an encoder is the path of a tagger's folder in any project."""
    path = PureWindowsPath(str(encoder))  # which splits on either slash
    return path.name if path.parent.name == "models" and path.name.startswith(TAGGER_PREFIX) else None


def relocated(settings: Mapping[str, Any], project: Project) -> dict[str, Any]:
    """The settings, with the path of an encoder that is one of this project's taggers brought up to date."""
    name = tagger_behind(settings.get("encoder"))
    if name and (folder := project.models_folder / name).is_dir():
        return {**settings, "encoder": str(folder)}
    return dict(settings)


def encoder_in_words(encoder: str) -> str:
    """An encoder's name, without the path of a tagger's folder, which means nothing to a reader."""
    if encoder == "auto":
        return "Automatic"
    return "BERT tuned by a code tagger" if tagger_behind(encoder) else encoder
