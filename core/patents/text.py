"""What a patent's text is worth to methods that read English."""

import re
from functools import cache, lru_cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

# What databases write where they have no abstract, and the one claim that every US design has.
_STOCK_PHRASE = re.compile(
    r"\W*(?:n/?a|none|null|nan)?\W*$"
    r"|.{0,40}\b(?:abstract (?:is |text )?(?:not |un)available|no abstract|without (?:an )?abstract|ornamental design)",
    re.IGNORECASE,
)
_LONGEST_STOCK_PHRASE = 300
_SAMPLE_LENGTH = 120
# The languages of the larger patent offices. Near relatives, such as Ukrainian, would split their probability.
_LANGUAGES = "en zh ja ko de fr es pt it nl sv da fi pl cs hu tr ru el ar he th vi"
# A short English title of borrowed words, such as “Pizza cutter”, comes close to this for another language.
_LEAST_PROBABILITY = 0.9


def is_placeholder(text: str) -> bool:
    """Whether a text is empty, or a stock phrase that says nothing of the invention."""
    return len(text) <= _LONGEST_STOCK_PHRASE and bool(_STOCK_PHRASE.match(text))


def is_foreign(text: str) -> bool:
    """Whether the start of a text is clearly in another language than English."""
    return _is_foreign(text[:_SAMPLE_LENGTH].lower())


@lru_cache(maxsize=2**17)  # pages ask about every patent each time they are drawn
def _is_foreign(sample: str) -> bool:
    language, probability = _identifier().classify(sample)
    return bool(language != "en" and probability >= _LEAST_PROBABILITY)


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier
