import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.domain.countries import offices_of
from core.domain.patents import Patent
from core.readers.files import read_patents
from core.readers.reading import Reading
from core.readers.source import Source
from core.services.importing import add_reading
from core.storage.cleaning import OWNER_MERGES, split_owners
from core.storage.library import create_project, find_project

NAMES = ("Acme Inc.", "ACME INC", "Acme, Inc.", "Acme LLC")


def owners_after_importing(project, *names):
    add_reading(project, Reading([Patent(f"row-{name}", "A lid", assignee=(name,)) for name in names]))
    return {project.read(OWNER_MERGES).merged(patent.assignee[0]) for patent in project.patents()}


def test_an_import_counts_the_spellings_of_one_name_as_one_owner():
    project = create_project("Lids")
    assert owners_after_importing(project, *NAMES[:2]) == {"Acme Inc."}
    assert owners_after_importing(project, *NAMES[2:]) == {"Acme Inc.", "Acme LLC"}


def test_spellings_that_a_user_has_split_stay_apart():
    project = create_project("Lids")
    split_owners(project, list(owners_after_importing(project, *NAMES[:2])))
    assert owners_after_importing(project, "Other AB") == {*NAMES[:2], "Other AB"}


@pytest.fixture
def classify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.csv").write_text("category,keywords\nLids,lid\nJars,jar\n")

    def run(table, *options):
        (tmp_path / "in.csv").write_text(table)
        arguments = ["classify", "in.csv", "--tree", "tree.csv", "--encoder", "none", "--out", "out.csv", *options]
        return CliRunner().invoke(main, arguments)

    return run


def test_the_command_merges_spellings_too(classify, tmp_path):
    classify("id,title,assignee\n1,Screw lid,Acme Inc.\n2,Glass jar,ACME INC\n")
    assert (tmp_path / "out.csv").read_text().count("Acme Inc.") == 2


def test_labels_are_refused_where_an_own_id_names_two_patents(classify, tmp_path):
    classify("id,title\n1,Screw lid\n2,Glass jar\n", "--project", "Lids")
    (tmp_path / "labels.csv").write_text("id,category\n1,Jars\n")
    refused = classify("id,title\n1,Clay jar\n", "--project", "Lids", "--labels", "labels.csv")
    assert (refused.exit_code, find_project("Lids").labels()) == (2, {})
    assert "either of two patents" in refused.output


def test_a_row_without_a_number_keeps_its_jurisdiction(tmp_path):
    (tmp_path / "lens.csv").write_text("Lens ID,Jurisdiction,Title\n001-002-003-004-005,CN,Screw lid\n")
    (patent,) = read_patents([Source.from_path(tmp_path / "lens.csv")]).patents
    assert offices_of(patent) == ("CN",)
