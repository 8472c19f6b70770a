import io
from dataclasses import replace

import numpy as np
import pytest

from core.analysis.drawings import latest_name, load_results
from core.domain.errors import InputError
from core.services import drawings
from core.storage import figures as stored
from core.storage.archive import export_project, import_project
from core.storage.database import transaction
from core.storage.library import create_project
from tests.stand_ins.sketches import QUICK


def sent(project):
    export_project(project, file := io.BytesIO())
    return import_project(file)


def test_labels_are_undone_step_by_step_and_keep_one_spelling(drawn_project):
    before, (*_, a, b) = stored.concepts(drawn_project), (figure.id for figure in stored.figures(drawn_project))
    stored.label_figures(drawn_project, [a, b], " flow  CHART")
    stored.label_figures(drawn_project, [a, b], "Flow chart")  # no change, so no step
    stored.label_figures(drawn_project, [a], "")
    assert stored.concepts(drawn_project) == before | {b: "Flow chart"}
    for summary in ("Unlabel 1 figure", "Label 2 figures as Flow chart"):
        number, last = drawn_project.last_change()
        assert (last, drawn_project.undo(number)) == (summary, True)
    assert stored.concepts(drawn_project) == before


def test_adding_figures_again_keeps_every_correction(drawn_project, synthetic):
    first, second, third = (drawing.figure for drawing in synthetic[:3])
    stored.label_figures(drawn_project, [first.id], "Cog")
    stored.label_figures(drawn_project, [second.id], "")
    stored.correct_figures(drawn_project, {replace(third, caption="Mine", patent=""): None})
    before = stored.figures(drawn_project), stored.concepts(drawn_project), drawn_project.last_change()
    assert stored.add_drawings(drawn_project, synthetic[:60]) == stored.Additions(0, 0, before[0][:3])
    assert (stored.figures(drawn_project), stored.concepts(drawn_project), drawn_project.last_change()) == before


def test_adding_a_figure_again_fills_its_gaps(synthetic):
    whole = synthetic[0]
    bare = replace(whole, figure=replace(whole.figure, caption="", patent=""), concept="")
    stored.add_drawings(project := create_project("Gaps"), [bare])
    assert stored.add_drawings(project, [whole]) == stored.Additions(0, 1, [])
    assert (stored.figures(project), stored.concepts(project)) == ([whole.figure], {whole.figure.id: "Gear"})


def test_imported_and_random_labels_are_typical_and_stay_so_when_corrected(drawn_project):
    imported, (*_, searched, drawn) = set(stored.concepts(drawn_project)), stored.figures(drawn_project)
    stored.label_figures(drawn_project, [searched.id], "Gear")
    stored.label_figures(drawn_project, [drawn.id], "Gear", "random")
    stored.label_figures(drawn_project, [drawn.id, min(imported)], "Cog")
    assert stored.typical_figures(drawn_project) == imported | {drawn.id}

    with transaction(drawn_project.file, "write") as connection:  # as projects of the first release have it
        connection.execute("DELETE FROM documents")
    assert stored.typical_figures(drawn_project) == imported


def test_stored_scores_that_rest_on_searched_examples_are_not_shown(drawn_project):
    drawings.train_project(drawn_project, QUICK)
    record = replace(load_results(drawn_project).record, typical_only=False)
    assert (record.fair_scores(set(record.labels)), record.fair_scores(set())) == (record.held_out, None)


def test_a_correction_is_one_step_to_undo_and_keeps_the_concepts_spelling(drawn_project):
    figures, labels = stored.figures(drawn_project), stored.concepts(drawn_project)
    shouted = {figure: labels[figure.id].upper() for figure in figures[1:45]}
    changed = replace(figures[0], caption="New", patent="US1")
    assert stored.correct_figures(drawn_project, {changed: "", **shouted}) == 1
    assert stored.figures(drawn_project) == [changed, *figures[1:]]
    assert stored.concepts(drawn_project) == {figure.id: labels[figure.id] for figure in shouted}
    number, summary = drawn_project.last_change()
    assert (summary, drawn_project.undo(number)) == ("Correct 1 figure", True)
    assert (stored.figures(drawn_project), stored.concepts(drawn_project)) == (figures, labels)


