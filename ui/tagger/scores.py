"""How well a tagger did on the families that were held back."""

import pandas as pd
import streamlit as st

from core.charts.codes import f1_sunburst
from core.domain.progress import duration_in_words
from core.methods.tagging.metrics import Assessment

from ..charts import show_chart
from ..text import plain
from .choosing import Chosen

_FEW_CHECKS = 100


def scores_section(tagger: Chosen) -> None:
    """The sunburst, three plain figures, and the papers' measures."""
    card, found = tagger.card, tagger.card.assessment
    chart, figures = st.columns(2, gap="medium")
    with chart:
        show_chart(f1_sunburst(card, tagger.titles), "The code hierarchy, coloured by F1", "code-scores")
    with figures:
        with st.container(horizontal=True):
            st.metric("Best code right", f"{found.top_1:.0%}", help="Right in top 1.")
            st.metric("One of best three", f"{found.top_3:.0%}", help="Right in top 3.")
            st.metric("F1", f"{found.overall.f1:.2f}", help="Micro F1 of all the codes that it calls likely.")
        if found.patents < _FEW_CHECKS:
            st.warning(f"Only {found.patents} families were held back, so these scores are rough.")
        st.dataframe(_measures(found), hide_index=True, row_height=30, height="content", alt="Every measure")
        learnt = f"{len(card.counts):,} codes from {card.families:,} families, in {duration_in_words(card.seconds)}"
        st.caption(plain(" ".join([f"Learnt {learnt}.", *card.notes])))


def _measures(found: Assessment) -> pd.DataFrame:
    rows = [
        ("Precision", f"{found.overall.precision:.2f}", "Given codes that are right"),
        ("Recall", f"{found.overall.recall:.2f}", "True codes that are given"),
        ("Macro F1", f"{found.macro_f1:.2f}", "Rare codes count as much"),
        ("Exact accuracy", f"{found.exact:.2f}", "Patents with every code right"),
        ("Accuracy", f"{found.accuracy:.4f}", "Each yes or no on its own"),
    ]
    if ranking := found.ranking:
        rows += [
            ("Coverage error", f"{ranking.coverage_error:.1f}", "Codes to read to find them all"),
            ("Normalised coverage", f"{ranking.normalised_coverage:.2f}", "Share of those that are true"),
            ("Ranking loss", f"{ranking.ranking_loss:.3f}", "Pairs in the wrong order"),
            ("ROC AUC", f"{ranking.roc_auc:.3f}", "True codes outscore false ones"),
        ]
    return pd.DataFrame(rows, columns=["Measure", "Value", "Meaning"])
