"""How long a what-if takes on a benchmark landscape, and how often the paired test raises a false alarm there.

python -m benchmarks.what_ifs FOLDER
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from core.domain.arrays import Rows
from core.domain.runs import Recipe, Run
from core.domain.tree_edits import merge_nodes
from core.evaluation.benchmarks import Benchmark, read_benchmarks
from core.evaluation.comparison import compare_runs
from core.evaluation.paired import paired_scores
from core.methods.runner import train
from core.services.train import train_project
from core.storage.library import create_project
from core.storage.runs import load_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit

from .measuring import measured

EXAMPLES_PER_LEAF = 10
AUDITS = 1_000
AUDIT_SIZE = 200


def time_a_merge(case: Benchmark) -> None:
    """Merge two sibling classes, train and compare, after a first training has computed the features."""
    project, tree = create_project("What-if"), case.tree
    load_tree(project, tree, case.split.labels(case.truth, EXAMPLES_PER_LEAF, 1))
    baseline = train_project(project, Recipe(), prepared=case.prepared)
    with measured(f"Merge, train and compare {len(case.prepared.families):,} families"):
        apply_edit(project, merge_nodes(tree, tree.leaves()[:2], "Merged"))
        what_if = train_project(project, Recipe(), prepared=case.prepared)
        compare_runs(project, load_run(project, baseline), load_run(project, what_if))


def count_false_alarms(case: Benchmark) -> None:
    """Audit two runs on different examples. They are about equally good, so the test should seldom say more."""

    def trained(draw: int) -> Run:
        labels = case.split.labels(case.truth, EXAMPLES_PER_LEAF, draw)
        return train(case.prepared.corpus, case.prepared.setup(case.tree, labels), Recipe())

    runs = [trained(1), trained(2)]
    answers = case.prepared.setup(case.tree, case.truth).family_labels
    rows = sorted(set(answers).difference(*(run.setup.labelled("example") for run in runs)))
    truth = np.array([answers[row].node for row in rows])
    first, second = (np.array(run.predictions.take(rows).best()) for run in runs)

    def test(sample: Rows) -> tuple[float, bool]:
        known = truth[sample].tolist()
        f1 = paired_scores(known, first[sample].tolist(), second[sample].tolist(), np.ones(len(known)), {}).macro_f1
        return f1.change, f1.clear

    random = np.random.default_rng(0)
    alarms = sum(test(random.choice(len(rows), AUDIT_SIZE, replace=False))[1] for _ in range(AUDITS))
    print(f"Over all {len(rows):,} answers the two runs differ by {test(np.arange(len(rows)))[0]:+.3f} of macro F1.")
    print(f"Of {AUDITS:,} random audits of {AUDIT_SIZE}, {alarms / AUDITS:.1%} call the difference clear.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PATENTGROVE_HOME"] = home
        (benchmark,) = read_benchmarks(Path(sys.argv[1]), draws=2)
        time_a_merge(benchmark)
        count_false_alarms(benchmark)
