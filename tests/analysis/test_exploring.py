import numpy as np
import pytest

from core.analysis.breakdown import break_down
from core.analysis.competitors import (
    Entrant,
    PeerGroup,
    find_owner,
    new_entrants,
    peer_group_of,
    sparse_cells,
    standings,
)
from core.analysis.findings import findings
from core.analysis.landscape import Landscape
from core.analysis.sorted_list import sorted_list
from core.analysis.timeline import Growth
from core.analysis.view import LandscapeView
from core.charts.map import map_chart
from core.charts.trends import filings_chart
from core.domain.brief import Brief
from core.domain.filters import Filters
from core.domain.labels import Label
from core.domain.owners import OwnerMerges
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC, ROOT, Tree
from tests.analysis.sorted_by_hand import FIELD, families, sorted_by_hand
from tests.orchard import TREE_OF_TOOLS


@pytest.fixture(scope="module")
def field():
    return sorted_by_hand()


@pytest.mark.parametrize(
    ("filters", "count", "undated"),
    [
        (Filters(), 50, 1),
        (Filters("harvest"), 26, 1),
        (Filters("store"), 1, 1),
        (Filters(years=(2018, 2021)), 20, 0),
        (Filters(years=(1990, 1991)), 0, 0),
        (Filters(owners=("Pomona", "Quince")), 30, 1),
        (Filters(origins=("SE",)), 20, 0),
        (Filters(countries=("EP", "CN")), 22, 0),
        (Filters(confidence=0.7), 45, 1),
        (Filters("harvest", (2020, 2023), ("Pomona",), ("US",), ("CN",), 0.8), 18, 0),
        (Filters(owners=("Nobody",), countries=("US",)), 0, 0),
    ],
)
def test_every_view_agrees_on_the_filtered_count(field, filters, count, undated):
    part = field.filtered(filters)
    breakdown = break_down(part)
    assert part.counts[ROOT] == len(part.under(ROOT)) == sum(breakdown.counts.values()) == count
    assert breakdown.counts_by("year", part.timeline.years).to_numpy().sum() == count - undated
    assert breakdown.counts_by("owners", ["Pomona"]).to_numpy().sum() == part.tally("owners").get("Pomona", 0)
    assert (sorted_list(part)["category"] != "Off-topic").sum() == count
    assert part.whole.counts[ROOT] == 50


def test_a_persons_label_passes_any_confidence():
    landscape = sorted_by_hand(families(2, "pick", confidence=0.5), labels=[Label("XX1001A1", "water")])
    assert list(landscape.filtered(Filters(confidence=0.95)).families.index) == [1]


def test_filters_are_put_into_words():
    words = Filters("pick", (2019, 2021), ("A", "B"), ("SE",), ("EP",), 0.8).words(TREE_OF_TOOLS)
    assert " | ".join(words) == (
        "Harvest > Picking | 2019–2021 | owned by A or B | owner from Sweden | filed in European (EP)"
        " | confidence 80% or more"
    )


@pytest.mark.parametrize(
    ("date", "data_date", "last_complete"),
    [
        ("priority_date", "2024-06-30", 2022),
        ("priority_date", "2024-05-31", 2021),
        ("filing_date", "", 2020),  # the latest date in the data stands in
        ("publication_date", "2024-05-31", 2023),  # no lag
        ("publication_date", "2023-12-28", 2023),
    ],
)
def test_a_year_is_complete_18_months_after_its_end(date, data_date, last_complete):
    rows = [row for year in (2010, 2023) for row in families(1, "pick", **{date: f"{year}-02-01"})]
    timeline = sorted_by_hand(rows, Brief(data_date=data_date)).timeline
    assert (timeline.recent[-1], timeline.basis) == (last_complete, date.replace("_date", " year"))


@pytest.mark.parametrize(
    ("stated", "shown"),
    [("", "2023-05-01"), ("2024-09-01", "2024-09-01"), ("2026-09-01", "2023-05-01"), ("2021-01-01", "2023-05-01")],
)
def test_a_stated_date_holds_only_for_the_export_that_the_run_sorted(field, stated, shown):
    patents = {**field.patents, "XX9A1": Patent("XX9A1", publication_date="2026-08-01")}
    landscape = Landscape(field.run, patents, brief=Brief(data_date=stated))
    assert (landscape.timeline.data_date, landscape.date_is_stated) == (shown, shown == stated)


