import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC, OFF_TOPIC_NAME
from core.features import space
from core.features.corpus import Corpus
from core.methods.contract import CannotTrain, Category, Task
from core.methods.instant import matrices as instant_matrices
from core.methods.instant.matrices import matrices_of
from core.methods.instant.method import INSTANT, InstantSettings
from core.methods.instant.model import InstantModel
from core.methods.model_store import ModelStore
from tests.stand_ins.tiny_bert import CODES, FILLER, TOPICS, toy_patents, toy_task

WORDS_ONLY = InstantSettings("none")
OFF = Category(OFF_TOPIC, OFF_TOPIC_NAME)
UNDESCRIBED = tuple(Category(topic, "?") for topic in TOPICS)


def sort(task, settings=WORDS_ONLY):
    model = InstantModel.fit(task, settings)
    probabilities = model.predict_proba(task.corpus, task.corpus.rows)
    is_sorted = probabilities.any(axis=1)
    assert np.allclose(probabilities.sum(axis=1), is_sorted, atol=1e-4)
    return model, np.where(is_sorted, np.array(model.classes)[probabilities.argmax(axis=1)], ""), probabilities


def task_on(patents, classes, examples=None):
    examples = examples or {}
    unlabelled = np.array([row for row in range(len(patents)) if row not in examples], np.intp)
    return Task("Graphene", tuple(classes), Corpus(patents), examples, unlabelled)


def noisy_patents(count, own_share=0.3):
    """Each has a few topic words, often another topic's, so that no method can be sure of all."""
    chance, every_word = random.Random(0), [word for words in TOPICS.values() for word in words]
    topics = [list(TOPICS)[number % 3] for number in range(count)]
    words = [
        [chance.choice(TOPICS[t] if chance.random() < own_share else every_word) for _ in range(8)] for t in topics
    ]
    texts = [", ".join(own + chance.choices(FILLER, k=8)) for own in words]
    return [Patent(str(number), abstract=text) for number, text in enumerate(texts)], np.array(topics)


PATENTS, TRUTH = toy_patents()
FIRST_NINE = dict(enumerate(TRUTH[:9]))
DESCRIBED = toy_task()[0].classes


@pytest.mark.parametrize(
    ("classes", "examples"),
    [
        pytest.param(DESCRIBED, {}, id="keywords"),
        pytest.param([Category(topic, topic) for topic in TOPICS], {}, id="names"),
        pytest.param(UNDESCRIBED, FIRST_NINE, id="examples"),
        pytest.param(DESCRIBED, {0: "Batteries"}, id="one example"),
        pytest.param(DESCRIBED, dict.fromkeys(range(0, 60, 3), "Batteries"), id="one class has all the examples"),
        pytest.param([UNDESCRIBED[0], *DESCRIBED[1:]], dict.fromkeys((0, 3), "Batteries"), id="some of each"),
        pytest.param(DESCRIBED, dict(enumerate(TRUTH)), id="all labelled"),
    ],
)
def test_it_learns_from_whatever_it_is_given(classes, examples):
    assert list(sort(task_on(PATENTS, classes, examples))[1]) == TRUTH


@pytest.mark.parametrize(
    "only_field",
    [
        *(lambda topic, name=name: {name: " ".join(TOPICS[topic])} for name in ("title", "claims", "description")),
        *(lambda topic, name=name: {name: (CODES[topic],)} for name in ("cpc", "ipc")),
        *(lambda topic, name=name: {name: (topic,)} for name in ("assignee", "inventors", "citations")),
        lambda topic: {"title": {"Batteries": "锂电池负极", "Sensors": "气体传感器", "Coatings": "防腐涂料"}[topic]},
    ],
)
def test_any_one_field_is_enough(only_field):
    patents = [Patent(f"P{number}", **only_field(topic)) for number, topic in enumerate(TRUTH)]
    assert list(sort(task_on(patents, UNDESCRIBED, FIRST_NINE))[1]) == TRUTH


@pytest.mark.parametrize(
    "examples", [{}, {0: "Batteries"}, {1: OFF_TOPIC}, {0: "Batteries", 1: OFF_TOPIC, 2: OFF_TOPIC}]
)
def test_one_topic_against_off_topic(examples):
    patents, truth = noisy_patents(150, own_share=0.9)
    _, found, _ = sort(task_on(patents, [DESCRIBED[0], OFF], examples))
    assert list(found) == [topic if topic == "Batteries" else OFF_TOPIC for topic in truth]


