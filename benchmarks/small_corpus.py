"""Instant against embeddings and logistic regression on 300 patents: `python -m benchmarks.small_corpus FOLDER...`.

Each corpus has examples from the training part, and test patents of the same classes, up to 300 in all.
"""

import sys
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from core.evaluation.benchmarks import Benchmark, read_benchmarks
from core.features.corpus import Corpus
from core.features.embedding import embed
from core.features.terms import sections_of
from core.methods.contract import Category, Task
from core.methods.instant.method import INSTANT, InstantSettings

PATENTS = 300
DRAWS = 5
SHAPES = ((8, 10), (20, 3))  # classes, and examples a class


def scores(case: Benchmark, classes: int, per_class: int, draw: int) -> list[float]:
    """Macro F1 of Instant, of Instant without keywords, and of the baseline."""
    chance, tree = np.random.default_rng(draw), case.tree
    leaves = chance.choice(tree.leaves(), classes, replace=False).tolist()
    setup = case.prepared.setup(tree, case.split.labels(case.truth, per_class, draw))
    taught, tested = (
        [(row, label.node) for row, label in labelled.items() if label.node in leaves]
        for labelled in (setup.labelled("example"), setup.labelled("reference"))
    )
    tested = [tested[at] for at in chance.permutation(len(tested))[: PATENTS - len(taught)]]
    corpus = Corpus([case.prepared.corpus.patents[row] for row, _ in taught + tested])
    examples, rest = {row: node for row, (_, node) in enumerate(taught)}, corpus.rows[len(taught) :]

    guesses = []
    for with_keywords in (True, False):
        categories = tuple(Category(leaf, tree.name(leaf), tree[leaf].keywords * with_keywords) for leaf in leaves)
        model = INSTANT.model.fit(Task(case.name, categories, corpus, examples, rest), InstantSettings())
        guesses.append(np.array(model.classes)[model.predict_proba(corpus, rest).argmax(axis=1)])
    vectors = embed([". ".join(sections_of(patent)) for patent in corpus.patents])
    baseline = LogisticRegression(C=10, max_iter=1000).fit(vectors[: len(taught)], list(examples.values()))
    guesses.append(baseline.predict(vectors[rest]))
    return [100 * f1_score([node for _, node in tested], guess, average="macro") for guess in guesses]


if __name__ == "__main__":
    print("| Landscape | Classes | Examples a class | Instant | Without keywords | Embeddings + logistic regression |")
    for benchmark in (found for folder in sys.argv[1:] for found in read_benchmarks(Path(folder), DRAWS)):
        for shape in SHAPES:
            columns = zip(*(scores(benchmark, *shape, draw + 1) for draw in range(DRAWS)), strict=True)
            print(f"| {benchmark.name} | {shape[0]} | {shape[1]} | {' | '.join(f'{mean(c):.1f}' for c in columns)} |")
