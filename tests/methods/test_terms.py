import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.domain.arrays import key_of
from core.domain.patents import Patent
from core.features.terms import Counts, sections_of, singular, spelt_terms, stem


@pytest.mark.parametrize(
    "pair", ["rod rods", "battery batteries", "process processes", "lens lenses", "gas gases", "switch switches"]
)
def test_a_plural_meets_its_singular(pair):
    one, many = pair.split()
    assert singular(one) == singular(many) == one


def test_derived_words_share_a_stem():
    assert {stem(word) for word in ("collimate", "collimators", "collimation", "collimating")} == {"collim"}


def test_phrases_cross_hyphens_but_not_punctuation_or_function_words():
    terms = [term for term, _ in spelt_terms("Thin-film of gold, lead")]
    assert terms == ["thin", "film", "gold", "lead", "thin film"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from("ab ,-電") | st.characters(), max_size=30), max_size=4))
def test_counting_agrees_with_spelling_out(texts):
    counts = Counts.of_texts(texts)
    for text, row in zip(texts, counts.matrix.toarray(), strict=True):
        assert np.repeat(counts.keys, row.astype(int)).tolist() == sorted(key for _, key in spelt_terms(text))


def test_counts_move_under_other_keys():
    keys = np.sort(np.array([key_of("b"), key_of("z")], np.uint64))
    moved = Counts.of_names([["a", "b", "b"], []]).under(keys).toarray()
    assert moved.tolist() == [[2 * (key == key_of("b")) for key in keys.tolist()], [0, 0]]


def test_sections_skip_stock_phrases_and_stop_at_the_limit():
    patent = Patent("1", "Title", "Abstract not available", description="d", claims="c" * 5000)
    assert sections_of(patent) == ["Title", "c" * 1995]
