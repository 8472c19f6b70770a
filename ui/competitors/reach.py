"""The views of the Competitors page that show how far patents reach: their countries, and the key patents."""

from itertools import islice

import pandas as pd
import streamlit as st

from core.analysis.competitors import NO_COUNTRIES, NO_KEY_PATENTS, NO_ORIGINS, key_patents
from core.analysis.landscape import Landscape, Listed
from core.charts.bars import ranking_chart
from core.domain.countries import ROUTES, country_name
from core.domain.filters import having
from core.domain.tree import ROOT

from ..explore.marks import Marked, marked_chart
from ..explore.views import CHART_HEIGHT
from ..patents.details import clicked_row, patent_dialog

MOST_COUNTRIES = 10
_MEASURES = {
    "cited_for_age": ("Cited for its age", "×%.1f", "Times cited, against the mean for families of the same year."),
    "cited": ("Times cited", "%d", None),
    "family_size": ("Family size", "%d", "Publications in the family."),
    "offices": ("Offices", "%d", "The countries and routes in which it is filed."),
}


def countries_view(landscape: Landscape) -> None:
    """Where the owners are from, where they file, and by which routes."""
    filed = landscape.tally("countries")
    origin, market, route = st.columns(3, gap="medium")
    with origin:
        _countries(landscape, "Owners from", "origins", landscape.tally("origins"), NO_ORIGINS)
    with market:
        countries = {code: count for code, count in filed.items() if code not in ROUTES}
        _countries(landscape, "Filed in", "countries", countries, NO_COUNTRIES)
    with route:
        routes = {code: count for code, count in filed.items() if code in ROUTES}
        _countries(landscape, "Filed by route", "countries", routes, NO_COUNTRIES)
        st.caption("EP and WO are routes, not countries: they do not say where a patent ends up in force.")
    st.caption(
        "A family counts once for each of its countries. Filings are those that the data lists: without a column of "
        "family countries or members, only the imported publications. Click a bar for its patents."
    )


def key_patents_view(landscape: Landscape) -> None:
    """The most cited and most widely filed families."""
    families = key_patents(landscape)
    if families.empty:
        st.info(NO_KEY_PATENTS)
        return
    measures = {name: words for name, words in _MEASURES.items() if name in families}
    table = pd.DataFrame(
        {
            "Title": families["title"].where(families["title"] != "", families["id"]),
            **{title: families[name] for name, (title, _, _) in measures.items()},
            "Owner": families["owners"].map("; ".join),
            "Year": families["year"],
            "Category": families["node"].map(landscape.tree.name),
            "Number": families["id"],
        }
    )
    columns = {
        "Title": st.column_config.TextColumn(width=330),
        "Year": st.column_config.NumberColumn(format="%d"),
        **{title: st.column_config.NumberColumn(format=form, help=hint) for title, form, hint in measures.values()},
    }
    row = clicked_row(table, columns, "key-patents", min(CHART_HEIGHT + 40, 38 + 35 * len(table)))
    order = ", then ".join(title.lower() for title, _, _ in measures.values())
    more = "" if "cited" in measures else " A column of times cited would add citations."
    st.caption(f"The first {len(table)} families by {order}.{more} Click one to read it.")
    if row is not None:
        patent_dialog(landscape, row)


def _countries(landscape: Landscape, title: str, column: Listed, counts: dict[str, int], missing: str) -> None:
    st.markdown(title)
    if not counts:
        st.caption("None among these families." if landscape.whole.tally(column) else missing)
        return
    shown = dict(islice(counts.items(), MOST_COUNTRIES))
    marked_chart(
        landscape,
        ranking_chart(shown, 16 + 34 * len(shown), name_of=country_name),
        title,
        title,
        lambda code: Marked(f"{title} {country_name(code)}", having(landscape.under(ROOT), column, [code])),
    )
