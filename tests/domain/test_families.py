import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.domain.families import FamilyRule, families_and_twins, family_record, grounds_of, group_families
from core.domain.patents import Patent
from core.readers.files import read_patents
from core.readers.tables.writing import patents_csv
from tests.readers.tables.spreadsheets import read, source

ABSTRACT = "A kettle has a whistle whose pitch rises with the temperature of the water, so that it is heard to boil."
GERMAN = "Ein Kessel mit einer Pfeife, deren Ton mit der Temperatur des Wassers steigt, und ein Verfahren zum Kochen."


def test_each_ground_joins_and_can_be_switched_off():
    patents = [
        Patent("US7000001B2", family_id="0123"),
        Patent("US7000002B2", family_members=("EP1000002A1",)),
        Patent("US7000003B2", title="Kettle", abstract=ABSTRACT),
        Patent("EP1000001A1", family_id="123"),
        Patent("EP1000002B1"),
        Patent("own-7", title="KETTLE ", abstract=ABSTRACT.upper().replace(" ", "  ")),
    ]
    by_id, by_list, by_text = ("US7000001B2", "EP1000001A1"), ("US7000002B2", "EP1000002B1"), ("US7000003B2", "own-7")
    assert group_families(patents) == [by_id, by_list, by_text]
    for switch, family in {"family_ids": by_id, "listed_members": by_list, "identical_text": by_text}.items():
        families = group_families(patents, FamilyRule(**{switch: False}))
        assert len(families) == 4
        assert family not in families


def test_members_join_through_a_relative_that_is_not_in_the_collection():
    patents = [Patent(id, family_members=("WO2010000001A1",)) for id in ("US7000001B2", "EP1000001A1")]
    assert len(group_families(patents)) == 1


@pytest.mark.parametrize(
    ("one", "other", "families"),
    [
        ("EP1000001A1", "EP1000001B1", 1),
        ("CN105000001A", "CN105000001B", 1),
        ("US7000001", "US7000001B2", 1),
        ("JPH0816243A", "JPH0816243B2", 2),
        ("CN1200001A", "CN1200001C", 2),
        ("KR20120004549A", "KR20120004549U", 2),
        ("row1A", "row1B", 2),
    ],
)
def test_stages_of_one_number_join_unless_the_office_numbered_them_apart(one, other, families):
    assert len(group_families([Patent(one), Patent(other)], FamilyRule(False, False, False))) == families


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"family_id": "0"},
        {"family_id": "N/A"},
        {"family_members": ("N/A",)},
        {"title": ABSTRACT},
        {"title": ABSTRACT, "abstract": ABSTRACT},
        {"title": "Kettle", "abstract": "A kettle."},
        {"title": "Kettle", "abstract": "Abstract not available for this document. " + "See the original. " * 5},
        {"title": "Lamp", "claims": "The ornamental design for a lamp" + " with a long arm" * 5 + ", as shown."},
    ],
)
def test_empty_and_stock_values_join_nothing(fields):
    assert len(group_families([Patent("a", **fields), Patent("b", **fields)])) == 2


def test_a_text_under_many_titles_is_a_stock_phrase():
    patents = [Patent(str(number), title=f"Title {number % 6}", abstract=ABSTRACT) for number in range(12)]
    assert len(group_families(patents)) == 12


def test_the_member_with_an_english_abstract_leads():
    texts = {"bare": "", "stock": "No abstract available", "german": GERMAN, "english": ABSTRACT}
    [family] = group_families([Patent(id, abstract=text, family_id="1") for id, text in texts.items()])
    assert family[:2] == ("english", "german")


def test_a_family_record_has_the_leaders_text_the_earliest_dates_and_everyones_lists():
    us = Patent(
        "US7000001B2", abstract="Own", cpc=("A47J27/21",), priority_date="2004", origins={"abstract": "scraped"}
    )
    ep = Patent("EP1000001A1", title="Kettle", abstract="Other", priority_date="2004-05-06", assignee=("Teapot",))
    wo = Patent("WO2005000001A1", claims="1.", cpc=("G10K5/00", "A47J27/21"), origins={"claims": "scraped"})
    record = family_record([us, ep, wo])
    assert (record.id, record.title, record.abstract, record.claims) == ("US7000001B2", "Kettle", "Own", "1.")
    assert (record.priority_date, record.cpc, record.assignee) == ("2004-05-06", ("A47J27/21", "G10K5/00"), ("Teapot",))
    assert (record.family_countries, record.family_size) == (("US", "EP", "WO"), 3)
    assert record.origins == {"abstract": "scraped", "claims": "scraped"}
    assert family_record([us]) is us


