from dataclasses import replace

import pytest

from core.analysis.findings import findings
from core.analysis.missing import unowned_note
from core.analysis.portfolio import Portfolio
from core.analysis.status import status_note
from core.analysis.view import LandscapeView
from core.charts.colourings import landscape_colouring
from core.domain.brief import Brief
from core.domain.filters import Filters
from core.domain.tree import ROOT, Tree
from core.exports.contents import Contents
from core.exports.sections.table import FIELD_KINDS, PORTFOLIO_KINDS
from tests.analysis.sorted_by_hand import families, sorted_by_hand

DATED = Brief(data_date="2024-09-01")
COMPANY = [
    *families(12, "water", "Medlar AB", 2012),
    *families(6, "pick", "Medlar Robotics GmbH", 2018),
    *families(4, "pick", year=2020, assignee=("Medlar AB", "Pomona Inc")),
    *families(2, "store", "Quince Ltd", 2021),
]
BY_INVENTORS = [
    row for name in ("Vale", "Ek", "Moss") for row in families(10, "store", f"{name} Ada", inventors=(f"Ada {name}",))
]


def view_of(rows=COMPANY, **brief):
    return LandscapeView(sorted_by_hand(rows, replace(DATED, **brief)))


def test_an_owner_with_its_subsidiaries_makes_a_portfolio_whatever_the_filters():
    view = view_of()
    assert (view.holder.name, view.holder.families) == ("Medlar AB", 22)
    assert view.is_portfolio
    assert LandscapeView(view.landscape.filtered(Filters(owners=("Quince Ltd",)))).is_portfolio


@pytest.mark.parametrize(
    ("more", "brief", "expected"),
    [
        (families(3, "store", "Quince Ltd"), {}, False),  # 5 against 22 is a rival
        (BY_INVENTORS, {}, True),
        (families(50, "store"), {}, False),  # too little is known of the owners
        ([], {"competitors": ("Quince",)}, False),
        ([], {"client": "Quince"}, True),
        ([], {"portfolio": False}, False),
        (families(30, "store", "Quince Ltd"), {"portfolio": True}, True),
    ],
)
def test_the_brief_or_a_rival_decides_otherwise(more, brief, expected):
    assert view_of(COMPANY + more, **brief).is_portfolio == expected


def holdings(*rows, **brief):
    return view_of([row for some in rows for row in some], portfolio=True, **brief)


def table_of(crosstab):
    return crosstab.counts.rename(index=crosstab.names).to_dict("index")


def test_a_portfolio_has_no_leader_peer_or_entrant():
    view = view_of(COMPANY + families(4, "store", "Ada B. Vale", 2021), client="Quince")
    contents = Contents("Tools", view)
    assert view.peer_group.peers == ()
    assert view.entrants == []
    assert not {"leader", "strength", "gap", "position", "entrants"} & set(findings(view))
    assert not FIELD_KINDS & set(contents.common.sections)
    assert contents.purpose == "Patent portfolio of Medlar AB, for Quince"
    assert Contents("Tools", view_of(client="medlar")).purpose == "Patent portfolio of Medlar AB"
    assert not PORTFOLIO_KINDS & set(Contents("Tools", view_of(portfolio=False)).common.sections)


def test_age_and_expiry_leave_out_the_dead_and_say_so():
    view = holdings(
        families(8, "water", "Medlar AB", 2006, legal_status="active"),  # 18 years old, and expires in 2026
        families(6, "water", "Medlar AB", 2019, legal_status="active"),
        families(4, "pick", "Medlar AB", 2020, legal_status="pending"),
        families(3, "pick", "Medlar AB", 2012, legal_status="dead"),
        families(2, "pick", "Medlar AB", 2001),
        families(1, "store", "Medlar AB"),
    )
    portfolio, found = Portfolio(view), findings(view)
    assert portfolio.ages.counts.sum().to_dict() == {
        "0–4 years": 4,
        "5–9 years": 6,
        "15 years or more": 10,
        "Undated": 1,
    }
    assert {year: n for year, n in portfolio.expiries.totals.items() if n} == {"2026": 8, "2039": 6, "2040": 4}
    assert list(portfolio.expiries.names) == list(map(str, range(2024, 2041)))
    assert portfolio.expiry_note.endswith("Left out: 3 dead, 2 past their term, 1 undated.")
    assert found["expiry"] == (
        "Of 18 families still in term, an estimated 8 expire by 2029, and half run to 2039 or later."
    )
    assert found["status"] == "14 of 24 families (58%) are active, with 4 pending, 3 dead and 3 of unknown status."
    assert view.landscape.filtered(Filters(statuses=("unknown",))).counts[ROOT] == 3


