import sqlite3
from contextlib import closing

import numpy as np
import pytest

from core.domain.brief import Brief
from core.domain.errors import InputError
from core.domain.labels import Label, WrittenLabel
from core.domain.patents import Patent
from core.domain.tree import Tree, split_path
from core.readers.reading import Reading
from core.services.importing import add_labels, add_reading
from core.services.projects import delete_project
from core.services.train import train_project
from core.storage import library
from core.storage.history import TREE
from core.storage.migrations.steps import FORMAT_VERSION
from core.storage.runs import list_runs, load_run
from core.storage.tree_loading import WAITING_LABELS, add_waiting_categories, load_tree, namesake, place_waiting_labels
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, orchard_project


def categories(project):
    return {patent_id: project.tree().path(label.node) for patent_id, label in project.labels().items()}


def reading_of(**written):
    return Reading([Patent(id_) for id_ in written], [WrittenLabel(id_, split_path(p)) for id_, p in written.items()])


def test_everything_is_there_when_the_project_is_opened_again():
    project = orchard_project()
    project.set_brief(Brief(client="Öresund 果园", competitors=("A", "B")))
    run_id = train_project(project, WITHOUT_DOWNLOADS)

    again = library.open_project(project.id)
    assert (again.name, again.brief.client, again.tree()) == ("Orchard", "Öresund 果园", TREE_OF_TOOLS)
    assert len(again.patents()) == len(again.labels()) == 80
    assert load_run(again, run_id).predictions.probabilities.sum(axis=1) == pytest.approx(np.ones(80), abs=1e-5)


def test_a_duplicate_is_whole_and_independent():
    project = orchard_project()
    train_project(project, WITHOUT_DOWNLOADS)
    copy = library.duplicate_project(project, "Copy")
    delete_project(project)

    assert library.list_projects() == [copy]
    assert (copy.name, len(copy.labels()), len(list_runs(copy))) == ("Copy", 80, 1)
    assert (copy.models_folder / load_run(copy, 1).outcomes[0].model_key).is_dir()


@pytest.mark.parametrize("name", ["  ", "ORCHARD", "x" * 200])
def test_a_name_must_be_new_and_sensible(name):
    library.create_project("Orchard")
    with pytest.raises(InputError):
        library.create_project(name)


def test_any_name_is_safe_and_can_be_changed():
    project = library.create_project("../../CON: a/b")
    library.rename_project(project, "Plain")
    assert library.find_project("plain") == project


def test_an_id_cannot_lead_out_of_the_projects_folder():
    project = library.create_project("Orchard")
    with pytest.raises(InputError):
        library.open_project(f"../projects/{project.id}")