def test_incomplete_years_are_shaded_and_kept_out_of_growth(field):
    growth = field.growth_by_node(field.timeline)
    assert (growth["pick"], growth["growing"], growth[ROOT]) == (Growth(2, 18), Growth(16, 4), Growth(18, 22))
    (band,) = filings_chart(LandscapeView(field), field.timeline, 400).layout.shapes
    assert (band.x0, band.x1) == (2022.5, 2023.5)
    assert field.filtered(Filters(years=(2019, 2023))).timeline.comparison == "2021–2022 against 2019–2020"
    assert not field.filtered(Filters(years=(2022, 2023))).timeline.recent


def test_a_filter_does_not_make_an_old_owner_new(field):
    assert new_entrants(field, field.timeline) == [Entrant("Quince", 2023, 6)]
    part = field.filtered(Filters(years=(2018, 2022)))
    assert new_entrants(part, part.timeline) == []
    part = field.filtered(Filters("growing"))
    assert new_entrants(part, part.timeline) == [Entrant("Pomona", 2021, 4)]


def test_the_briefs_names_are_matched_through_merges_and_spelling(field):
    assert peer_group_of(field) == PeerGroup("Medlar AB", ("Pomona", "Quince"), ("Nobody Ltd",))
    grouped = sorted_by_hand(owner_merges=OwnerMerges().with_group("Pome Group", ["Medlar AB", "Quince"]))
    assert peer_group_of(grouped) == PeerGroup("Pome Group", ("Pomona",), ("Nobody Ltd",))
    assert peer_group_of(sorted_by_hand(brief=Brief())).peers == ("Pomona", "Medlar AB", "Quince")


@pytest.mark.parametrize(
    ("typed", "owner"),
    [
        ("Pomona", "POMONA MOTOR CO LTD"),  # the largest of that brand
        ("QM", "QM GLOBAL TECH OPERATIONS LLC"),
        ("Wexham University", "UNIV WEXHAM"),
        ("COTL", "CONTEMPORARY ORCHARD TECHNOLOGY CO LTD"),
        ("果园时代", "果园时代新能源科技股份有限公司"),
        *((other, "") for other in ("Global", "Medlar", "Pomona Foods", "Cotl", "Vale", "-")),
    ],
)
def test_an_owner_is_found_by_what_people_call_it(typed, owner):
    others = ["POMONA EUROPE BV", "QM GLOBAL TECH OPERATIONS LLC", "UNIV WEXHAM", "MEDLAR BEE CO", "VALE ADA B"]
    others += ["CONTEMPORARY ORCHARD TECHNOLOGY CO LTD", "果园时代新能源科技股份有限公司"]
    rows = [row for name in (*others, *["POMONA MOTOR CO LTD"] * 2) for row in families(1, "pick", name)]
    assert find_owner(sorted_by_hand(rows), typed) == owner


def test_inventors_beside_their_employer_are_no_owners():
    rows = families(3, "pick", assignee=("VALE ADA B", "Pomona Inc"), inventors=("Ada Vale",))
    assert sorted_by_hand(rows).tally("owners") == {"Pomona Inc": 3}
    merges = OwnerMerges().with_group("Fruit", ["Pomona Inc"])
    assert sorted_by_hand(rows, owner_merges=merges).tally("owners") == {"Fruit": 3}


@pytest.mark.parametrize(
    ("applicants", "inventors"),
    [
        (("VALE ADA B", "Bo Lind"), ("Ada Vale", "LIND BO")),
        (("VALE ADA B", "Bo Lind"), ("Ada Vale",)),  # a partner is no employer
        (("VALE ADA B", "Pomona Inc"), ("Ada Vale", "Bo Lind")),  # as a formality, both would be listed
        (("Medlar AB", "Pomona Inc"), ("Pomona Inc",)),
    ],
)
def test_an_inventor_who_applies_in_their_own_right_is_an_owner(applicants, inventors):
    landscape = sorted_by_hand(families(1, "pick", assignee=applicants, inventors=inventors))
    assert landscape.tally("owners") == dict.fromkeys(applicants, 1)