def test_off_topic_beside_a_tree_waits_for_examples():
    model, _, _ = sort(task_on(PATENTS, [*DESCRIBED[:2], OFF]))
    assert model.classes == ("Batteries", "Sensors")
    assert any("Off-topic has no examples" in note for note in model.report.notes)
    _, found, _ = sort(task_on(PATENTS, [*DESCRIBED[:2], OFF], {2: OFF_TOPIC, 5: OFF_TOPIC}))
    assert set(found[2::3]) == {OFF_TOPIC}


def test_a_parent_is_known_by_its_leaves():
    parent = Category("parent", "Group", leaves=(Category("a", "Batteries"), Category("b", "Sensors")))
    _, found, _ = sort(task_on(PATENTS, [parent, DESCRIBED[2]]))
    assert list(found) == ["parent", "parent", "Coatings"] * 30


def test_a_parents_keywords_draw_patents_to_its_classes():
    turbines = [Patent(f"T{number}", abstract="turbine rotor blade") for number in range(10)]

    def classes_of_turbines(heirs):
        classes = [replace(c, inherited=("turbine", "rotor", "blade") * (c.id in heirs)) for c in DESCRIBED]
        return set(sort(task_on([*PATENTS, *turbines], classes))[1][-10:])

    for heirs in combinations(TOPICS, 2):
        assert classes_of_turbines(heirs) <= set(heirs)


def test_a_parents_keyword_counts_half_and_is_shared_among_its_classes():
    classes = [Category(name, name, inherited=("gas",) * (name != "Coatings")) for name in TOPICS]
    task = task_on(PATENTS, classes)
    _, matrices = matrices_of(task, space.FeatureSpace.of(task.corpus, "none"))
    assert matrices.phrase_shares.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.25, 0.25, 0]]


def test_labels_at_a_parent_steer_the_guesses():
    patents, _ = noisy_patents(150)
    task = task_on(patents, DESCRIBED)
    rows = np.flatnonzero(sort(task)[1] == "Coatings")
    narrowed = replace(task, narrowed=dict.fromkeys(rows.tolist(), ("Batteries", "Sensors")))
    assert sort(narrowed)[2][rows, 2].mean() < sort(task)[2][rows, 2].mean() - 0.2


def test_a_class_that_the_patents_lack_stays_nearly_empty():
    patents, _ = noisy_patents(300, own_share=0.7)
    patents[0] = Patent("0", abstract="turbine blade")
    _, found, _ = sort(task_on(patents, [*DESCRIBED, Category("Turbines", "Turbines", ("blade",))]))
    assert np.flatnonzero(found == "Turbines").tolist() == [0]


@pytest.mark.parametrize("size", [3, 5])
def test_a_tiny_corpus(size):
    assert list(sort(task_on(PATENTS[:size], DESCRIBED, dict(enumerate(TRUTH[:3]))))[1]) == TRUTH[:size]


def test_a_node_that_no_patent_reached_still_sorts():
    task = replace(task_on(PATENTS, DESCRIBED), unlabelled=np.zeros(0, np.intp))
    assert list(sort(task)[1]) == TRUTH


UNLINKED = [
    Patent("empty", abstract="n/a"),
    Patent("chinese", "一种电池的制造方法和装置，包括正极和负极"),
    Patent("other code", cpc=("A01G3/02",)),
    Patent("same code", cpc=("A01G3/02",)),
]


@pytest.mark.parametrize("settings", [WORDS_ONLY, pytest.param(InstantSettings(), marks=pytest.mark.real_model)])
def test_a_patent_that_nothing_links_to_a_class_is_not_sorted(settings):
    coded = Patent("coded", cpc=(CODES["Sensors"],))
    _, found, _ = sort(task_on([*PATENTS, coded, *UNLINKED], DESCRIBED), settings)
    assert list(found) == [*TRUTH, "Sensors", "", "", "", ""]


@pytest.mark.parametrize("examples", [{}, FIRST_NINE])
def test_a_codes_section_and_class_link_nothing(examples):
    cousins = [Patent(f"C{number}", cpc=(f"{CODES['Sensors'][:3]}Z{number % 3 + 1}/77",)) for number in range(12)]
    assert set(sort(task_on([*PATENTS, *cousins], DESCRIBED, examples))[1][90:]) == {""}


