import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from core.analysis.drawings import Record, Results
from core.domain.figures import Figure
from core.exports.concepts import concepts_workbook
from core.methods.drawings.features import Lexicon
from core.methods.drawings.model import Manifest
from core.methods.drawings.settings import Settings
from core.readers.figures.corrections import read_corrections
from core.readers.source import Source
from core.readers.tables.sheets import read_sheets

# Two uploads have used the same file name.
FIGURES = [
    Figure("001", "", "a.png", 0, "=1+1 かかと", "007"),
    Figure("002", "", "a.png", 0, "A <b>toe</b>", "US2"),
    Figure("003", "", "b.tif", 2),
]


@pytest.fixture
def download():
    manifest = Manifest(("None", "Toe"), Lexicon.of([]), {}, 0)
    record = Record(Settings(), {}, manifest, {}, None, [figure.id for figure in FIGURES])
    results = Results(record, np.array([[0.2, 0.8], [0.4, 0.6], [0.9, 0.1]], np.float32), None)
    return Source("concepts.xlsx", concepts_workbook(results, FIGURES, {"001": "+Heel"}))


@pytest.fixture
def rows(download):
    headings, *cells = read_sheets(download)[0].rows
    return [dict.fromkeys(headings, "") | dict(zip(headings, row, strict=False)) for row in cells]


def saved(rows, without=()):
    writer = csv.DictWriter(text := io.StringIO(), [h for h in rows[0] if h not in without], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return Source("concepts.csv", text.getvalue().encode("cp1252", "replace"))


def changes(source, figures=FIGURES):
    found = read_corrections([source], figures)
    changed = {f: concept for f, concept in found.concept_of.items() if concept is not None or f not in figures}
    return changed, [remark.reason for remark in found.skipped]


def test_an_untouched_download_changes_nothing_whatever_happened_since(download, rows):
    since = [replace(figure, caption="Later", patent="US9") for figure in FIGURES[:2]]
    assert [row["concept"] for row in rows] == ["'+Heel", "Toe", "None"]
    assert changes(download, since) == ({}, [])
    for lost in ((), ["model_concept"], ["source"], ["caption", "patent", "concept"]):
        assert changes(saved(rows, lost), since) == ({}, [])


@pytest.mark.parametrize(
    ("row", "edit", "described", "concept"),
    [
        (1, {"concept": "Sole"}, {}, "Sole"),
        (0, {"concept": ""}, {}, ""),
        (2, {"source": "Person"}, {}, "None"),
        (0, {"patent": ""}, {"patent": ""}, None),
        (1, {"caption": "A sole", "concept": "TOE"}, {"caption": "A sole"}, None),
    ],
)
def test_only_the_edited_cells_count(rows, row, edit, described, concept):
    rows[row] |= edit
    assert changes(saved(rows[::-1])) == ({replace(FIGURES[row], **described): concept}, [])


def test_an_edit_that_cannot_be_placed_is_named(rows):
    edited = [rows[0] | {"concept": name} for name in ("Sole", "Lace")]
    edited += [rows[1] | {"concept": "Sole", "file": "b.tif"}, rows[2] | {"concept": "Sole"}]
    changed, (twice, shuffled, gone) = changes(saved(edited), FIGURES[:2])
    assert changed == {FIGURES[0]: "Sole"}
    assert ("disagree" in twice, "whole rows" in shuffled, "not in this project" in gone) == (True,) * 3
