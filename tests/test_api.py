import warnings

import pandas as pd
import pytest
from click.testing import CliRunner

from core.api import GroveWarning, classify, read, score, sunburst
from core.cli.main import main
from core.domain.errors import GroveError
from tests.orchard import write_orchard

pytestmark = pytest.mark.filterwarnings("ignore::core.api.GroveWarning")
KEYWORDS = {"Growing > Irrigation": ["drip", "valve"], "Harvest > Picking": ["gripper", "zeppelin"]}


@pytest.fixture
def patents(tmp_path):
    write_orchard(tmp_path)
    return read(tmp_path / "patents.csv")


def test_a_frame_is_sorted_as_the_command_sorts_its_file(patents, tmp_path):
    files = [str(tmp_path / name) for name in ("patents.csv", "tree.csv", "result.csv")]
    options = ["--tree", files[1], "--per-class", "4", "--encoder", "none", "--out", files[2]]
    assert CliRunner().invoke(main, ["classify", files[0], *options]).exit_code == 0
    table = classify(patents, tmp_path / "tree.csv", per_class=4, encoder="none").table
    columns = ["id", "category", "model_category", "role", "model_confidence"]
    assert table[columns].values.tolist() == pd.read_csv(files[2])[columns].values.tolist()


def test_held_back_labels_score_and_colour_the_result(patents):
    result = classify(patents, per_class=4, encoder="none")
    scored = score(result)
    assert scored.source.startswith("Scores from 60 reference labels")
    assert scored.macro_f1.low <= scored.macro_f1.value == scored.accuracy.value == 1
    assert scored.nodes.set_index("category")["checked"][["Growing", "Growing > Pruning"]].tolist() == [24, 12]
    (trace,) = sunburst(result).data
    assert dict(zip(trace.labels, trace.values, strict=True))["Harvest"] == 32
    assert set(trace.marker.colors) == {1}


def test_answers_that_taught_the_model_do_not_score_it(patents):
    answers = dict(zip(patents["id"], patents["category"], strict=True))
    examples = dict(list(answers.items())[:5])
    result = classify(patents, labels=examples, encoder="none")
    assert score(result, answers).source.startswith("Scores from 75 answers")
    with pytest.raises(GroveError, match="learnt from every one"):
        score(result, examples)


def test_keywords_alone_sort_but_cannot_score(patents):
    texts = patents.set_index("id")[["title", "abstract"]].assign(assignee=[["A", "B"]] * len(patents))
    with pytest.warns(GroveWarning, match="No patent contains “zeppelin”"):
        result = classify(texts, KEYWORDS, encoder="none")
    assert result.table.loc[0, ["id", "category", "owner"]].tolist() == ["XX1000000A1", "Growing > Irrigation", "A; B"]
    with pytest.raises(GroveError, match="Give answers"):
        score(result)


def test_a_sound_run_has_notes_and_no_warning(patents):
    with warnings.catch_warnings(action="error", category=GroveWarning):
        result = classify(patents, per_class=4, encoder="none")
    assert result.notes[0].startswith("Compared the patents by")


def test_text_that_looks_like_a_formula_comes_back_unchanged(patents):
    patents.loc[0, "title"] = "=1+1"
    assert classify(patents, encoder="none").table.loc[0, "title"] == "=1+1"


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"mode": "deep"}, "flat, tree"),
        ({"method": "magic"}, "magic"),
        ({"colour": 1}, "colour"),
        ({"per_class": -1}, "0 up"),
        ({"per_class": "3"}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"tree": ["Growing", "Harvest"]}, "mapping from category to keywords, not list"),
    ],
)
def test_a_wrong_argument_is_named(patents, mistake, cause):
    with pytest.raises(GroveError, match=cause):
        classify(patents, encoder="none", **mistake)


def test_a_missing_file_and_an_unknown_option_are_named(tmp_path):
    with pytest.raises(GroveError, match=r"absent\.csv"):
        read(tmp_path / "absent.csv")
    with pytest.raises(GroveError, match="no option “sheet”"):
        read(tmp_path / "absent.csv", sheet="A")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"date_order": "dmy"}, "day-first, month-first"),
        ({"categories_from": "rows"}, "columns, sheets, ticks"),
        ({"header_row": -1}, "0 up"),
        ({"sheets": [0]}, "sheets"),
        ({"columns": ["title"]}, "columns"),
    ],
)
def test_a_wrong_reading_option_is_named(patents, tmp_path, mistake, cause):
    with pytest.raises(GroveError, match=cause):
        read(tmp_path / "patents.csv", **mistake)


def test_an_argument_of_the_wrong_kind_is_named(patents):
    with pytest.raises(GroveError, match=r"read\(first, second\), not list"):
        read(["a.csv", "b.csv"])
    with pytest.raises(GroveError, match="patents must be a path or a DataFrame, not list"):
        classify(["A drip valve."], KEYWORDS)
    for function in (score, sunburst):
        with pytest.raises(GroveError, match="what classify gave, not DataFrame"):
            function(patents)


def test_a_nested_tree_and_a_series_of_labels_equal_their_plain_forms(patents):
    nested = {"Growing": {"Irrigation": ["drip", "valve"]}, "Harvest": {"Picking": ["gripper", "zeppelin"]}}
    texts, labels = patents[["id", "title", "abstract"]], {patents["id"][0]: "Harvest > Picking"}
    table = classify(texts, nested, pd.Series(labels), encoder="none").table
    assert table.loc[0, ["category", "source"]].tolist() == ["Harvest > Picking", "person"]
    assert table.equals(classify(texts, KEYWORDS, labels, encoder="none").table)


def test_a_tilde_is_the_home_folder(patents, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert read("~/patents.csv").equals(patents)


def test_one_sheet_needs_no_list(patents, tmp_path):
    patents.to_excel(tmp_path / "patents.xlsx", sheet_name="Hits", index=False)
    assert len(read(tmp_path / "patents.xlsx", sheets="Hits")) == len(patents)
