"""“More like this”, from a patent or any text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...encoders.vector_cache import Vectors
from ...errors import InputError
from ...methods.task import Corpus, Rows
from ...methods.terms import stems_of
from ...patents.lookup import patent_numbered
from ...training.material import Material
from .index import Index

MOST_CHARACTERS = 100_000
# A query reorders this many of the nearest, so that it can favour an aspect but cannot change the subject.
SHORTLIST = 100

_TOO_LITTLE_TEXT = "This patent has too little text to compare. Add its title or abstract."


@dataclass(frozen=True, eq=False)
class Matches:
    """The families found, the best first."""

    similarity: "pd.Series[float]"  # the cosine with the patent or text, by row
    cautions: list[str]

    @property
    def rows(self) -> list[int]:
        """The families' rows."""
        return self.similarity.index.tolist()


def subject_named(searched: Material, text: str, present: Material | None = None) -> int | str:
    """What a person typed: the row of a family, if it is one's number, or else the text.

    `present` is the project's material, if it has grown since. A family that is only there is searched for by its text.
    """
    check_text(text)
    present = present or searched
    if (patent_id := patent_numbered(text, present.rows_by_id)) is None:
        return text
    row = present.rows_by_id[patent_id]
    for member in (patent_id, *present.families[row]):
        if member in searched.rows_by_id:
            return searched.rows_by_id[member]
    patent = present.corpus.patents[row]
    if not stems_of(words := f"{patent.title}. {patent.abstract or patent.claims or patent.description}"):
        raise InputError(_TOO_LITTLE_TEXT)
    return words[:MOST_CHARACTERS]


def check_text(text: str, what: str = "text") -> None:
    """Refuse what no embedding could search by."""
    if not text.strip():
        raise InputError(f"The {what} is empty. Give a few words, an abstract or a patent's number.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")


def more_like(index: Index, subject: int | str, query: str = "", most: int = 10, rows: Rows | None = None) -> Matches:
    """The families, of `rows` or of all, that are nearest to a text or to the family in a row, itself aside.

    With a query, the nearest are ordered by their similarity to the subject plus their similarity to the query.
    """
    cautions: list[str] = []
    if isinstance(subject, str):
        vector = _placed(index, subject, "text", cautions)
    else:
        vector = index.vector_of(subject)
        rows = np.arange(index.vectors.shape[0]) if rows is None else rows
        rows = rows[rows != subject]
        if not len(rows):
            raise InputError("There is no other patent to compare this one with.")
        if not vector.any():
            raise InputError(_TOO_LITTLE_TEXT)
    shortlist = index.nearest(vector, rows, max(SHORTLIST, most))
    if shortlist.empty and not index.is_placed.any():
        raise InputError("There are too few patents to compare: it takes at least two, with different texts.")
    if not query.strip():
        return Matches(shortlist.head(most), cautions)

    to_query = index.similarities(_placed(index, query, "query", cautions), shortlist.index.to_numpy())
    return Matches(shortlist.loc[(shortlist + to_query).nlargest(most).index], cautions)


def matches_table(corpus: Corpus, matches: Matches) -> pd.DataFrame:
    """`families_table`, with the similarity as its second column."""
    table = families_table(corpus, matches.rows)
    table.insert(1, "similarity", matches.similarity.astype(float).round(4))
    return table


def families_table(corpus: Corpus, rows: Sequence[int]) -> pd.DataFrame:
    """One line a family, indexed by its row."""
    patents = [corpus.patents[row] for row in rows]
    columns = {
        "id": [patent.id for patent in patents],
        "title": [patent.title for patent in patents],
        "owner": ["; ".join(patent.assignee) for patent in patents],
        "year": pd.array([patent.year for patent in patents], dtype="Int64"),
    }
    return pd.DataFrame(columns, list(rows))


def _placed(index: Index, text: str, what: str, cautions: list[str]) -> Vectors:
    check_text(text, what)
    if not stems_of(text):
        raise InputError(f"The {what} has no word to search by, only signs or words such as “the” and “with”.")
    vector = index.place(text)
    if not index.knows(text):
        unknown = f"No word of the {what} is known here: the patents use them seldom or never"
        if not vector.any():
            raise InputError(f"{unknown}. Check the spelling, or try other words.")
        cautions.append(f"{unknown}. Only the language model's sense of it counts, so check the spelling.")
    return vector
