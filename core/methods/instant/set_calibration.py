"""From scores to probabilities, where each class is a yes or no: one factor for all classes, and an offset for each."""

import numpy as np
import scipy  # loads `optimize` only when it is used, which the first page need not wait for
from scipy.special import entr, expit, log_expit, logit

from ...domain.arrays import Flags, Floats, Rows, Vectors
from ..contract import SetTask
from ..shares import example_weights, missing_examples, share_by_class
from .learning import ENOUGH_SPREAD

USUAL_CATEGORIES = 1.3  # of a patent in one facet
USUAL_WEIGHT = 2  # of that number, in examples
LARGEST_USUAL_SHARE = 0.45
# A class's size goes with its mass in the contest and the share of patents with one of its phrases, to these powers.
MASS_POWER, HIT_POWER = 0.85, 0.5
TOTAL_HIT_POWER = 0.9  # the same for a facet's number of categories a patent, where all its classes have keywords
_LEAST_HITS = 0.01
LARGEST_SHARE = 0.95
CLASSES_WEIGHT = 50  # of the sum of the classes' own shares, in examples
OFFSET_DOUBT = 1.7  # the standard deviation of a class's log-odds about those of its usual share
EXAMPLE_INFORMATION = 0.1  # what one answer typically adds to the precision of those log-odds
HELD_OUT_FACTOR = 1.4  # that the held-out scores usually need, where the full scores need none
FACTOR_DOUBT = 0.25  # the standard deviation of the factor's logarithm
APPEAL_TRUST = 0.5  # held-out scores are not quite those of the pool, so their evidence counts only so far


def usual_shares(task: SetTask, mass: Vectors, hits: Vectors) -> Vectors:
    """A first guess at the classes' shares, from their mass in the contest and the patents that have their phrases."""
    shares = mass**MASS_POWER * (hits + _LEAST_HITS) ** HIT_POWER + 1e-9
    has_keywords = np.array([bool(category.keywords) for category in task.classes])
    for facet in np.unique(task.facets):
        own = task.facets == facet
        usual = min(USUAL_CATEGORIES, LARGEST_USUAL_SHARE * own.sum())
        by_hits = np.clip(hits[own].sum() / usual, 1 / 4, 2) ** (TOTAL_HIT_POWER * has_keywords[own].mean())
        shares[own] *= usual * by_hits / shares[own].sum()
    return np.asarray(shares)


def calibrated(task: SetTask, rows: Rows, scores: Vectors, held_out: Vectors, usual: Vectors) -> tuple[float, Vectors]:
    """The factor and the offsets. `rows` are the examples' in the scores, and `usual` the shares to start from."""
    yes, known = task.answers.yes, task.answers.known
    factor = likeliest_factor(HELD_OUT_FACTOR * held_out[rows], yes, known)
    weights = example_weights(task, chance_by_class(task, rows, factor * HELD_OUT_FACTOR * held_out))
    # Unequal weights are worth fewer examples. A class's share needs answers on both sides of its boundary.
    weights *= weights.sum() / max(weights @ weights, 1) * np.where(task.answers.picked, spread_of(task) ** 2, 1)
    evidence = weights[:, None] * known * np.minimum(1, 2 * task.answers.no.sum(axis=0) / yes.sum(axis=0).clip(1))
    prior = offsets_for(factor * scores, to_facet_totals(task, usual, weights, USUAL_WEIGHT))
    doubt = (OFFSET_DOUBT**-2 + EXAMPLE_INFORMATION * missing_examples(evidence.sum(axis=0))) ** -0.5
    offsets = likeliest_offsets(factor * scores[rows], yes, evidence, prior, doubt).astype(np.float32)
    shares = to_facet_totals(task, expit(factor * scores + offsets).mean(axis=0), weights, CLASSES_WEIGHT)
    return factor, offsets_for(factor * scores, shares)


