"""What every method promises, checked on a tiny random BERT."""

from dataclasses import fields, is_dataclass, replace
from typing import Literal, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import pytest

from core.domain.errors import Cancelled
from core.features.corpus import Corpus
from core.methods.contract import CannotTrain
from core.methods.table import METHODS
from tests.stand_ins.tiny_bert import toy_patents, toy_task


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param]


@pytest.fixture
def settings(method, tiny_bert):
    return with_encoder(method.settings(), tiny_bert)


def with_encoder(settings, encoder):
    """The settings with every encoder in them replaced."""
    values = {item.name: getattr(settings, item.name) for item in fields(settings)}
    nested = {name: with_encoder(value, encoder) for name, value in values.items() if is_dataclass(value)}
    return replace(settings, **nested, **{name: encoder for name in values if name.endswith("encoder")})


def test_it_learns_repeats_itself_and_sorts_new_patents_alike_after_reloading(method, settings, tmp_path):
    task, truth = toy_task()
    model = method.model.fit(task, settings)
    probabilities = model.predict_proba(task.corpus, task.corpus.rows)
    assert model.classes == task.class_ids
    assert probabilities.dtype == np.float32
    assert probabilities.min() >= 0
    sums = probabilities.sum(axis=1)
    assert np.all(np.isclose(sums, 1, atol=1e-4) | (sums == 0))
    assert np.mean(probabilities.argmax(axis=1) == truth) > 0.8
    assert np.allclose(model.predict_proba(task.corpus, np.array([7, 2])), probabilities[[7, 2]], atol=1e-3)
    assert model.predict_proba(task.corpus, task.corpus.rows[:0]).shape == (0, 3)

    again = method.model.fit(toy_task()[0], settings)
    assert np.allclose(again.predict_proba(task.corpus, task.corpus.rows), probabilities, atol=1e-3)

    folder = tmp_path / "models" / "model"
    folder.mkdir(parents=True)
    model.save(folder)
    assert {file.suffix for file in folder.parent.rglob("*") if file.is_file()} <= {".json", ".safetensors"}
    reloaded = method.model.load(folder)
    assert (reloaded.classes, reloaded.report) == (model.classes, model.report)
    patents, topics = toy_patents(per_topic=10, seed=1)
    before, after = (each.predict_proba(Corpus(patents), np.arange(30)) for each in (model, reloaded))
    assert np.allclose(before, after, atol=1e-5)
    assert np.mean(np.array(model.classes)[after.argmax(axis=1)] == topics) > 0.7


def test_it_reports_progress_and_can_be_cancelled(method, settings):
    def cancel(step):
        assert step.stage
        raise Cancelled

    with pytest.raises(Cancelled):
        method.model.fit(toy_task()[0], settings, cancel)


def test_without_examples_it_learns_from_keywords_or_names_the_node_and_a_remedy(method, settings):
    task, truth = toy_task(examples=0)
    if {"examples", "many examples"} & set(method.needs):
        with pytest.raises(CannotTrain, match="Graphene") as refusal:
            method.model.fit(task, settings)
        assert refusal.value.remedy
    else:
        probabilities = method.model.fit(task, settings).predict_proba(task.corpus, task.corpus.rows)
        assert np.mean(probabilities.argmax(axis=1) == truth) > 0.7


def test_its_presets_are_plain_data_that_a_form_can_show(method):
    for preset, settings in method.presets.items():
        assert method.settings(preset) == settings
        for hint in get_type_hints(type(settings), include_extras=True).values():
            if any(isinstance(note, msgspec.Meta) and note.title for note in get_args(hint)):
                kind = get_args(hint)[0]
                assert kind in (bool, int, float, str, tuple[str, ...]) or get_origin(kind) is Literal
