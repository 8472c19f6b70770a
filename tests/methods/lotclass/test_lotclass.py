from dataclasses import replace

import pytest

from core.domain.progress import silent
from core.features.corpus import Corpus
from core.methods.contract import CannotTrain, Category
from core.methods.lotclass.masked_words import MaskedWords
from core.methods.lotclass.method import LOTCLASS
from core.methods.lotclass.model import LotClass
from core.methods.lotclass.vocabulary import find_matches
from core.methods.neural.backbone import Inputs
from core.methods.neural.classifier import ReportDraft
from tests.stand_ins.tiny_bert import RELATIVES, TOPICS, build_encoder, toy_task


@pytest.fixture
def task():
    return toy_task(examples=0)[0]


def settings_for(encoder, preset="quick", **changes):
    own = {"encoder": encoder, "mixed_precision": False, "min_steps": 2, "guide_share": 0}
    return LOTCLASS.settings(preset, own | changes)


def with_keywords(task, **keywords):
    return replace(task, classes=tuple(replace(c, keywords=keywords.get(c.id, c.keywords)) for c in task.classes))


def words_at(task, settings, match):
    masked_words = MaskedWords.of(task.corpus, settings, silent)
    return [masked_words.words[number] for number in masked_words.inputs.tokens[match.row].ids[match.positions]]


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_related_words_indicate_a_class_where_no_keyword_stands(task, tmp_path, family):
    settings, report = settings_for(build_encoder(tmp_path, family), "thesis", vocabulary_size=50), ReportDraft()
    matches = find_matches(task, task.unlabelled, settings, report, silent)
    for topic, found, row in zip(TOPICS, matches, report.tables["Matches and related words"], strict=True):
        assert {word for match in found for word in words_at(task, settings, match)} == set(TOPICS[topic])
        assert set(row["Related words"].split(", ")[:20]) <= set(RELATIVES[topic])
        assert (row["Category"], row["Patents matched"], row["Threshold"]) == (topic, 30, 20)


def test_a_phrase_of_unknown_words_is_one_span(task, tiny_bert):
    patents = [replace(p, title="zig-zag") if row % 3 == 0 else p for row, p in enumerate(task.corpus.patents)]
    task = with_keywords(replace(task, corpus=Corpus(patents)), Batteries=("Zig zag",))
    settings, report = settings_for(tiny_bert, vocabulary_size=1), ReportDraft()
    best = find_matches(task, task.unlabelled, settings, report, silent)[0][0]
    assert words_at(task, settings, best) == ["z", "##i", "##g", "-", "z", "##a", "##g"]
    assert report.tables["Keyword hits"][0] == {"Category": "Batteries", "Keyword": "zig zag", "Patents": 30}


def test_training_hides_every_indicative_word(task, tiny_bert, monkeypatch):
    shown = []
    for_texts = Inputs.for_texts
    monkeypatch.setattr(Inputs, "for_texts", lambda self, texts: shown.extend(texts) or for_texts(self, texts))
    backbone = LotClass.fit(task, settings_for(tiny_bert, vocabulary_size=50)).backbone
    words = {word for text in shown for word in backbone.tokenizer.convert_ids_to_tokens(text.ids.tolist())}
    assert "[MASK]" in words
    assert words.isdisjoint(word for topic in TOPICS.values() for word in topic)


def test_the_masked_word_pass_serves_every_node(task, tiny_bert):
    first, second = [], []
    LotClass.fit(task, settings_for(tiny_bert), first.append)
    LotClass.fit(replace(task, classes=task.classes[:2]), settings_for(tiny_bert), second.append)
    assert {step.stage for step in first} - {step.stage for step in second} == {"Reading the patents"}


def test_self_training_makes_predictions_bolder(task, tiny_bert):
    def confidence(epochs):
        settings = settings_for(tiny_bert, epochs=0, self_training_epochs=epochs, self_training_rate=1e-3)
        return LotClass.fit(task, settings).predict_proba(task.corpus, task.corpus.rows).max(axis=1).mean()

    assert 1 - confidence(3) < 0.9 * (1 - confidence(0))


def test_too_few_matches_names_the_node_the_count_and_a_remedy(task, tiny_bert):
    with pytest.raises(CannotTrain, match=r"“Graphene”: too few matches for “Sensors” \(0\).*Add keywords"):
        LotClass.fit(with_keywords(task, Sensors=("unheard of",)), settings_for(tiny_bert))


def test_one_unmatched_class_of_many_is_left_out_with_a_warning(task, tiny_bert):
    classes = [Category(word, word, (word,)) for word in ("anode", "sensor", "paint", "graphene", "unheard")]
    model = LotClass.fit(replace(task, classes=tuple(classes)), settings_for(tiny_bert, vocabulary_size=1))
    assert model.classes == ("anode", "sensor", "paint", "graphene")
    assert "“unheard” (0)" in model.report.warnings[0]


def test_thresholds_adapt_to_a_small_corpus_except_in_the_thesis_preset(tiny_bert):
    task, _ = toy_task(per_topic=10, examples=0)
    with pytest.raises(CannotTrain, match="needs 11 patents"):
        LotClass.fit(task, settings_for(tiny_bert, "thesis"))
    notes = " ".join(LotClass.fit(task, settings_for(tiny_bert)).report.notes)
    assert "threshold of 20 was relaxed: “Batteries” to 10" in notes
    assert "fewer than the usual 11 matches: “Batteries” (10)" in notes


def test_a_keyword_of_two_classes_is_dropped_with_a_note(task, tiny_bert):
    report = LotClass.fit(with_keywords(task, Sensors=("sensor", "Anode")), settings_for(tiny_bert)).report
    assert "Keywords of more than one category were not used: anode." in report.notes
    assert "anode" not in [row["Keyword"] for row in report.tables["Keyword hits"]]
