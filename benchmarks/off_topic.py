"""What a few Off-topic labels do to a landscape: `python -m benchmarks.off_topic LANDSCAPE STRAYS.csv`.

Each corpus has 800 of the landscape's training patents, and strays drawn from a table of patents on other subjects.
"""

import random
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from core.domain.labels import Label
from core.domain.runs import Recipe
from core.domain.tree import OFF_TOPIC
from core.evaluation.benchmarks import read_benchmarks
from core.features.corpus import PreparedCorpus
from core.methods.runner import train
from core.readers.files import read_patents
from core.readers.source import Source

ON_TOPIC = 800
DRAWS = 10


def main(folder: Path, strays_file: Path) -> None:
    """Print the share of on-topic patents that are lost, and of unlabelled strays that are found."""
    (case,) = read_benchmarks(folder, 1)
    truth = {label.patent_id: label.node for label in case.truth if label.patent_id not in case.split.test}
    on_topic = [patent for patent in case.prepared.corpus.patents if patent.id in truth]
    others = read_patents([Source.from_path(strays_file)]).patents
    if not any(patent.cpc for patent in on_topic):  # or having a code at all would give a stray away
        others = [replace(patent, cpc=(), ipc=()) for patent in others]

    print("| Strays | Labelled | Examples a class | Lost: mean, worst | Found: mean, worst |")
    for count in (8, 80):
        results: dict[tuple[int, int], list[tuple[float, float]]] = {}
        for draw in range(DRAWS):
            chance = random.Random(3000 + draw)
            members, strays = chance.sample(on_topic, ON_TOPIC), chance.sample(others, count)
            prepared = PreparedCorpus.of([*members, *strays])
            is_stray = np.array([family[0] not in truth for family in prepared.families])
            for labelled, per_class in product((1, 3, 5), (0, 1)):
                labels = [Label(patent.id, OFF_TOPIC) for patent in strays[:labelled]]
                for leaf in case.tree.leaves():
                    labels += [Label(patent.id, leaf) for patent in members if truth[patent.id] == leaf][:per_class]
                run = train(prepared.corpus, prepared.setup(case.tree, labels), Recipe())
                is_out, is_open = np.array(run.predictions.best()) == OFF_TOPIC, np.ones(len(is_stray), bool)
                is_open[list(run.setup.family_labels)] = False
                shares = 100 * is_out[is_open & ~is_stray].mean(), 100 * is_out[is_open & is_stray].mean()
                results.setdefault((labelled, per_class), []).append(shares)
        for (labelled, per_class), rows in results.items():
            lost, found = np.array(rows).T
            print(
                f"| {count} | {labelled} | {per_class} | {lost.mean():.1f}, {lost.max():.1f} "
                f"| {found.mean():.0f}, {found.min():.0f} |"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