def test_an_example_links_the_patents_that_share_its_words_or_codes():
    similar = Patent("similar", "电池的正极")
    _, found, _ = sort(task_on([*PATENTS, *UNLINKED, similar], DESCRIBED, {91: "Batteries", 92: "Coatings"}))
    assert list(found[90:]) == ["", "Batteries", "Coatings", "Coatings", "Batteries"]


@pytest.mark.parametrize("settings", [WORDS_ONLY, pytest.param(InstantSettings(), marks=pytest.mark.real_model)])
@pytest.mark.parametrize("examples", [{}, {0: "Batteries"}])
def test_keywords_cannot_sort_patents_that_have_no_text(settings, examples):
    patents = [replace(patent, title="", abstract="", description="", claims="") for patent in PATENTS]
    with pytest.raises(CannotTrain, match=r"no title, abstract or claims.*label a few"):
        InstantModel.fit(task_on(patents, DESCRIBED, examples), settings)


def with_strays(count):
    """Noisy patents, and then strays that have little in common but the filler."""
    chance, (patents, _) = random.Random(1), noisy_patents(300, own_share=0.6)
    words = [f"odd{letter}{number}" for letter in "abcdef" for number in range(10)]
    texts = [", ".join(chance.sample(words, 8) + chance.choices(FILLER, k=8)) for _ in range(count)]
    return [*patents, *(Patent(f"S{number}", abstract=text) for number, text in enumerate(texts))]


@pytest.mark.parametrize("labelled", [1, 3, 5])
@pytest.mark.parametrize(
    "classes", [DESCRIBED, [Category("all", "Graphene", leaves=DESCRIBED)]], ids=["leaves", "one branch"]
)
def test_a_few_off_topic_labels_leave_the_landscape_in_place(classes, labelled):
    examples = dict.fromkeys(range(300, 300 + labelled), OFF_TOPIC)
    _, found, _ = sort(task_on(with_strays(5), [*classes, OFF], examples))
    assert np.mean(found[:300] == OFF_TOPIC) <= 0.05


def test_a_few_off_topic_labels_find_the_other_strays():
    _, found, _ = sort(task_on(with_strays(30), [*DESCRIBED, OFF], dict.fromkeys(range(300, 305), OFF_TOPIC)))
    assert np.mean(found[305:] == OFF_TOPIC) >= 0.8
    assert np.mean(found[:300] == OFF_TOPIC) <= 0.05


def test_an_off_topic_keyword_finds_its_patents():
    _, found, _ = sort(task_on(PATENTS, [*DESCRIBED[:2], replace(OFF, keywords=DESCRIBED[2].keywords)]))
    assert list(found) == ["Batteries", "Sensors", OFF_TOPIC] * 30


@pytest.mark.parametrize("count", [1, 2, 10])
def test_examples_of_one_class_alone_do_not_swell_it(count):
    patents, truth = noisy_patents(600)
    examples = dict.fromkeys(np.flatnonzero(truth == "Sensors")[:count].tolist(), "Sensors")
    before, after = (np.sum(sort(task_on(patents, DESCRIBED, given))[1] == "Sensors") for given in ({}, examples))
    assert after == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize(
    ("patents", "classes", "problem"),
    [
        ([Patent(str(number)) for number in range(5)], DESCRIBED, "tells 5 patents apart"),
        ([replace(PATENTS[0], id=str(number)) for number in range(5)], DESCRIBED, "tells 5 patents apart"),
        (PATENTS, [DESCRIBED[0], Category("x", "Turbines")], "1 of its 2 categories"),
    ],
)
def test_it_says_why_it_cannot_train(patents, classes, problem):
    with pytest.raises(CannotTrain, match=problem):
        InstantModel.fit(task_on(patents, classes), WORDS_ONLY)


@pytest.mark.parametrize("examples", [0, 300])
def test_confidence_is_close_to_accuracy(examples):
    patents, truth = noisy_patents(1200)
    _, found, probabilities = sort(task_on(patents, DESCRIBED, dict(enumerate(truth[:examples].tolist()))))
    assert probabilities.max(axis=1)[300:].mean() == pytest.approx(np.mean(found[300:] == truth[300:]), abs=0.08)


def test_random_labels_earn_little_confidence():
    patents, truth = noisy_patents(600)
    shuffled = np.random.default_rng(0).permutation(truth)[:300].tolist()
    assert sort(task_on(patents, UNDESCRIBED, dict(enumerate(shuffled))))[2].max(axis=1).mean() < 0.55


