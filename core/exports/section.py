"""One section of a report: its numbers, its headline and its caveat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from ..analysis.competitors import SparseCell

Kind = Literal["sizes", "trends", "growth", "owners", "matrix", "peers", "origins", "markets", "key", "quality"]
SECTION_NAMES: dict[Kind, str] = {
    "sizes": "Size by category",
    "trends": "Filings by year",
    "growth": "Size against growth",
    "owners": "Largest owners",
    "matrix": "Owners by category",
    "peers": "Client against peers",
    "origins": "Countries of origin",
    "markets": "Countries of filing",
    "key": "Key patents",
    "quality": "Quality by category",
}


@dataclass(frozen=True, eq=False)
class Section:
    """One chart's worth of numbers. Rows and columns bear the names that readers see."""

    headline: str  # a finding, or empty where the counts are too thin for one
    measure: str
    table: pd.DataFrame
    caveat: str
    colours: Mapping[str, str] = field(default_factory=dict)  # of rows or columns, by name
    remarks: Mapping[str, list[str]] = field(default_factory=dict)  # lists to stand beside the chart, by heading
    notes: Mapping[str, str] = field(default_factory=dict)  # a few words to stand beside a row's bar, by name
    leads: Sequence[SparseCell] = ()


def cell_text(value: Any) -> str:
    """A value from a section's table as it is printed."""
    return value if isinstance(value, str) else "–" if pd.isna(value) else f"{value:g}"
