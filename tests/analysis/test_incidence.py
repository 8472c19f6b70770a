"""Counting families by their values."""

import pandas as pd

from core.analysis.incidence import Incidence

CODES = Incidence.of([("B2", "A1", "B2"), (), ("A1", "A2"), ("C",)])


def test_a_family_counts_once_for_each_value_and_ties_go_by_name():
    assert list(CODES.tally().items()) == [("A1", 2), ("A2", 1), ("B2", 1), ("C", 1)]
    assert CODES.lengths.tolist() == [2, 0, 2, 1]


def test_some_families_have_only_their_own_values():
    part = CODES.take(pd.Index([3, 1]))
    assert (part.tally(), part.present) == ({"C": 1}, {"C"})


def test_a_family_counts_once_in_a_group_and_a_value_may_have_none():
    groups = CODES.grouped(lambda code: [code[0]] if code[1:] else [])
    assert groups.tally() == {"A": 2, "B": 1}
    assert groups.lengths.tolist() == [2, 0, 1, 0]


def test_wanted_values_keep_their_order_and_may_be_unknown_or_repeated():
    assert CODES.among(["C", "Z", "A1", "C"]).toarray().T.tolist() == [
        [0, 0, 0, 1],
        [0] * 4,
        [1, 0, 1, 0],
        [0, 0, 0, 1],
    ]
    assert CODES.any_of(["B2", "C"]).tolist() == [True, False, False, True]


def test_a_missing_year_is_no_value():
    years = Incidence.of_column(pd.Series([2020, None, 2019, 2020], dtype="Int64"))
    assert (years.tally(), years.lengths.tolist()) == ({2020: 2, 2019: 1}, [1, 0, 1, 1])


def test_no_families_and_no_values():
    for empty in (Incidence.of([]), Incidence.of([(), ()])):
        assert empty.grouped(list).tally() == {}
        assert not empty.any_of(["A1"]).any()
