"""Time and memory from a CSV file to a landscape, by size: `python -m benchmarks.scale FOLDER [PATENTS...]`.

Each patent joins the halves of two real abstracts from one class of a benchmark landscape. Its embedding is a stand-in,
the mean of those two patents', put into an empty cache beforehand: encoding has a benchmark of its own.
"""

import multiprocessing
import os
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.analysis.findings import findings
from core.analysis.sorted_list import sorted_list
from core.analysis.view import LandscapeView
from core.domain.labels import WrittenLabel
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.features.corpus import PreparedCorpus
from core.features.embedding import VectorCache, embed
from core.features.onnx_encoders import EnglishEncoder
from core.features.terms import sections_of, unit
from core.readers.files import read_patents
from core.readers.source import Source
from core.readers.tables.trees import read_tree
from core.readers.tables.writing import patents_csv
from core.services.explore import landscape_of
from core.services.importing import add_reading
from core.services.train import hold_out_references, train_project
from core.storage.library import create_project, project_named
from core.storage.runs import load_run
from core.storage.tree_loading import load_tree

from .measuring import measured

LABELLED = 2000
NAME = "Scale"


def write_patents(landscape: Path, size: int, folder: Path) -> None:
    """Write `patents.csv`, and fill the cache in `folder` with its stand-in embeddings."""
    real = read_patents([Source.from_path(landscape / "patents.csv")])
    vectors = embed([_text(patent) for patent in real.patents])
    category = {label.patent_id: label.category for label in real.labels}
    rows_of = defaultdict(list)
    for row, patent in enumerate(real.patents):
        rows_of[category[patent.id]].append(row)

    chance = np.random.default_rng(0)
    firsts = chance.integers(len(real.patents), size=size)
    peers = (rows_of[category[real.patents[first].id]] for first in firsts)
    seconds = [rows[chance.integers(len(rows))] for rows in peers]
    pairs = [(real.patents[first], real.patents[second]) for first, second in zip(firsts, seconds, strict=True)]
    patents = [_spliced(number, *pair) for number, pair in enumerate(pairs)]
    labels = [WrittenLabel(patents[row].id, category[first.id]) for row, (first, _) in enumerate(pairs[:LABELLED])]
    (folder / "patents.csv").write_bytes(patents_csv(patents, labels))

    os.environ["PATENTGROVE_CACHE"] = str(folder / "cache")
    stand_ins = unit(vectors[firsts] + vectors[seconds])
    VectorCache(EnglishEncoder().identity).write(dict(zip(map(_text, patents), stand_ins, strict=True)))


def import_patents(landscape: Path, size: int, folder: Path) -> None:
    """Read the file into a new project."""
    project = create_project(NAME)
    load_tree(project, read_tree(Source.from_path(landscape / "tree.csv")))
    with measured("Import"):
        add_reading(project, read_patents([Source.from_path(folder / "patents.csv")]))


def sort_patents(landscape: Path, size: int, folder: Path) -> None:
    """Train twice on ten examples a class. Each training sorts every patent and stores its run."""
    os.environ["PATENTGROVE_CACHE"] = str(folder / "cache")
    project = project_named(NAME)
    with measured("Load, and group families"):
        prepared = PreparedCorpus.of_project(project)
    for seed, name in enumerate(("First training", "Retrain on other examples")):
        hold_out_references(project, prepared, 10, seed)
        with measured(f"{name} ({len(prepared.families):,} families)"):
            train_project(project, Recipe(), prepared=prepared)


def show_patents(landscape: Path, size: int, folder: Path) -> None:
    """Work out what the Landscape page and its download show."""
    project = project_named(NAME)
    with measured("Open the landscape"):
        shown = landscape_of(project, load_run(project, 2), {p.id: p for p in project.patents()})
        findings(LandscapeView(shown))
    with measured("Sorted list"):
        sorted_list(shown)


def _text(patent: Patent) -> str:
    return ". ".join(sections_of(patent))


def _spliced(number: int, first: Patent, second: Patent) -> Patent:
    opening, ending = first.abstract.split(), second.abstract.split()
    # The number keeps two patents of the same pair from being taken for one family.
    abstract = " ".join([f"({number})", *opening[: len(opening) // 2], *ending[len(ending) // 2 :]])
    return replace(first, id=f"XX{number + 1:07}A1", abstract=abstract)


def main(landscape: Path, sizes: list[int]) -> None:
    """Each stage has a process of its own, so that its memory is its own."""
    for size in sizes:
        print(f"{size:,} patents", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PATENTGROVE_HOME"] = folder
            for stage in (write_patents, import_patents, sort_patents, show_patents):
                with multiprocessing.get_context("spawn").Pool(1) as process:
                    process.apply(stage, (landscape, size, Path(folder)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [5_000, 50_000, 500_000])
