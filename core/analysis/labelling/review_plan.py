"""Which labels would teach the model most, as a batch.

Each class's score is taken for a Gaussian process over Instant's features, and a label for a noisy reading of it. The
plan takes, one after another, the family whose label would most reduce the variance of the scores of the others that
are in doubt. So a doubtful family with many neighbours comes before a lone one, and its near copies then come later.
One label answers every facet, so the gains of all facets' classes are summed.
The constants were chosen within the benchmarks' training patents, where their exact values mattered little.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...domain.arrays import Probabilities, Rows, Vectors
from ...domain.labels import Label, labels_in_facet
from ...domain.predictions import Predictions, SetPredictions
from ...domain.progress import Progress, Step, silent
from ...domain.reader_trust import ReaderTrust
from ...domain.runs import Run, Setup
from ...features.corpus import Corpus
from ...features.space import FeatureSpace
from ..similarity import encoder_used
from .state import stays_open

# Past this many, a person will have retrained.
PLANNED = 200
PRIOR_VARIANCE = 3
# Part of a model's doubt is the classes' overlap, which no label removes. This power of its chances discounts that.
SHARPNESS = 1.6
# A label reads a class's score with this precision for each unit of doubt, which is p(1 - p).
PRECISION = 10
# An example informs its own class's score even where the model had no doubt.
LEAST_DOUBT_OF_OWN_CLASS = 0.2
# These three bound the work for each class, however large the landscape.
MOST_CANDIDATES = 150
MOST_EXAMPLES = 300
LEAST_DOUBT_OF_EXAMPLE = 0.03


def with_review_plan(run: Run, corpus: Corpus, progress: Progress = silent, store: Path | None = None) -> Run:
    """Add the plan to a run. It uses embeddings only if the training has computed them."""
    space = FeatureSpace.of(corpus, encoder_used(run), progress, store)
    progress(Step("Choosing what to label next"))
    return replace(run, review_plan=plan_for(run.setup, run.by_facet, space, run.reader))


def plan_for(
    setup: Setup, by_facet: Sequence[Predictions], space: FeatureSpace, reader: ReaderTrust | None = None
) -> tuple[int, ...]:
    """The families to label next, in order: first those on which the AI reader and Instant disagree."""
    examples = setup.labelled("example")
    closed = setup.closed_rows - {row for row, label in examples.items() if stays_open(label)}
    without_constant = space.fitted.dense[:, :-1]
    row_of = {answer.patent_id: row for row, answer in setup.answered.items() if row not in closed}
    disputed = [row_of[patent_id] for patent_id in (reader.disputed if reader else ()) if patent_id in row_of]
    return (*disputed, *review_plan(by_facet, without_constant, examples, closed.union(disputed)))


def review_plan(
    by_facet: Sequence[Predictions], vectors: Vectors, examples: Mapping[int, Label], closed: Collection[int]
) -> tuple[int, ...]:
    """Up to `PLANNED` rows that are not `closed`. `examples` gives the label of each row that teaches.

    Closed rows that teach nothing count in the gain too, or an audit would be sorted worse than the rest.
    """
    taught = ((each, labels_in_facet(examples, each.tree)) for each in by_facet if len(each.columns) > 1)
    boundaries = [boundary for each, labels in taught for boundary in _boundaries(each, vectors, labels)]
    if not boundaries:
        return ()
    rows, slots = np.unique(np.concatenate([boundary.rows for boundary in boundaries]), return_inverse=True)
    places = defaultdict(list)
    for number, boundary in enumerate(boundaries):
        for position, row in enumerate(boundary.rows.tolist()):
            places[row].append((number, position))

    gains = [boundary.gains() for boundary in boundaries]
    waiting, plan = ~np.isin(rows, list(closed)), []
    for _ in range(min(PLANNED, waiting.sum())):
        total = np.bincount(slots, np.concatenate(gains)) * waiting
        if total[slot := total.argmax()] <= 0:
            break
        waiting[slot] = False
        plan.append(int(rows[slot]))
        for number, position in places[plan[-1]]:
            boundaries[number].observe(position)
            gains[number] = boundaries[number].gains()
    return tuple(plan)


@dataclass
class Boundary:
    """What is unknown of one class's score, among the families where it is most in doubt."""

    rows: Rows
    covariance: NDArray[np.float64]
    noise: NDArray[np.float64]  # the variance with which each family's label would read the score
    stakes: NDArray[np.float64]  # how much it matters to know each family's score

    def gains(self) -> NDArray[np.float64]:
        """The variance that each family's label would take from the others, weighted by their stakes."""
        own = self.covariance.diagonal()
        gains: NDArray[np.float64] = (self.stakes @ self.covariance**2 - self.stakes * own**2) / (own + self.noise)
        return gains

    def observe(self, position: int) -> None:
        """Assume a label for one family. The variance that is left does not depend on the answer."""
        shared = self.covariance[position].copy()
        self.covariance -= np.outer(shared, shared / (shared[position] + self.noise[position]))
        self.stakes[position] = 0