def test_inventors_who_are_listed_as_applicants_are_no_co_owners():
    portfolio = Portfolio(
        holdings(
            families(3, "water", assignee=("Medlar AB", "VALE ADA", "Pomona Inc"), inventors=("Ada B. Vale",)),
            families(2, "water", assignee=("Medlar Robotics GmbH", "INDIVIDUALS"), inventors=("VALE, Ada", "Bo Ek")),
            families(1, "pick", "Pomona Inc"),
            families(2, "pick", "Medlar AB"),
        )
    )
    assert table_of(portfolio.partners) == {"Pomona Inc": {"Named with the company": 3, "Named without it": 1}}
    assert portfolio.inventors.totals == {"Ada B. Vale": 5, "Bo Ek": 2}
    assert len(portfolio.partners.under("Pomona Inc", "Named with the company")) == 3


def test_a_name_without_its_middle_name_is_the_same_inventor_only_among_the_same_colleagues():
    teams = [("Ada Mary Vale", "Bo Ek")] * 2 + [("Vale Ada", "Bo Ek"), ("Wang Li Ming", "Bo Ek"), ("Wang Li",)]
    portfolio = Portfolio(holdings(*(families(1, "water", "Medlar AB", inventors=team) for team in teams)))
    assert portfolio.inventors.totals == {"Bo Ek": 4, "Ada Mary Vale": 3, "Wang Li": 1, "Wang Li Ming": 1}


SURNAMES_FIRST = tuple(f"{surname} JO B" for surname in ("EK", "MOSS", "LIND", "HOLM", "BERG"))


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (("MCVALE, ADA B",), "Ada B. McVale"),
        (("van der Vale, Ada",), "Ada van der Vale"),
        (("VALE A J",), "A. J. Vale"),
        (("VALE ADA", "VALE, Ada"), "Ada Vale"),
        (("VALE ADA B", *SURNAMES_FIRST), "Ada B. Vale"),
        (("VALE ADA", *SURNAMES_FIRST), "Vale Ada"),
        (("VAN VALE A", *SURNAMES_FIRST), "Van Vale A"),
        (("RUIZ SOTO J", "VALE A", *SURNAMES_FIRST), "Ruiz Soto J"),  # this export shortens given names
        (("Ravi Kumar S", "Ada B. Vale", *SURNAMES_FIRST), "Ravi Kumar S"),  # and this one has both orders
        (("Ada Vale, Jr.",), "Ada Vale, Jr."),
        (("Pomona, Inc.",), "Pomona, Inc."),
    ],
)
def test_an_inventors_given_name_goes_first_only_where_the_order_is_certain(names, shown):
    assert shown in Portfolio(holdings(families(1, "water", "Medlar AB", inventors=names))).inventors.names


def test_without_the_citing_owners_the_slide_has_the_most_cited_families():
    view = holdings(*(families(1, "water", "Medlar AB", times_cited=times) for times in (2, 0, 9)))
    table = Contents("Tools", view).common.sections["citing"].table
    assert list(table["Times cited"].items()) == [("XX1002A1: Tool 2", 9), ("XX1000A1: Tool 0", 2)]


