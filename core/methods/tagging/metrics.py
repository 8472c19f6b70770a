"""Choosing codes from scores, and measuring how well they match the true codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...domain.arrays import Flags, Floats, Rows
from ...domain.codes import code_matrix, with_ancestors
from .contract import Scores


@dataclass(frozen=True)
class Tally:
    """Counts of the codes that were given rightly, that were given, and that are true."""

    right: int
    given: int
    true: int

    @property
    def precision(self) -> float:
        """The share of the codes given that are right."""
        return self.right / max(1, self.given)

    @property
    def recall(self) -> float:
        """The share of the true codes that were given."""
        return self.right / max(1, self.true)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.right / max(1, self.given + self.true)


@dataclass(frozen=True)
class Ranking:
    """The measures that need a score for every code, and so cover only the codes that a tagger knows."""

    coverage_error: float
    normalised_coverage: float
    ranking_loss: float
    roc_auc: float


@dataclass(frozen=True)
class Assessment:
    """A tagger's results on patents that it has not seen. A true code that it does not know counts as missed."""

    patents: int
    top_1: float
    top_3: float
    exact: float  # the slides' accuracy: every code of a patent is right
    accuracy: float  # the report's: each yes or no counts on its own
    overall: Tally
    macro_f1: float
    ranking: Ranking | None  # None where no patent has both a known code that is true and one that is false
    by_code: dict[str, Tally]  # of "has a code at or under this one", at every level


def coverage_errors(truth: Flags, scores: Scores) -> Floats:
    """For each patent, how many of the best codes it takes to cover all its true ones. Ties count against it."""
    weakest = np.where(truth, scores, np.inf).min(axis=1, keepdims=True)
    return np.asarray((scores >= weakest).sum(axis=1), float)


def ranking_of(truth: Flags, scores: Scores) -> Ranking | None:
    """Means over the patents that have a true code. ROC AUC is over all pairs of a patent and a code."""
    from sklearn.metrics import label_ranking_loss, roc_auc_score  # slow to import, and the dashboard needs neither

    truth, scores = truth[truth.any(axis=1)], scores[truth.any(axis=1)]
    if truth.all():
        return None
    errors = coverage_errors(truth, scores)
    return Ranking(
        float(errors.mean()),
        float((truth.sum(axis=1) / errors).mean()),
        float(label_ranking_loss(truth, scores)),
        float(roc_auc_score(truth.ravel(), scores.ravel())),
    )


def best_first(scores: Scores, count: int) -> Rows:
    """The columns of each row's highest scores."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :count]


def decide(scores: Scores, threshold: float) -> Flags:
    """The codes to give: each patent's best, and any other that reaches the threshold."""
    given = scores >= threshold
    given[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return given


def best_threshold(truth: Flags, scores: Scores) -> float:
    """The threshold at which `decide` has the highest micro F1. It is above 1 where no second code is worth giving."""
    best = decide(scores, np.inf)
    order = np.argsort(-scores[~best], kind="stable")
    levels = np.append(2, scores[~best][order])
    right = truth[best].sum() + np.append(0, np.cumsum(truth[~best][order]))
    f1 = right / (truth.sum() + best.sum() + np.arange(len(levels)))
    f1[:-1][levels[:-1] == levels[1:]] = -1  # no threshold separates equal scores
    return float(levels[f1.argmax()])


def decide_out_of_fold(truth: Flags, scores: Scores) -> Flags:
    """Decide each half of the patents with the threshold that suits the other half."""
    given = np.empty_like(truth)
    for half, other in ((0, 1), (1, 0)):
        given[half::2] = decide(scores[half::2], best_threshold(truth[other::2], scores[other::2]))
    return given


def assess(true_codes: Sequence[Sequence[str]], codes: Sequence[str], scores: Scores, given: Flags) -> Assessment:
    """Compare the scores and decisions for `codes` with each patent's true codes at the same level."""
    truth = code_matrix(true_codes, codes).toarray() > 0
    hits = np.take_along_axis(truth, best_first(scores, 3), axis=1)
    given_codes = [[codes[column] for column in np.flatnonzero(row).tolist()] for row in given]
    occurring = sorted({code for row in true_codes for code in row})
    nodes = with_ancestors([*codes, *occurring])
    by_code = dict(zip(nodes, _tallies(code_matrix(true_codes, nodes), code_matrix(given_codes, nodes)), strict=True))
    overall = Tally(int((truth & given).sum()), int(given.sum()), sum(map(len, true_codes)))
    decisions = len(truth) * len({*codes, *occurring})
    return Assessment(
        patents=len(truth),
        top_1=float(hits[:, 0].mean()),
        top_3=float(hits.any(axis=1).mean()),
        exact=float(np.mean([set(true) == set(said) for true, said in zip(true_codes, given_codes, strict=True)])),
        accuracy=1 - (overall.given + overall.true - 2 * overall.right) / decisions,
        overall=overall,
        macro_f1=float(np.mean([by_code[code].f1 for code in occurring])),
        ranking=ranking_of(truth, scores),
        by_code=by_code,
    )


def _tallies(truth: csr_array, given: csr_array) -> list[Tally]:
    counts = (matrix.sum(axis=0).astype(int).tolist() for matrix in (truth * given, given, truth))
    return [Tally(*column) for column in zip(*counts, strict=True)]