def test_a_patent_is_sorted_alike_in_any_company_even_past_the_anchors(monkeypatch):
    monkeypatch.setattr(space, "MOST_ANCHORS", 100)
    patents, _ = noisy_patents(200)
    model, _, probabilities = sort(task_on(patents, DESCRIBED))
    assert len(model.space.anchors) == 100
    assert np.allclose(model.predict_proba(Corpus(patents[7:9]), np.arange(2)), probabilities[7:9], atol=1e-4)


def test_a_very_large_corpus_is_held_in_half_the_bits_and_sorted_alike(monkeypatch, tmp_path):
    patents, _ = noisy_patents(1200)  # more than one block
    exact = sort(task_on(patents, DESCRIBED))[2]
    monkeypatch.setattr(space, "MOST_IN_FULL_PRECISION", 100)
    model, _, rounded = sort(task_on(patents, DESCRIBED))
    assert np.abs(rounded - exact).mean() < 1e-3
    model.space.save(tmp_path)
    loaded = space.FeatureSpace.load(tmp_path, model.space.name, "none").fitted
    assert (loaded.joined.dtype, loaded.own.dtype) == (np.float16, np.float32)
    assert np.array_equal(loaded.own, model.space.fitted.own)


def test_retrains_share_one_saved_space_even_after_a_restart(tmp_path):
    store, steps = ModelStore(tmp_path / "store"), []
    store.fit(INSTANT, WORDS_ONLY, toy_task()[0])
    retrained = store.fit(INSTANT, WORDS_ONLY, toy_task(examples=2)[0], steps.append)
    assert [step.stage for step in steps] == ["Learning the categories"]
    assert np.allclose(retrained.probabilities, sort(toy_task(examples=2)[0])[2], atol=1e-6)
    assert sorted(folder.name.startswith("instant-space") for folder in (tmp_path / "store").iterdir()) == [0, 0, 1]


def test_it_explains_in_the_patents_own_words_and_finds_similar_ones():
    task = task_on([*PATENTS, Patent("new", "Lithium ANODES with primer")], DESCRIBED)
    model, _, _ = sort(task)
    assert set(model.explain(task.corpus, 90, "Batteries", count=3)) == {"lithium", "anodes", "lithium anodes"}
    assert model.explain(task.corpus, 90, "Coatings") == ["primer"]
    assert model.explain(task.corpus, 90, "a class since added") == []
    similarity = model.space.features(task.corpus).own @ model.space.phrases(["gas detectors"]).own[0]
    assert {TRUTH[row] for row in np.argsort(-similarity)[:10]} == {"Sensors"}


def test_only_other_encoders_need_torch():
    encoders = ("none", InstantSettings().encoder, "mpi-inno-comp/paecter")
    assert [INSTANT.uses_torch(InstantSettings(encoder)) for encoder in encoders] == [False, False, True]


@pytest.mark.real_model
def test_the_language_model_finds_classes_whose_words_never_occur():
    titles = ["Lithium-ion cell anode", "Rechargeable accumulator", "Hull paint against rust", "Protective varnish", ""]
    patents = [Patent(str(number), title) for number, title in enumerate(titles)]
    _, found, _ = sort(task_on(patents, [Category("b", "Batteries"), Category("c", "Coatings")]), InstantSettings())
    assert list(found) == ["b", "b", "c", "c", ""]


def test_a_large_pool_is_sorted_alike_with_a_sample_in_the_early_rounds(monkeypatch):
    patents, truth = noisy_patents(1500)
    task = task_on(patents, DESCRIBED, dict(enumerate(truth[:9])))
    _, by_all, chances_by_all = sort(task)
    monkeypatch.setattr(instant_matrices, "MOST_ROWS", 300)
    monkeypatch.setattr(instant_matrices, "SAMPLED_PER_CLASS", 0)
    _, matrices = matrices_of(task, space.FeatureSpace.of(task.corpus, "none"))
    sample = matrices.sample
    assert sample.pool[sample.labelled_rows].tolist() == list(range(9))
    assert 300 <= len(sample.pool) <= 309
    assert (len(sample.pool) - 9) * sample.stands_for == pytest.approx(1500 - 9)
    assert sample.sample is sample
    with_one_off_topic = matrices.only(matrices.pool != sample.pool[9], matrices.class_count).sample
    assert np.setdiff1d(sample.pool, with_one_off_topic.pool).tolist() == [sample.pool[9]]
    _, by_sample, chances = sort(task)
    assert np.mean(by_sample == by_all) > 0.95
    assert np.abs(chances - chances_by_all).mean() < 0.03
