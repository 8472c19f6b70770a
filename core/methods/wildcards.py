"""Keywords as a regular expression, with the wildcards that people bring from patent databases."""

import re
import unicodedata

from .terms import comparable

# With fewer letters a star is part of a name, as in "A* search", or would match nearly every patent.
LEAST_LETTERS = 3
# Each further one multiplies the time that a long word can take.
MOST_WILDCARDS = 3
_LONGEST_FILLING = 20

_WILDCARD = re.compile(r"(\$\d|[*$][*?]*|\?+)")
_WORD = re.compile(r"((?:[^\W_]|[*?$])+)")


def has_wildcard(keyword: str) -> bool:
    """Whether a keyword stands for several spellings."""
    return any(map(_is_wild, _pieces(keyword)))


def has_idle_wildcard(keyword: str) -> bool:
    """Whether a keyword has a wildcard sign that is read as punctuation."""
    return any(_WILDCARD.search(piece) and not _is_wild(piece) for piece in _pieces(keyword))


def pattern_of(keyword: str) -> re.Pattern[str]:
    """Finds a keyword in a `comparable` text. Its one group is the spelling that was found."""
    words = (_wild_word(piece) if _is_wild(piece) else _plain(piece) for piece in _pieces(keyword))
    return re.compile(f" ({' '.join(filter(None, words))})(?= )")


def _pieces(keyword: str) -> list[str]:
    return _WORD.split(unicodedata.normalize("NFKC", keyword).lower())


def _is_wild(piece: str) -> bool:
    letters, wildcards = _WILDCARD.subn("", piece)
    return len(letters) >= LEAST_LETTERS and letters.isalnum() and 0 < wildcards <= MOST_WILDCARDS


def _plain(piece: str) -> str:
    return re.escape(comparable(piece).strip())


def _wild_word(word: str) -> str:
    filled = "".join(
        rf"\w{{0,{_room(part)}}}" if _WILDCARD.fullmatch(part) else re.escape(part) for part in _WILDCARD.split(word)
    )
    # Texts are in the singular, where "physics*" must find "physic", and "assembli*" "assembly".
    letters = _WILDCARD.sub("", word)
    return f"(?:{filled}|{_plain(letters)}|{_plain(f'{letters}es')})" if word[-1] in "*$" else filled


def _room(wildcard: str) -> int:
    if wildcard[-1].isdigit():
        return int(wildcard[-1])
    return len(wildcard) if wildcard[0] == "?" else _LONGEST_FILLING
