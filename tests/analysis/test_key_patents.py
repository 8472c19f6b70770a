from dataclasses import replace
from io import BytesIO

import pandas as pd
import pytest

from core.analysis.key_patents import KeyPatents
from core.analysis.landscape import Landscape
from core.analysis.sorted_list import sorted_list
from core.domain.filters import Filters
from core.domain.notes import FamilyNote
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC
from core.exports.workbook.selection import table_xlsx
from core.services import browse
from core.services.projects import PreparedCorpus, create_project
from tests.analysis.sorted_by_hand import families, sorted_by_hand


def cited(times, year=2015, status="active", node="pick", **fields):
    return families(1, node, year=year, times_cited=times, legal_status=status, **fields)


def test_the_rating_sets_citations_against_the_familys_age_and_weighs_its_reach():
    wide = {"family_countries": ("US", "EP", "CN", "JP")}
    rows = [*cited(25, **wide), *cited(4, 2016, family_countries=("US",)), *cited(6, 2014, family_countries=("US",))]
    key = KeyPatents(sorted_by_hand([*rows, *cited(900, node=OFF_TOPIC)]))
    assert key.ratings[0] == pytest.approx((25 + 5) / (5 + 5) * (4 / 2) ** 0.5)
    assert key.rows == [0]  # the others are below the average
    assert key.why(0) == "Cited 25 times (average for its age: 5) and filed at 4 patent offices (average: 2)."


def test_one_citation_does_not_put_a_young_family_on_top_and_a_pending_one_counts_less():
    rows = [*cited(1, 2023), *cited(0, 2023) * 30, *cited(20), *cited(20, status="pending"), *cited(5) * 30]
    key = KeyPatents(sorted_by_hand(rows))
    assert key.rows == [31, 32, 0]
    assert key.ratings[32] == pytest.approx(0.7 * key.ratings[31])


def test_dead_families_follow_the_living_and_take_none_of_their_places():
    living = [row for times in range(61, 49, -1) for row in cited(times)]
    key = KeyPatents(sorted_by_hand([*cited(99, status="dead") * 5, *living, *cited(0) * 50]))
    assert key.rows == [*range(5, 15), 0, 1]
    assert KeyPatents(sorted_by_hand([*cited(99, status="dead") * 5, *cited(0) * 5])).rows == [0, 1, 2, 3, 4]


def test_pins_come_first_in_their_order_and_follow_the_filters():
    notes = [FamilyNote("XX1003A1", "pinned"), FamilyNote("XX1002A1", "pinned"), FamilyNote("XX1000A1", "left out")]
    landscape = sorted_by_hand([*cited(50), *cited(40), *cited(0), *cited(0, node=OFF_TOPIC), *cited(0)], notes=notes)
    key = KeyPatents(landscape)
    assert (key.rows, key.left_out, key.why(3)) == ([3, 2, 1], [0], "Chosen by the analyst.")
    assert KeyPatents(landscape.filtered(Filters("pick"))).rows == [2, 1]


def test_without_citations_the_reach_ranks_and_without_either_nothing_does():
    key = KeyPatents(sorted_by_hand([*families(3, "pick", family_size=1), *families(1, "pick", family_size=9)]))
    assert (key.rows, key.why(3)) == ([3], "Published 9 times (average: 3).")
    assert not KeyPatents(sorted_by_hand(families(3, "pick"))).can_rank


def test_a_huge_family_does_not_repeat_all_its_owners_for_every_member():
    patents = {f"P{n}": Patent(f"P{n}", assignee=(f"Owner {n}",), family_id="1") for n in range(300)}
    landscape = browse.unsorted_landscape(create_project("Huge"), PreparedCorpus.of(list(patents.values())), patents)
    (owners,) = set(sorted_list(landscape)["owner"])
    assert owners.count("Owner") == 50
    assert owners.endswith("; and 250 more")


def test_an_exported_selection_keeps_text_as_text_and_blanks_blank():
    table = pd.DataFrame({"Title": ["=1+1", "007"], "Year": pd.array([None, 2020], "Int64")}, [7, 3])
    read = pd.read_excel(BytesIO(table_xlsx(table)), dtype=object, engine="calamine").fillna("")
    assert read.to_numpy().tolist() == [["=1+1", ""], ["007", 2020]]


def test_a_citation_among_uncited_families_is_rare_and_not_above_an_average_of_nothing():
    assert KeyPatents(sorted_by_hand([*cited(2), *cited(0) * 30])).why(0) == "Cited 2 times (rare for its age)."


def test_reach_ranks_nothing_where_the_data_names_no_families():
    rows = [*families(1, "pick", family_countries=("US",)) * 3, *families(1, "pick", family_countries=("EP",))]
    apart = sorted_by_hand(rows)
    first, second, *rest = apart.patents
    joined = replace(apart.run.setup, families=((first,), (second,), tuple(rest)))
    run = replace(apart.run, setup=joined, by_facet=(apart.run.predictions.take([0, 1, 2]),))
    assert not KeyPatents(Landscape(run, apart.patents)).can_rank


def test_a_family_past_any_term_is_dead_unless_its_status_is_known():
    rows = [*cited(90, 1888, ""), *cited(80, 1993, ""), *cited(70, 1995, ""), *cited(60, 1980), *cited(0) * 30]
    rows += [row for year in (1888, 1993, 1995, 1980) for row in cited(0, year) * 3]
    key = KeyPatents(sorted_by_hand(rows))  # of 2024
    assert (set(key.rows[:2]), set(key.rows[2:])) == ({2, 3}, {0, 1})
    assert [key.why(row).endswith("Too old to be in force.") for row in range(4)] == [True, True, False, False]
