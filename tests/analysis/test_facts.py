"""What one landscape takes over from another."""

from dataclasses import replace

from core.analysis.landscape import Landscape
from core.analysis.portfolio import Portfolio
from core.analysis.view import LandscapeView
from core.domain.brief import Brief
from core.domain.labels import Label
from core.domain.owners import OwnerMerges
from tests.analysis.sorted_by_hand import families, sorted_by_hand


def test_a_label_keeps_the_facts_and_moves_the_family():
    before = sorted_by_hand()
    after = Landscape(before.run, before.patents, [Label("XX1000A1", "store")])
    assert after.facts is before.facts
    assert (before.counts["store"], after.counts["store"]) == (1, 2)


def test_another_owner_or_merge_is_never_answered_from_an_earlier_landscape():
    before = sorted_by_hand()
    sold = {**before.patents, "XX1000A1": replace(before.patents["XX1000A1"], assignee=("Quince",))}
    merged = sorted_by_hand(owner_merges=OwnerMerges({"Medlar AB": "Quince"}))
    assert [it.tally("owners")["Quince"] for it in (before, Landscape(before.run, sold), merged)] == [6, 7, 26]


def test_the_same_families_have_other_partners_for_another_client():
    rows = [*families(5, "water", "Medlar AB"), *families(5, "pick", "Pomona Inc")]
    views = [LandscapeView(sorted_by_hand(rows, Brief(client=name, portfolio=True))) for name in ("Medlar", "Pomona")]
    assert [list(Portfolio(view).partners.names) for view in views] == [["Pomona Inc"], ["Medlar AB"]]
