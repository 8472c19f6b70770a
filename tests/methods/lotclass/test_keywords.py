import pytest

from core.methods.contract import Category
from core.methods.lotclass.vocabulary import keywords_of, shared_keywords, spans_of


@pytest.mark.parametrize(
    ("keywords", "text", "found"),
    [
        (["fuel cell"], "Fuel-cells, a fuel\ncell, fuel for a cell", ["Fuel-cells", "fuel\ncell"]),
        (["rod"], "electrode rods, produce", ["rods"]),
        (["battery"], "Batteries and a battery", ["Batteries", "battery"]),
        (["batteries", "fuel rods"], "a battery, a fuel rod", ["battery", "fuel rod"]),
        (["lens", "gas"], "lenses, gases and Ga", ["lenses", "gases"]),
        (["fusion", "cold fusion"], "cold fusion or hot fusion", ["cold fusion", "fusion"]),
        (["c++ (api)"], "a C++ (API) call", ["C++ (API)"]),
        (["rod"], "İİ rod", ["rod"]),
    ],
)
def test_keywords_match_as_whole_words_and_phrases(keywords, text, found):
    assert [text[start:end] for start, end, _ in spans_of(keywords, text)] == found


def test_a_parent_has_its_descendants_keywords_and_a_class_without_any_its_name():
    leaves = (Category("1", "Rods", ("In-Core", "in core")), Category("2", "Pellets"))
    assert keywords_of(Category("0", "Fuel", ("In-Core", "in core"), leaves=leaves)) == ["in core", "pellets"]
    assert keywords_of(Category("3", "Waste treatment")) == ["waste treatment"]


def test_a_keyword_is_shared_however_it_is_spelt():
    classes = [Category("a", "Batteries", ("anode", "Fuel-cell")), Category("b", "Cars", ("fuel cell", "wheel"))]
    assert shared_keywords(classes) == ["fuel cell"]
