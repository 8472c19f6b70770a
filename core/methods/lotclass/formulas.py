"""LOTClass's mathematics."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch import Tensor

WordIds = NDArray[np.integer]


def is_content_word(token: str) -> bool:
    """Alphabetic, which rules out `##` pieces, and neither a single letter nor a stop word."""
    return token.isalpha() and len(token) > 1 and token.lower() not in ENGLISH_STOP_WORDS


def most_predicted(replacements: Sequence[WordIds], size: int, *, equal_weight: bool) -> list[int]:
    """The words most often among the replacements of a class's keywords, given one table of uses a keyword.

    Each appearance counts 1, whatever its rank. With `equal_weight`, it counts 1 divided by the keyword's uses.
    """
    votes: dict[int, float] = {}
    for uses in replacements:
        for word, count in Counter(uses.T.ravel().tolist()).items():  # rank by rank, which settles ties
            votes[word] = votes.get(word, 0) + (count / len(uses) if equal_weight else count)
    return sorted(votes, key=votes.__getitem__, reverse=True)[:size]


def filter_vocabularies(candidates: Sequence[Sequence[str]], keywords: Sequence[Collection[str]]) -> list[list[str]]:
    """Keep the content words that only one class has, and each class's own keywords. Nothing is refilled."""
    owners = Counter(word for words in candidates for word in words)
    return [
        [word for word in words if word in own or (owners[word] == 1 and is_content_word(word))]
        for words, own in zip(candidates, keywords, strict=True)
    ]


def overlaps(replacements: WordIds, vocabulary: WordIds) -> NDArray[np.intp]:
    """For each position, how many of its replacements are in a category vocabulary."""
    counts: NDArray[np.intp] = np.isin(replacements, vocabulary, kind="table").sum(axis=1)
    return counts


def relaxed_threshold(best_overlaps: NDArray[np.intp], threshold: int, wanted: int, floor: int) -> int:
    """The highest threshold, down to a floor, that the best overlap of `wanted` patents exceeds."""
    while threshold > floor and np.sum(best_overlaps > threshold) < wanted:
        threshold -= 1
    return threshold


def lead_over_others(counts: Mapping[int, int]) -> dict[int, int]:
    """For each class that a patent matches, its matches less those of the best other class."""
    return {
        column: count - max((other for rival, other in counts.items() if rival != column), default=0)
        for column, count in counts.items()
    }


def self_training_targets(probabilities: Tensor, class_sizes: Tensor) -> Tensor:
    """Square each probability, divide it by its class's total, and renormalise each row.

    The division pulls the classes towards the given relative sizes, which in the paper are equal.
    """
    weights = class_sizes * probabilities.square() / probabilities.sum(dim=0).clamp_min(1e-12)
    return weights / weights.sum(dim=1, keepdim=True)
