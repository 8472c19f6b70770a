"""Whether a patent belongs in a tree's only category.

Self-training divides any corpus about evenly, which suits a noisy search and loses half of a clean one. So it is one
of two readings. The other keeps all but the patents that are no more like the category than an unrelated technology is.
The corpus gives the odds of each, and the labels then weigh them and move the cut.
The constants were chosen on the benchmarks' training patents.
"""

import numpy as np
from scipy.linalg import solve
from scipy.special import expit, logsumexp, softmax

from ...domain.arrays import Flags, Floats, Vectors
from ...features.space import FeatureSpace
from ..contract import Task
from .learning import ENOUGH_SPREAD, Fit, Weights, correction, learn, pool_scores
from .likeness import Likeness, word_agreement
from .matrices import TrainingMatrices, phrases_of

# These are in units of `Likeness`.
UNRELATED = 0.15
RISE = 1  # of the cut, if all the patents were below `UNRELATED`
BELOW_THE_BEST = 1.7  # the cut is at least this far below the best patents, as vague words are like none of them
ABOVE_THE_MEAN = 0.4

SLOPE = 2.5  # log-odds for each unit of likeness
PENALTY = 0.005  # of the regression, for each patent
UNTOLD = 2  # the log-odds of every patent where there is no likeness
CORRECTION_WEIGHT = 1.5

PLAIN_DIVISION, DIVISION_DOUBT = 1.6, 0.02
PLAIN_WORD_AGREEMENT = 0.85
LEAST_CHANCE = 0.01  # of each mix
LEAST_SHARE = 0.1  # of the members, or keeping nothing would explain any picked member
ODD_LABELS = 0.05  # the share of labels that no reading can be expected to explain
_MIXES = np.array([0, 0.5, 1])  # of self-training's log-odds, against those from likeness
_SHIFTS = np.linspace(-16, 6, 89)  # of the log-odds from likeness
SHIFT_DOUBT = 1  # the standard deviation of the shift


def learn_screen(task: Task, space: FeatureSpace, matrices: TrainingMatrices) -> Fit:
    """Learn a task that `is_screen`. Scores are logits."""
    category, beside = task.classes
    likeness = Likeness.of(space, task.corpus, matrices.pool, phrases_of(category), phrases_of(beside))
    if likeness:
        divided = float(expit((likeness.division - PLAIN_DIVISION) / DIVISION_DOUBT))
    else:
        is_told = bool(category.codes or beside.codes or beside.keywords)
        divided = float(is_told or word_agreement(matrices) > PLAIN_WORD_AGREEMENT)
    return weighed_readings(matrices, likeness, divided, np.isin(matrices.pool, list(task.picked)))


def weighed_readings(matrices: TrainingMatrices, likeness: Likeness | None, divided: float, picked: Flags) -> Fit:
    """Mix the two readings. `divided` is the chance, before any label, that many of the patents do not belong."""
    by_likeness, learnt = _by_likeness(matrices, likeness), learn(matrices)
    self_trained = Fit(learnt.weights, pool_scores(matrices, learnt))
    alike, trained, rows = _log_odds(by_likeness), _log_odds(self_trained), matrices.labelled_rows
    # A divided corpus is cut just above its mean likeness.
    usual_shifts = np.where(_MIXES > 0, min(0, -alike.mean() - SLOPE * ABOVE_THE_MEAN), 0)
    log_priors = -(((_SHIFTS - usual_shifts[:, None]) / SHIFT_DOUBT) ** 2) / 2
    mixed = ((1 - mix) * alike + mix * (trained - usual) for mix, usual in zip(_MIXES, usual_shifts, strict=True))
    evidence = np.stack([log_likelihoods(each, each[rows], matrices.allowed[rows, 0], picked[rows]) for each in mixed])
    prior = np.array([1 - divided, divided, 0]) + LEAST_CHANCE
    chances = softmax(np.log(prior) + logsumexp(log_priors + evidence, axis=1))

    by_likeness = by_likeness.shifted(_for_category(chances @ softmax(log_priors + evidence[0], axis=1) @ _SHIFTS))
    if len(rows):
        # Corrections need labels on both sides. As far as those are lacking, self-training is shifted instead.
        both_sides = min(1, matrices.label_spread / ENOUGH_SPREAD)
        by_likeness += both_sides * CORRECTION_WEIGHT * correction(matrices, by_likeness)
        shifts = softmax(log_priors + evidence, axis=1) @ _SHIFTS - usual_shifts
        shift = np.average(shifts, weights=chances * _MIXES + 1e-12)
        self_trained = self_trained.shifted(_for_category((1 - both_sides) * shift))
    mix = float(chances @ _MIXES)
    return (1 - mix) * by_likeness + mix * self_trained


def usual_cut(likeness: Vectors) -> float:
    """The likeness below which a patent is plainly off-topic. It rises with the share of such patents."""
    cut = UNRELATED + RISE * np.mean(likeness < UNRELATED)
    return float(min(cut, np.quantile(likeness, 0.99) - BELOW_THE_BEST))


def log_likelihoods(pool: Floats, examples: Floats, inside: Flags, picked: Flags) -> Floats:
    """How likely the examples' answers are under each shift of the log-odds.

    The number of picked examples says nothing of the shares, so each is taken as a draw from its own side of the cut.
    People pick the plainest members, so one that has no picked stray to match it can only ask to be kept.
    """
    quantiles = np.quantile(pool, np.linspace(0.0025, 0.9975, 200))
    pooled, chances = (ODD_LABELS / 2 + (1 - ODD_LABELS) * expit(it + _SHIFTS[:, None]) for it in (quantiles, examples))
    share = pooled.mean(axis=1, keepdims=True).clip(LEAST_SHARE)
    answers = np.log(np.where(inside, chances, 1 - chances)) - picked * np.log(np.where(inside, share, 1 - share))
    members = picked & inside
    unmatched = max(0, 1 - np.sum(picked & ~inside) / max(1, members.sum()))
    return np.asarray(answers.sum(axis=1) - unmatched * answers[:, members].clip(0).sum(axis=1))


def _by_likeness(matrices: TrainingMatrices, likeness: Likeness | None) -> Fit:
    """Ridge regression carries the sample's likeness over to the features, by which any patent can be sorted."""
    dense = np.zeros((matrices.dense.shape[1], 2), np.float32)
    dense[-1, 0] = UNTOLD
    if likeness:
        sample, wanted = matrices.dense[likeness.rows, :-1], likeness.smoothed
        centred, cut = sample - sample.mean(axis=0), usual_cut(wanted)
        penalty = PENALTY * len(sample) * np.eye(sample.shape[1], dtype=np.float32)
        direction = solve(centred.T @ centred + penalty, centred.T @ wanted, assume_a="pos")
        direction *= wanted.std() / max(np.std(centred @ direction), 1e-6)
        dense[:, 0] = SLOPE * np.append(direction, wanted.mean() - cut - sample.mean(axis=0) @ direction)
    return Fit(Weights(dense, np.zeros((matrices.terms.shape[1], 2), np.float32)), matrices.dense @ dense)


def _log_odds(fit: Fit) -> Vectors:
    return np.asarray(fit.held_out[:, 0] - fit.held_out[:, 1])


def _for_category(shift: float) -> Vectors:
    return np.array([shift, 0], np.float32)