def test_an_established_owners_subsidiary_is_no_entrant_unless_it_is_kept_apart():
    def entrants(merges):
        rows = [*FIELD, *families(3, "pick", "Medlar Robotics Inc", 2022)]
        return [it.owner for it in LandscapeView(sorted_by_hand(rows, owner_merges=merges)).entrants]

    assert entrants(OwnerMerges()) == entrants(OwnerMerges().with_group("Us", ["Medlar AB"])) == ["Quince"]
    apart = OwnerMerges().with_rejections([("Medlar AB", "Medlar Robotics Inc")])
    assert entrants(apart) == ["Quince", "Medlar Robotics Inc"]


def test_findings_name_joint_leaders_the_clients_rank_and_what_its_peers_also_lack():
    sizes = {"A": 12, "B": 12, "C": 6, "Us": 6}
    rows = [row for owner, size in sizes.items() for row in families(size, "pick" if size > 6 else "water", owner)]
    found = findings(LandscapeView(sorted_by_hand(rows), "Us", ("C",)))
    assert [found["leader"], found["rank"], found["absence"]] == [
        "A and B own the most: 12 families each, or 33%.",
        "Us ranks joint 3rd of 4 owners, with 6 families.",
        "Neither Us nor its peers have a family in Picking (24 by others).",
    ]


def test_a_chosen_client_is_not_its_own_peer(field):
    assert peer_group_of(field, "Pomona") == PeerGroup("Pomona", ("Quince",), ("Nobody Ltd",))
    rows = [family for size, owner in enumerate("GFEDCBA", 1) for family in families(size, "pick", owner)]
    assert peer_group_of(sorted_by_hand(rows, Brief()), "B").peers == tuple("ACDEF")


def test_strengths_gaps_and_sparse_cells(field):
    breakdown = break_down(field)
    verdicts = {s.category: s.verdict for s in standings(breakdown, "Medlar AB", ["Pomona", "Quince"])}
    assert verdicts == {"water": "strength", "prune": "", "pick": "gap", "store": ""}
    (cell,) = sparse_cells(breakdown, breakdown.counts_by("owners", list(field.tally("owners"))))
    assert (cell.row, cell.category, cell.families, cell.expected) == ("Medlar AB", "pick", 0, 20 * 25 / 50)


def test_findings_say_what_the_counts_show(field):
    assert list(findings(LandscapeView(field)).values()) == [
        "Picking is the largest category, with 50% of 50 families.",
        "Picking grows fastest: 18 families in 2020–2022, up from 2 in 2017–2019.",
        "Pomona owns the most: 25 families, or 50%.",
        "Medlar AB leads its peers in Irrigation: 20 families against 4 for the nearest.",
        "Medlar AB has its widest gap in Picking: no family, against 20 for Pomona.",
        "The number of new families shows no clear change: 22 in 2020–2022 against 18 in 2017–2019.",
        "Medlar AB ranks 2nd of 3 owners, with 20 families.",
        "Quince is a new entrant, with 6 families since 2023.",
        "The largest origin is the United States, with 55% of the families whose origin is known.",
        "The main countries of filing are the United States (38 families) and China (18).",
    ]


def test_findings_are_left_out_where_counts_are_thin_or_a_filter_made_them(field):
    assert findings(LandscapeView(field.filtered(Filters(owners=("Quince",))))) == {}
    assert (
        not {"leader", "strength", "gap"}
        & findings(LandscapeView(field.filtered(Filters(owners=("Medlar AB",))))).keys()
    )


def test_a_rising_leaf_is_found_in_a_level_that_is_flat():
    rows = [*families(20, "pick", year=2017), *families(20, "store", year=2022)]
    found = findings(LandscapeView(sorted_by_hand(rows), depth=1))
    assert "growth" not in found
    assert found["niche"].startswith("Within Harvest, Cold storage grows fastest")


@pytest.mark.parametrize(
    ("recent", "said"),
    [(21, "Cold storage goes against the decline: 21 families in 2020–2022, up from 12 in 2017–2019."), (15, None)],
)
def test_a_modest_rise_is_a_finding_when_the_field_clearly_falls_behind_it(recent, said):
    # With 21, 12.6 of its 33 are expected in the recent years, give or take 2.4. With 15, 9.3 of 27, give or take 2.1.
    counts = {("pick", 2017): 58, ("pick", 2022): 22, ("store", 2017): 12, ("store", 2022): recent}
    rows = [row for (node, year), n in counts.items() for row in families(n, node, year=year)]
    found = findings(LandscapeView(sorted_by_hand(rows)))
    assert ("niche" in found and found["niche"]) == (said or False)