def test_the_definition_names_only_the_grounds_in_use():
    definition = FamilyRule(identical_text=False).definition
    assert "share a family id" in definition
    assert "abstract" not in definition


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "", "1", "2", "3"]), st.integers(0, 30)), max_size=15))
def test_families_partition_the_patents_whatever_their_order(links):
    patents = [Patent(f"p{n}", family_id=id, family_members=(f"p{other}",)) for n, (id, other) in enumerate(links)]
    families = group_families(patents)
    assert sorted(id for family in families for id in family) == sorted(patent.id for patent in patents)
    assert set(map(frozenset, families)) == set(map(frozenset, group_families(patents[::-1])))


def test_the_grounds_of_a_family_are_those_that_it_needs():
    first, grant = (Patent(f"EP1000001{kind}", "Kettle", ABSTRACT, family_id="1") for kind in ("A1", "B1"))
    relative, copy = Patent("US7000001B2", "Kettle", ABSTRACT, family_id="1"), Patent("US7000002B2", "Kettle", ABSTRACT)
    assert grounds_of([first, grant], FamilyRule()) == []
    assert grounds_of([first, relative], FamilyRule()) == ["family_ids"]
    assert grounds_of([first, relative], FamilyRule(family_ids=False)) == ["identical_text"]
    assert grounds_of([first, relative, copy], FamilyRule()) == ["family_ids", "identical_text"]


@pytest.mark.parametrize(
    ("one", "other", "joined"),
    [
        ({"family_id": "1"}, {"family_id": "2"}, False),
        ({"family_members": ("EP1000001A1",)}, {"family_members": ("EP1000002A1",)}, False),
        ({"family_id": "1"}, {}, True),
        (
            {"family_id": "1", "database_families": ("Lens: 1",)},
            {"family_id": "2", "database_families": ("DOCDB: 2",)},
            True,
        ),
    ],
)
def test_identical_text_joins_only_what_no_database_keeps_apart(one, other, joined):
    patents = {"a": Patent("a", "Kettle", ABSTRACT, **one), "b": Patent("b", "Kettle", ABSTRACT, **other)}
    families, twins = families_and_twins(list(patents.values()))
    assert (families, twins) == (([("a", "b")], ()) if joined else ([("a",), ("b",)], (("a", "b"),)))


def test_the_most_cited_of_equal_members_leads():
    members = [Patent(id, "Kettle", ABSTRACT, family_id="1", times_cited=n) for id, n in (("a", 2), ("b", 9))]
    assert group_families(members) == [("b", "a")]


def test_family_ids_are_compared_within_one_database():
    files = [
        "Publication number,Earliest priority,Family number\nEP1000001A1,,006000001\n",
        "Veröffentlichungsnummer;Früheste Priorität;Familiennummer\nEP1000002A1;;6000001\n",
        "Publication numbers,Questel unique family ID (FAN)\nEP1000003A1,6000001\nEP1000002A1,77\nEP1000004A1,77\n",
        "id,family id\nEP1000005A1,6000001\n",
        "Family ID,ID\n6000001,EP1000006A1\n",
        "id,title,family id\nEP1000007A1,,6000001\n",
    ]
    patents = read_patents([source(text) for text in files]).patents
    for collection in (patents, read(patents_csv(patents)).patents):
        assert ["".join(id[8] for id in family) for family in group_families(collection)] == ["124", "3", "56", "7"]


def test_a_family_id_stored_without_its_database_still_finds_its_relatives():
    later = read("Publication number,Earliest priority,Family number\nEP1000001A1,,006000001\n").patents
    assert len(group_families([Patent("US7000001B2", family_id="6000001"), *later])) == 1
