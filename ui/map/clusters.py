"""Clusters: found when asked for, shown on a map of their own, and offered as categories."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.analysis.map import Points, lay_out
from core.analysis.similarity import EMBEDDINGS, Embedding, why_unavailable
from core.analysis.themes import Clustering, Theme, check_enough, compare_embeddings
from core.charts.clusters import coherence_chart, elbow_chart
from core.charts.map import themes_map
from core.domain.arrays import Rows
from core.domain.errors import InputError
from core.domain.wording import counted

from ..charts import show_chart
from ..dialogs import show_open_dialog
from ..patents.details import clicked_row
from ..progress import progress_bar
from ..text import plain
from .cluster_scope import Scope, choose_scope
from .data import MapData, choose_embedding
from .new_categories import offer_categories

HEIGHT = 385
MOST_LISTED = 1_000
MOST_KEPT = 4
TABS = ("Picture", "Patents", "How many?", "Compare embeddings")
_STUDIES, _TAB = "cluster-studies", "cluster-tab"
_COLUMNS = {
    "Cluster": st.column_config.TextColumn(width=300),
    "Families": st.column_config.NumberColumn(width=70),
}


@dataclass(frozen=True, eq=False)
class _Study:
    """What has been worked out about one choice of families and embedding."""

    key: str
    clustering: Clustering
    points: Points  # one for each of the clustering's rows
    coherence: dict[int, pd.DataFrame] = field(default_factory=dict)  # by the number of clusters


def clusters_view(map_data: MapData, options: DeltaGenerator) -> None:
    """The clusters in a list, and beside it their picture, patents and measures."""
    with options:
        scope, embedding = choose_scope(map_data), choose_embedding()
    try:
        study = _study(map_data, scope, embedding)
    except InputError as error:
        st.info(plain(error), icon=":material/info:")
        return
    if study is None:
        return
    details, panel = st.columns([5, 4], gap="medium")
    with panel, st.container(gap="xsmall"):
        count = _choose_count(study)
        with progress_bar("Forming the clusters") as progress:
            themes = study.clustering.themes(count, progress)
        _list_themes(themes, f"cluster-{study.key}-{count}")
        if left_out := len(scope.rows) - len(study.clustering.rows):
            st.caption(f"Left out for want of text: {counted(left_out, 'family', 'families')}.")
        if not map_data.project.read_only:
            offer_categories(map_data, study.clustering, themes, scope.leaf)
    with details:
        _details(map_data, study, themes, count)
    show_open_dialog()


def _study(map_data: MapData, scope: Scope, embedding: Embedding) -> _Study | None:
    """One of the last few, or else a new one if the user asks for it."""
    studies: dict[str, _Study] = st.session_state.setdefault(_STUDIES, {})
    key = f"{map_data.space.name}-{embedding}-{hash(scope.rows.tobytes())}"
    if key not in studies:
        check_enough(len(scope.rows))
        if reason := why_unavailable(embedding, map_data.space.encoder):
            raise InputError(reason)
        invitation = st.empty()
        with invitation.container():
            st.markdown(plain(scope.purpose))
            if not st.button("Find clusters", type="primary", icon=":material/bubble_chart:"):
                return None
        invitation.empty()
        index = map_data.index(embedding)
        with progress_bar("Finding clusters") as progress:
            clustering = Clustering.of(map_data.prepared.corpus, index, scope.rows, progress)
            studies[key] = _Study(key, clustering, lay_out(clustering.points, progress))
        for oldest in list(studies)[:-MOST_KEPT]:
            del studies[oldest]
    return studies[key]


def _choose_count(study: _Study) -> int:
    elbow = study.clustering.elbow
    if elbow.most == 2:
        return 2
    label = f"Number of clusters ({elbow.suggested} suggested)"
    return st.slider(label, 2, elbow.most, elbow.suggested, key=f"count-{study.key}", persist_state="session")


def _list_themes(themes: list[Theme], choice_key: str) -> None:
    table = pd.DataFrame([(theme.name, len(theme.rows)) for theme in themes], columns=list(_COLUMNS))
    if (clicked := clicked_row(table, _COLUMNS, "clusters", 36 + 33 * min(10, len(table)))) is not None:
        st.session_state.update({choice_key: clicked, _TAB: "Patents"})


def _details(map_data: MapData, study: _Study, themes: list[Theme], count: int) -> None:
    picture, patents, elbow, embeddings = st.tabs(TABS, key=_TAB, on_change="rerun")
    if picture.open:
        with picture, st.container(gap=None):
            figure = themes_map(themes, study.clustering, study.points, HEIGHT + 20)
            show_chart(figure, "The families in their clusters' colours", "cluster-map")
            st.caption("Each dot is a family. Click a cluster in the list to read its patents.")
    if patents.open:
        with patents, st.container(gap="xsmall"):
            _patents(map_data, themes, f"cluster-{study.key}-{count}")
    if elbow.open:
        with elbow, st.container(gap=None):
            show_chart(elbow_chart(study.clustering.elbow, count, HEIGHT), "Spread by number of clusters", "elbow")
            st.caption("More clusters are always tighter. The suggestion is where the gain slows.")
    if embeddings.open:
        with embeddings, st.container(gap=None):
            _comparison(map_data, study.clustering.rows, count, study.coherence)


def _patents(map_data: MapData, themes: list[Theme], key: str) -> None:
    names = [theme.name for theme in themes]
    theme = themes[st.selectbox("Cluster", range(len(names)), 0, names.__getitem__, key, label_visibility="collapsed")]
    st.caption(plain(f"Keywords: {', '.join(theme.keywords) or 'none sets it apart'}"))
    map_data.list_families(theme.rows[:MOST_LISTED].tolist(), "cluster-patents", HEIGHT - 70)
    cut = f" {MOST_LISTED:,} of {len(theme.rows):,} are listed." if len(theme.rows) > MOST_LISTED else ""
    st.caption(f"The most typical is first.{cut} Click one to read it.")


def _comparison(map_data: MapData, rows: Rows, count: int, known: dict[int, pd.DataFrame]) -> None:
    if count not in known:
        invitation = st.empty()
        with invitation.container():
            st.markdown(f"Make {count} clusters in each embedding, and see whose patents share the most wording.")
            if not st.button("Compare them"):
                return
        invitation.empty()
        with progress_bar("Comparing") as progress:
            known[count] = compare_embeddings(map_data.prepared.corpus, map_data.space, rows, count, progress)
    show_chart(coherence_chart(known[count], HEIGHT - 20), "The coherence of each embedding's clusters", "coherence")
    st.caption(
        "0 is no better than random groups. The measure counts words, so it favours tf-idf.",
        help="Jensen-Shannon coherence, in hundredths of a bit, against random clusters of the same sizes.",
    )
    for reason in filter(None, (why_unavailable(embedding, map_data.space.encoder) for embedding in EMBEDDINGS)):
        st.caption(plain(reason))