@pytest.mark.parametrize(
    ("node", "verdicts", "leads"), [("water", ["gap", "strength"], 2), ("growing", ["strength"], 1)]
)
def test_what_stops_at_a_parent_is_no_gap_strength_or_lead(node, verdicts, leads):
    breakdown = break_down(sorted_by_hand(families(20, node, "Them") + families(20, "pick", "Us")))
    assert [standing.verdict for standing in standings(breakdown, "Us", ["Them"]) if standing.verdict] == verdicts
    assert len(sparse_cells(breakdown, breakdown.counts_by("owners", ["Us", "Them"]))) == leads


def test_a_breakdown_keeps_families_placed_in_a_parent_and_tells_names_apart():
    tree = Tree.from_paths([("A", "Other"), ("B", "Other")])
    breakdown = break_down(sorted_by_hand(families(2, tree.find(("A",))), tree=tree))
    assert dict(zip(breakdown.names.values(), breakdown.counts.values(), strict=True)) == {
        "A (general)": 2,
        "Other (A)": 0,
        "Other (B)": 0,
    }


def test_a_few_outliers_from_a_newer_export_do_not_make_years_complete():
    rows = [*FIELD, *families(1, "pick", year=2027), *families(30, OFF_TOPIC, year=2027)]
    stated, unstated = (sorted_by_hand(rows, Brief(data_date=date)).timeline for date in ("2024-09-01", ""))
    assert (stated.last_complete, unstated.last_complete) == (2022, 2020)
    assert stated.note.endswith("the data ends on 1 September 2024.")
    assert unstated.note.endswith("few patents are newer than 1 May 2023.")


def test_no_finding_speaks_of_what_was_left_at_a_parent():
    rows = [*FIELD, *families(60, "growing", "Quince", 2018), *families(40, "harvest", "Medlar AB", 2022)]
    found = findings(LandscapeView(sorted_by_hand(rows), depth=2))
    assert (found["growth"].startswith("Picking grows"), "size" in found) == (True, False)
    assert not any("(general)" in sentence for sentence in found.values())


def test_nothing_goes_against_a_decline_that_is_not_clear():
    # The field falls from 186 to 150, under two standard errors. Cold storage gains in share all the same.
    counts = {("pick", 2017): 156, ("pick", 2022): 100, ("store", 2017): 30, ("store", 2022): 50}
    rows = [row for (node, year), n in counts.items() for row in families(n, node, year=year)]
    found = findings(LandscapeView(sorted_by_hand(rows)))
    assert Growth(30, 50).outpaces(Growth(186, 150))
    assert "no clear change" in found["trend"]
    assert "niche" not in found


def test_the_bar_for_a_clear_change_rises_with_the_number_of_categories():
    # 24 more of 100 is 2.4 standard errors. One test takes 2, and thirty take 3.17.
    growth = Growth(38, 62)
    assert (growth.is_significant(), growth.is_significant(30), Growth(34, 66).is_significant(30)) == (
        True,
        False,
        True,
    )


def test_the_gap_in_the_finding_is_the_first_in_the_list():
    rows = [
        *families(14, "pick", "A"),
        *families(14, "pick", "B"),
        *families(20, "store", "A"),
        *families(5, "water", "Us"),
    ]
    view = LandscapeView(sorted_by_hand(rows), "Us", ("A", "B"))
    assert [gap.words for gap in view.with_verdict("gap")] == ["0 against 20 for A", "0 against 14 for A"]
    assert "widest gap in Cold storage" in findings(view)["gap"]


def test_an_owner_with_older_unsorted_families_is_not_new():
    assert LandscapeView(sorted_by_hand([*FIELD, *families(1, ROOT, "Quince", 2012)])).entrants == []


def test_the_map_has_a_legend_and_leaves_out_the_off_topic():
    landscape = sorted_by_hand([*FIELD, *families(2, ROOT)])
    figure = map_chart(LandscapeView(landscape, depth=1).breakdown, np.zeros((55, 2), np.float32))
    assert {dots.name: len(dots.x) for dots in figure.data} == {"Harvest": 26, "Growing": 24, "Not sorted": 2}
    assert figure.layout.showlegend
