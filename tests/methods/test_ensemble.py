from dataclasses import replace

import numpy as np
import pytest

from core.domain.errors import InputError
from core.domain.progress import silent
from core.features.corpus import Corpus
from core.methods import keyword_search, labellr
from core.methods.contract import CannotTrain
from core.methods.ensemble import EnsembleSettings, Member, folds_of, held_back_vote
from core.methods.instant import method
from core.methods.model_store import ModelStore
from core.methods.table import METHODS
from tests.stand_ins.tiny_bert import toy_task

ENSEMBLE = METHODS["ensemble"]
QUICK_PAIR = EnsembleSettings(("instant", "labellr"), encoder="none")


def with_codes(task, codes_of_row):
    patents = [replace(patent, cpc=codes_of_row(row)) for row, patent in enumerate(task.corpus.patents)]
    return replace(task, corpus=Corpus(patents))


def test_the_thesis_preset_is_its_three_members_with_equal_soft_votes():
    settings = ENSEMBLE.settings("thesis")
    assert settings.voting == "soft"
    assert [member.method.name for member in ENSEMBLE.model.members(settings)] == ["lotclass", "mixtext", "labellr"]
    assert all(member.settings == member.method.presets["thesis"] for member in ENSEMBLE.model.members(settings))


@pytest.mark.parametrize("members", [(), ("instant", "ensemble"), ("oracle",)])
def test_members_must_be_other_methods(members):
    with pytest.raises(InputError, match="method"):
        ENSEMBLE.model.members(EnsembleSettings(members))


def test_finished_members_are_reused_and_averaged(tmp_path):
    task, _ = toy_task()
    store = ModelStore(tmp_path / "models")
    routed_otherwise = replace(task, unlabelled=task.unlabelled[:-5])
    first = store.fit(method.INSTANT, method.InstantSettings("none"), routed_otherwise)
    ensemble = store.fit(ENSEMBLE, replace(QUICK_PAIR, voting="soft"), task)
    second = store.fit(labellr.LABELLR, labellr.LABELLR.settings(), task)
    assert second.reused
    assert np.allclose(ensemble.probabilities, (first.probabilities + second.probabilities) / 2, atol=1e-6)
    assert ensemble.model.report.tables["Who voted"] == [
        {"Member": "Instant", "Weight": 0.5, "Model": "Reused"},
        {"Member": "LabelLR", "Weight": 0.5, "Model": "Trained now"},
    ]


def test_members_that_cannot_train_are_left_out_and_named():
    task = with_codes(toy_task()[0], lambda row: ())
    settings = EnsembleSettings(encoder="none")
    assert not ENSEMBLE.uses_torch(settings)
    report = ENSEMBLE.model.fit(task, settings).report
    assert report.notes == ("Instant voted.",)
    assert [warning.split(":")[0] for warning in report.warnings] == ["MixText was left out", "LabelLR was left out"]
    with pytest.raises(CannotTrain, match=r"Graphene.*0 of 1 member trained.*CPC"):
        ENSEMBLE.model.fit(task, EnsembleSettings(("labellr",)))


def test_a_member_that_only_memorises_its_examples_gets_no_trust():
    # Each example shares a code with one neighbour, which is of another class.
    task, _ = toy_task(examples=12)
    task = with_codes(task, lambda row: (f"H01M{row + 1}/00", f"G01N{row // 2 + 1}/00"))
    ensemble = ENSEMBLE.model.fit(task, EnsembleSettings((keyword_search.KEYWORD_SEARCH.name, "labellr")))
    assert ensemble.voters[1].weight < ensemble.voters[0].weight / 2


def test_without_examples_to_hold_back_votes_are_equal_and_it_says_so():
    ensemble = ENSEMBLE.model.fit(toy_task(examples=1)[0], QUICK_PAIR)
    assert [voter.weight for voter in ensemble.voters] == [0.5, 0.5]
    assert "count equally" in ensemble.report.notes[1]


def test_folds_take_evenly_from_each_class_but_never_its_only_example():
    task, truth = toy_task(examples=4)
    folds = folds_of(task.without_examples([5, 8, 11]))
    assert [sorted(truth[fold]) for fold in folds] == [[0, 1]] * 4


def test_folds_keep_twins_together_and_never_take_a_class_whose_examples_are_all_twins():
    task = replace(toy_task(examples=4)[0], twins={0: 0, 3: 0, 1: 0} | dict.fromkeys((2, 5, 8, 11), 2))
    folds = [set(fold.tolist()) for fold in folds_of(task)]
    assert any(fold >= {0, 1, 3} for fold in folds)
    assert sorted(row for fold in folds for row in fold) == [0, 1, 3, 4, 6, 7, 9, 10]


def test_a_slow_member_is_trained_again_only_once():
    task, truth = toy_task()
    slow = Member(replace(labellr.LABELLR, uses_torch=lambda settings: True), labellr.LABELLR.settings())
    vote = held_back_vote(slow, ModelStore().fit(slow.method, slow.settings, task), task, task.class_ids, silent)
    assert np.array_equal(vote[:3].argmax(axis=1), truth[folds_of(task)[0]])
    assert not vote[3:].any()
