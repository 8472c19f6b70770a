"""Predicted codes and tuned encoders in a landscape, and the rule that their teachers never score it."""

import io
from dataclasses import replace

import pytest

from core.domain.errors import InputError
from core.domain.families import family_record
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.evaluation.answers import scoring_set
from core.evaluation.differences import setup_differences
from core.evaluation.evidence import evidence_for
from core.evaluation.learning_curve import measure_learning
from core.evaluation.scored import ScoredFamilies
from core.features.corpus import PreparedCorpus
from core.methods.runner import train
from core.methods.tagging.tagger import Card, Tagger, TaggerRecipe
from core.readers.files import read_patents
from core.readers.source import Source
from core.readers.tables.writing import patents_csv
from core.services.audit import extend_audit, start_audit
from core.services.deleting_runs import delete_runs
from core.services.projects import delete_project
from core.services.restoring import restore_run
from core.services.tag import (
    TaggerRequest,
    delete_tagger,
    fill_codes,
    start_method_from,
    tagger_names,
    train_for_project,
)
from core.services.tag_text import as_patent, tag_patent
from core.services.train import sort_new_patents, train_project
from core.storage.archive import export_project, import_project
from core.storage.audits import audited_patent_ids
from core.storage.library import duplicate_project
from core.storage.model_folders import encoder_in_words, relocated
from core.storage.predicted_codes import (
    TrainedOnScoredFamilies,
    TrainingFamilies,
    remove_predicted_codes,
    set_predicted_codes,
)
from core.storage.runs import adjust_recipe, choose_recipe, chosen_recipe, load_run
from tests.orchard import TREE_OF_TOOLS, labels_for
from tests.orchard.audited import check
from tests.orchard.coded import ORDER, PATENTS, TEACHERS, TRUTH, UNCODED, partly_coded_project, predicted

LABELLR = Recipe("labellr")
QUICK = replace(ORDER, recipe=TaggerRecipe(level="group", model="logistic"))


def filled_project(**options):
    project = partly_coded_project(**options)
    fill_codes(project, name := train_for_project(project, QUICK))
    return project, name


def label(project, patents, role):
    with project.change("Label") as change:
        change.label(Label(patent.id, TRUTH[patent.id], role) for patent in patents)


def test_filled_codes_let_labellr_vote_and_can_be_removed():
    project = partly_coded_project()
    before, name = project.patents(), train_for_project(project, QUICK)
    assert fill_codes(project, name) == len(UNCODED)
    assert predicted(project) == {p.id: (p.cpc[0].split("/")[0] + "/00",) for p in PATENTS if p.id in UNCODED}
    assert evidence_for(load_run(project, train_project(project, LABELLR))).scored.right.all()
    assert Card.load(project.models_folder / train_for_project(project, QUICK)).families == len(TEACHERS)

    with pytest.raises(InputError, match="Remove those first"):
        delete_tagger(project, name)
    remove_predicted_codes(project, "cpc")
    delete_tagger(project, name)
    assert project.patents() == before
    assert name not in tagger_names(project)


def test_a_filling_larger_than_sqlites_cache_is_stored(monkeypatch):
    monkeypatch.setattr("core.storage.database.BUSY_SECONDS", 0.1)
    project = partly_coded_project()
    project.add_patents(replace(patent, id=f"long-{patent.id}", cpc=(), claims="x" * 10**6) for patent in PATENTS[:5])
    codes = {f"long-{patent.id}": ("A01G",) for patent in PATENTS[:5]}
    set_predicted_codes(project, "cpc", codes, "tagger-1")
    assert predicted(project) == codes


def test_withheld_codes_are_neither_learnt_nor_filled_in():
    project = partly_coded_project()
    earlier = train_for_project(project, QUICK)
    project.set_brief(replace(project.brief, withheld_codes=("A01G", "F25D13/00")))
    assert list(Card.load(project.models_folder / train_for_project(project, QUICK)).counts) == [
        "A01D46/00",
        "G06F3/00",
    ]
    fill_codes(project, earlier)
    assert set(predicted(project).values()) == {("A01D46/00",), ("G06F3/00",)}
    assert predicted(project).keys() < UNCODED


