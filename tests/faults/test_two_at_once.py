"""Two tabs, or a command beside the dashboard. A tab acts on the page that it drew before the other's change."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.domain.answers import Answer
from core.domain.brief import Brief
from core.domain.errors import GroveError, InputError
from core.domain.families import FamilyRule
from core.domain.jobs import Dismissed
from core.domain.runs import Recipe
from core.domain.tree import ROOT
from core.domain.tree_edits import add_node, describe_node
from core.jobs import queue
from core.services import sorting_request
from core.services.audit import answer_audit, start_audit
from core.services.projects import delete_project
from core.services.train import train_project
from core.storage import cleaning, decisions, library
from core.storage.audits import AUDITS
from core.storage.folders import home_folder
from core.storage.runs import chosen_recipe
from core.storage.trees import apply_edit
from tests.faults.full_disk import full_disk
from tests.faults.victim import PATENTS, label, start_fetching
from tests.jobs import handlers
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project, write_orchard
from tests.pages.screen import labelled, press, toasts, words_on


def at_once(*actions):
    """What each action returned, or the error with which it was refused."""
    with ThreadPoolExecutor(len(actions)) as pool:
        futures = [pool.submit(action) for action in actions]
    return [future.exception() if isinstance(future.exception(), GroveError) else future.result() for future in futures]


def meet_after(monkeypatch, module, name):
    """Hold a thread after a check until another has made it too, which a lock must prevent."""
    check, meeting = getattr(module, name), threading.Barrier(2)

    def check_and_wait(*arguments, **options):
        result = check(*arguments, **options)
        with suppress(threading.BrokenBarrierError):
            meeting.wait(0.3)
        return result

    monkeypatch.setattr(module, name, check_and_wait)


def before(monkeypatch, module, name, other_tab):
    """Let another tab act just before a function is called."""
    function = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments, **options: (other_tab(), function(*arguments, **options))[1])


def test_labels_merges_and_audit_answers_from_many_threads_all_stay():
    project = orchard_project(labelled=False)
    audit = start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 30, seed=0)
    drawn = [family[0] for family in audit.frame[:30]]
    free = [position for position, patent in enumerate(PATENTS) if patent.id not in drawn][:10]
    at_once(
        *(lambda position=position: label(position, "pick", project) for position in free),
        *(lambda id_=id_: answer_audit(project, id_, Answer(("water",))) for id_ in drawn[:10]),
        *(lambda n=n: cleaning.merge_owners(project, [(f"Acme {n}", f"ACME {n}")]) for n in range(10)),
    )
    assert (len(project.labels()), len(project.read(cleaning.OWNER_MERGES).variants())) == (20, 10)


def test_a_family_that_has_just_been_drawn_into_an_audit_cannot_be_labelled(monkeypatch):
    project = orchard_project(labelled=False)
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    before(monkeypatch, decisions, "_summary", lambda: start_audit(project, run_id, len(PATENTS)))
    with pytest.raises(InputError, match="in an audit"):
        label(0, "pick", project)
    assert (project.labels(), len(project.read(AUDITS))) == ({}, 1)


@pytest.mark.parametrize(
    "take",
    [
        lambda project: library.create_project("Acme"),
        lambda project: library.duplicate_project(project, "Acme"),
        lambda project: library.rename_project(project, "Acme"),
    ],
)
def test_only_one_gets_a_name(monkeypatch, take):
    first, second = library.create_project("First"), library.create_project("Second")
    meet_after(monkeypatch, library, "_checked_name")
    results = at_once(lambda: take(first), lambda: take(second))
    assert sum(isinstance(result, InputError) for result in results) == 1
    assert [project.name for project in library.list_projects()].count("Acme") == 1


def test_only_one_starts_a_scrape(monkeypatch, site):
    project = library.create_project("Lids")
    meet_after(monkeypatch, queue, "is_busy")
    results = at_once(lambda: start_fetching(project), lambda: start_fetching(project))
    queue.remove_jobs(project.id)
    assert sum(isinstance(result, InputError) for result in results) == 1


def test_a_job_can_be_dismissed_in_both_tabs():
    job_id = queue.submit("project", "test", "A job", handlers.descend, 1, "cpu")
    queue.remove(job_id)
    queue.remove(job_id)
    with pytest.raises(Dismissed):
        queue.resume(job_id)


def test_a_project_that_was_deleted_in_another_tab_says_so():
    project = orchard_project()
    delete_project(project)
    delete_project(project)
    with pytest.raises(GroveError, match="may have been deleted"):
        label(0, "pick", project)


def test_the_brief_keeps_both_tabs_fields_and_gives_back_a_clashing_one(open_page):
    project = library.create_project("Lids")
    first, second, third = (open_page("projects", project) for _ in range(3))
    for tab, field, text in ((first, "Client", "Acme"), (second, "Database", "Lens"), (third, "Client", "Bolt")):
        labelled(tab.text_input, field).set_value(text)
        press(tab, "Save details")
    assert project.brief == Brief(client="Acme", database="Lens")
    assert toasts(third) == "Another tab has just changed the client, so this was not saved: “Bolt”"
    assert labelled(third.text_input, "Client").value == "Acme"


def test_a_stale_tree_page_overwrites_neither_keywords_nor_a_note(open_page):
    project = orchard_project()
    keywords, note, name = (open_page("tree", project, node="water") for _ in range(3))
    apply_edit(project, describe_node(project.tree(), "water", keywords=["drip", "valve", "hose"], note="Theirs"))

    labelled(keywords.multiselect, "Keywords").set_value(["drip"]).run()
    labelled(note.text_area, "Scope note").set_value("Mine").run()
    labelled(name.text_input, "Name").set_value("Watering").run()
    node = project.tree()["water"]
    assert (node.name, node.keywords, node.note) == ("Watering", ("drip", "valve", "hose"), "Theirs")
    assert "Another tab has just changed the keywords" in words_on(keywords)
    assert "not saved: “Mine”" in words_on(note)


def test_method_and_mode_chosen_in_different_tabs_both_hold(open_page, monkeypatch):
    monkeypatch.setattr("ui.train.start.device_if_known", lambda: None)
    project = orchard_project()
    first, second = open_page("methods", project), open_page("methods", project)
    first.button("choose-labellr").click().run()
    labelled(second.button_group, "Sort").set_value("tree").run()
    assert chosen_recipe(project) == Recipe("labellr", "tree")
    first.button("choose-instant").click().run()
    assert chosen_recipe(project) == Recipe("instant", "tree")


def test_family_switches_in_different_tabs_both_hold(open_page):
    project = orchard_project()
    tabs = [open_page("data", project, section="Families") for _ in range(2)]
    for position, tab in enumerate(tabs):
        tab.toggle[position].set_value(not tab.toggle[position].value).run()
    present = vars(project.read(cleaning.FAMILY_RULE))
    assert sum(present[ground] != usual for ground, usual in vars(FamilyRule()).items()) == 2


def test_a_click_that_cannot_be_saved_says_why_and_the_page_goes_on(open_page):
    project = orchard_project()
    apply_edit(project, edit := add_node(project.tree(), ROOT, "Press"))
    app = open_page("tree", project)
    with full_disk(home_folder(), databases="no writes"):
        press(app, "Undo")
    assert "Make room on the disk" in toasts(app)
    assert project.tree() == edit.tree


def run_classify(folder, *options):
    write_orchard(folder)
    command = [
        "classify",
        folder / "patents.csv",
        "--encoder",
        "none",
        "--project",
        "Orchard",
        "--out",
        folder / "o.csv",
    ]
    return CliRunner().invoke(main, list(map(str, [*command, *options])), catch_exceptions=False)


def test_classify_keeps_a_tree_edit_that_is_made_while_it_reads(monkeypatch, tmp_path):
    project = orchard_project()
    edit = add_node(project.tree(), ROOT, "Press")
    before(monkeypatch, sorting_request, "usable_labels", lambda: apply_edit(project, edit))
    assert run_classify(tmp_path).exit_code == 0
    assert project.tree().matches(("Press",))


def test_classify_stops_if_it_would_change_a_tree_that_is_edited_while_it_reads(monkeypatch, tmp_path):
    project = orchard_project()
    edit = add_node(project.tree(), ROOT, "Press")
    before(monkeypatch, sorting_request, "usable_labels", lambda: apply_edit(project, edit))
    assert "changed the project's tree" in run_classify(tmp_path, "--several").output
    assert project.tree() == edit.tree