def to_facet_totals(task: SetTask, shares: Vectors, weights: Floats, own_weight: float) -> Vectors:
    """Scale each facet's shares towards the number of categories that its weighted examples have."""
    shares = shares + 1e-6
    for facet in np.unique(task.facets):
        own = task.facets == facet
        complete = weights * task.answers.known[:, own].all(axis=1)
        seen = complete @ task.answers.yes[:, own].sum(axis=1) / shares[own].sum()
        guess = own_weight + missing_examples(complete.sum())
        shares[own] *= (seen + guess) / (complete.sum() + guess)
    return shares.clip(max=LARGEST_SHARE)


def spread_of(task: SetTask) -> float:
    """From 0 where the picked examples are all of one class, to 1 where they are spread over half of the classes."""
    counts = task.answers.yes[task.answers.picked].sum(axis=0)
    if len(counts) == 1 or not counts.any():
        return 1.0
    effective_classes = np.exp(entr(counts / counts.sum()).sum())
    return float(min(1, (effective_classes - 1) / (len(counts) - 1) / ENOUGH_SPREAD))


def chance_by_class(task: SetTask, rows: Rows, held_out: Vectors) -> float:
    """The probability that examples which could have been picked by class were, and not at random.

    The more evenly they are spread over the classes, the likelier that is. And if so, their texts look likelier to be
    picked than the pool's do, until they are weighted.
    """
    picked = task.answers.picked
    weights, yes = example_weights(task, trust=1)[picked], task.answers.yes[picked]
    if not yes.any():
        return 0.0
    shares = ((weights @ yes + 1) / (len(yes) + 2)).astype(np.float32)
    appeal = np.log(expit(held_out + offsets_for(held_out, shares)) @ (1 / shares))
    own = appeal[rows[picked]]
    seen, expected = own.mean() - appeal.mean(), own.mean() - weights @ own / len(own)
    log_likelihood_ratio = (seen - expected / 2) * expected * len(own) / (appeal.var() + 1e-9)
    return float(expit(logit(share_by_class(yes)) + APPEAL_TRUST * log_likelihood_ratio))


def likeliest_factor(held_out: Vectors, yes: Flags, known: Flags) -> float:
    """The factor under which the examples' answers are likeliest, each class having the offset that suits it."""
    start, signs = logit((yes.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)), np.where(yes, 1, -1)

    def loss(log_factor: float) -> float:
        scores = np.exp(log_factor) * held_out
        logits = scores + likeliest_offsets(scores, yes, known.astype(float), start, doubt=10)
        return float((log_factor / FACTOR_DOUBT) ** 2 / 2 - log_expit(signs * logits)[known].sum())

    if not known.any():
        return 1.0
    return float(np.exp(scipy.optimize.minimize_scalar(loss, bounds=(-1.5, 1.5), options={"xatol": 0.02}).x))


def likeliest_offsets(
    scores: Vectors, yes: Flags, weights: Floats, usual: Floats | Vectors, doubt: Floats | float
) -> Floats:
    """Each class's offset under a normal prior about the usual one, by Newton's method."""
    offsets = usual.astype(float)
    for _ in range(30):
        chances = expit(scores + offsets)
        slope = (weights * (yes - chances)).sum(axis=0) - (offsets - usual) / doubt**2
        step = slope / ((weights * chances * (1 - chances)).sum(axis=0) + 1 / doubt**2)
        offsets += step.clip(-1, 1)
        if np.abs(step).max() < 1e-2:
            break
    return offsets


def offsets_for(scores: Vectors, shares: Floats | Vectors) -> Vectors:
    """The offsets with which each class's probabilities have its share as their mean."""
    wanted = logit(shares.clip(1e-5, 1 - 1e-5))
    offsets = (wanted - scores.mean(axis=0)).astype(np.float32)
    for _ in range(30):
        chances = expit(scores + offsets)
        mean = chances.mean(axis=0).clip(1e-6, 1 - 1e-6)
        step = (wanted - logit(mean)) * mean * (1 - mean) / ((chances * (1 - chances)).mean(axis=0) + 1e-9)
        offsets += step.clip(-2, 2)
        if np.abs(step).max() < 1e-2:
            break
    return np.asarray(offsets)
