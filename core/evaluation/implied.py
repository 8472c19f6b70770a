"""Each node's F1 as a calibrated model's probabilities imply it, moved by whatever answers there are.

A node's probabilities may be off by two unknown shifts of their log-odds: one for the families that the model puts in
it, and one for the rest. Each pair of shifts implies an F1. Bayes' rule weighs the pairs, on a grid.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, product

import numpy as np
from scipy.special import expit, log_expit, ndtri, softmax

from ..domain.arrays import Flags, Floats, Probabilities, Rows
from ..domain.labels import Label
from ..domain.predictions import Predictions
from ..domain.tree import ROOT
from .estimates import Estimate
from .scored import ScoredFamilies
from .ticks import answered, membership

# All constants are in log-odds, and were chosen on training patents (`benchmarks/estimated_f1.py --development`).
# The probabilities understate how much categories differ, so they are first stretched. A parent's are
# stretched more, because mistakes stay within a branch more often than the model expects.
LEAF_STRETCH, PARENT_STRETCH, LIFT = 1.15, 1.5, 0.15
# The AI reader's answers make them more confident by themselves, so these apply once a share has been read.
AFTER_READING, SHARE_READ = (1.0, 1.4, 0.0), 0.05
# How far one node's two shifts stray. They go together, because a category can be larger or smaller than it seems.
INSIDE_SPREAD, OUTSIDE_SPREAD, CORRELATION = 0.85, 0.7, 0.5
SHARED_SPREAD = 0.12  # of the overconfidence that all nodes have in common
# A node is misread if its keywords mean something else, so that few of the families in it belong there.
MISREAD_SHIFT, MISREAD_SPREAD = -4.0, 1.5
MISREAD_SHARES = {0.005: 0.94, 0.1: 0.05, 0.6: 0.01}  # the share of a tree that may be misread, and the chance of that
CONTRADICTED_BELOW = -2.0

_STEP, _REACH = 0.25, 12.0
_LOG_ODDS = np.arange(-_REACH, _REACH + _STEP, _STEP)
_INSIDE, _OUTSIDE = np.arange(-7, 4, _STEP), np.arange(-3, 4, _STEP)
_SHARED = SHARED_SPREAD * np.linspace(-4, 4, 17)


@dataclass(frozen=True)
class ImpliedF1:
    """The estimates by node, and the leaves in which the answers find the model far too sure."""

    nodes: dict[str, Estimate]
    contradicted: tuple[str, ...]


@dataclass(frozen=True)
class _Side:
    """What each shift (columns) implies for the families on one side of each node (rows)."""

    belonging: Floats  # how many belong to the node
    variance: Floats  # of that number
    log_likelihood: Floats  # of the answers

    @classmethod
    def of(cls, tally: Rows, shifts: Floats) -> "_Side":
        open_, no, yes = tally
        shifted = _LOG_ODDS[:, None] + shifts
        return cls(
            yes.sum(axis=1, keepdims=True) + open_ @ expit(shifted),
            open_ @ (expit(shifted) * expit(-shifted)),
            yes @ log_expit(shifted) + no @ log_expit(-shifted),
        )


def implied_f1(
    predictions: Predictions, answers: Mapping[int, Label], held_out: ScoredFamilies | None = None, read: float = 0
) -> ImpliedF1:
    """The F1 of the nodes over these predictions, with 95% ranges. `ROOT` has the mean of the leaves.

    `answers` are the facet's labels, by row. `held_out` are cross-validated examples. They are chosen by their category
    and are no sample of the families, so they bear on recall alone. A node that expects none is left out.
    `read` is the share of the families for which a trusted AI reader has answered.
    """
    tree = predictions.tree
    every = list(tree.walk())
    named, probabilities = membership(tree, predictions.nodes(), every), predictions.under(every).clip(0, 1)
    expected = named.any(axis=0) | (probabilities.sum(axis=0) >= 1)
    if not (nodes := list(compress(every, expected))):
        return ImpliedF1({}, ())
    named, probabilities = named[:, expected], probabilities[:, expected]
    belongs, known = np.zeros((2, *named.shape), bool)
    belongs[list(answers)], known[list(answers)] = answered(tree, list(answers.values()), nodes)
    leaves = np.array([not tree.children(node) for node in nodes])
    constants = zip((LEAF_STRETCH, PARENT_STRETCH, LIFT), AFTER_READING, strict=True)
    leaf_stretch, parent_stretch, lift = (np.interp(read, (0, SHARE_READ), ends) for ends in constants)
    stretches = np.where(leaves, leaf_stretch, parent_stretch)
    tally = _tally(probabilities, stretches.tolist(), float(lift), named, belongs, known)
    outside, inside = _Side.of(tally[0], _OUTSIDE), _Side.of(tally[1], _INSIDE)

    # From here on the axes are node, inside shift and outside shift.
    hits, misses = inside.belonging[:, :, None], outside.belonging[:, None, :]
    total = named.sum(axis=0)[:, None, None] + hits + misses + 1e-9
    f1 = 2 * hits / total
    noise = ((2 - f1) ** 2 * inside.variance[:, :, None] + f1**2 * outside.variance[:, None, :]) / total**2
    log_likelihood = inside.log_likelihood[:, :, None] + outside.log_likelihood[:, None, :]
    if held_out:
        ticks, recall = held_out.ticks(nodes), (hits / (hits + misses + 1e-9)).clip(1e-3, 1 - 1e-3)
        found, missed = ((ticks.belongs & side).sum(axis=0)[:, None, None] for side in (ticks.named, ~ticks.named))
        log_likelihood = log_likelihood + found * np.log(recall) + missed * np.log1p(-recall)

    f1, noise, log_likelihood = (table.reshape(len(nodes), -1) for table in (f1, noise, log_likelihood))
    likelihood, (priors, chances) = softmax(log_likelihood, axis=1), _priors()
    fit = likelihood @ priors.T  # by node and state of the whole model
    chances = softmax(np.log(chances) + np.log(fit[leaves]).sum(axis=0))
    weights = likelihood * ((chances / fit) @ priors)
    spreads = np.sqrt((weights * noise).sum(axis=1))
    estimates = dict(zip(nodes, map(_summary, f1, weights, spreads), strict=True))
    if leaves.any():
        by_state = ((likelihood * f1) @ priors.T / fit)[leaves].mean(axis=0)
        estimates[ROOT] = _mean([estimates[node] for node in compress(nodes, leaves)], by_state, chances)
    far_off = weights[:, np.repeat(_INSIDE < CONTRADICTED_BELOW, len(_OUTSIDE))].sum(axis=1) > 0.5
    return ImpliedF1(estimates, tuple(compress(nodes, far_off & leaves & (named & known).any(axis=0))))


def _tally(
    probabilities: Probabilities, stretches: list[float], lift: float, named: Flags, belongs: Flags, known: Flags
) -> Rows:
    """How many families there are by side (outside, inside), answer (none, no, yes), node and `_LOG_ODDS`."""
    groups, tallies = 3 * named.astype(np.int8) + np.where(belongs, np.int8(2), known), []
    for chances, stretch, group in zip(probabilities.T, stretches, groups.T, strict=True):
        with np.errstate(divide="ignore"):
            log_odds = (stretch * np.log(chances / (1 - chances)) + lift).clip(-_REACH, _REACH)
        bins = np.rint((log_odds + _REACH) / _STEP).astype(np.intp)
        tallies.append(np.bincount(6 * bins + group, minlength=6 * len(_LOG_ODDS)))
    return np.reshape(tallies, (len(stretches), -1, 2, 3)).transpose(2, 3, 0, 1)


@cache
def _priors() -> tuple[Floats, Floats]:
    """For each state of the whole model, the chance of every pair of shifts; and the chance of that state."""
    misread, priors, chances = (
        _bivariate_normal((_INSIDE - MISREAD_SHIFT) / MISREAD_SPREAD, _OUTSIDE / MISREAD_SPREAD, 0),
        [],
        [],
    )
    for shared, (share, chance) in product(_SHARED, MISREAD_SHARES.items()):
        usual = _bivariate_normal((_INSIDE + shared) / INSIDE_SPREAD, (_OUTSIDE - shared) / OUTSIDE_SPREAD, CORRELATION)
        priors.append((1 - share) * usual + share * misread)
        chances.append(chance * np.exp(-((shared / SHARED_SPREAD) ** 2) / 2))
    return np.array(priors), np.array(chances)


def _bivariate_normal(first: Floats, second: Floats, correlation: float) -> Floats:
    """The normal distribution over all pairs of two standard scores."""
    squares = np.add.outer(first**2, second**2) - 2 * correlation * np.outer(first, second)
    return np.asarray(softmax(-squares.ravel() / 2 / (1 - correlation**2)))


def _evenly(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _summary(f1: Floats, weights: Floats, spread: float) -> Estimate:
    """The median and the range of an F1, with the luck of the single families added."""
    typical = np.quantile(f1, _evenly(200), weights=weights, method="inverted_cdf")
    possible = np.add.outer(typical, spread * ndtri(_evenly(20))).clip(0, 1)
    return Estimate(*np.quantile(possible, [0.5, 0.025, 0.975]).tolist())


def _mean(leaves: Sequence[Estimate], by_state: Floats, chances: Floats) -> Estimate:
    """The leaves' own errors average out, but not the one that they share."""
    value = float(np.mean([leaf.value for leaf in leaves]))
    own = float(np.hypot.reduce([leaf.high - leaf.low for leaf in leaves])) / 2 / len(leaves)
    low, middle, high = np.quantile(by_state, [0.025, 0.5, 0.975], weights=chances, method="inverted_cdf")
    return Estimate(
        value, max(0.0, value - np.hypot(own, middle - low)), min(1.0, value + np.hypot(own, high - middle))
    )