def test_a_project_from_a_newer_version_is_refused_untouched():
    project = library.create_project("Future")
    with closing(sqlite3.connect(project.file)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = project.file.read_bytes()
    with pytest.raises(InputError, match="newer Patent Grove"):
        library.open_project(project.id)
    assert project.file.read_bytes() == before


def test_a_damaged_project_does_not_hide_the_others():
    good, bad = library.create_project("Good"), library.create_project("Bad")
    bad.file.write_bytes(b"not a database" * 100)
    assert library.list_projects() == [good]
    assert [folder for folder, _ in library.unreadable_projects()] == [bad.folder]


def test_a_change_that_fails_leaves_nothing_behind():
    project = orchard_project(labelled=False)

    def fail():
        with project.change("Half done") as change:
            change.write(TREE, Tree())
            raise InputError("No.")

    with pytest.raises(InputError):
        fail()
    assert (project.tree(), project.last_change()[1]) == (TREE_OF_TOOLS, "Set up")


def test_undo_uncovers_the_label_before_but_not_across_a_later_change():
    project = orchard_project(labelled=False)
    for node in ("water", "pick"):
        with project.change("Label") as change:
            change.label([Label("XX1000000A1", node)])
    number, _ = project.last_change()
    assert not project.undo(number - 1)
    assert project.undo(number)
    assert categories(project) == {"XX1000000A1": "Growing > Irrigation"}


def labelled_in_turn(project, *nodes):
    for node in nodes:
        with project.change(node) as change:
            change.label([Label("XX1000000A1", node)])
    return project


def test_redo_brings_changes_back_in_their_order():
    project = labelled_in_turn(orchard_project(labelled=False), "water", "pick")
    for _ in range(2):
        project.undo(project.last_change()[0])
    assert not project.redo(project.last_undone()[0] + 1)
    for node in ("water", "pick"):
        assert project.redo(project.last_undone()[0])
        assert project.labels()["XX1000000A1"].node == node
    assert project.last_undone() is None


def test_anything_that_is_saved_ends_redo_but_a_refused_change_does_not():
    project = labelled_in_turn(orchard_project(labelled=False), "water")
    project.undo(project.last_change()[0])
    labelled_in_turn(project, "pick").undo(project.last_change()[0])
    with pytest.raises(InputError), project.change("Refused"):
        raise InputError("No.")
    number, summary = project.last_undone()
    assert summary == "pick"
    project.add_patents([Patent("XX2000000A1", "Hose")])
    assert (project.redo(number), project.labels()) == (False, {})


def test_categories_make_the_tree_and_a_later_export_keeps_the_labels():
    project = library.create_project("New")
    assert add_reading(project, reading_of(a="Top > One", b="one")).made_tree
    summary = add_reading(project, reading_of(a="Top", c="Top > One", d="Unknown"))

    assert summary.patents.new == ["c", "d"]
    assert categories(project) == dict.fromkeys("abc", "Top > One")
    assert [entry.label.patent_id for entry in summary.unmatched] == ["d"]
    add_waiting_categories(project)
    assert categories(project)["d"] == "Unknown"


def tree_of(*paths):
    return Tree.from_paths(map(split_path, paths))


@pytest.mark.parametrize("elsewhere", ["Sensors > Other", "Other", "Devices > Batteries > Other"])
def test_a_label_follows_its_whole_path_into_another_tree_and_never_a_namesake(elsewhere):
    project = library.create_project("New")
    add_reading(project, reading_of(a="Batteries > Anodes", b="Batteries > Other"))
    for _ in range(2):  # the second time, the label is one that waits
        load_tree(project, tree_of("batteries > anodes", elsewhere))
        assert categories(project) == {"a": "batteries > anodes"}

    add_waiting_categories(project)
    assert categories(project)["b"] == "batteries > Other"
    assert project.read(WAITING_LABELS) == ()


def test_a_top_level_category_is_not_its_namesake_in_a_branch():
    project = library.create_project("New")
    add_reading(project, reading_of(a="Batteries", b="Other"))
    load_tree(project, tree_of("Batteries", "Sensors > Other"))
    add_waiting_categories(project)
    assert categories(project) == {"a": "Batteries", "b": "Other"}


def test_a_person_places_waiting_labels_and_the_tree_remembers_where_their_category_went():
    project = library.create_project("New")
    add_reading(project, reading_of(a="Old parent > Pruning", b="Juicing"))
    former = project.labels()["a"].node
    load_tree(project, TREE_OF_TOOLS)
    path = ("Old parent", "Pruning")
    place_waiting_labels(project, {path: namesake(path, TREE_OF_TOOLS)})
    assert categories(project) == {"a": "Growing > Pruning"}
    assert project.tree().path(project.tree().place_of(former)) == "Growing > Pruning"
    assert [label.patent_id for label in project.read(WAITING_LABELS)] == ["b"]


def test_a_labels_file_replaces_labels_and_lists_unknown_numbers():
    project = orchard_project()
    used, unmatched = add_labels(project, [WrittenLabel(id_, ("Picking",)) for id_ in ("XX1000000A1", "US1")])
    assert (used, [entry.label.patent_id for entry in unmatched]) == (1, ["US1"])
    assert categories(project)["XX1000000A1"] == "Harvest > Picking"


def test_a_number_with_or_without_its_kind_code_is_the_same_patent():
    project = library.create_project("New")
    add_reading(project, reading_of(US7654321B2="One", US7000000="Two"))
    summary = add_reading(project, reading_of(US7654321="One", US7000000B1="Two", US7654321A1="One"))
    assert summary.patents.new == ["US7654321A1"]
    assert add_labels(project, [WrittenLabel("US7000000B1", ("One",))]) == (1, [])
    assert categories(project)["US7000000"] == "One"


@pytest.mark.parametrize(
    ("category", "second", "kept"),
    [(("Picking",), (), "store"), (("Picking",), ("Pruning",), "prune"), (("Cold storage",), (), None)],
)
def test_a_labels_file_replaces_a_second_class_only_by_naming_one(category, second, kept):
    project = orchard_project()
    add_labels(project, [WrittenLabel("XX1000000A1", ("Irrigation",), (("Cold storage",),))])
    add_labels(project, [WrittenLabel("XX1000000A1", category, (second,) if second else ())])
    assert project.labels()["XX1000000A1"].others == ((kept,) if kept else ())
