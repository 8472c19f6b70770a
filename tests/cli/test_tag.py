from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.domain.patents import Patent
from core.methods.tagging.tagger import Card
from core.readers.tables.writing import patents_csv
from tests.orchard.coded import PATENTS
from tests.readers.uspto.grants import classification, ice, zipped


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    # With these, there are more than ten codes.
    teachers = [replace(patent, cpc=(*patent.cpc, f"B{10 + n % 9}D1/00")) for n, patent in enumerate(PATENTS[5:])]
    (tmp_path / "train.csv").write_bytes(patents_csv(teachers))
    (tmp_path / "new.csv").write_bytes(patents_csv([*(replace(p, cpc=()) for p in PATENTS[:5]), Patent("XX9A1")]))
    (tmp_path / "blank.csv").write_bytes(patents_csv([Patent("XX9A1")]))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def tag(line):
    return CliRunner().invoke(main, f"tag --out tags.csv {line}".split(), catch_exceptions=False)


def test_each_patent_gets_its_ten_best_codes_best_first(folder):
    result = tag("new.csv --train train.csv --encoder none --save kept")
    assert result.exit_code == 0, result.output
    table = pd.read_csv("tags.csv")
    assert list(table) == ["id", "code", "score"]
    for patent, (id_, rows) in zip(PATENTS[:5], table.groupby("id", sort=False), strict=True):
        assert (id_, len(rows), rows["code"].iloc[0]) == (patent.id, 10, patent.cpc[0][:4])
        assert rows["score"].is_monotonic_decreasing
    assert "No codes for 1 patent without a text: XX9A1." in result.output
    assert Card.load(folder / "kept").families == 95


def test_ipc_sections_are_learnt_from_a_weekly_file(folder):
    subjects = [("Lithium cell", "H 01 M 10 052"), ("Drip hose valve", "A 01 G 25 02")] * 12
    week = [
        ice(f"099999{n:02}", title=f"{title} {n}", front=classification("ipcr", code))
        for n, (title, code) in enumerate(subjects)
    ]
    (folder / "week.zip").write_bytes(zipped({"week.xml": "".join(week)}))
    result = tag("week.zip --train week.zip --scheme ipc --level section --model svm --set route=top-down")
    assert result.exit_code == 0, result.output
    assert pd.read_csv("tags.csv").groupby("id", sort=False)["code"].first().tolist() == ["H", "A"] * 12
    assert "learnt from the families of 24 of the tagged patents" in result.output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train.csv --train new.csv", "None of these patents has CPC codes"),
        ("new.csv --train train.csv --scheme ipc", "Some have CPC codes"),
        ("blank.csv --train train.csv", "None of the patents to tag has a title"),
        ("new.csv --train train.csv --model svm --encoder none", "has no setting “encoder”"),
        ("new.csv --train train.csv --model svm --set route=up", "cannot be used"),
        ("new.csv --train train.csv --titles train.csv", "has no code with a title"),
        ("new.csv --train train.csv --save new.csv", "already exists"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(folder, line, message):
    result = tag(line)
    assert (result.exit_code, (folder / "tags.csv").exists()) == (2, False)
    assert message in result.output
