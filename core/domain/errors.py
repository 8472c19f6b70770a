"""Failures that a user can act on. Their messages are shown as they are."""

from typing import TypeVar

T = TypeVar("T")
Typed = str | tuple[str, ...]


class GroveError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class InputError(GroveError):
    """A file, a value or a choice that cannot be used."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


class EncoderUnavailable(GroveError):
    """A pretrained model could not be downloaded or loaded. Instant can go on without one."""


def refuse_stale(what: str, shown: T, typed: T, present: T, typed_in_words: str = "") -> None:
    """Refuse to replace a value that the user has not seen. The message gives back what they entered."""
    if present not in (shown, typed):
        text = typed_in_words or ("; ".join(typed) if isinstance(typed, tuple) else typed)
        raise InputError(f"Another tab has just changed the {what}, so this was not saved: “{text}”")
