import pytest

from core.analysis.code_tree import add_titles_to, tree_of_codes
from core.analysis.overview import Overview
from core.domain.code_names import brief_title
from core.domain.patents import Patent
from core.domain.tree_edits import describe_node
from core.readers.code_titles import built_in_names
from tests.orchard.textless import TEXTLESS

TITLES = {"G06Q20/00": "Paying; Billing", "G06Q30/00": "Selling, e.g. at auctions"}


def outline(patents, names):
    tree = tree_of_codes(Overview(patents), names, {})
    return {tree.path(node): tree[node].keywords for node in tree.walk()}


def test_a_family_counts_once_for_each_value_that_it_has():
    first = Patent("US7000001B2", cpc=("H01M4/02", "H01M2004/027"), ipc=("H01M10/05",), legal_status="dead")
    guessed = Patent("EP1000001A1", "A cell", cpc=("H01G11/00",), origins={"cpc": "predicted"}, filing_date="2011")
    overview = Overview([first, guessed])
    assert overview.tally("subclasses") == {"H01M": 1}
    assert overview.tally("groups", "H01M") == {"H01M10/00": 1, "H01M4/00": 1}
    assert (overview.tally("years"), overview.tally("statuses")) == ({"2011": 1}, {"dead": 1})
    assert [overview.rows("years", year) for year in ("2011", "2012")] == [[1], []]
    assert (overview.lacking["owner"], overview.lacking["date"], overview.with_codes) == (2, 1, 1)


def test_a_first_tree_has_the_main_codes_and_a_place_for_the_rest():
    assert outline(TEXTLESS, built_in_names() | TITLES) == {
        "Business and financial computing": ("G06Q",),
        "Business and financial computing > Paying": ("G06Q20",),
        "Business and financial computing > Selling": ("G06Q30",),
        "Business and financial computing > Other business and financial computing": ("G06Q",),
        "Data networks and security": ("H04L",),
        "Other": ("C12*",),
    }


def test_codes_stand_in_for_missing_titles_and_tell_namesakes_apart():
    assert "G06Q > G06Q20" in outline(TEXTLESS, {})
    assert "G06Q > Trade (G06Q30)" in outline(TEXTLESS, dict.fromkeys(TITLES, "Trade"))


def coded(counts):
    codes = [code for code, count in counts.items() for _ in range(count)]
    return [Patent(f"US{7000000 + n}B2", cpc=(code,)) for n, code in enumerate(codes)]


def test_without_the_title_list_no_category_is_a_bare_code():
    patents = coded({"H01M4/02": 40, "H01M8/02": 20, "H01M14/00": 20, "H01M16/00": 5, "A43B7/00": 15})
    assert [path.rpartition(" > ")[2] for path in outline(patents, built_in_names())][1:] == [
        "Electrodes",
        "Fuel cells",
        f"{built_in_names()['H01M']} (H01M14)",
        f"Other {built_in_names()['H01M'].lower()}",
        "Footwear (A43B)",
    ]


def test_the_smallest_codes_give_way_until_one_chart_can_show_the_leaves():
    patents = coded({f"{subclass}{n}/00": 10 + n for subclass in ("G06F", "H04L") for n in range(1, 9)})
    tree = tree_of_codes(Overview(patents), {code: code for it in patents for code in it.cpc}, {})
    assert len(tree.leaves()) == 11
    assert {tree[leaf].keywords[0] for leaf in tree.leaves()} >= {"G06F8", "H04L8", "G06F5", "G06F", "H04L"}


def test_titles_that_come_later_complete_the_tree_but_not_the_users_words():
    names, titles = {"G06Q": "Business"}, TITLES | {"H04L": "Networks"}
    tree = tree_of_codes(Overview(TEXTLESS), names, {})
    own = next(node.id for node in tree.nodes if node.keywords == ("G06Q30",))
    after = add_titles_to(describe_node(tree, own, name="Shops", note="Mine").tree, titles | names, titles).tree
    assert {node.name: node.note.partition(": ")[2] for node in after.nodes}.items() >= {
        "Paying": "Paying; Billing.",
        "Shops": "",
        "Networks": "Networks.",
    }.items()
    assert add_titles_to(after, titles | names, titles).tree == after


def test_one_code_or_none_makes_no_tree():
    assert tree_of_codes(Overview(TEXTLESS[:6]), {}, {}) is None
    assert tree_of_codes(Overview([Patent("US7000001B2")]), {}, {}) is None


@pytest.mark.parametrize(
    ("title", "brief"),
    [
        ("Arrangements for picking fruit, e.g. apples; Ladders", "Picking fruit"),
        (
            "Baskets, crates or bins specially adapted for carrying soft fruit to market",
            "Baskets for carrying soft fruit to market",
        ),
        ("Pump housings or pump casings of sheet metal for deep wells", "Pump housings for deep wells"),
        ("mRNA of trees [RT] not otherwise provided for", "mRNA of trees"),
    ],
)
def test_a_long_title_is_cut_to_a_name(title, brief):
    assert brief_title(title) == brief


@pytest.mark.parametrize(("applications", "last_complete"), [(0, 2014), (5, 2017)])
def test_years_that_still_await_their_grants_are_incomplete(applications, last_complete):
    ids = [f"US{9000000 + n}B2" for n in range(60)] + [f"US{20190000001 + n}A1" for n in range(applications)]
    patents = [Patent(id_, priority_date="2016-01-01", publication_date="2020-04-08") for id_ in ids]
    timeline = Overview(patents).timeline(patents)
    assert (timeline.last_complete, "once granted" in timeline.note) == (last_complete, not applications)
