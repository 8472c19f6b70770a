from dataclasses import replace

import pytest

from core.domain.labels import Label, label_of_each_family
from core.domain.patents import Patent
from core.readers.files import read_patents
from core.readers.source import Source
from core.readers.tables.labels import read_labels
from core.readers.uspto.weekly import GrantFilter, GrantReader
from core.services.importing import add_grants, add_labels, add_reading
from core.services.removing import list_imports
from core.storage.library import create_project
from core.storage.tree_loading import waiting_labels
from tests.orchard import give
from tests.readers.tables.spreadsheets import read, source
from tests.readers.uspto.grants import ice


@pytest.fixture
def project():
    return create_project("Rods")


def places(project):
    return {id_: (project.tree().path(label.node), label.role) for id_, label in project.labels().items()}


@pytest.mark.parametrize("countries", [("", "US"), ("US", "")])
@pytest.mark.parametrize("heading", ["patent", "id"])
def test_choosing_a_country_adds_no_patent(project, heading, countries):
    text = f'{heading},title,category\n"7,292,636",Rod,Fuel\nRE43360,Cask,Waste\n2019/0081352 A1,Pin,Fuel\n'
    first, again = (add_reading(project, read(text, country=country)) for country in countries)
    assert (len(first.patents.new), again.patents.new, again.unmatched, len(project.labels())) == (3, [], [], 3)


@pytest.mark.parametrize("stored", ["JP07121866B2", "特許7121866", "row-0123456789ab"])
def test_a_patent_that_an_earlier_version_gave_another_id_is_not_added_again(project, stored):
    project.add_patents([Patent(stored, "Vent", "It stays free of frost.", filing_date="2022-03-15")])
    rows = "publication number,title,abstract,filing date\nJP7121867B2,Vent,It stays free of frost.,2022-04-01\n"
    added = add_reading(project, read(rows + "JP7121866B2,Vent,It stays free of frost.,2022-03-15\n"))
    assert list(added.patents.new) == ["JP7121867B2"]


def test_digits_are_not_taken_for_another_patent(project):
    project.add_patents([Patent("7292636", "Rod"), Patent("1000001")])
    later = read("patent,title\nUS7292636B2,Kettle\nEP1000001A1,Lid\nUS1000001A,Cask\n")
    assert len(add_reading(project, later).patents.new) == 3


def test_rows_without_numbers_are_not_doubled(project):
    text = "title,abstract,published\nRod,,01/02/2004\nRod,,01/02/2004\nRod,A rod.,01/02/2004\n"
    assert len(add_reading(project, read(text)).patents.new) == 3
    assert add_reading(project, read(text, date_order="day-first")).patents.new == []
    assert add_reading(project, read("title,abstract,published,application no\nRod,A rod.,2004,7\n")).patents.new == []


@pytest.mark.parametrize("held", ["US7000001", "7,000,001", "US7000001B2"])
def test_a_weekly_file_fills_a_patent_that_is_held(project, held):
    project.add_patents([Patent(held)])
    file = Source("ipg.xml", ice("07000001").encode())
    assert add_grants(project, [file], GrantReader(GrantFilter()), descriptions=False).new == 0
    assert [(patent.id, bool(patent.abstract)) for patent in project.patents()] == [(held, True)]


def test_labels_that_state_no_role_leave_references_alone(project):
    add_reading(project, read("id,family,category,role\na,1,Fuel,reference\nb,1,,\nc,2,Waste,reference\nd,3,,\n"))
    add_labels(project, read_labels(source("id,category,role\na,Waste,\nb,Waste,\nc,Waste,example\nd,Fuel,\n")))
    assert [role for _, role in places(project).values()] == ["reference", "reference", "example", "example"]


def test_labels_imported_again_keep_how_they_were_chosen(project):
    add_reading(project, read("id,category\na,Fuel\nb,\n"))
    give(project, Label("b", project.labels()["a"].node, chosen_by="queue"))
    add_labels(project, read_labels(source("id,category\nb,Fuel\n")))
    assert not project.labels()["b"].typical


def test_corrected_categories_are_taken_but_never_undo_work_done_since(project):
    add_reading(project, read("id,category,role\na,Fuel,reference\nb,Fuel,\nc,Waste,\nd,,\n"))
    waste = project.labels()["c"].node
    give(project, Label("b", waste), Label("d", waste, chosen_by="queue"))
    summary = add_reading(project, read("id,category\na,Waste\nb,Fuel\nc,Waste\nd,Fuel\n"))
    assert places(project) == {"a": ("Waste", "reference"), **dict.fromkeys("bcd", ("Waste", "example"))}
    assert (summary.labelled, summary.corrected) == (1, 1)
    assert [entry.label.patent_id for entry in summary.unmatched] == ["b", "d"]
    assert add_reading(project, read("id,category\na,Fuel\n")).corrected == 0


