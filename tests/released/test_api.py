"""The names, parameters and results of the released Python API."""

import inspect

import pandas as pd
import plotly.graph_objects as go
import pytest

from tests.orchard import write_orchard
from tests.released import internals
from tests.released.frozen import RESULT_COLUMNS

pg = internals.package()
TREE = {
    "Growing > Irrigation": ["drip"],
    "Growing > Pruning": ["shears"],
    "Harvest": {"Picking": ["gripper"], "Cold storage": ["chiller"]},
}
REQUIRED = inspect.Parameter.empty
# Those that can be given by position, in order; and those that are given by name.
PARAMETERS = {
    "classify": (
        {"patents": REQUIRED, "tree": None, "labels": None},
        {"per_class": None, "method": "instant", "mode": "flat", "preset": "quick", "seed": 0},
    ),
    "score": ({"result": REQUIRED, "answers": None}, {}),
    "sunburst": ({"result": REQUIRED, "scored": None}, {"measure": "end to end", "shape": "sunburst"}),
}


@pytest.fixture
def file(tmp_path):
    write_orchard(tmp_path)
    return tmp_path / "patents.csv"


@pytest.mark.parametrize("function", PARAMETERS)
def test_parameters_and_their_defaults(function):
    positional, named = PARAMETERS[function]
    defaults = {name: it.default for name, it in inspect.signature(getattr(pg, function)).parameters.items()}
    assert list(defaults.items())[: len(positional)] == list(positional.items())
    assert {name: defaults[name] for name in named} == named


def test_the_options_of_read(tmp_path):
    (tmp_path / "list.csv").write_bytes("Hits\nRef;Filed;Owner\n7000001;01/02/2004;华为\n".encode("gb18030"))
    patents = pg.read(
        tmp_path / "list.csv",
        country="US",
        date_order="day-first",
        encoding="gb18030",
        sheets=[],
        header_row=2,
        columns={"Ref": "number"},
        categories_from="columns",
    )
    assert patents[["id", "filing_date", "assignee"]].to_numpy().tolist() == [["US7000001", "2004-02-01", "华为"]]


def test_the_results_of_the_manuals_example(file):
    patents = pg.read(file)
    result = pg.classify(patents, TREE, labels=patents.set_index("id")["category"], per_class=4, encoder="none")
    assert set(RESULT_COLUMNS) <= set(result.table)
    assert all(isinstance(note, str) for note in result.notes)

    scored = pg.score(result)
    assert all(0 <= it.low <= it.value <= it.high <= 1 for it in (scored.macro_f1, scored.accuracy))
    assert isinstance(scored.source, str)
    assert {"category", "checked", "f1", "f1_low", "f1_high", "precision", "recall"} <= set(scored.nodes)
    answers = dict(zip(patents["id"], patents["category"], strict=True))
    assert pg.score(result, answers).nodes.set_index("category")["checked"]["Harvest"] == 24

    for shape in ("sunburst", "icicle", "treemap"):
        figure = pg.sunburst(result, scored, measure="this split", shape=shape)
        assert (isinstance(figure, go.Figure), figure.data[0].type) == (True, shape)


def test_errors_and_warnings(file):
    with pytest.raises(pg.GroveError):
        pg.classify(file, method="divining")
    with pytest.warns(pg.GroveWarning, match="zeppelin"):
        pg.classify(pd.read_csv(file), {**TREE, "Growing > Pruning": ["shears", "zeppelin"]}, encoder="none")
