"""A tab shows what was stored when it last drew its page. Another tab may have changed that since."""

from typing import TypeVar

from ..errors import InputError

T = TypeVar("T")
Typed = str | tuple[str, ...]


def refuse_stale(what: str, shown: T, typed: T, present: T, typed_in_words: str = "") -> None:
    """Refuse to replace a value that the user has not seen. The message gives back what they entered."""
    if present not in (shown, typed):
        text = typed_in_words or ("; ".join(typed) if isinstance(typed, tuple) else typed)
        raise InputError(f"Another tab has just changed the {what}, so this was not saved: “{text}”")