def test_only_a_patent_without_a_label_waits_for_one(project):
    add_reading(project, read("id,title,category\na,Rod,Fuel\nb,Cask,Waste\nc,Pin,\nd,Lid,\ne,Cap,\n"))
    text = "id,category\na,Feul\nb,Waste\nb,Fuel\nc,Feul\nd,Feul\ne,Feul\nz,Feul\n"
    add_labels(project, read_labels(source(text)))
    assert [label.patent_id for label in waiting_labels(project)] == ["c", "d", "e"]
    add_labels(project, read_labels(source("id,category\nc,Fuel\n")))
    give(project, Label("d", project.labels()["a"].node))
    assert [label.patent_id for label in waiting_labels(project)] == ["e"]


@pytest.mark.parametrize("rows", ["a,1,Fuel\nb,1,Waste", "b,1,Waste\na,1,Fuel"])
def test_the_order_of_rows_does_not_settle_a_family_whose_labels_disagree(project, rows):
    add_reading(project, read(f"id,family,category\n{rows}"))
    (label,) = label_of_each_family(project.labels().values(), [("a", "b")]).values()
    assert project.tree().path(label.node) == "Waste"


def test_a_corrected_week_outranks_the_one_that_it_replaces(project, tmp_path):
    (week := tmp_path / "ipg240102.xml").write_text(ice(title="Lithium sell"), encoding="utf-8")
    (corrected := tmp_path / "ipg240102_r1.xml").write_text(ice(title="Lithium cell"), encoding="utf-8")
    add_grants(project, map(Source.from_path, [week, corrected]), GrantReader(), descriptions=False)
    for patents in (project.patents(), read_patents([Source.from_path(week), Source.from_path(corrected)]).patents):
        assert [patent.title for patent in patents] == ["Lithium cell"]
    assert [(it.name, it.patents) for it in list_imports(project)] == [("ipg240102_r1.xml and ipg240102.xml", 1)]


FUELS = "id,title,category\n1,Fuel rod,Fuel\n2,Fuel pellet,Fuel\n"
CASKS = "id,title,category\n1,Transport cask,Waste\n3,Cask lid,Waste\n"


def titled(project):
    return {patent.id: (patent.title, places(project)[patent.id][0]) for patent in project.patents()}


@pytest.mark.parametrize("imports", [[[FUELS, CASKS]], [[FUELS], [CASKS]], [[FUELS], [CASKS, FUELS]]])
def test_different_patents_with_one_own_id_stay_apart_with_their_labels(project, imports):
    add_reading(project, read("id,title,category\nA,Pin,Fuel\nB,Drum,Waste\n"))
    notices = []
    for files in imports:
        reading = read_patents([source(text) for text in files])
        notices += reading.notices + add_reading(project, reading).notices
    assert "“1 (2)”" in notices[0]
    for text in (CASKS, FUELS):
        assert add_reading(project, read(text)).patents.new == []
    found = titled(project)
    assert (len(found), found["1"], found["1 (2)"]) == (6, ("Fuel rod", "Fuel"), ("Transport cask", "Waste"))


@pytest.mark.parametrize(
    "again", ["id,title\n1,FUEL RODS\n", "id,title,abstract\n1,Brennstab,A rod.\n", "id,owner\n1,Acme\n"]
)
def test_an_own_id_still_joins_what_two_files_say_of_one_patent(project, again):
    add_reading(project, read("id,title,abstract\n1,Fuel rod,A rod.\n"))
    assert add_reading(project, read(again)).patents.new == []


@pytest.mark.parametrize(("written", "kept"), [("PA001", 2), ("EP0001234", 1), ("SE1234567", 1)])
def test_a_publication_number_is_one_patent_whatever_its_titles(written, kept):
    files = [source(f"id,title\n{written},{title}\n") for title in ("Fuel rod", "Brennstab")]
    assert len(read_patents(files).patents) == kept


@pytest.mark.parametrize("column", ["category", "status", "country", "remark", "family members"])
@pytest.mark.parametrize("abstract", ["", "Rod"])
def test_title_only_rows_of_two_files_merge_only_if_wholly_identical(project, column, abstract):
    first, other = (f"title,abstract,{column}\nRod,{abstract},{cell}\n" for cell in ("DE", "FR"))
    assert len(read_patents([source(first), source(other)]).patents) == 2
    assert [len(add_reading(project, read(text)).patents.new) for text in (first, other, first)] == [1, 1, 0]


@pytest.mark.parametrize(("owner", "new"), [("Acme", 0), ("Bolt", 1)])
def test_a_title_only_patent_stored_under_its_bare_digest_takes_only_an_identical_row(project, owner, new):
    (patent,) = read("title,owner\nRod,Acme\n").patents
    project.add_patents([replace(patent, id=patent.id.rpartition("-")[0])])
    assert len(add_reading(project, read(f"title,owner\nRod,{owner}\n")).patents.new) == new