def test_a_deleted_figure_comes_back_without_its_corrections(drawn_project, synthetic):
    first = synthetic[0].figure
    stored.correct_figures(drawn_project, {replace(first, caption="Secret"): None})
    stored.remove_figures(drawn_project, [first.id])
    stored.add_drawings(drawn_project, synthetic[:1])
    assert stored.figures(drawn_project)[-1] == first


def test_a_new_caption_outdates_the_training_but_a_new_figure_does_not(drawn_project, synthetic):
    def outdated():
        drawings.sort_project(drawn_project)
        record = load_results(drawn_project).record
        return record.is_outdated(stored.figures(drawn_project), stored.concepts(drawn_project))

    drawings.train_project(drawn_project, QUICK)
    stored.add_drawings(drawn_project, synthetic[60:62])
    assert not outdated()
    stored.correct_figures(drawn_project, {replace(synthetic[0].figure, caption="New"): None})
    assert outdated()


def test_too_many_figures_change_nothing(synthetic, monkeypatch):
    monkeypatch.setattr(stored, "MAX_FIGURES", 2)
    with pytest.raises(InputError, match="at most 2"):
        stored.add_drawings(project := create_project("Full"), synthetic[:3])
    assert (stored.figures(project), project.last_change()) == ([], None)


def test_figures_labels_and_model_travel_and_sort_later_figures(drawn_project, synthetic, tiny_dinov2):
    drawings.train_project(drawn_project, replace(QUICK, encoder=tiny_dinov2))
    before, opened = load_results(drawn_project), sent(drawn_project)
    assert stored.concepts(opened) == stored.concepts(drawn_project) == load_results(opened).record.labels
    assert stored.image(opened, synthetic[0].figure) == synthetic[0].image

    stored.add_drawings(opened, synthetic[60:75])
    drawings.sort_project(opened)
    after = load_results(opened)
    assert after.probabilities[:60] == pytest.approx(before.probabilities, abs=1e-5)
    assert np.mean([after.guess(d.figure)[0] == synthetic[n].concept for n, d in enumerate(synthetic[60:75])]) >= 0.8
    assert [folder.name for folder in opened.models_folder.iterdir()] == [latest_name(opened)]


@pytest.mark.parametrize(
    "damage",
    [
        "figures SET record = '[]'",
        "figures SET thumbnail = 'a text'",
        "figure_labels SET concept = x'00'",
        "figure_edits SET record = '[]'",
    ],
)
def test_a_project_file_with_an_unreadable_figure_is_refused(drawn_project, damage):
    stored.correct_figures(drawn_project, {replace(stored.figures(drawn_project)[0], caption="New"): None})
    with transaction(drawn_project.file, "write") as connection:
        connection.execute(f"UPDATE {damage}")
    with pytest.raises(InputError, match="damaged"):
        sent(drawn_project)


def test_the_download_shows_a_persons_label_over_the_models(drawn_project):
    drawings.train_project(drawn_project, QUICK)
    figures = stored.figures(drawn_project)
    stored.label_figures(drawn_project, [figures[0].id], "Cog")
    table = load_results(drawn_project).table(figures, stored.concepts(drawn_project))
    assert table.iloc[0, :4].tolist() == ["synthetic-1-1.png", "Cog", "person", "Gear"]
    assert table["source"].value_counts().to_dict() == {"person": 45, "model": 15}

    (drawn_project.models_folder / latest_name(drawn_project) / "results.safetensors").write_bytes(b"half")
    with pytest.raises(InputError, match="Train it again"):
        load_results(drawn_project)
    drawings.remove(drawn_project, [figure.id for figure in figures])
    assert (load_results(drawn_project), list(drawn_project.models_folder.iterdir())) == (None, [])
