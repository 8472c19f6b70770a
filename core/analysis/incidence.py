"""Which families have which owners, countries, years or codes, as a sparse matrix."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..domain.arrays import Flags, Rows


@dataclass(frozen=True, eq=False)
class Incidence:
    """Families (rows) against values (columns). Once it is built, counting them needs no pass in Python."""

    column_of: dict[Any, int]
    has: csr_array  # of booleans

    @classmethod
    def of(cls, lists: Sequence[Collection[Any]]) -> "Incidence":
        """From each family's values. A value may be repeated."""
        column_of: dict[Any, int] = defaultdict(count().__next__)
        columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(lists)), np.intp)
        ends = np.fromiter(chain([0], map(len, lists)), np.intp).cumsum()
        has = csr_array((np.ones(len(columns), bool), columns, ends), (len(lists), len(column_of)))
        has.sum_duplicates()
        return cls(dict(column_of), has)

    @classmethod
    def of_column(cls, column: pd.Series) -> "Incidence":
        """From a column of tuples, or of numbers that may be missing."""
        if not pd.api.types.is_numeric_dtype(column):
            return cls.of(column.tolist())
        columns, values = pd.factorize(column)
        known = columns >= 0
        has = csr_array((known[known], columns[known], np.append(0, known.cumsum())), (len(column), len(values)))
        return cls(dict(zip(values.tolist(), count())), has)

    @property
    def lengths(self) -> Rows:
        """How many values each family has."""
        return np.asarray(np.diff(self.has.indptr), np.intp)

    @property
    def present(self) -> set[Any]:
        """The values that any family has."""
        return set(compress(self.column_of, self._counts()))

    def take(self, rows: Rows | pd.Index) -> "Incidence":
        """Some of the families."""
        return Incidence(self.column_of, self.has[np.asarray(rows)])

    def grouped(self, groups_of: Callable[[Any], Collection[Any]]) -> "Incidence":
        """With each value replaced by its groups, if it has any."""
        groups = Incidence.of(list(map(groups_of, self.column_of)))
        return Incidence(groups.column_of, self.has @ groups.has)

    def among(self, wanted: Iterable[Any]) -> csr_array:
        """The matrix with these values as its columns."""
        columns = np.array([self.column_of.get(value, -1) for value in wanted], np.intp)
        known = np.flatnonzero(columns >= 0)
        choice = csr_array((np.ones(len(known), bool), (columns[known], known)), (len(self.column_of), len(columns)))
        return self.has @ choice

    def tally(self) -> dict[Any, int]:
        """How many families have each value that any has: the commonest first, and then by name."""
        counts = dict(zip(self.column_of, self._counts(), strict=True))
        return {value: counts[value] for value in sorted(sorted(self.present), key=counts.__getitem__, reverse=True)}

    def any_of(self, wanted: Iterable[Any]) -> Flags:
        """Whether each family has any of these values."""
        return np.asarray(np.diff(self.among(wanted).indptr), bool)

    def _counts(self) -> list[int]:
        return list(np.bincount(self.has.indices, minlength=len(self.column_of)).tolist())
