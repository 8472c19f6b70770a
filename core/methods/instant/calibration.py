"""The factor that turns Instant's scores into probabilities that can be taken at their word."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ...encoders.vector_cache import Vectors
from ..task import Rows

# Chosen within the benchmarks' training patents, over tasks of 2 to 29 classes and from no examples to all.
_BASE = 0.4
_GAIN_FROM_EXAMPLES = 0.05
_DOUBT = 0.15  # the standard deviation of the usual factor's logarithm


def usual_factor(classes: int, examples: int) -> float:
    """What suits most tasks of this size, for scores in units of their `spread`."""
    return float((_BASE + np.log(classes)) * (1 + min(examples / classes, 10)) ** _GAIN_FROM_EXAMPLES)


def calibrated_factor(held_out_scores: Vectors, true_classes: Rows) -> float:
    """Temperature scaling on leave-one-out scores, with the usual factor as its prior.

    The prior decides where there are few examples. Hard cases do little harm: their scores are close together,
    so they are about as likely under any factor.
    """
    examples, classes = held_out_scores.shape
    usual = np.log(usual_factor(classes, examples))
    scores = held_out_scores.astype(np.float64)

    def surprise(log_factor: float) -> float:
        likelihood = log_softmax(np.exp(log_factor) * scores, axis=1)[np.arange(examples), true_classes].sum()
        return float(((log_factor - usual) / _DOUBT) ** 2 / 2 - likelihood)

    return float(np.exp(minimize_scalar(surprise, bounds=(usual - 4, usual + 2), options={"xatol": 1e-3}).x))
