"""Whether two sets of predictions differ in F1 by more than chance, judged on the same known answers.

This is the paired approximate randomisation test (Yeh, COLING 2000). If neither set is better, it should not matter
which of the two made each prediction, so they are swapped at random to see what differences chance alone gives.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..domain.arrays import Floats

SWAPS = 1_999
FALSE_ALARM_RATE = 0.05
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Difference:
    """One score before and after. Chance alone gives a change larger than `margin` in one case of twenty."""

    before: float
    after: float
    margin: float
    support: int

    @property
    def change(self) -> float:
        """Above zero if the later predictions score higher."""
        return self.after - self.before

    @property
    def clear(self) -> bool:
        """Whether the change is more than chance."""
        return abs(self.change) > self.margin + _ROUNDING

    @property
    def at_margin(self) -> bool:
        """Whether the change is just what chance gives, as it is when the two differ on only a few answers."""
        return bool(self.margin) and abs(abs(self.change) - self.margin) <= _ROUNDING


@dataclass(frozen=True)
class PairedScores:
    """Macro F1 averages over the classes that have a known answer, as it does for a single run."""

    macro_f1: Difference
    accuracy: Difference
    groups: dict[str, Difference]  # the F1 of "belongs to one of this group's classes"


def paired_scores(
    truth: Sequence[str],
    before: Sequence[str],
    after: Sequence[str],
    weights: Floats,
    groups: Mapping[str, Collection[str]],
) -> PairedScores:
    """Score both sets of predictions, and test each difference. There must be at least one answer."""
    names, codes = np.unique([*truth, *before, *after], return_inverse=True)
    # Cases that are alike in every way are swapped together, which keeps the work small for any number of answers.
    cases, counts = np.unique(np.c_[codes.reshape(3, -1).T, weights], axis=0, return_counts=True)
    (true, first, second), weight = cases[:, :3].T.astype(np.intp), cases[:, 3]
    differ = first != second
    swapped = np.random.default_rng(0).binomial(counts[differ], 0.5, (SWAPS + 1, differ.sum())) * weight[differ]
    swapped[0] = 0  # the first row is what was observed

    def totals(of_first: Floats, of_second: Floats) -> Floats:
        """Weighted sums for both sides, under every swap."""
        traded = swapped @ (of_second - of_first)[differ]
        return np.stack([(counts * weight) @ of_first + traded, (counts * weight) @ of_second - traded])

    classes = [[name] for name in names[np.unique(true)]]
    holds = np.array([np.isin(names, list(group)) for group in (*classes, *groups.values())], float).T
    hits = totals(holds[true] * holds[first], holds[true] * holds[second])
    involved = totals(holds[true] + holds[first], holds[true] + holds[second])
    f1 = np.divide(2 * hits, involved, out=np.zeros_like(hits), where=involved > _ROUNDING)
    right = totals(1.0 * (true == first), 1.0 * (true == second)) / weights.sum()
    support = counts @ holds[true]
    return PairedScores(
        macro_f1=_difference(f1[..., : len(classes)].mean(axis=-1), len(truth)),
        accuracy=_difference(right, len(truth)),
        groups={name: _difference(f1[..., n], int(support[n])) for n, name in enumerate(groups, len(classes))},
    )


def _difference(scores: Floats, support: int) -> Difference:
    before, after = scores
    margin = np.quantile(np.abs(after - before), 1 - FALSE_ALARM_RATE, method="inverted_cdf")
    return Difference(float(before[0]), float(after[0]), float(margin), support)
