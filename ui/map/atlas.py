"""What every view of the Map page works with: the families' features and, once they are sorted, the landscape."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.charts.map import map_chart, plain_map
from core.landscape.analysis.view import LandscapeView
from core.landscape.map import Points, lay_out
from core.landscape.similarity.index import EMBEDDINGS, Embedding, Index
from core.landscape.similarity.search import families_table
from core.landscape.view import Landscape
from core.methods.instant.space import Space
from core.methods.task import Rows
from core.project.store import Project
from core.training.material import Material

from ..patents import category_name, clicked_row, patent_dialog, unsorted_patent_dialog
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
class Atlas:
    """Rows are the material's, and the landscape's too if there is one."""

    project: Project
    material: Material
    space: Space
    view: LandscapeView | None

    @property
    def landscape(self) -> Landscape | None:
        """The filtered landscape, once there is a run."""
        return self.view.landscape if self.view else None

    @property
    def rows(self) -> Rows:
        """The families that pass the filters."""
        return self.material.corpus.rows if self.landscape is None else np.asarray(self.landscape.families.index)

    @property
    def points(self) -> Points:
        """Where each family lies on the map."""

        def compute() -> Points:
            with progress_bar("Drawing the map") as progress:
                return lay_out(self.space.residents.own, progress)

        return self.material.corpus.shared((lay_out, self.space.name), compute)

    def index(self, embedding: Embedding) -> Index:
        """The families in an embedding, with a progress bar if it has yet to be learnt."""
        with progress_bar("Preparing") as progress:
            return Index.of(self.material.corpus, self.space, embedding, progress)

    def figure(self, found: Collection[int] | None, height: int) -> go.Figure:
        """The map, on which the families that were not `found` fade."""
        if self.view is None:
            return plain_map(self.material.corpus.patents, self.points, found, height)
        return map_chart(self.view.breakdown, self.points, found, height)

    def list_families(self, rows: Sequence[int], key: str, height: int, similarity: Sequence[float] = ()) -> None:
        """Some families in the order given. A click on one opens it."""
        table = families_table(self.material.corpus, rows)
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
            unsorted_patent_dialog(self.material, self.space, row)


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