def test_predicted_codes_stay_marked_and_never_mix_with_real_ones():
    guessed = Patent("US7000001A1", "Hose", cpc=("A01G",), origins={"cpc": "predicted"})
    real = Patent("US7000001B2", "Hose", cpc=("F16L11/00",))
    assert Patent(guessed.id).filled_from(guessed).origin_of("cpc") == "predicted"
    assert real.filled_from(guessed) == real
    for members in ([guessed, real], [real, guessed]):
        assert (family_record(members).cpc, family_record(members).origins) == (real.cpc, {})
    tables = [Source("a.csv", patents_csv([patent])) for patent in (guessed, replace(real, id=guessed.id))]
    assert read_patents(tables).patents == [replace(real, id=guessed.id)]


def test_a_family_is_known_again_under_any_of_its_publications():
    taught = Patent("US7000001A1", "Hose", PATENTS[0].abstract, family_id="77", family_members=("EP1000001A1",))
    exposure = TrainingFamilies.of([taught])
    relatives = [
        Patent("US7000001B2"),
        Patent("EP1000001B1"),
        Patent("CN1", family_id="077"),
        Patent("WO1", family_members=("US7000001",)),
        Patent("row-5", "HOSE", PATENTS[0].abstract.upper()),
    ]
    assert all(map(exposure.covers, relatives))
    assert not exposure.covers(Patent("US7000002A1", "Hose", PATENTS[1].abstract))


def test_labelled_families_are_left_out_of_other_files_too(tmp_path):
    project = partly_coded_project()
    (file := tmp_path / "week.csv").write_bytes(patents_csv(replace(p, id=p.id[:-2] + "B2") for p in PATENTS))
    order = replace(QUICK, files={str(file): "week.csv"})
    tagger = Tagger.load(project.models_folder / train_for_project(project, order))
    assert list(map(tagger.exposure.covers, PATENTS)) == [False] * 30 + [True] * 70
    assert (tagger.card.source, tagger.card.notes) == ("week.csv", ("Left out 30 labelled or audited families.",))
    with pytest.raises(TrainedOnScoredFamilies, match="learnt from 10 families"):
        fill_codes(project, train_for_project(project, replace(order, leave_out_labelled=False)))
    assert not predicted(project)


def test_a_teacher_that_later_becomes_a_reference_scores_no_run():
    project, _ = filled_project()
    earlier = train_project(project, LABELLR)
    label(project, TEACHERS[:2], "reference")
    assert len(scoring_set(project, [load_run(project, earlier)]).patent_ids) == 10
    with pytest.raises(TrainedOnScoredFamilies, match="learnt from 2 families"):
        train_project(project, LABELLR)

    fill_codes(project, train_for_project(project, QUICK))
    assert len(scoring_set(project, [load_run(project, train_project(project, LABELLR))]).patent_ids) == 12


def test_cross_validation_passes_over_teachers():
    project, _ = filled_project(references=False)
    label(project, TEACHERS[:5], "example")
    run = load_run(project, train_project(project, LABELLR))
    assert (run.summary.examples, sorted(run.cross_validated[0])) == (25, list(range(20)))


def test_an_audit_must_come_before_the_tagger_that_would_learn_from_it():
    project = partly_coded_project(references=False)
    plain = train_project(project, Recipe("keyword-search"))
    fill_codes(project, train_for_project(project, QUICK))
    fed = train_project(project, LABELLR)
    with pytest.raises(TrainedOnScoredFamilies, match="learnt from 60 families"):
        start_audit(project, fed, 30)

    start_audit(project, plain, 30, seed=0)
    check(project, 30, TRUTH.get)
    assert scoring_set(project, [load_run(project, plain)]).audit
    assert scoring_set(project, [load_run(project, fed)]) is None
    known = {row: Label(p.id, TRUTH[p.id]) for row, p in enumerate(PATENTS) if p.id in audited_patent_ids(project)}
    scored = ScoredFamilies.of(load_run(project, plain).predictions, known)
    for refused in (
        lambda: train_project(project, LABELLR),
        lambda: measure_learning(PreparedCorpus.of_project(project), load_run(project, plain), scored),
    ):
        with pytest.raises(TrainedOnScoredFamilies):
            refused()

    fill_codes(project, train_for_project(project, QUICK))
    assert len(scoring_set(project, [load_run(project, train_project(project, LABELLR))]).patent_ids) == 30
    with pytest.raises(TrainedOnScoredFamilies):
        extend_audit(project, 30)


def test_old_models_keep_their_exposure_when_the_codes_are_removed():
    project, _ = filled_project()
    earlier = train_project(project, LABELLR)
    remove_predicted_codes(project, "cpc")
    assert len(load_run(project, sort_new_patents(project, earlier)).setup.exposed) == len(TEACHERS)