def _boundaries(predictions: Predictions, vectors: Vectors, examples: Mapping[int, Label]) -> list[Boundary]:
    chances, could_change = _sharpened(predictions)
    taught_rows, said = np.fromiter(examples, np.intp), _said(predictions, examples)
    # A blank patent has all classes equally likely.
    at_stake = np.repeat(np.ptp(chances, axis=1, keepdims=True) > 0, len(predictions.columns), axis=1)
    at_stake[taught_rows] &= np.isnan(said)

    boundaries = []
    for column, chance in enumerate(map(np.ascontiguousarray, chances.T)):
        doubt = (chance * (1 - chance)).astype(float)
        rows = _largest(doubt * at_stake[:, column], MOST_CANDIDATES, above=0)
        taught_doubt = np.maximum(doubt[taught_rows], LEAST_DOUBT_OF_OWN_CLASS * said[:, column])
        informative = _largest(np.nan_to_num(taught_doubt), MOST_EXAMPLES, above=LEAST_DOUBT_OF_EXAMPLE)
        noise = 1 / (PRECISION * taught_doubt[informative])
        covariance = posterior(vectors[rows], vectors[taught_rows[informative]], noise)
        # A score matters where it could change the answer. Dividing by the class's size makes all classes count alike.
        stakes = doubt[rows] * could_change[rows, column] / max(1, float(chance.sum()))
        boundaries.append(Boundary(rows, covariance, 1 / (PRECISION * doubt[rows]), stakes))
    return boundaries


def _sharpened(predictions: Predictions) -> tuple[Probabilities, Probabilities]:
    """Each class's chance without the overlap, and how near it is to changing the row's answer, from 0 to 1."""
    chances, tiny = predictions.probabilities**SHARPNESS, np.finfo(np.float32).tiny
    if isinstance(predictions, SetPredictions):
        against = (1 - predictions.probabilities).clip(0) ** SHARPNESS
        return chances / (chances + against), np.minimum(chances, against) / np.maximum(chances, against)
    chances /= np.maximum(chances.sum(axis=1, keepdims=True), tiny)
    second, first = np.hsplit(np.partition(chances, -2, axis=1)[:, -2:], 2)
    return chances, (chances >= second) * second / np.maximum(first, tiny)


def _said(predictions: Predictions, examples: Mapping[int, Label]) -> NDArray[np.float64]:
    """For each example and class: 1 if its label names the class, NaN if it leaves it undecided, and otherwise 0."""
    facet, column_of = predictions.tree, {node: column for column, node in enumerate(predictions.columns)}
    said = np.zeros((len(examples), len(column_of)))
    for row, label in zip(said, examples.values(), strict=True):
        row[[column_of[node] for node in label.open_leaves(facet) if node in column_of]] = np.nan
        row[[column_of[node] for node in label.counted(facet) if node in column_of]] = 1
    return said


def posterior(asked: Vectors, seen: Vectors, noise: NDArray[np.float64]) -> NDArray[np.float64]:
    """The covariance of a linear score at `asked`, once it has been read at `seen` with this much noise."""
    joined, count = np.vstack([asked, seen]), len(asked)
    prior = PRIOR_VARIANCE * (joined @ joined.T).astype(float)
    across = prior[count:, :count]
    explained = across.T @ np.linalg.solve(prior[count:, count:] + np.diag(noise), across)
    covariance: NDArray[np.float64] = prior[:count, :count] - explained
    return covariance


def _largest(values: NDArray[np.float64], count: int, above: float) -> Rows:
    rows = np.flatnonzero(values > above)
    return rows if len(rows) <= count else rows[np.argpartition(values[rows], -count)[-count:]]
