"""Time and memory for importing a large CSV export: `python -m benchmarks.import_speed [ROWS]`."""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from core.readers.files import read_patents
from core.readers.source import Source
from core.services.importing import add_reading
from core.storage.library import create_project

from .measuring import measured

HEADINGS = ("Display Key", "Title", "Abstract", "Applicants", "Inventors", "CPC", "Publication Date", "Category")


def write_export(path: Path, rows: int) -> None:
    """An invented export with texts and lists of the usual length."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(2, 10))) for _ in range(5_000)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADINGS)
        for row in range(rows):
            writer.writerow(
                (
                    f"US {7_000_000 + row} B2",
                    " ".join(chance.choices(words, k=9)),
                    " ".join(chance.choices(words, k=130)) + " “5 µm”",
                    f"{chance.choice(words)} AB",
                    ";;".join(chance.choices(words, k=3)),
                    ";;".join(f"G21C {chance.randint(1, 30)}/{chance.randint(10, 400)}" for _ in range(6)),
                    f"{chance.randint(1, 28)}/{chance.randint(1, 12)}/{chance.randint(1990, 2024)}",
                    f"Branch {row % 5} > Leaf {row % 30}",
                )
            )


def main(rows: int) -> None:
    """Read the export and add it to a new project."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PATENTGROVE_HOME"] = folder
        write_export(path := Path(folder, "export.csv"), rows)
        with measured(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB"):
            add_reading(create_project("Speed"), read_patents([Source.from_path(path)]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
