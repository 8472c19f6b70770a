"""Times the analysis of one company's portfolio: `python -m benchmarks.portfolio_speed EXPORT [FAMILIES]`.

The export's patents are repeated under new numbers, and the predictions are random.
"""

import os
import re
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from core.analysis.portfolio import Portfolio, portfolio_findings
from core.domain.labels import Label
from core.domain.patents import Patent
from core.readers.files import read_patents
from core.readers.source import Source
from core.services.explore import Landscape, LandscapeView, findings

from .measuring import measured
from .report_speed import large_landscape


def renumbered(patent: Patent, copy: int) -> Patent:
    """With the copy's number at the end of every publication number that it names."""
    changed = partial(re.compile(r"\d\d(?=[A-Z]\d?\b)").sub, f"{copy % 100:02}")
    lists: dict[str, Any] = {it: tuple(map(changed, getattr(patent, it))) for it in ("citations", "family_members")}
    columns = {
        heading: changed(cell) if "citing" in heading.lower() else cell for heading, cell in patent.columns.items()
    }
    return replace(patent, columns=columns, **lists)


def main(export: Path, size: int) -> None:
    """Analyse it, and again as the dashboard does after a label."""
    models, run = read_patents([Source.from_path(export)]).patents, large_landscape(size).run
    patents: dict[str, Patent] = {}
    for row, (id_,) in enumerate(run.setup.families):
        copy, place = divmod(row, len(models))
        patents[id_] = renumbered(replace(models[place], id=id_), copy)
    label = Label(next(iter(patents)), run.setup.tree.leaves()[0])
    for name, labels in (("At first", []), ("After a label", [label])):
        print(name)
        with measured("The landscape"):
            view = LandscapeView(Landscape(run, patents, labels))
            assert view.is_portfolio
        with measured("The portfolio's findings"):
            list(portfolio_findings(view))
        with measured("The other findings"):
            findings(view)
        with measured("Who cites it"):
            print(f"  {Portfolio(view).self_citation}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PATENTGROVE_HOME"] = home
        main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 50_000)
