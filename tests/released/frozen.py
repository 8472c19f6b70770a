"""Opens the frozen project of format 1, and says what it shows. `format_1/README.md` describes it."""

import json
import os
from pathlib import Path
from zipfile import ZipFile

from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from tests.released import internals

FOLDER = Path(__file__).with_name("format_1")
NAME = "Orchard 果园"
TEXTS = ("A drip valve for a hose", "Cooling the crates behind a door")
RESULT_COLUMNS = """id title category source confidence review_rank role second_category
    model_category model_confidence runner_up family owner year""".split()  # noqa: SIM905


def command(*arguments):
    """Run a command that must succeed, and give what it printed."""
    done = CliRunner().invoke(internals.main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def from_home_folder():
    with ZipFile(FOLDER / "home.zip") as home:
        home.extractall(os.environ["PATENTGROVE_HOME"])
    return internals.project_named(NAME)


def from_project_file():
    command("import", FOLDER / "orchard.grove")
    return internals.project_named(NAME)


def recorded(part):
    """What the released code showed."""
    return json.loads((FOLDER / "shown.json").read_text("utf-8"))[part]


def rows(table):
    return json.loads(table[RESULT_COLUMNS].to_json(orient="values"))


def undo_history(project):
    """Each step's summary, with the number of labels that undoing it leaves."""
    return [[summary, len(internals.labels(project))] for summary in iter(lambda: internals.undo(project), None)]


def sorted_again(project):
    """Each patent's category and confidence from the saved models of each of the three runs."""
    tables = [internals.result(project, internals.sort_new_patents(project, run_id)) for run_id in (1, 2, 3)]
    answers = [table.set_index("id")[["model_category", "model_confidence"]] for table in tables]
    return [[id_, *(table.loc[id_].tolist() for table in answers)] for id_ in answers[0].index]


def workbook():
    """The rows of four of a report's sheets, below their headings."""
    out = Path(os.environ["PATENTGROVE_HOME"]).with_name("report.xlsx")
    command("report", NAME, "--out", out)
    with CalamineWorkbook.from_path(out) as book:
        sheets = map(book.get_sheet_by_name, ("Patents", "Counts", "Owners", "Scores"))
        return [row for sheet in sheets for row in sheet.to_python()[3:]]


PARTS = {
    "typed": lambda project: list(internals.typed(project).items()),
    "patents": internals.patents,
    "labels": internals.labels,
    "undo history": undo_history,
    "runs": internals.run_list,
    "published result": lambda project: rows(internals.result(project)),
    "newest result": lambda project: rows(internals.result(project, 3)),
    "scores": lambda project: [internals.scores(project, run_id) for run_id in (None, 1, 2, 3)],
    "experiments": internals.experiments,
    "tags": lambda project: [internals.tags(project, text) for text in TEXTS],
    "drawings": internals.drawings,
}
