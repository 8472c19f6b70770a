"""What came of a returned workbook: the counts, the disagreements and the rows that could not be used."""

import pandas as pd
import streamlit as st

from core.domain.wording import counted
from core.services.label_workbook import Returned, take_theirs, unsettled

from ..callbacks import guarded
from ..text import plain
from .session import LabelSession

# A static table wraps its text, but draws every row at once.
_MOST_WRAPPED = 200


def returned_counts(returned: Returned) -> None:
    """What a returned file changed."""
    removed = sum(decision.node is None for decision in returned.decisions)
    counts = [
        f"{counted(len(returned.decisions) - removed, 'label')} added or changed",
        f"{removed:,} removed" if removed else "",
        f"{counted(returned.unchanged, 'row')} left unchanged" if returned.unchanged else "",
    ]
    st.success(", ".join(filter(None, counts)) + ".")


def rows_not_taken(session: LabelSession, returned: Returned) -> None:
    """The disagreements, with a way to settle them, and the refusals."""
    if disagreements := unsettled(session.labelling, returned.disagreements):
        families = counted(len(disagreements), "family was", "families were")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"{families} labelled differently here, which the file does not show. Your label was kept.")
            st.button("Take theirs", on_click=guarded(take_theirs), args=[session.project, disagreements])
        _table([{"Patent": d.patent, "Mine": d.mine, "Theirs": d.theirs} for d in disagreements], "Disagreements")
    elif returned.disagreements:
        st.caption(f"{counted(len(returned.disagreements), 'disagreement')} settled.")
    if returned.refused:
        st.warning(f"{counted(len(returned.refused), 'row')} could not be used.")
        rows = [{"Row": str(r.row), "Patent": r.patent, "Reason": r.reason} for r in returned.refused]
        _table(rows, "Rows that could not be used")


def _table(rows: list[dict[str, str]], alt: str) -> None:
    if len(rows) > _MOST_WRAPPED:
        st.dataframe(rows, hide_index=True, alt=alt)
    else:
        st.table(pd.DataFrame(rows).map(plain), border="horizontal", hide_index=True, alt=alt)
