"""F1, precision, recall and accuracy, with 95% intervals, from counts that may be weighted.

An Unsure answer enters no value. It widens the interval, from the case that is worst for the model to the best.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..domain.arrays import Flags, Floats
from ..domain.labels import UNSURE

Z_95 = 1.959964
# Macro F1 is shown once every class has an answer, or there are this many answers for each class.
LEAST_ANSWERS_A_CLASS = 3
Codes = NDArray[np.intp]
Names = NDArray[np.object_]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def percent_range(self) -> str:
        """`63% to 76%`."""
        return f"{self.low:.0%} to {self.high:.0%}"

    def widened(self, worst: "Estimate", best: "Estimate") -> "Estimate":
        """This value, with an interval that reaches those of the worst and the best case."""
        return Estimate(self.value, min(self.low, worst.low), max(self.high, best.high))


@dataclass(frozen=True)
class ClassScore:
    """How well one class is found. `support` counts the scored families that truly belong to it."""

    f1: Estimate
    precision: float
    recall: float
    support: int


@dataclass(frozen=True)
class ChoiceScore:
    """How well one choice among classes is made. Macro F1 averages over the classes that have support."""

    macro_f1: Estimate
    micro_f1: Estimate  # the share that is right
    classes: dict[str, ClassScore]
    confusion: dict[str, dict[str, int]]  # true class, then predicted class
    support: int
    unchecked: int = 0  # classes without support

    @property
    def macro_withheld(self) -> str:
        """What to say in place of macro F1; empty if it can be shown."""
        return too_few_classes(len(self.classes), len(self.classes) + self.unchecked, self.support)


def too_few_classes(answered: int, classes: int, answers: int) -> str:
    """Why a mean over the classes would say little; empty if it would not.

    Those that a small sample misses are mostly the ones that the model gets wrong, so the mean of the rest flatters it.
    """
    if answered >= classes or answers >= LEAST_ANSWERS_A_CLASS * classes:
        return ""
    return f"only {answered:,} of {classes:,} categories scored"


def wilson(share: float, count: float) -> Estimate:
    """Wilson's interval for a share of `count` trials."""
    if count <= 0:
        return Estimate(share, 0.0, 1.0)
    pull = Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half_width = math.sqrt(pull * max(0.0, share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - half_width)), min(1.0, max(share, centre + half_width)))


def effective_count(weights: Floats) -> float:
    """Kish's effective sample size: how many equally weighted cases would tell as much."""
    return _ratio(weights.sum() ** 2, (weights**2).sum())


def share_right(right: Flags, weights: Floats, unsure: Flags) -> Estimate:
    """The weighted share that is right. Where an answer is `unsure`, `right` says whether it could be."""

    def share(flags: Flags, among: Floats) -> Estimate:
        return wilson(_ratio(among[flags].sum(), among.sum()), effective_count(among))

    return share(right[~unsure], weights[~unsure]).widened(share(right & ~unsure, weights), share(right, weights))


def score_class(belongs: Flags, predicted: Flags, weights: Floats, unsure: Flags | None = None) -> ClassScore:
    """Score one yes-or-no question."""
    if unsure is not None and unsure.any():
        found = score_class(belongs[~unsure], predicted[~unsure], weights[~unsure])
        worst, best = (score_class(np.where(unsure, c, belongs), predicted, weights) for c in (~predicted, predicted))
        return replace(found, f1=found.f1.widened(worst.f1, best.f1))
    hits, involved = weights[belongs & predicted].sum(), weights[belongs | predicted]
    # F1 = 2J / (1 + J), and the Jaccard index J is a plain share, which has a sound interval.
    jaccard = wilson(_ratio(hits, involved.sum()), effective_count(involved))
    return ClassScore(
        f1=Estimate(*(2 * share / (1 + share) for share in (jaccard.value, jaccard.low, jaccard.high))),
        precision=_ratio(hits, weights[predicted].sum()),
        recall=_ratio(hits, weights[belongs].sum()),
        support=int(belongs.sum()),
    )


def score_choice(
    truth: Sequence[str], predicted: Sequence[str], weights: Floats, options: Collection[str] = ()
) -> ChoiceScore:
    """Score a choice of one class for each case. There must be at least one whose truth is not `UNSURE`.

    `options` are all the classes, by default those that occur. A prediction that is none of them is just a miss.
    """
    if UNSURE in truth:
        return _score_with_unsure(np.array(truth, object), np.array(predicted, object), weights, options)
    names, codes = np.unique([*truth, *predicted], return_inverse=True)
    true, guess = codes[: len(truth)], codes[len(truth) :]
    classes = {str(names[code]): score_class(true == code, guess == code, weights) for code in np.unique(true)}
    macro = float(np.mean([score.f1.value for score in classes.values()]))

    cells, counts = np.unique(np.c_[true, guess], axis=0, return_counts=True)
    confusion: dict[str, dict[str, int]] = {name: {} for name in classes}
    for (row, column), count in zip(cells, counts, strict=True):
        confusion[str(names[row])][str(names[column])] = int(count)
    all_classes = {*classes, *(options or predicted)}
    low, high = _macro_f1_interval(true, guess, weights, np.isin(names, list(all_classes)))
    return ChoiceScore(
        macro_f1=Estimate(macro, min(low, macro), max(high, macro)),
        micro_f1=wilson(float(np.average(true == guess, weights=weights)), effective_count(weights)),
        classes=classes,
        confusion=confusion,
        support=len(truth),
        unchecked=len(all_classes) - len(classes),
    )


