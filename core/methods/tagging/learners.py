"""Dense layers that run in numpy, and the report's linear learners (its sections 4.1.1 and 4.1.4).

The losses of one-against-all logistic regression and SVMs are smooth and add up over the codes, so one L-BFGS run fits
many codes with a few matrix products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from ...domain.arrays import Floats, Rows, Vectors
from ...domain.progress import Progress, Step
from ...storage.model_files import Arrays, restored
from .table import Loss

_CODES_PER_RUN = 64
_MOST_ITERATIONS = 60
# Scales an SVM's margin so that, near the boundary, it approximates log-odds.
_HINGE_TO_LOG_ODDS = 3


@dataclass(frozen=True)
class Layer:
    """A dense layer. Its weights are inputs by outputs."""

    weights: Vectors
    bias: Vectors


@dataclass(frozen=True)
class Targets:
    """The training targets, as patents by outputs. If `asked` is given, only the pairs that it marks enter the loss."""

    truth: csr_array
    asked: csr_array | None = None
    most_copies: float = 1.0

    @cached_property
    def copies(self) -> Vectors:
        """For each output, how often a patent that has it is repeated to balance those that lack it."""
        having = self.truth.sum(axis=0)
        lacking = (self.truth.shape[0] if self.asked is None else self.asked.sum(axis=0)) - having
        copies: Vectors = np.clip(lacking / having.clip(1), 1, self.most_copies).astype(np.float32)
        return copies

    def block(self, rows: Rows | slice, outputs: slice) -> tuple[Vectors, Vectors]:
        """The targets and their weights. A weight of n has the loss of n copies, without their memory."""
        truth = self.truth[rows, outputs].toarray()
        weights = 1 + truth * (self.copies[outputs] - 1)
        return truth, weights if self.asked is None else weights * self.asked[rows, outputs].toarray()


def forward(layers: Sequence[Layer], values: Vectors) -> Vectors:
    """Apply the layers: ReLU after each hidden one, and a sigmoid after the last."""
    for layer in layers[:-1]:
        values = (values @ layer.weights + layer.bias).clip(0)
    outputs: Vectors = expit(values @ layers[-1].weights + layers[-1].bias)
    return outputs


def saved_layers(layers: Sequence[Layer]) -> dict[str, Layer]:
    """The layers under the names that they are saved by."""
    return {f"layer{depth}": layer for depth, layer in enumerate(layers)}


def restored_layers(arrays: Arrays) -> list[Layer]:
    """The layers among a model's saved arrays."""
    return [restored(Layer, f"layer{n}", arrays) for n in range(sum(key.startswith("layer") for key in arrays) // 2)]


def fit_linear(
    features: Vectors, targets: Targets, loss: Loss, inverse_penalty: float, progress: Progress
) -> list[Layer]:
    """Minimise half the squared weights plus `inverse_penalty` times the loss. The intercept is not penalised."""
    outputs = targets.truth.shape[1]
    solved = []
    for start in range(0, outputs, _CODES_PER_RUN):
        progress(Step("Learning the codes", start, outputs))
        truth, copies = targets.block(slice(None), slice(start, start + _CODES_PER_RUN))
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
