import math
import shutil
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional
from torch.testing import assert_close

from core.domain.errors import Cancelled, GroveError
from core.domain.patents import Patent
from core.features.corpus import Corpus
from core.methods.neural import backbone
from core.methods.neural.classifier import collapse_warnings
from core.methods.neural.finetuning import log_shares
from core.methods.neural.network import Head, Network, Probe, Shape, start_from_probe
from core.methods.neural.runtime import endless_batches, rate_factor
from core.methods.table import METHODS
from core.storage.model_files import DamagedArrays, damaged_models
from tests.stand_ins.second_device import second_device
from tests.stand_ins.tiny_bert import toy_task

# The Thesis preset has no probe, so all that is learnt comes from its steps. A random encoder needs higher rates.
FAST = {"encoder_rate": 3e-3, "head_rate": 1e-2, "mixed_precision": False}
FROM_SCRATCH = {
    "mixtext": {**FAST, "steps": 40, "labelled_batch": 6, "unlabelled_batch": 4, "alpha": 0.2},
    "finetuned-bert": {**FAST, "epochs": 25},
    "lotclass": {
        **FAST,
        "encoder_rate": 1e-2,
        "head_rate": 3e-3,
        "epochs": 10,
        "batch_size": 24,
        "self_training_epochs": 1,
        "min_steps": 5,
    },
}
each_method = pytest.mark.parametrize("name", FROM_SCRATCH)


def fit(name, encoder, task, preset="quick", progress=lambda step: None, **changes):
    method = METHODS[name]
    model = method.model.fit(task, method.settings(preset, {"encoder": encoder, **changes}), progress)
    return model, model.predict_proba(task.corpus, task.corpus.rows)


@each_method
def test_losses_fall_and_scores_beat_chance_from_a_random_head(name, tiny_bert):
    task, truth = toy_task()
    losses = defaultdict(list)

    def record(step):
        if step.loss is not None:
            losses[step.stage].append(step.loss)
            assert step.done == len(losses[step.stage])

    _, predictions = fit(name, tiny_bert, task, "thesis", record, **FROM_SCRATCH[name])
    first_stage = next(iter(losses.values()))
    assert np.mean(first_stage[-5:]) < 0.6 * np.mean(first_stage[:5])
    assert np.mean(predictions.argmax(axis=1) == truth) > 0.8


@each_method
def test_the_upper_layers_train_and_the_shared_encoder_stays_as_it_was(name, tiny_bert):
    model, _ = fit(name, tiny_bert, toy_task()[0])
    published = model.backbone.layers[-1]
    assert not torch.equal(model.network.layers[-1].output.dense.weight, published.output.dense.weight)
    assert type(model.backbone).fingerprint.func(model.backbone) == model.backbone.fingerprint


@each_method
def test_a_step_can_be_cancelled(name, tiny_bert):
    def cancel(step):
        if step.loss is not None:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(name, tiny_bert, toy_task()[0], progress=cancel)


def run_out_of_memory_above(rows, monkeypatch):
    encode = Network.encode

    def limited(self, hidden, *args, **kwargs):
        if len(hidden) > rows:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return encode(self, hidden, *args, **kwargs)

    monkeypatch.setattr(Network, "encode", limited)
    monkeypatch.setattr("gc.collect", lambda: 0)  # which takes a quarter of a second here


@each_method
def test_running_out_of_memory_halves_the_batch_and_changes_no_result(name, tiny_bert, monkeypatch):
    _, roomy = fit(name, tiny_bert, toy_task()[0], mixed_precision=False, sampled_tokens=0)
    run_out_of_memory_above(8, monkeypatch)
    model, cramped = fit(name, tiny_bert, toy_task()[0], mixed_precision=False, sampled_tokens=0)
    assert any("Memory ran out while training" in note for note in model.report.notes)
    assert np.allclose(cramped, roomy, atol=1e-3)


def test_memory_that_runs_out_in_the_frozen_layers_or_adams_first_step_changes_no_result(tiny_bert, monkeypatch):
    plain = {"mixed_precision": False, "sampled_tokens": 0, "probe_start": False, "neighbours": 0, "steps": 3}
    _, roomy = fit("mixtext", tiny_bert, toy_task()[0], **plain)
    run_layers, zeros_like, room = backbone.run_layers, torch.zeros_like, iter([True] * 3 + [False])

    def few_at_once(layers, hidden, weights):
        if len(hidden) > 4:
            raise torch.AcceleratorError("CUDA error: out of memory")
        return run_layers(layers, hidden, weights)

    def failing_once(weights, **options):
        if isinstance(weights, torch.nn.Parameter) and not next(room, True):
            raise torch.OutOfMemoryError
        return zeros_like(weights, **options)

    monkeypatch.setattr(backbone, "run_layers", few_at_once)
    monkeypatch.setattr(torch, "zeros_like", failing_once)
    monkeypatch.setattr("gc.collect", lambda: 0)
    model, cramped = fit("mixtext", tiny_bert, toy_task()[0], **plain)
    assert {note.split()[4] for note in model.report.notes if "Memory" in note} == {"reading,", "training,"}
    assert np.allclose(cramped, roomy, atol=1e-4)


