"""What each step of the drawing method gains: `python -m benchmarks.drawing_concepts FOLDER [--speed]`.

FOLDER holds figures.csv with `file, patent, caption, concept, fold`, and the images that it names.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core.cli.console import ConsoleProgress
from core.evaluation.drawings import cross_validate
from core.methods.drawings.ahdh import ahdh
from core.methods.drawings.features import Features
from core.methods.drawings.learning import encode_labels
from core.methods.drawings.settings import Settings
from core.readers.figures.pictures import ImageFile, ink_of
from core.readers.figures.reading import read_path


def speed(folder: Path, table: pd.DataFrame) -> None:
    """From each file on disk to its 100 features, on one core."""
    start, busy = time.perf_counter(), time.process_time()
    for file in table["file"]:
        ahdh(ink_of(ImageFile((folder / file).read_bytes()).page(1)))
    seconds, busy = time.perf_counter() - start, time.process_time() - busy
    print(f"AHDH: {len(table) / seconds:.0f} figures a second ({len(table) / busy:.0f} a second of CPU time)")


def accuracy(folder: Path, table: pd.DataFrame, target: str, settings: Settings) -> None:
    """Macro F1 over the table's own folds."""
    reading, progress = read_path(folder / "figures.csv"), ConsoleProgress()
    figures = [drawing.figure for drawing in reading.drawings]
    print(f"{len(figures):,} figures read, {len(reading.skipped):,} skipped")
    features = Features.of_drawings(reading.drawings, settings, progress)
    rows = table.set_index("file").loc[[figure.file for figure in figures]]
    concepts, truth = encode_labels(rows[target].tolist())
    folds = rows["fold"].to_numpy(np.intp)

    start, busy = time.perf_counter(), time.process_time()
    held_out = cross_validate(features, truth, concepts, folds, settings, lambda fold: progress)
    print(f"Trained in {time.perf_counter() - start:.0f} s ({time.process_time() - busy:.0f} s of CPU time)")
    by_fold = {f"Fold {fold}": held_out.summary(int(fold)) for fold in np.unique(folds)}
    means = pd.concat(by_fold.values()).groupby(level=0, sort=False).mean()
    tables = by_fold | {"Mean of the folds": means, "All folds together": held_out.summary()}
    for title, scores in (tables | {"By concept, with both steps": held_out.table("both")}).items():
        print(f"\n{title}\n{scores.round(1).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed", action="store_true", help="time the density histograms instead")
    parser.add_argument("--target", default="concept", help="the column to predict")
    parser.add_argument("--encoder", default=Settings.encoder, help="empty for none")
    parser.add_argument("--language-model", default=Settings.language_model, help="empty for none")
    parser.add_argument("--trees", type=int, default=Settings.trees)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    listed = pd.read_csv(arguments.folder / "figures.csv", dtype=str, keep_default_na=False)
    if arguments.speed:
        speed(arguments.folder, listed)
    else:
        chosen = Settings(arguments.encoder, arguments.language_model, trees=arguments.trees, seed=arguments.seed)
        accuracy(arguments.folder, listed, arguments.target, chosen)
