import pytest

from core.domain.patents import Patent
from core.features.corpus import Corpus
from core.features.keywords import (
    keyword_advice,
    keyword_hits,
    rows_with,
    suggest_keywords,
    wildcards_in_words,
    written_out,
)
from tests.stand_ins.tiny_bert import TOPICS, USES, toy_patents


@pytest.mark.parametrize(
    ("keyword", "hits"),
    [("fuel rod", 3), ("FUEL-RODS", 3), ("rod", 4), ("battery", 1), ("state of charge", 1), ("电池", 1)]
    + [(absent, 0) for absent in ("ro", "rod fuel", "", "...", "(.*")],
)
def test_hits_count_patents(keyword, hits):
    patents = [
        Patent("1", "Fuel rods", "A fuel rod."),
        Patent("2", claims="The fuel\N{NON-BREAKING HYPHEN}rod of claim 1"),
        Patent("3", description="word " * 5000 + "fuel\nrod"),
        Patent("4", "Solid fuel", "Rod for state-of-charge in batteries"),
        Patent("5", "锂电池负极"),
    ]
    assert keyword_hits(Corpus(patents), [keyword]) == {keyword: hits}


@pytest.mark.parametrize(
    ("keyword", "found"),
    [
        ("inspect*", "01"),
        ("INSPECT$", "01"),
        ("inspect$2", "1"),
        ("inspect＊ robots", "0"),
        ("pipe-inspect*", "0"),
        ("*spect*", "013"),
        ("colo?r", "23"),
        ("col??r", "23"),
        ("col?r", "2"),
        ("assembli*", "2"),
        ("physics*", "3"),
        ("A* search", "4"),
        ("co*", ""),
        ("robot inspect*", ""),
        ("*a*a*a*a*a*a*a*b", ""),
        ("aaa" + "?" * 60 + "b", ""),
    ],
)
def test_wildcards_match_within_words(keyword, found):
    titles = ["Pipe inspection robot", "Robot. Inspector", "Color assemblies", "Colour spectra in physics", "A* search"]
    corpus = Corpus([Patent(str(row), title) for row, title in enumerate([*titles, "a" * 5000])])
    assert rows_with(corpus, keyword).tolist() == list(map(int, found))


def test_a_wildcard_teaches_its_commonest_matches_once_for_each_stem():
    titles = ["Electrodes"] * 8 + ["Electrolyte"] * 5 + ["Electrolytic"] * 3 + ["Electron"] * 2 + ["Electroplating"]
    corpus = Corpus([Patent(str(row), title) for row, title in enumerate(titles)])
    assert written_out(corpus, ["cell", "electro*", "zep*"]) == ("cell", "electrode", "electrolyte", "electron", "zep*")
    assert wildcards_in_words(corpus, ["cell", "*plating", "zep*"]) == "“*plating” is learnt as electroplating."


def test_suggestions_are_the_class_s_own_and_new():
    corpus = Corpus(toy_patents()[0])
    own = {*TOPICS["Batteries"], USES["Batteries"]}
    by_keywords = suggest_keywords(corpus, ["Batteries"], sibling_keywords=["anodes"], count=5)
    assert len(by_keywords) == 5
    assert all(own & set(term.split()) for term in by_keywords)
    assert not {"battery", "anode"} & set(by_keywords)
    assert suggest_keywords(corpus, rows=range(0, 90, 3), count=1) == [USES["Batteries"]]


def test_nothing_is_suggested_without_a_contrast():
    corpus = Corpus(toy_patents()[0])
    assert suggest_keywords(corpus, ["turbine"]) == suggest_keywords(corpus, rows=corpus.rows) == []


def test_an_idle_wildcard_and_an_unparted_list_are_explained():
    wildcard, unparted = keyword_advice(["eddy current, weld", "A* search", "inspect*"], {"eddy current, weld": 0})
    assert wildcard.startswith("The wildcard in “A* search” is ignored")
    assert unparted.startswith("“eddy current, weld” is read as one phrase")
    assert keyword_advice(["1,3-butadiene", "thin, flat", "zeppelin"], {"thin, flat": 2}) == []
