from dataclasses import replace

import numpy as np
import pytest

from core.analysis.clusters import Clustering
from core.analysis.similarity import Index, more_like
from core.domain.errors import InputError
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.domain.tree import Node, Tree
from core.features import embedding, space
from core.features.corpus import Corpus, PreparedCorpus
from core.features.embedding import AUTOMATIC, ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from core.features.keywords import keyword_hits, suggest_keywords
from core.features.languages import centres_by_language, encoder_for, languages_in_words, languages_of
from core.features.space import FeatureSpace
from core.jobs.remote_encoding import encoders_of
from core.methods.model_store import ModelStore
from core.methods.runner import extend, train

WORDS = {
    "wing": {"en": "wing spar flap", "zh": "机翼 翼梁 襟翼", "de": "flügel holm klappe"},
    "gear": {"en": "undercarriage brake tyre", "zh": "起落架 刹车 轮胎", "de": "fahrwerk bremse reifen"},
    "seat": {"en": "seat cushion belt", "zh": "座椅 坐垫 安全带", "de": "sitz polster gurt"},
}
SENTENCES = {
    "en": "The invention relates to a {}, which is provided with a {} and which has the number {}.",
    "zh": "本发明涉及一种{}，其包括所述的{}，并且具有{}个。",
    "de": "Die Erfindung betrifft ein {}, das mit einem {} versehen ist und die Nummer {} aufweist.",
}


class Bilingual:
    """Knows the three subjects in each language but, like a real encoder, hears the language loudest."""

    identity = "bilingual"

    def encode(self, texts):
        subjects = [" ".join(words.values()).split() for words in WORDS.values()]
        marks = "invention", "发明", "Erfindung"
        rows = [
            [*(any(word in text for word in words) for words in subjects), *(4 * (mark in text) for mark in marks), 1]
            for text in texts
        ]
        return np.array(rows, np.float32)


@pytest.fixture(autouse=True)
def asked_for(monkeypatch):
    names = set()
    monkeypatch.setattr(embedding, "_encoder_named", lambda name: names.add(name) or Bilingual())
    return names


def patents_in(language, numbers=range(8)):
    def patent(subject, number):
        main, *parts = WORDS[subject][language].split()
        abstract = SENTENCES[language].format(main, parts[number % 2], number)
        return Patent(f"{subject}-{language}-{number}", main, abstract)

    return [patent(subject, number) for subject in WORDS for number in numbers]


def tree_in(language):
    return Tree(tuple(Node(id_, words[language].split()[0]) for id_, words in WORDS.items()))


def misplaced(run):
    placed = zip(run.setup.families, run.predictions.best(), strict=True)
    return [family[0] for family, node in placed if not family[0].startswith(f"{node}-")]


MIXED = [*patents_in("en"), *patents_in("zh"), *patents_in("de", range(4))]


@pytest.mark.parametrize(
    ("foreign", "expected"), [(0, ENGLISH_ENCODER), (1, ENGLISH_ENCODER), (2, MULTILINGUAL_ENCODER)]
)
def test_two_foreign_texts_in_a_hundred_bring_in_the_multilingual_encoder(foreign, expected):
    without_text = [Patent(str(number)) for number in range(50)]
    corpus = Corpus([*patents_in("zh")[:foreign], *patents_in("en", range(34))[: 100 - foreign], *without_text])
    assert encoder_for(corpus, AUTOMATIC) == expected
    assert encoders_of([Recipe()], corpus) == [expected]
    assert encoder_for(corpus, "mine") == "mine"


def test_the_abstract_gives_the_language_and_else_the_title():
    english, chinese = patents_in("en")[0], patents_in("zh")[0]
    patents = [replace(english, title="飞机机翼"), replace(chinese, title="Wing"), replace(chinese, abstract="")]
    assert (languages_of(Corpus(patents)) > 0).tolist() == [False, True, True]
    assert languages_in_words(languages_of(Corpus(MIXED))) == "English (40%), Chinese (40%) and German (20%)"


def test_a_language_with_few_texts_is_centred_near_the_rest():
    vectors, languages = np.array([[1], [1], [1], [5], [0]], np.float32), np.array([0, 0, 0, 1, 1], np.uint8)
    assert centres_by_language(vectors, languages)[:3, 0] == pytest.approx([9 / 6, 11 / 4, 2])


@pytest.mark.parametrize(("patents", "language"), [(MIXED, "en"), (MIXED, "zh"), (patents_in("zh"), "en")])
def test_names_in_one_language_sort_the_patents_of_all(patents, language, asked_for):
    prepared = PreparedCorpus.of(patents)
    run = train(prepared.corpus, prepared.setup(tree_in(language), []), Recipe())
    assert misplaced(run) == []
    assert asked_for == {run.summary.settings["encoder"]} == {MULTILINGUAL_ENCODER}
    assert any("Chinese (" in note for note in run.outcomes[0].report.notes)