def test_predicted_codes_from_a_table_may_have_been_taught_by_any_coded_patent():
    project, _ = filled_project()
    prepared = PreparedCorpus.of(read_patents([Source("all.csv", patents_csv(project.patents()))]).patents)
    with pytest.raises(TrainedOnScoredFamilies, match="learnt from 60 families"):
        train(prepared.corpus, prepared.setup(TREE_OF_TOOLS, labels_for(TRUTH)), LABELLR)


def test_taggers_and_their_exposure_survive_pruning_and_the_project_file():
    project, name = filled_project()
    delete_runs(project, [train_project(project, LABELLR)])
    export_project(project, file := io.BytesIO())
    copy = import_project(file)
    assert tag_patent(copy.models_folder / name, as_patent("chiller crate")) == tag_patent(
        project.models_folder / name, as_patent("chiller crate")
    )
    assert PreparedCorpus.of_project(copy).exposed == tuple(patent.id for patent in TEACHERS)
    assert predicted(copy) == predicted(project)


def test_a_tuned_encoder_starts_other_methods_until_its_teachers_would_score(tiny_bert):
    project = partly_coded_project()
    recipe = TaggerRecipe(model="bert", changes={"encoder": tiny_bert, "epochs": 1, "max_tokens": 32})
    name = train_for_project(project, TaggerRequest(recipe, {}))
    start_method_from(project, name, "finetuned-bert")
    chosen = chosen_recipe(project)
    run = load_run(project, train_project(project, replace(chosen, changes=chosen.changes | {"epochs": 1})))
    assert set(run.setup.exposed) == {patent.id for patent in TEACHERS}

    label(project, TEACHERS[:1], "reference")
    (shelved,) = project.models_folder.glob("encoder-*")
    for folder in (project.models_folder / name, shelved):
        for method in ("mixtext", "finetuned-bert", "ensemble", "instant"):
            with pytest.raises(TrainedOnScoredFamilies, match="learnt from 1 family"):
                train_project(project, Recipe(method, changes={"encoder": str(folder)}))
    with pytest.raises(InputError, match="none is left to score"):
        train_for_project(project, TaggerRequest(TaggerRecipe(changes=chosen.changes), {}))


def test_a_tuned_encoder_follows_its_project_to_a_copy_and_to_another_computer(tiny_bert):
    project, short = partly_coded_project(), {"epochs": 1, "max_tokens": 32}
    name = train_for_project(
        project, TaggerRequest(TaggerRecipe(model="bert", changes={"encoder": tiny_bert, **short}), {})
    )
    choose_recipe(project, Recipe("finetuned-bert", changes=short))
    start_method_from(project, name, "finetuned-bert")
    first = train_project(project, chosen_recipe(project))
    export_project(project, file := io.BytesIO())
    copies = duplicate_project(project, "Copy"), import_project(file)
    delete_project(project)

    for copy in copies:
        second = train_project(copy, chosen_recipe(copy))
        assert len(load_run(copy, second).setup.exposed) == len(TEACHERS)
        assert setup_differences(load_run(copy, first), load_run(copy, second)) == []
        choose_recipe(copy, Recipe())
        with pytest.raises(InputError, match=f"Run {second} started from this tagger"):
            delete_tagger(copy, name)
        restore_run(copy, first, PreparedCorpus.of_project(copy).families)
        assert chosen_recipe(copy).changes["encoder"] == str(copy.models_folder / name)

    adjust_recipe(copy, preset="thorough")
    assert chosen_recipe(copy).changes == {"encoder": str(copy.models_folder / name)}
    adjust_recipe(copy, preset="thesis")
    assert chosen_recipe(copy).changes == {}

    from_windows = rf"C:\PatentGrove\projects\1a\models\{name}"
    assert relocated({"encoder": from_windows}, copy) == {"encoder": str(copy.models_folder / name)}
    assert encoder_in_words(from_windows) == "BERT tuned by a code tagger"
    assert relocated({"encoder": tiny_bert}, copy) == {"encoder": tiny_bert}


def test_a_fed_run_says_so_and_blames_the_tagger_only_for_labels_that_it_took():
    project, _ = filled_project(references=False)
    run = load_run(project, train_project(project, LABELLR))
    assert run.outcomes[0].report.notes == ("The codes of 40 families were predicted by a code tagger.",)
    assert "no labels were held back" in evidence_for(replace(run, cross_validated=None)).statement
    label(project, TEACHERS[:5], "example")
    run = load_run(project, train_project(project, LABELLR))
    assert "taught the code tagger" in evidence_for(replace(run, cross_validated=None)).statement
