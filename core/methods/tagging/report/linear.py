"""One-against-all logistic regression and linear SVMs (the report's sections 4.1.1 and 4.1.4).

Their losses are smooth and add up over the codes, so one L-BFGS run fits many codes with a few matrix products.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ....domain.arrays import Floats, Vectors
from ....domain.progress import Progress, Step
from ..layers import Layer
from .method import Loss
from .routes import Goal

_CODES_PER_RUN = 64
_MOST_ITERATIONS = 60
# Far from the boundary, a squared hinge says nothing. Near it, this slope makes a margin read like log-odds.
_HINGE_TO_LOG_ODDS = 3


def fit_linear(features: Vectors, goal: Goal, loss: Loss, inverse_penalty: float, progress: Progress) -> list[Layer]:
    """Minimise half the squared weights plus `inverse_penalty` times the loss. The intercept is not penalised."""
    outputs = goal.truth.shape[1]
    solved = []
    for start in range(0, outputs, _CODES_PER_RUN):
        progress(Step("Learning the codes", start, outputs))
        truth, copies = goal.block(slice(None), slice(start, start + _CODES_PER_RUN))
        solved.append(_solve(features, 2 * truth - 1, inverse_penalty * copies, loss))
    weights = np.hstack(solved) * (1 if loss == "logistic" else _HINGE_TO_LOG_ODDS)
    return [Layer(weights[:-1], weights[-1])]


def _solve(features: Vectors, signs: Vectors, costs: Vectors, loss: Loss) -> Vectors:
    shape = features.shape[1] + 1, signs.shape[1]

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape).astype(np.float32)
        margins = signs * (features @ weights[:-1] + weights[-1])
        if loss == "logistic":
            losses, slopes = np.logaddexp(0, -margins), -expit(-margins)
        else:
            shortfall = (1 - margins).clip(0)
            losses, slopes = shortfall**2, -2 * shortfall
        errors = costs * signs * slopes
        gradient = np.vstack([features.T @ errors + weights[:-1], errors.sum(axis=0)])
        total = np.sum(costs * losses, dtype=float) + np.sum(weights[:-1] ** 2, dtype=float) / 2
        return total, gradient.ravel().astype(float)

    options = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-6}
    found = minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    solution: Vectors = found.x.reshape(shape).astype(np.float32)
    return solution