def test_examples_teach_their_subject_and_not_their_language_also_to_a_stored_model(tmp_path):
    prepared, tree = PreparedCorpus.of(MIXED), Tree(tuple(Node(id_, id_[0]) for id_ in WORDS))
    examples = [Label(f"{node}-{language}-0", node) for node, language in zip(WORDS, ("en", "zh", "en"), strict=True)]
    run = train(prepared.corpus, prepared.setup(tree, examples), Recipe(), ModelStore(tmp_path))
    grown = PreparedCorpus.of([*MIXED, *patents_in("zh", [8, 9]), *patents_in("de", [8])])
    assert misplaced(run) == misplaced(extend(run, 1, grown, tmp_path)) == []


def test_an_english_run_never_passes_over_later_foreign_patents_in_silence(tmp_path):
    english = patents_in("en", range(40))
    prepared = PreparedCorpus.of(english)
    run = train(prepared.corpus, prepared.setup(tree_in("en"), []), Recipe(), ModelStore(tmp_path))
    with pytest.raises(InputError, match=r"24 new families are in another language\. Train again"):
        extend(run, 1, PreparedCorpus.of([*english, *patents_in("zh")]), tmp_path)
    too_few_to_change_the_encoder = extend(run, 1, PreparedCorpus.of([*english, patents_in("zh")[0]]), tmp_path)
    assert "1 new family is in another language" in too_few_to_change_the_encoder.outcomes[0].report.warnings[-1]
    assert extend(run, 1, PreparedCorpus.of([*english, *patents_in("en", [41])]), tmp_path).outcomes == run.outcomes


def test_a_chosen_encoder_is_kept_and_the_run_says_what_it_missed(asked_for):
    prepared = PreparedCorpus.of(MIXED)
    run = train(prepared.corpus, prepared.setup(tree_in("en"), []), Recipe(changes={"encoder": ENGLISH_ENCODER}))
    assert asked_for == {ENGLISH_ENCODER}
    assert any("passed over 36 patents" in note for note in run.outcomes[0].report.notes)


def test_a_stored_space_knows_which_patents_its_encoder_reads(tmp_path, monkeypatch):
    FeatureSpace.of(Corpus(MIXED), ENGLISH_ENCODER).save(tmp_path)
    restarted, english = Corpus(MIXED), ["-en-" in patent.id for patent in MIXED]
    stored = FeatureSpace.of(restarted, ENGLISH_ENCODER, store=tmp_path)
    assert stored.readable(Corpus(MIXED[::-1])).tolist() == english[::-1]
    monkeypatch.delattr(space, "is_foreign")
    assert stored.readable(restarted).tolist() == english


def test_search_and_clusters_go_by_subject():
    corpus = Corpus(MIXED)
    index = Index.of(corpus, FeatureSpace.of(corpus, AUTOMATIC))
    seats = {row for row, patent in enumerate(MIXED) if patent.id.startswith("seat")}
    for subject in ("cushion", "座椅", min(seats)):
        assert set(more_like(index, subject, most=len(seats) - 1).rows) < seats
    assert index.similarities(index.vector_of(min(seats)))[list(seats)].min() > 0.6
    clusters = Clustering.of(corpus, index, corpus.rows).split_into(3)
    (cluster,) = (cluster for cluster in clusters if set(cluster.rows) == seats)
    assert cluster.name == "Seats"
    assert "座椅" in cluster.keywords


def test_suggested_keywords_are_whole_words_and_not_a_languages_stock_phrases():
    corpus = Corpus(MIXED)
    rows = [row for row, patent in enumerate(MIXED) if patent.id.startswith(("gear-zh", "gear-de"))]
    suggested = suggest_keywords(corpus, rows=rows, count=20)
    assert set(suggested) == {*WORDS["gear"]["zh"].split(), *WORDS["gear"]["de"].split()}


def test_japanese_words_end_at_their_grammar_and_korean_ones_at_their_particles():
    texts = [
        "バッテリを冷却する",
        "車両のバッテリが熱い",
        "座席を動かす",
        "날개를 접는 항공기",
        "날개들의 회로",
        "회전 속도",
    ]
    corpus = Corpus([Patent(str(row), text) for row, text in enumerate(texts * 3)])
    assert suggest_keywords(corpus, rows=[0, 1, 6, 7, 12, 13])[0] == "バッテリ"
    assert keyword_hits(corpus, ["날개", "회로", "회"]) == {"날개": 6, "회로": 3, "회": 0}
