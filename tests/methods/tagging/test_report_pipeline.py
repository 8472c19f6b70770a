import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from core.domain.patents import Patent
from core.domain.progress import silent
from core.methods.tagging.contract import TaggingTask
from core.methods.tagging.learners import Targets, fit_linear
from core.methods.tagging.report import Pruning, down_the_paths, top_down_targets
from core.methods.tagging.report_features import (
    FACTS,
    CodeCooccurrence,
    chosen_terms,
    mutual_information,
    stems_of,
)


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


def test_words_lose_punctuation_stop_words_and_endings():
    assert stems_of([Patent("1", "The ponies, and generalizations", "Of caresses.")]) == [["poni", "gener", "caress"]]


def test_terms_must_be_both_informative_and_frequent():
    truth = sparse([[1, 0], [1, 0], [0, 1], [0, 1]])
    counts = sparse([[3, 5, 1], [3, 5, 0], [0, 5, 0], [0, 5, 0]])  # telling, everywhere, rare
    rare = 0.25 * math.log(2) + 0.25 * math.log(2 / 3) + 0.5 * math.log(4 / 3)
    assert mutual_information(counts, truth) == pytest.approx([2 * math.log(2), 0, 2 * rare])
    assert chosen_terms(counts, truth, 2).tolist() == [0]


def test_an_owners_shares_leave_the_patent_itself_out():
    patents = [Patent(str(n), assignee=(name,)) for n, name in enumerate(["Acme", "ACME", "Acme", "Solo"])]
    truth, counts = sparse([[1, 0], [1, 0], [0, 1], [0, 1]]), FACTS["assignee"](patents)
    pairs = CodeCooccurrence.fit(counts, truth)
    assert pairs.shares(counts, own=truth) * 3 == pytest.approx(np.array([[1, 1], [1, 1], [2, 0], [0, 0]]))
    others = [Patent("new", assignee=("acme",)), Patent("stranger", assignee=("Other",))]
    assert pairs.shares(FACTS["assignee"](others)).tolist() == [[0.5, 0.25], [0, 0]]


def test_a_citation_brings_the_cited_patents_codes_whatever_its_kind_code():
    pairs = CodeCooccurrence.fit(FACTS["citations"]([Patent("US7000001B2"), Patent("US7000002B2")]), sparse(np.eye(2)))
    citing = Patent("US9000000B2", citations=("US7000002",))
    assert pairs.shares(FACTS["citations"]([citing])).tolist() == [[0, 0.5]]


@pytest.mark.parametrize(
    ("loss", "reference", "scale"),
    [("logistic", LogisticRegression(C=0.5), 1), ("squared hinge", LinearSVC(C=0.5, intercept_scaling=100), 3)],
)
def test_the_solver_agrees_with_scikit_learn_on_really_copied_rows(loss, reference, scale):
    features = np.random.default_rng(0).standard_normal((60, 4)).astype(np.float32)
    truth = (features[:, :2] + features[:, 2:] ** 2) > 2
    (layer,) = fit_linear(features, Targets(sparse(truth), most_copies=2), loss, 0.5, silent)
    for column, having in enumerate(truth.T):
        rows = np.concatenate([np.arange(60), np.flatnonzero(having)])
        assert layer.weights[:, column] / scale == pytest.approx(
            reference.fit(features[rows], having[rows]).coef_[0], abs=0.02
        )


def test_top_down_teaches_a_code_only_under_its_parent_and_multiplies_the_path():
    codes = ("A01", "A21", "B01")
    task = TaggingTask([Patent(code, cpc=(code,)) for code in codes], "cpc", "class", codes)
    goal = top_down_targets(task, most_copies=10)  # its outputs are A, A01, A21, B and B01
    assert goal.block(slice(None), slice(None))[1].tolist() == [[1, 1, 1, 1, 0], [1, 1, 1, 1, 0], [1, 0, 0, 2, 1]]
    outputs = np.array([[0.5, 0.8, 0.2, 0.1, 1]], np.float32)
    assert down_the_paths(outputs, codes)[0] == pytest.approx([0.4, 0.1, 0.1])


def test_a_pruned_code_ranks_below_every_candidate_and_is_taught_by_near_misses():
    pruning, features = Pruning(np.eye(3, dtype=np.float32), count=1), np.array([[3, 2, 1]], np.float32)
    assert np.argsort(-pruning.applied(np.array([[0, 0.5, 0.9]], np.float32), features)[0]).tolist() == [0, 1, 2]
    assert pruning.targets(features, sparse([[0, 0, 1]]), 1).asked.toarray().tolist() == [[1, 0, 1]]
