"""Tables: raw and corrected counts, and accuracy by country."""

import pandas as pd
import streamlit as st

from core.analysis.landscape import Landscape
from core.domain.tree import NOT_SORTED, OFF_TOPIC, ROOT
from core.evaluation.advice import LEAST_IN_GROUP, accuracy_by_origin, percent_range
from core.evaluation.scores import MIN_SUPPORT

_COLUMNS = {
    "Model alone": st.column_config.NumberColumn(format="localized", help="Where the model would put the families."),
    "In the landscape": st.column_config.NumberColumn(format="localized", help="The same, but a person's label wins."),
    "Corrected": st.column_config.NumberColumn(
        format="localized", help="The prediction-powered estimate of the true count."
    ),
    "Checked": st.column_config.NumberColumn(format="localized", help="Checked families that belong here."),
}


def counts_section(landscape: Landscape) -> None:
    """Every node's count and F1."""
    tree, evidence = landscape.tree, landscape.evidence
    best = landscape.run.predictions.best()
    by_model, rows = tree.totals(best), []
    for node in (*tree.walk(), OFF_TOPIC):
        row = {"Category": tree.path(node), "Model alone": by_model[node], "In the landscape": landscape.counts[node]}
        if count := evidence.counts.get(node):
            row |= {"Corrected": round(count.value), "95% interval": f"{count.low:,.0f} to {count.high:,.0f}"}
        if evidence.scores:
            found = evidence.scores.nodes[node]
            f1 = f"{found.f1.value:.2f} ({found.f1.low:.2f} to {found.f1.high:.2f})"
            row |= {"F1": f1 if found.support >= MIN_SUPPORT else "Too few checked", "Checked": found.support}
        rows.append(row)
    if ROOT in best:
        left = int((landscape.families["node"] == ROOT).sum())
        rows.append({"Category": NOT_SORTED, "Model alone": best.count(ROOT), "In the landscape": left})
    if evidence.counts:
        st.caption(
            "The audit's errors correct each count. Families that a person has placed are counted exactly. Children "
            "add up to their parent, apart from rounding and from families that were placed at the parent itself."
        )
    elif landscape.families["by_person"].all():
        st.caption("Every family has a label, so the landscape's counts are exact.")
    else:
        st.caption("Corrected counts take an audit that is not stale. Other labels are not a random sample.")
    table = pd.DataFrame(rows)
    st.dataframe(table, hide_index=True, column_config=_COLUMNS, placeholder="", alt="Counts and scores by category")


def countries_section(landscape: Landscape) -> None:
    """Accuracy by the country of the first owner."""
    checked = landscape.evidence.checked
    if not any(record.assignee_country for record in landscape.records):
        st.info("A column with the owners' countries would show the accuracy by country of origin.")
    elif not checked or not (groups := accuracy_by_origin(checked, landscape.records)):
        st.info(f"A country shows here once {LEAST_IN_GROUP} of its families have been checked.")
    else:
        st.caption("By the first owner's country. Where two intervals overlap widely, the gap may be chance.")
        rows = [
            {
                "Origin": origin,
                "In the right class": f"{group.accuracy.value:.0%}",
                "95% interval": percent_range(group.accuracy),
                "Checked": group.checked,
            }
            for origin, group in groups.items()
        ]
        st.dataframe(pd.DataFrame(rows), hide_index=True, width=640, alt="Accuracy by country of origin")
