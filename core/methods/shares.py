"""What examples that have several categories each can tell of the categories' shares.

People often pick so many examples for each category. Such a sample has too many of the rare categories, and too many
patents with a lot of categories. Weighting each example by the inverse of its chance of being picked undoes both.
"""

import numpy as np
from scipy.sparse import csr_array

from ..domain.arrays import Flags, Floats
from .contract import SetTask

MOST_BY_CLASS = 0.98  # of a sample. Without a random part, the shares of rare classes hang on a few examples
# Of a facet's examples, the shares without a category at which every family is given one, and at which none is.
RARELY_NONE, OFTEN_NONE = 0.05, 0.15
ENOUGH_EXAMPLES = 50  # to decide the shares. Fewer are too noisy, and each would move the whole landscape
_RAREST_TICKS = 25
_PRIOR_MEMBERS = 0.3
_ROUNDS = 50


def share_by_class(yes: Flags) -> float:
    """The largest part of a sample that can have been picked class by class, equally many for each.

    That many is a mean over the smallest classes' examples, so that a new class's first few hardly change it.
    """
    if not len(counts := np.sort(yes.sum(axis=0)[yes.any(axis=0)])):
        return 0.0
    each = np.repeat(counts, counts)[:_RAREST_TICKS].mean()
    return float(min(counts.clip(max=each).sum() / len(yes), MOST_BY_CLASS))


def inverse_chances(yes: Flags, by_class: float, patents: int) -> Floats:
    """Weights with a mean of 1, for a sample of which one part was picked by class and the rest at random.

    The chances depend on the classes' shares, and those on the weights, so both are iterated (Vardi, 1985).
    """
    examples, weights = len(yes), np.ones(len(yes))
    if not by_class:
        return weights
    members = yes[:, yes.any(axis=0)].astype(float)
    for _ in range(_ROUNDS):
        shares = (weights @ members + _PRIOR_MEMBERS) / examples
        picks = examples / patents * (1 - by_class + by_class * (members / shares).mean(axis=1))
        weights = 1 / picks.clip(max=1)
        weights /= weights.mean()
    return weights


def example_weights(task: SetTask, trust: float | None = None) -> Floats:
    """Weights under which the examples are like all the patents.

    `trust` is in their having been picked by class. By default it is as high as they are evenly spread.
    """
    picked, weights = task.answers.picked, np.ones(len(task.answers.rows))
    yes = task.answers.yes[picked]
    by_class = share_by_class(yes)
    weights[picked] = inverse_chances(yes, by_class * (by_class if trust is None else trust), len(task.rows))
    return weights


def logistic_regressions(task: SetTask, features: Floats | csr_array, inverse_penalty: float) -> tuple[Floats, Floats]:
    """Coefficients, as classes x features, and intercepts, from the weighted examples that answer each class."""
    from sklearn.linear_model import LogisticRegression  # here, because it takes a second to import

    weights, fitted = example_weights(task), []
    for yes, known in zip(task.answers.yes.T, task.answers.known.T, strict=True):
        regression = LogisticRegression(C=inverse_penalty, max_iter=1000)
        fitted.append(regression.fit(features[known], yes[known], weights[known]))
    return np.vstack([each.coef_ for each in fitted]), np.hstack([each.intercept_ for each in fitted])


def missing_examples(examples: Floats | float) -> Floats:
    """How many examples a first guess stands in for, so that none has a larger say than one in `ENOUGH_EXAMPLES`."""
    return np.asarray(np.maximum(ENOUGH_EXAMPLES - examples, 0))


def share_to_fill(task: SetTask, facet: int) -> float:
    """The share of the families that reach no threshold in a facet which should get their likeliest category.

    It is all of them, once many examples answer the whole facet and nearly all have a category in it.
    """
    answers = task.answers.of_classes(task.facets == facet)
    complete, lacking = (answers.known | answers.likely).all(axis=1).sum(), answers.no.all(axis=1).sum()
    share = (OFTEN_NONE * complete - lacking) / (OFTEN_NONE - RARELY_NONE) / max(complete, 2 * ENOUGH_EXAMPLES)
    return float(np.clip(share, 0, 1))