@each_method
@pytest.mark.parametrize("preset", ["quick", "thesis"])
def test_every_tensor_is_on_the_right_device_and_mps_can_do_every_operation(name, preset, tiny_bert):
    few_steps = {"mixtext": {"steps": 2}, "finetuned-bert": {"epochs": 1}}.get(name) or {
        "epochs": 0.1,
        "self_training_epochs": 0.1,
        "min_steps": 1,
    }
    with second_device() as device:
        _, predictions = fit(name, tiny_bert, toy_task(per_topic=15)[0], preset, **few_steps)
    assert {"linear", "backward"} <= device.operations
    assert predictions.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_no_memory_even_for_one_patent_gives_a_remedy(tiny_bert, monkeypatch):
    run_out_of_memory_above(0, monkeypatch)
    with pytest.raises(GroveError, match="smaller language model"):
        fit("finetuned-bert", tiny_bert, toy_task()[0])


def test_the_thesis_preset_does_not_train_on_short_texts_but_sorts_them(tiny_bert):
    task, _ = toy_task()
    _, without = fit("finetuned-bert", tiny_bert, task, "thesis")
    corpus = Corpus([*task.corpus.patents, Patent("short", abstract="An anode."), Patent("empty")])
    task = replace(task, corpus=corpus, examples={**task.examples, 90: "Batteries", 91: "Sensors"})
    model, predictions = fit("finetuned-bert", tiny_bert, task, "thesis")
    assert "Texts under 100 characters were left out of training but still sorted: 1 of 92." in model.report.notes
    assert np.allclose(predictions[:90], without, atol=1e-3)
    assert predictions[90:].sum(axis=1) == pytest.approx([1, 0])


def test_saved_models_share_one_encoder_and_outlive_its_folder(tiny_bert, tmp_path):
    source, (task, _) = shutil.copytree(tiny_bert, tmp_path / "source"), toy_task()
    for name in FROM_SCRATCH:
        model, predictions = fit(name, str(source), task)
        (tmp_path / "store" / name).mkdir(parents=True)
        model.save(tmp_path / "store" / name)
    assert len(list((tmp_path / "store").glob("encoder-*"))) == 1
    source.rename(tmp_path / "gone")
    reloaded = type(model).load((tmp_path / "store").rename(tmp_path / "moved") / name)
    assert np.allclose(reloaded.predict_proba(Corpus(task.corpus.patents), task.corpus.rows), predictions, atol=1e-6)


@pytest.mark.parametrize("file", ["model/trained.safetensors", "encoder-*/model.safetensors"])
def test_one_changed_bit_in_the_weights_is_noticed(file, tiny_bert, tmp_path):
    model, _ = fit("finetuned-bert", tiny_bert, toy_task()[0], epochs=0, guide_share=0)
    (folder := tmp_path / "store" / "model").mkdir(parents=True)
    model.save(folder)
    (weights,) = folder.parent.glob(file)
    content = weights.read_bytes()
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert damaged_models(folder.parent) == [weights.parent]
    with pytest.raises(DamagedArrays):
        type(model).load(folder)


def test_a_collapse_is_warned_of():
    task, _ = toy_task()
    assert "95% of 20 patents checked went to “Sensors”" in collapse_warnings(task, np.eye(3)[[1] * 19 + [0]])[0]
    assert not collapse_warnings(task, np.eye(3)[[1] * 17 + [0] * 3])


@pytest.mark.parametrize("classes", [2, 3])
def test_a_head_starts_as_the_logistic_regression(classes):
    vectors, columns = torch.randn(12, 5), np.arange(12) % classes
    head = Head(5, Shape(classes, 0, standardised=True))
    start_from_probe(head, Probe(2.0), vectors, np.arange(12), columns)
    features = functional.normalize(vectors) - functional.normalize(vectors).mean(dim=0)
    features = (features / features.norm(dim=1).mean()).numpy()
    expected = LogisticRegression(C=2.0).fit(features, columns).predict_proba(features)
    assert np.allclose(head(vectors).softmax(dim=1).detach(), expected, atol=1e-3)


def test_log_shares():
    assert_close(log_shares(torch.tensor([0, 1, 1, 1]), 2), torch.tensor([math.log(0.25), math.log(0.75)]))


def test_the_rate_warms_up_and_decays():
    assert [rate_factor(step, 20) for step in (0, 1, 2, 19)] == pytest.approx([0.5, 1, 18 / 19, 1 / 19])
    assert rate_factor(0, 1) == 1


def test_batches_throw_nothing_away():
    batches = endless_batches(5, 2, np.random.default_rng(0))
    assert np.bincount(np.concatenate([next(batches) for _ in range(5)])).tolist() == [2] * 5


@pytest.mark.real_model
@each_method
def test_the_thesis_preset_runs_on_bert_base(name):
    few_steps = {
        "mixtext": {"steps": 2},
        "finetuned-bert": {"epochs": 1},
        "lotclass": {
            "min_steps": 1,
            "epochs": 0.05,
            "self_training_epochs": 0.05,
            "adapt": True,
            "keywords_match": True,
        },
    }
    task, _ = toy_task(per_topic=12 if name == "lotclass" else 4, examples=1)
    model, predictions = fit(name, "google-bert/bert-base-uncased", task, "thesis", max_tokens=16, **few_steps[name])
    assert predictions.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not torch.equal(model.network.layers[0].output.dense.weight, model.backbone.layers[0].output.dense.weight)
