"""What the model found: a ranked gallery for each concept, and the examples that stand apart."""

from collections import Counter

import streamlit as st

from core.domain.figures import Figure
from core.domain.wording import counted
from core.methods.drawings.settings import VIEWS
from core.services import drawings
from core.services.drawing_results import Record, Results
from core.services.drawings import concepts_workbook

from ..callbacks import guarded
from ..text import plain
from .collection import FigureCollection
from .grid import one_page, standing
from .labelling import tickable_grid
from .training import job_at_work


def gallery_tab(collection: FigureCollection) -> None:
    """Figures by their probability of one concept."""
    if not (results := _require_results(collection)):
        return
    if (new := sum(figure.id not in results.row_of for figure in collection.figures)) and not job_at_work(collection):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Sort the new figures", on_click=guarded(drawings.start_sorting), args=[collection.project])
            st.caption(f"The model has not seen {counted(new, 'figure')}.", width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        concepts = results.record.manifest.concepts
        concept = st.selectbox(
            "Gallery of",
            concepts,
            format_func="Most like: {}".format,
            key="gallery-of",
            label_visibility="collapsed",
            width=300,
        )
        with_labelled = st.toggle(
            "Show labelled figures", len(collection.labels) == len(collection.figures), width="stretch"
        )
        ranked = results.ranked(
            concept, [f for f in collection.figures if with_labelled or f.id not in collection.labels]
        )
        shown = dict(one_page(ranked, f"gallery-page-{concept}-{with_labelled}"))
        st.download_button(
            "Concepts",
            lambda: concepts_workbook(results, collection.figures, collection.labels),
            "concepts.xlsx",
            help="For Excel. Correct it there, and give it back on the Figures tab.",
            on_click="ignore",
            icon=":material/download:",
        )

    def name_of(figure: Figure) -> str:
        # Beside another concept's name, the percentage would seem to be that one's.
        guess = results.guess(figure)
        proposed = figure.id not in collection.labels and guess and guess[0] == concept
        return f"{shown[figure]:.0%} match" if proposed else standing(collection, figure)

    tickable_grid(collection, [figure for figure, _ in ranked], list(shown), f"gallery-{concept}", name_of, concept)


def outliers_tab(collection: FigureCollection) -> None:
    """Labelled figures by their outlier measure in one view."""
    if not (results := _require_results(collection)):
        return
    record = results.record
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        views, threshold = list(record.outliers), record.settings.outlier_threshold
        view = st.segmented_control(
            "View", views, default=views[0], required=True, format_func=VIEWS.__getitem__, label_visibility="collapsed"
        )
        scores = record.outliers[view]
        st.caption(
            f"Check the labels of these examples, the least like their concept. {_outlier_count(record, view)}",
            width="stretch",
        )
        apart = sorted(
            (f for f in collection.figures if scores.get(f.id, 0) > 0), key=lambda figure: -scores[figure.id]
        )
        shown = one_page(apart, f"outliers-page-{view}")
    names = {
        figure.id: (f":red[{score:.1f}]" if (score := scores[figure.id]) > threshold else f"{score:.1f}")
        + f" · {plain(collection.labels.get(figure.id, 'No label'))}"
        for figure in shown
    }
    tickable_grid(collection, apart, shown, "outliers", lambda figure: names[figure.id], captioned=view == "textual")


def _outlier_count(record: Record, view: str) -> str:
    threshold = record.settings.outlier_threshold
    if over := sum(score > threshold for score in record.outliers[view].values()):
        fate = "left out of training" if record.settings.steps in ("outliers", "both") else "kept in training"
        return f"{over:,} scored over {threshold:g}, and {'was' if over == 1 else 'were'} {fate}."
    if max(Counter(record.labels.values()).values(), default=0) <= threshold:
        return f"None can be an outlier until a concept has over {threshold:g} examples."
    return f"None scored over {threshold:g}, the mark of an outlier."


def _require_results(collection: FigureCollection) -> Results | None:
    if collection.results is None:
        st.info("Nothing has been trained on these figures yet.", icon=":material/info:")
        st.button("Go to training", on_click=st.session_state.update, args=[{"section": "Train"}])
    return collection.results
