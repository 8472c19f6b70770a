from click.testing import CliRunner

from core.cli.main import main
from core.services.train import train_project
from core.storage.publishing import publish_run
from tests.exports.reported import rows_of, sheets_of
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_report_is_of_the_published_run_or_else_the_newest(tmp_path):
    project, out = orchard_project(), tmp_path / "Report.XLSX"
    publish_run(project, train_project(project, WITHOUT_DOWNLOADS))
    with project.change("Forget a label") as change:
        change.unlabel(["XX1000079A1"])
    train_project(project, WITHOUT_DOWNLOADS)

    def placed_by():
        with out.open("rb") as file:
            return rows_of(sheets_of(file)["Patents"])["XX1000079A1"]["Placed by"]

    assert "Left out: Countries of origin" in run("report", "orchard", "--out", out).output
    assert placed_by() == "person"
    publish_run(project, None)
    assert "run 2, the newest" in run("report", "orchard", "--out", out).output
    assert placed_by() == "model"


def test_a_project_goes_out_and_comes_back(tmp_path):
    orchard_project()
    assert run("export", "Orchard", "--out", tmp_path / "o.grove").exit_code == 0
    assert run("import", tmp_path / "o.grove").output == "Opened as “Orchard 2”.\n"
    assert run("import", tmp_path / "o.grove", "--name", "Theirs").output == "Opened as “Theirs”.\n"


def test_bad_input_exits_2_and_leaves_the_file_alone(tmp_path):
    orchard_project()
    (old := tmp_path / "old.html").write_text("kept")
    for arguments, message in (
        (("report", "Orchard", "--out", tmp_path / "r.pdf"), ".pptx, .xlsx, .html"),
        (("report", "Orchard", "--out", old), "Train it first"),
        (("report", "Nobody", "--out", old), "no project called"),
        (("export", "Orchard", "--out", old), "ends in .grove"),
        (("import", old), "not a Patent Grove project"),
    ):
        result = run(*arguments)
        assert (result.exit_code, message in result.output) == (2, True)
    assert old.read_text() == "kept"