def test_citing_patents_come_from_the_exports_column_and_from_the_project():
    listed = {
        "Citing Patents": "US7000002B2 | US8000001B2 | US8000001A1 | EP3000001A1 | US7000001B2",
        "Cited by count": "9",
    }
    portfolio = Portfolio(
        holdings(
            families(1, "water", "Medlar AB", family_members=("US7000001B2",), columns=listed),
            families(1, "water", "Medlar AB", family_members=("US7000002B2",), columns={"Citing Patents": "NA"}),
            families(1, "pick", "Quince Ltd", citations=("US7000002B2",)),
        )
    )
    assert portfolio.times_cited.to_dict() == {0: 3, 1: 1}
    assert portfolio.self_citation.startswith("The data lists 4 citing patents. At least 1 of them (25%) is")
    assert portfolio.citing_owners.totals == {"Quince Ltd": 1}
    assert not portfolio.names_citers
    assert {"US": 1, "EP": 1}.items() <= portfolio.citers.totals.items()


def test_an_export_that_names_the_citing_owners_shows_them():
    view = holdings(
        families(14, "water", "Medlar AB", columns={"Citing Assignees": "POMONA INC; Medlar AB"}),
        families(6, "pick", "Medlar AB", columns={"Citing Assignees": "Pomona, Inc.; Quince Ltd"}),
    )
    assert Portfolio(view).citers.totals == {"POMONA INC": 20, "Quince Ltd": 6}
    assert findings(view)["citing"] == "POMONA INC cites the most of the portfolio: 20 families."


@pytest.mark.parametrize("placeholder", ["INDIVIDUALS", "Individual", "(unassigned)", "Private inventors", "个人"])
def test_a_placeholder_is_neither_leader_nor_peer_nor_holder(placeholder):
    view = view_of(families(60, "pick", placeholder, 2021) + COMPANY, client="Quince")
    assert not view.is_portfolio
    assert findings(view)["leader"] == "Medlar AB owns the most: 16 families, or 19%."
    assert placeholder not in (*view.peer_group.peers, *view.top_owners, *(it.owner for it in view.entrants))
    assert unowned_note(view.landscape) == f"For 60 families the owner is not given, or only as “{placeholder}”."


def test_a_field_shows_its_owners_and_categories_by_status():
    view = view_of(
        families(4, "water", "Medlar AB", legal_status="active")
        + families(10, "water", "Medlar AB", legal_status="dead")
        + families(6, "pick", "Pomona", legal_status="active")
        + families(3, "pick", "Pomona", legal_status="pending")
        + families(1, "pick", "Pomona", legal_status="dead")
        + families(2, "pick", "Pomona")
    )
    sections = Contents("Tools", view).common.sections
    assert sections["owner status"].table.to_dict("index") == {
        "Medlar AB": {"Active": 4, "Pending": 0, "Dead": 10, "Unknown": 0},
        "Pomona": {"Active": 6, "Pending": 3, "Dead": 1, "Unknown": 2},
    }
    assert sections["owner status"].headline == "Pomona has the most live families: 9 of its 12"
    assert sections["status"].caveat.startswith("Legal status is as of the export of 1 September 2024.")
    assert findings(view)["lapsed"].endswith("has the highest share of dead families: 10 of 14.")
    colours = landscape_colouring(view.landscape, "status").values
    assert (colours["water"], colours["pick"]) == (4 / 14, 9 / 10)


def test_a_dead_family_with_members_of_unknown_status_may_live_on():
    def note(**fields):
        return status_note(holdings(families(3, "water", "Medlar AB", legal_status="dead", **fields)).landscape)

    assert "may live on" in note(family_size=4)
    assert "may live on" not in note() + note(family_size=4, members_status="dead")


def test_the_growth_of_what_is_left_over_is_no_finding():
    tree = Tree.from_paths([("Pumps",), ("Other tools",)])
    pumps, other = tree.leaves()
    rows = [*families(20, pumps, year=2017), *families(20, pumps, year=2022), *families(30, other, year=2022)]
    view = LandscapeView(sorted_by_hand(rows, DATED, tree))
    assert (list(view.growth), "growth" in findings(view)) == ([pumps], False)