def calibration_error(confidence: Floats, right: Flags, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy over equal-width bins."""
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, confidence - right)).sum() / len(confidence))


def _score_with_unsure(true: Names, guess: Names, weights: Floats, options: Collection[str]) -> ChoiceScore:
    unsure = true == UNSURE
    found = score_choice(true[~unsure].tolist(), guess[~unsure].tolist(), weights[~unsure], options)
    classes = sorted({*found.classes, *(options or guess)})
    at_best = np.where(unsure, guess, true)
    possible = np.isin(at_best, classes)  # a prediction that is no class is wrong whatever the answer
    worst = score_choice(_least_favourable(true, guess, weights, classes), guess.tolist(), weights, options)
    best = score_choice(at_best[possible].tolist(), guess[possible].tolist(), weights[possible], options)
    return replace(
        found,
        macro_f1=found.macro_f1.widened(worst.macro_f1, best.macro_f1),
        micro_f1=share_right(possible & (at_best == guess), weights, unsure),
        classes={name: score_class(true == name, guess == name, weights, unsure) for name in found.classes},
    )


def _least_favourable(true: Names, guess: Names, weights: Floats, classes: Sequence[str]) -> list[str]:
    """The answers, with each Unsure one in turn made the wrong class that lowers macro F1 most."""
    names = np.array([*classes, "another class"] if len(classes) < 2 else classes, object)
    belongs, named = true == names[:, None], guess == names[:, None]
    hits, mass, counted = (belongs & named) @ weights, belongs @ weights + named @ weights, belongs.any(axis=1)
    answers: list[str] = true.tolist()
    for case in sorted(np.flatnonzero(true == UNSURE), key=lambda case: -weights[case]):
        f1 = np.divide(2 * hits, mass, out=np.zeros(len(names)), where=mass > 0)
        means = (f1.sum() - f1 + 2 * hits / (mass + weights[case])) / (counted.sum() + ~counted)
        chosen = np.where(named[:, case], np.inf, means).argmin()
        answers[case], counted[chosen] = names[chosen], True
        mass[chosen] += weights[case]
    return answers


def _macro_f1_interval(true: Codes, guess: Codes, weights: Floats, is_class: Flags) -> tuple[float, float]:
    """Wilson's interval, at the number of trials that the mean over the classes is worth.

    A class that was predicted but has no answer scores 0. Leaving it out makes the mean too high, and counting
    it makes the mean too low, by about as much. So it counts half at the low end. It may be empty, so not at the high.
    """
    both, twice = np.r_[true, guess], np.r_[weights, weights]
    mass, squared_mass = np.bincount(both, twice), np.bincount(both, twice**2)
    # The jackknife sees no risk in a class without an error. This count does: it uses only the size of each class.
    answered = np.unique(true)
    balanced = _ratio(len(answered) ** 2, (2 * squared_mass[answered] / mass[answered] ** 2).sum())

    def interval(unanswered_counts: Floats) -> Estimate:
        mean, variance = _jackknifed_mean_f1(true, guess, weights, unanswered_counts)
        return wilson(mean, min(balanced, mean * (1 - mean) / variance) if variance > 1e-12 else balanced)

    return interval(np.where(is_class, 0.5, 0)).low, interval(np.zeros(len(is_class))).high


def _jackknifed_mean_f1(true: Codes, guess: Codes, weights: Floats, unanswered_counts: Floats) -> tuple[float, float]:
    """The mean F1 and its variance. A class that is only predicted counts for as much as `unanswered_counts` says."""
    size, right = len(unanswered_counts), true == guess

    def terms(at: Codes, hits: Floats, mass: Floats, belong: Floats, named: Floats) -> Floats:
        """What classes with these tallies add to the mean's numerator and to its denominator."""
        f1 = np.divide(2 * hits, mass, out=np.zeros(len(at)), where=belong > 0)
        return np.array([f1, np.where(belong > 0, 1, unanswered_counts[at] * (named > 0))])

    ones = np.ones(len(true))
    to_true = np.array([weights * right, weights * (1 + right), ones, ones + right])
    to_guess = np.array([0 * ones, weights, 0 * ones, ones]) * ~right
    sides = ((true, to_true), (guess, to_guess))
    tallies = np.sum([[np.bincount(at, row, size) for row in added] for at, added in sides], axis=0)
    whole = terms(np.arange(size), *tallies)
    total, count = whole.sum(axis=1)
    # Leaving a case out changes only its true and its predicted class.
    changes = np.sum([terms(at, *(tallies[:, at] - added)) - whole[:, at] for at, added in sides], axis=0)
    without_each = (total + changes[0]) / np.maximum(count + changes[1], 1)
    return float(total / count), float((len(true) - 1) * without_each.var())


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
