"""A project of format 1 opens whole. If a change breaks this, users' projects need a migration."""

import json
import time

import pytest

from tests.released import frozen, internals
from tests.released.frozen import recorded

either_file = pytest.mark.parametrize("opened", [frozen.from_home_folder, frozen.from_project_file])


def about(value, margin=1e-4):
    """Equal to nested lists whose fractions are within a margin of these."""
    if isinstance(value, list):
        return [about(item, margin) for item in value]
    return pytest.approx(value, abs=margin) if isinstance(value, float) else value


def as_displayed(row):
    """Excel shows estimated counts as whole numbers."""
    return [round(cell) if isinstance(cell, float) and cell > 1 else cell for cell in row]


def plain(value):
    return json.loads(json.dumps(value))


@either_file
@pytest.mark.parametrize("part", frozen.PARTS)
def test_it_shows_what_it_showed(opened, part):
    assert plain(frozen.PARTS[part](opened())) == about(recorded(part))


@either_file
def test_its_report_has_the_same_figures_in_any_columns(opened):
    opened()
    for then, now in zip(recorded("workbook"), frozen.workbook(), strict=True):
        cells = iter(as_displayed(now))
        assert all(cell in cells for cell in about(as_displayed(then))), (then, now)


def test_the_undone_label_can_be_redone(project):
    assert internals.redo(project) == "Label XX1000000A1 as “Harvest > Cold storage”"
    assert internals.labels(project)[0][:2] == ["XX1000000A1", "store"]
    assert internals.redo(project) is None


@either_file
def test_the_saved_models_predict_as_they_did(opened):
    assert frozen.sorted_again(opened()) == about(recorded("sorted again"), 2e-3)


@either_file
def test_the_saved_drawings_model_predicts_as_it_did(opened):
    assert plain(internals.drawings(opened(), sorted_again=True)) == about(recorded("drawings"))


def test_a_queued_training_is_resumed_from_the_page_and_ends(project, visit):
    visit("train").button(f"resume-job-{internals.jobs(project)['Training Instant'].id}").click().run()
    deadline = time.monotonic() + 300
    while (job := internals.jobs(project)["Training Instant"]).active and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (job.status, job.message) == ("done", "")
    assert internals.run_list(project)[0] == [4, "", "instant", "flat", False]


@pytest.mark.parametrize(
    ("title", "made", "count"),
    [
        ("Experiment", internals.experiments, 3),
        ("Training a code tagger", internals.tagger_names, 2),
        ("Learning the concepts", internals.figures_learnt_from, 9),
    ],
)
def test_other_queued_jobs_do_their_work(project, title, made, count):
    assert len(made(project)) == count - 1
    internals.work_of(internals.jobs(project)[title])()
    assert len(made(project)) == count


def test_every_queued_job_finds_its_code(project):
    jobs = internals.jobs(project)
    assert len(jobs) == 8
    assert all(callable(internals.work_of(job)) for job in jobs.values())
    assert internals.work_of(jobs["Filling in codes"])() == 4


def test_work_can_go_on_and_be_handed_over(project, tmp_path):
    (tmp_path / "new.csv").write_text("id,title,category\nXX3000000A1,A lopper for a hedge,Growing > Pruning\n")
    options = ["--project", frozen.NAME, "--encoder", "none", "--out", tmp_path / "result.csv"]
    frozen.command("classify", tmp_path / "new.csv", *options)
    frozen.command("export", frozen.NAME, "--out", tmp_path / "later.grove")
    frozen.command("import", tmp_path / "later.grove", "--name", "From Ann")
    copy = internals.project_named("From Ann")
    assert internals.labels(copy) == [*recorded("labels"), ["XX3000000A1", "prune", "example", "import", ""]]
    assert internals.run_list(copy)[1:] == recorded("runs")
    assert frozen.rows(internals.result(copy)) == about(recorded("published result"))
