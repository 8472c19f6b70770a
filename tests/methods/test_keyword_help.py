import pytest

from core.methods.keywords import keyword_advice, keyword_hits, suggest_keywords
from core.methods.task import Corpus
from core.patents.record import Patent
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


def test_a_wildcard_and_an_unparted_list_are_explained():
    wildcard, unparted = keyword_advice(["eddy current, weld", "inspect*"], {"eddy current, weld": 0, "inspect*": 17})
    assert wildcard.startswith("The wildcard in “inspect*” is ignored")
    assert unparted.startswith("“eddy current, weld” is read as one phrase")
    assert keyword_advice(["1,3-butadiene", "thin, flat", "zeppelin"], {"thin, flat": 2}) == []
