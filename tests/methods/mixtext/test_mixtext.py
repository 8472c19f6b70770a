from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from core.features.corpus import Corpus
from core.methods.mixtext import translation
from core.methods.mixtext.method import MIXTEXT
from core.methods.mixtext.model import Guesser, MixText, Mixture, divergence, entropy_margin
from core.methods.neural.backbone import Inputs
from tests.stand_ins.tiny_bert import build_encoder, toy_task


def settings_for(encoder, **changes):
    return MIXTEXT.settings("quick", {"encoder": encoder, "mixed_precision": False, **changes})


@pytest.fixture(scope="module", params=[("bert", 12), ("distilbert", 6)], ids=["bert", "distilbert"])
def untrained(request, tmp_path_factory):
    encoder = build_encoder(tmp_path_factory.mktemp("deep"), *request.param)
    settings = settings_for(encoder, steps=0, sampled_tokens=0, hinge_weight=0.3, hinge_margin=1)
    task, _ = toy_task(per_topic=6)
    model = MixText.fit(task, settings)
    return model.network, Inputs.of(task.corpus, model.backbone, settings, model.network.shape.frozen), settings


def mixture_of(inputs, weight, layer):
    targets = torch.tensor([[1, 0, 0], [0, 1, 0], [0.2, 0.2, 0.6], [0.7, 0.2, 0.1], [0.1, 0.1, 0.8]])
    return Mixture(inputs.get(np.arange(5)), targets, 2, np.array([3, 0, 4, 2, 1]), weight, layer, 0.5)


def test_a_mixing_weight_of_one_equals_no_mixing(untrained):
    network, inputs, settings = untrained
    for layer in range(network.frozen + 1, network.depth + 1):
        mixture = mixture_of(inputs, 1.0, layer)
        logits = network(*inputs.pad(mixture.texts))
        plain = (
            functional.cross_entropy(logits[:2], mixture.targets[:2])
            + 0.5 * divergence(logits[2:], mixture.targets[2:]).mean()
            + 0.3 * entropy_margin(logits[2:].softmax(dim=-1), 1).mean()
        )
        assert_close(mixture.loss(network, inputs, settings, slice(None)), plain)
        assert not torch.isclose(replace(mixture, weight=0.6).loss(network, inputs, settings, slice(None)), plain)


def test_the_parts_of_a_batch_add_up_to_its_loss(untrained):
    network, inputs, settings = untrained
    mixture = mixture_of(inputs, 0.6, network.depth - 1)
    parts = [mixture.loss(network, inputs, settings, part) for part in (slice(0, 1), slice(1, 3), slice(3, 6))]
    assert_close(sum(parts), mixture.loss(network, inputs, settings, slice(None)))


def test_the_thesis_guess_is_the_sharpened_prediction():
    task, _ = toy_task()
    targets = Guesser(task, MIXTEXT.settings("thesis"), {}).targets(np.array([0]), torch.tensor([[0.6, 0.2, 0.2]]))
    assert_close(targets, torch.tensor([[9 / 11, 1 / 11, 1 / 11]]))


def test_a_guess_stays_under_the_parent_that_a_person_chose():
    task, _ = toy_task()
    guesser = Guesser(task, MIXTEXT.settings("thesis"), {int(task.unlabelled[0]): ("Sensors", "Coatings")})
    assert_close(guesser.targets(np.array([0]), torch.tensor([[0.6, 0.2, 0.2]])), torch.tensor([[0, 0.5, 0.5]]))


def test_neighbours_overrule_a_lone_wrong_guess():
    task, truth = toy_task()
    vectors = functional.one_hot(torch.from_numpy(truth)).float() + 0.05 * torch.randn(len(truth), 3)
    predictions = functional.one_hot(torch.from_numpy(truth[task.unlabelled])).float()
    predictions[0] = predictions[1]
    guesser = Guesser(task, MIXTEXT.settings(), {})
    guesser.remember(vectors, predictions.clone())
    assert guesser.targets(np.array([0]), predictions[:1]).argmax() == truth[task.unlabelled[0]]


def test_unlabelled_patents_matter_only_when_they_are_used(tiny_bert):
    task, _ = toy_task()
    halved = replace(task, unlabelled=task.unlabelled[::2])

    def predictions(task, used):
        model = MixText.fit(task, settings_for(tiny_bert, steps=3, use_unlabelled=used))
        return model.predict_proba(task.corpus, task.corpus.rows)

    assert np.array_equal(predictions(task, False), predictions(halved, False))
    assert not np.allclose(predictions(task, True), predictions(halved, True))


def test_lotclass_finds_stand_in_for_examples(tiny_bert):
    task, truth = toy_task(examples=0)
    model = MixText.fit(task, settings_for(tiny_bert, steps=3, found_examples=5, finding_encoder=tiny_bert))
    assert any("found 15 examples" in note for note in model.report.notes)
    assert np.mean(model.predict_proba(task.corpus, task.corpus.rows).argmax(axis=1) == truth) > 0.9


def test_paraphrases_join_the_batch_unless_they_stayed_foreign(tiny_bert, monkeypatch):
    task, _ = toy_task()
    settings = settings_for(tiny_bert, steps=3, translated_patents=60)

    def fit(translate):
        monkeypatch.setattr(translation, "back_translate", lambda texts, *_: [translate(text) for text in texts])
        model = MixText.fit(replace(task, corpus=Corpus(task.corpus.patents)), replace(settings, translation_model="x"))
        return model.report, model.predict_proba(task.corpus, task.corpus.rows)

    plain = MixText.fit(task, settings).predict_proba(task.corpus, task.corpus.rows)
    report, predictions = fit(lambda text: " ".join(reversed(text.split())))
    assert "Back-translation paraphrased 60 unlabelled patents." in report.notes
    assert not np.allclose(predictions, plain)
    report, predictions = fit(lambda text: "Eine Vorrichtung zum Messen")
    assert "60 of 60 translations did not come back" in report.warnings[0]
    assert np.array_equal(predictions, plain)


@pytest.mark.real_model
def test_t5_translates_out_and_back(monkeypatch):
    legs = []
    translate = translation._translate
    monkeypatch.setattr(translation, "_translate", lambda *args: legs.append(translate(*args)) or legs[-1])
    texts = translation.back_translate(["The water is cold."], ("google-t5/t5-small",) * 2, 24, lambda step: None)
    assert legs[0] == ["Das Wasser ist kalt."]
    assert texts == legs[1]
    assert texts[0]
