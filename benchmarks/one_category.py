"""A tree of one category: `python -m benchmarks.one_category FOLDER [--development]`.

FOLDER holds nuclear, ai-applications, grants-week and relevance. Each corpus is drawn from their test patents, or with
`--development` from their training patents. A relevance search is read whole, and scored on that part.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from core.analysis.labelling.working_model import WorkingModel
from core.domain.labels import Choice, Label
from core.domain.patents import Patent
from core.domain.predictions import review_order
from core.domain.tree import OFF_TOPIC, Node, Tree
from core.evaluation.benchmarks import Benchmark, read_benchmarks
from core.features.corpus import PreparedCorpus
from core.methods.instant.method import InstantSettings
from core.readers.files import read_patents
from core.readers.source import Source

SIZE = 500
ROUNDS, A_ROUND = 4, 5
WORDINGS = {
    "nuclear": ("Nuclear technology", ("nuclear", "reactor", "radiation", "radioactive")),
    "ai-applications": ("Artificial intelligence", ("machine learning", "neural network", "deep learning")),
}


@dataclass(frozen=True)
class Case:
    """A corpus and a category."""

    kind: str
    category: Node
    prepared: PreparedCorpus
    members: frozenset[str]
    test: frozenset[str] = frozenset()  # if there are any, only these are scored, and they are never labelled

    def scores(self) -> dict[str, tuple[float, float, float]]:
        """For each way of teaching: the share of members lost, the share of strays found, and the members' F1."""
        ids = [family[0] for family in self.prepared.families]
        belongs, is_test = np.isin(ids, list(self.members)), np.isin(ids, list(self.test))
        barred = np.flatnonzero(is_test).tolist()

        def fit(rows: Sequence[int], chosen_by: Choice) -> WorkingModel:
            labels = [Label(ids[row], "it" if belongs[row] else OFF_TOPIC, chosen_by=chosen_by) for row in rows]
            setup = replace(self.prepared.setup(Tree((self.category,)), labels), reserved=tuple(self.test))
            return WorkingModel.fit(self.prepared, setup, InstantSettings())

        def score(model: WorkingModel) -> tuple[float, float, float]:
            kept = np.array(model.predictions.best()) == "it"
            labelled = list(model.setup.labelled("example"))
            kept[labelled] = belongs[labelled]
            truth, kept = (each[is_test] if self.test else each for each in (belongs, kept))
            found = np.nan if truth.all() else float(np.mean(~kept[~truth]))
            return float(np.mean(~kept[truth])), found, 2 * np.sum(truth & kept) / (truth.sum() + kept.sum())

        model = from_keywords = fit([], "queue")
        queued: list[int] = []
        for _ in range(ROUNDS):
            queued += review_order(model.by_facet, model.review_plan, {*barred, *queued})[:A_ROUND]
            model = fit(queued, "queue")
        drawn = np.random.default_rng(0).permutation(np.flatnonzero(~is_test))
        inside, outside = drawn[belongs[drawn]].tolist(), drawn[~belongs[drawn]].tolist()
        return {
            "Keywords": score(from_keywords),
            "5 members": score(fit(inside[:5], "search")),
            "10 of each": score(fit(inside[:10] + outside[:10], "import")),
            "20 at random": score(fit(drawn[:20].tolist(), "random")),
            "20 from the queue": score(model),
        }


def cases(folder: Path, *, development: bool) -> Iterator[Case]:
    """Whole landscapes with strays, each branch alone and within its landscape, and the relevance searches."""
    grants = folder / "grants-week" / "patents.csv"
    part = set(pd.read_csv(grants).query(f"test == {int(not development)}")["id"])
    others = [
        patent
        for patent in read_patents([Source.from_path(grants)]).patents
        if patent.id in part and not any(code.startswith(("G21", "G06N")) for code in patent.cpc)
    ]
    for name, (title, keywords) in WORDINGS.items():
        (landscape,) = read_benchmarks(folder / name, 1)
        tree, leaf_of = landscape.tree, _truth(landscape, development=development)
        patents = [patent for patent in landscape.prepared.corpus.patents if patent.id in leaf_of]
        for share in (0, 0.1, 0.5, 0.9):
            strays = round(share * SIZE)
            members = _drawn(patents, SIZE - strays)
            yield from _worded(f"{name}, {share:.0%} strays", title, keywords, members, others[:strays])
        whole = _drawn(patents, SIZE)
        for branch in tree.children():
            leaves = tree.leaves(branch)
            words = tuple(word for leaf in leaves for word in tree.keywords(leaf)[: max(1, 4 // len(leaves))])
            inside = [patent for patent in whole if leaf_of[patent.id] in leaves]
            outside = [patent for patent in whole if leaf_of[patent.id] not in leaves]
            yield from _worded(f"{name}, a branch alone", tree.name(branch), words, inside, [])
            yield from _worded(f"{name}, a branch among the rest", tree.name(branch), words, inside, outside)
    for search in read_benchmarks(folder / "relevance", 1):
        scored = search.for_development() if development else search
        relevant = frozenset(label.patent_id for label in search.truth if label.node != OFF_TOPIC)
        category = replace(search.tree.nodes[0], id="it")
        yield Case(search.name, category, search.prepared, relevant, scored.split.test)


def _truth(landscape: Benchmark, *, development: bool) -> dict[str, str]:
    return {it.patent_id: it.node for it in landscape.truth if (it.patent_id in landscape.split.test) != development}


def _drawn(patents: Sequence[Patent], count: int) -> list[Patent]:
    return random.Random(0).sample(patents, count)


def _worded(
    kind: str, name: str, keywords: tuple[str, ...], members: Sequence[Patent], strays: Sequence[Patent]
) -> Iterator[Case]:
    """The category by its name alone, and with keywords. Any field but the text would give strays away."""
    prepared = PreparedCorpus.of([Patent(it.id, it.title, it.abstract) for it in (*members, *strays)])
    for words in ((), keywords):
        yield Case(kind, Node("it", name, keywords=words), prepared, frozenset(it.id for it in members))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--development", is_flag=True, help="Use the training patents.")
def main(folder: Path, development: bool) -> None:
    """Print members lost / strays found / F1 in per cent, as means over each kind of corpus."""
    by_kind = defaultdict(list)
    for case in cases(folder, development=development):
        by_kind[case.kind].append(scores := case.scores())
    print(f"| Corpus | {' | '.join(scores)} |")
    for kind, found in by_kind.items():
        means = (100 * np.mean([each[way] for each in found], axis=0) for way in scores)
        cells = (f"{lost:.0f} / {strays:.0f} / {f1:.1f}".replace("nan", "–") for lost, strays, f1 in means)
        print(f"| {kind} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
