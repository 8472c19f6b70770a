"""Designing an audit: the order in which it draws families, and how many checks a wanted precision takes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..domain.arrays import Floats
from ..domain.progress import duration_in_words
from ..domain.wording import counted
from .metrics import Z_95, Estimate

# A stratum's share of the checks grows with this power of its size. At 1 small categories would stay grey, and at 0
# the large ones, which decide the overall figures, would rest on a few heavy answers.
ALLOCATION_POWER = 0.7

# An assumption, not a measurement: what it takes to read an abstract and choose its category.
SECONDS_A_PATENT = (30, 60)
WORST_VARIANCE = 0.25  # of one check, when half the model's guesses are wrong
# At this many checks, a plan trusts the audit's own variance as much as a cautious one.
STEADYING_CHECKS = 100


def stratum_codes(strata: Sequence[str]) -> NDArray[np.intp]:
    """A number for each family's stratum."""
    return np.unique(strata, return_inverse=True)[1]


def draw_rates(strata: NDArray[np.intp]) -> Floats:
    """Each family's relative chance of being drawn."""
    return np.asarray(np.bincount(strata)[strata] ** (ALLOCATION_POWER - 1))


def draw_order(strata: NDArray[np.intp], random: np.random.Generator) -> NDArray[np.intp]:
    """Order sampling (Ohlsson 1998). A stratum's turns are evenly spaced, so it gets its share at any length."""
    sizes = np.bincount(strata)
    shuffled = np.argsort(strata + random.random(len(strata)))
    rank = np.empty(len(strata))
    rank[shuffled] = np.arange(len(strata)) - np.repeat(sizes.cumsum() - sizes, sizes)
    uniform = (rank + random.random(len(sizes))[strata]) / sizes[strata]
    return np.argsort(uniform / draw_rates(strata))


def reading_time(patents: int) -> str:
    """`50 min to 2 h`."""
    quick, slow = (duration_in_words(patents * seconds) for seconds in SECONDS_A_PATENT)
    return f"about {quick}" if quick == slow else f"{quick} to {slow}"


def margin_of(estimate: Estimate) -> float:
    """Half the width of an interval."""
    return (estimate.high - estimate.low) / 2


def unsure_margin(unsure_share: float) -> float:
    """The part of the margin on accuracy that Unsure answers make, and that more checks do not narrow."""
    return unsure_share / 2


def expected_margin(checks: int, frame: int, variance: float = WORST_VARIANCE) -> float:
    """The margin on accuracy that an audit gives, where one check has this variance."""
    return Z_95 * math.sqrt(variance * max(0, 1 / checks - 1 / frame))


def planning_variance(accuracy: Estimate, checks: int, frame: int, unsure_share: float = 0) -> float:
    """The variance of one check. What few checks show swings widely, so it leans on the worst plausible accuracy."""
    nearest_half = min(max(0.5, accuracy.low), accuracy.high)
    cautious = nearest_half * (1 - nearest_half)
    if checks >= frame:
        return cautious
    seen = (max(0, margin_of(accuracy) - unsure_margin(unsure_share)) / expected_margin(checks, frame, 1)) ** 2
    return (checks * seen + STEADYING_CHECKS * cautious) / (checks + STEADYING_CHECKS)


def checks_to_plan(wanted_margin: float, variance: float, done: int, frame: int) -> int:
    """How many checks in all to plan for a margin that `done` have not reached, in round tens."""
    needed = max(done + 1, checks_needed(wanted_margin, expected_margin(1, frame, variance), 1, frame))
    return min(frame, 10 * math.ceil(needed / 10))


def plan_in_words(needed: int, done: int, drawn: int) -> str:
    """What is left of `needed` checks, and how much of that is drawn already."""
    left = needed - done
    checks = f"{counted(left, 'more check')}, {needed:,} in all" if done else counted(left, "check")
    plan = f"That takes about {checks}: {reading_time(left)}."
    if drawn >= needed:
        return f"{plan} Enough are drawn already."
    return f"{plan} Already drawn and waiting: {drawn - done:,}." if drawn > done else plan


def checks_needed(wanted_margin: float, margin: float, checks: int, frame: int) -> int:
    """How many checks in all give the wanted margin, when `checks` of the `frame` families gave `margin`."""
    if margin <= wanted_margin or checks >= frame:
        return checks
    # The variance is proportional to 1/checks - 1/frame.
    return math.ceil(1 / (1 / frame + (1 / checks - 1 / frame) * (wanted_margin / margin) ** 2))
