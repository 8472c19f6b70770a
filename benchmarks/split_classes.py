"""What a class's keywords are worth to its parts, once it is split. The test patents are not scored.

python -m benchmarks.split_classes FOLDER...
"""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

from sklearn.metrics import f1_score

from core.analysis.labelling.working_model import WorkingModel
from core.domain.tree import Node, Tree
from core.evaluation.benchmarks import Benchmark, read_benchmarks
from core.methods.instant.method import InstantSettings

BRANCH = "split"


def as_if_split(tree: Tree, parts: tuple[str, str], *, keep_keywords: bool) -> Tree:
    """Two sibling leaves under a new parent, with nothing but their names."""
    keywords = tuple(word for part in parts for word in tree[part].keywords) * keep_keywords
    nodes = []
    for node in tree.nodes:
        if node.id == parts[0]:
            nodes.append(Node(BRANCH, "The class that was split", node.parent, keywords))
        nodes.append(replace(node, parent=BRANCH, keywords=()) if node.id in parts else node)
    return Tree(tuple(nodes))


def branch_f1(case: Benchmark, tree: Tree) -> float:
    """The F1 of the two parts taken together, from keywords alone, in percent."""
    truth = case.prepared.setup(case.tree, case.truth).family_labels
    model = WorkingModel.fit(case.prepared, case.prepared.setup(tree, []), InstantSettings())
    parts, found = tree.children(BRANCH), model.predictions.take(list(truth)).best()
    return 100 * float(f1_score([label.node in parts for label in truth.values()], [node in parts for node in found]))


if __name__ == "__main__":
    print("| Landscape | Splits | Without the parent's keywords | With them |")
    for folder in sys.argv[1:]:
        case = read_benchmarks(Path(folder), draws=1)[0].for_development()
        pairs = [(a, b) for a, b in pairwise(case.tree.leaves()) if case.tree[a].parent == case.tree[b].parent]
        without, kept = (
            mean(branch_f1(case, as_if_split(case.tree, pair, keep_keywords=keep)) for pair in pairs)
            for keep in (False, True)
        )
        print(f"| {case.name} | {len(pairs)} | {without:.1f} | {kept:.1f} |", flush=True)
