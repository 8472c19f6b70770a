"""What every view of the Map page works with: the families' features and, once they are sorted, the landscape."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.analysis.landscape import Landscape
from core.analysis.map import Points, lay_out
from core.analysis.similarity import EMBEDDINGS, Embedding, Index, families_table
from core.analysis.view import LandscapeView
from core.charts.map import map_chart, plain_map
from core.domain.arrays import Rows
from core.features.corpus import PreparedCorpus
from core.features.space import FeatureSpace
from core.storage.project import Project

from ..patents.details import category_name, clicked_row, patent_dialog, unsorted_patent_dialog
from ..progress import progress_bar

_COLUMNS: Mapping[str, Any] = {
    "title": st.column_config.TextColumn("Title", width=290),
    "similarity": st.column_config.NumberColumn("Similarity", format="%.2f", width=75, help="1 is identical."),
    "category": st.column_config.TextColumn("Category"),
    "owner": st.column_config.TextColumn("Owner"),
    "year": st.column_config.NumberColumn("Year", format="%d"),
    "id": st.column_config.TextColumn("Number"),
}


@dataclass(frozen=True)
class MapData:
    """Rows are the material's, and the landscape's too if there is one."""

    project: Project
    prepared: PreparedCorpus
    space: FeatureSpace
    view: LandscapeView | None

    @property
    def landscape(self) -> Landscape | None:
        """The filtered landscape, once there is a run."""
        return self.view.landscape if self.view else None

    @property
    def rows(self) -> Rows:
        """The families that pass the filters."""
        return self.prepared.corpus.rows if self.landscape is None else np.asarray(self.landscape.families.index)

    @property
    def points(self) -> Points:
        """Where each family lies on the map."""

        def compute() -> Points:
            with progress_bar("Drawing the map") as progress:
                return lay_out(self.space.fitted.own, progress)

        return self.prepared.corpus.shared((lay_out, self.space.name), compute)

    def index(self, embedding: Embedding) -> Index:
        """The families in an embedding, with a progress bar if it has yet to be learnt."""
        with progress_bar("Preparing") as progress:
            return Index.of(self.prepared.corpus, self.space, embedding, progress)

    def figure(self, found: Collection[int] | None, height: int) -> go.Figure:
        """The map, on which the families that were not `found` fade."""
        if self.view is None:
            return plain_map(self.prepared.corpus.patents, self.points, found, height)
        return map_chart(self.view.breakdown, self.points, found, height)

    def list_families(self, rows: Sequence[int], key: str, height: int, similarity: Sequence[float] = ()) -> None:
        """Some families in the order given. A click on one opens it."""
        table = families_table(self.prepared.corpus, rows)
        table["title"] = table["title"].where(table["title"] != "", table["id"])
        if similarity:
            table["similarity"] = similarity
        if landscape := self.landscape:
            table["category"] = [
                category_name(landscape.tree, node) for node in landscape.families["node"][table.index]
            ]
        row = clicked_row(table[[name for name in _COLUMNS if name in table]], _COLUMNS, key, height)
        if row is not None and landscape:
            patent_dialog(landscape, row)
        elif row is not None:
            unsorted_patent_dialog(self.prepared, self.space, row)


def choose_embedding() -> Embedding:
    """How to compare patents. The choice holds across the views."""
    return st.selectbox(
        "Compare patents by",
        list(EMBEDDINGS),
        format_func=lambda name: f"By {EMBEDDINGS[name][0].lower()}{EMBEDDINGS[name][1:]}",
        key="embedding",
        persist_state="session",
        label_visibility="collapsed",
        width=245,
    )
