from dataclasses import replace

import numpy as np
import pytest

from core.analysis.landscape import Landscape
from core.analysis.score_list import score_list
from core.charts.colourings import landscape_colouring
from core.charts.hierarchy import HATCHED, hierarchy_chart
from core.domain.deck import DeckChoices
from core.domain.filters import Filters
from core.domain.labels import UNSURE, Label
from core.domain.patents import Patent
from core.domain.predictions import Predictions, not_sorted
from core.domain.reader_trust import FacetTrust, ReaderTrust
from core.domain.runs import Recipe, Run, RunSummary, Setup
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.evaluation import implied
from tests.exports.reported import faceted_landscape, gather, page_of, sheets_of, slides_of, words_of, written
from tests.orchard import TREE_OF_TOOLS

LEAVES = ("water", "prune", "pick", "store")
EACH = 100
PATENTS = {f"US{7000000 + row}B2": Patent(f"US{7000000 + row}B2", f"Tool {row}") for row in range(4 * EACH)}
IDS = list(PATENTS)
# Each leaf is given 100 families at 0.7, so 70 are expected right and 30 missed: an F1 of 0.7.
PREDICTIONS = Predictions(TREE_OF_TOOLS, LEAVES, np.repeat(np.eye(4, dtype="f") * 0.6 + 0.1, EACH, axis=0))


def landscape_with(answers=(), role="reference", method="instant", predictions=PREDICTIONS):
    labels = tuple(Label(IDS[row], node, role) for row, node in dict(answers).items())
    setup = Setup(predictions.tree, labels, tuple((id_,) for id_ in IDS))
    summary = RunSummary(Recipe(method), {}, {"patentgrove": "1"}, "2024-08-02", 1, len(IDS), 0)
    return Landscape(Run(summary, setup, (), (predictions,)), PATENTS)


def test_the_estimate_is_the_f1_that_the_probabilities_imply(monkeypatch):
    for name, value in {"LEAF_STRETCH": 1, "PARENT_STRETCH": 1, "LIFT": 0}.items():
        monkeypatch.setattr(implied, name, value)
    found = implied.implied_f1(PREDICTIONS, {}).nodes
    assert [found[node].value for node in ("water", "growing", ROOT)] == pytest.approx([0.7, 0.8, 0.7], abs=0.04)
    assert found["water"].low < found[ROOT].low < 0.7 < found[ROOT].high < found["water"].high


def test_probabilities_that_the_ai_reader_has_shaped_are_not_stretched():
    def mean_f1(read, helps=True):
        run = replace(landscape_with().run, reader=ReaderTrust(read, 0, (FacetTrust(ROOT, helps, 0.5),)))
        return Landscape(run, PATENTS).f1.nodes[ROOT].f1.value

    alone = landscape_with().f1.nodes[ROOT].f1.value
    assert mean_f1(400) == mean_f1(20) < mean_f1(1) <= mean_f1(400, helps=False) == alone
    assert mean_f1(400) == pytest.approx(0.7, abs=0.04)


def test_every_wedge_of_a_first_draft_is_coloured_and_hatched():
    landscape = landscape_with()
    colouring = landscape_colouring(landscape, "F1")
    assert set(colouring.values) == set(colouring.hatched) == {ROOT, *TREE_OF_TOOLS.walk()}
    assert (colouring.title, colouring.source, colouring.grey_reason) == ("Estimated F1", HATCHED, "")
    assert "Not measured" in colouring.hover["water"]
    (trace,) = hierarchy_chart(TREE_OF_TOOLS, landscape.counts, replace(colouring, hatched=["water"])).data
    pattern = trace.marker.pattern
    assert all(pattern.shape)  # or Plotly would paint the measured ones black
    assert [node for node, on, of in zip(trace.ids, pattern.fgcolor, pattern.bgcolor, strict=True) if on != of] == [
        "water"
    ]
    assert not landscape_colouring(landscape, "F1", "this split").values
    assert landscape.filtered(Filters(branch="growing")).f1 is landscape.f1


def test_a_few_contradicting_answers_move_their_category_fast():
    before = landscape_with().f1.nodes
    after = landscape_with(dict.fromkeys(range(5), "store"), role="audit").f1
    assert after.nodes["water"].f1.value < 0.2 < 0.6 < before["water"].f1.value
    assert after.nodes["prune"].f1.value > 0.5
    assert after.contradicted == ("water",)
    assert "“Irrigation”" in after.warning


def test_agreeing_answers_raise_and_narrow_it_and_unsure_ones_change_nothing():
    before, after = (landscape_with(dict.fromkeys(range(n), "water")).f1 for n in (0, 12))
    old, new = before.nodes["water"].f1, after.nodes["water"].f1
    assert new.value > old.value
    assert new.high - new.low < old.high - old.low
    assert not after.warning
    assert landscape_with(dict.fromkeys(range(12), UNSURE)).f1.nodes == before.nodes


def test_missed_examples_lower_it_but_never_stand_as_a_measurement():
    taught = landscape_with(dict.fromkeys(range(40), "water"), role="example")
    held_out = tuple(range(40)), (PREDICTIONS.take(range(EACH, EACH + 40)),)
    missed = Landscape(replace(taught.run, cross_validated=held_out), PATENTS).f1.nodes["water"]
    assert (missed.source, missed.checked) == ("estimate", 0)
    assert missed.f1.value < taught.f1.nodes["water"].f1.value - 0.2


@pytest.mark.parametrize(("answers", "source"), [(29, "estimate"), (30, "references")])
def test_a_measurement_takes_over_category_by_category(answers, source):
    landscape = landscape_with(dict.fromkeys(range(answers), "water"))
    table = score_list(landscape).set_index("category")
    water, pruning = (table.loc[TREE_OF_TOOLS.path(node)] for node in ("water", "prune"))
    assert (water["source"], water["checked"], water["f1"] == 1) == (source, answers, source == "references")
    assert (pruning["source"], pruning["checked"], pruning["families"]) == ("estimate", 0, EACH)


def test_what_gets_no_estimate():
    assert not landscape_with(method="mixtext").f1.nodes
    assert not landscape_with(predictions=not_sorted(TREE_OF_TOOLS, len(IDS))).f1.nodes
    assert not landscape_with({row: LEAVES[row // EACH] for row in range(len(IDS))}).f1.estimated
    finished = score_list(faceted_landscape(by_people=True))
    assert set(finished["source"]) == {"people"}
    assert finished["f1"].isna().all()


@pytest.mark.parametrize("role", ["example", "audit"])
def test_a_single_category_gets_no_estimate_until_twenty_labels(role):
    sure = Predictions(
        Tree((Node("it", "Tools"),)), ("it", OFF_TOPIC), np.tile(np.float32([0.97, 0.03]), (len(IDS), 1))
    )
    before, after = (landscape_with(dict.fromkeys(range(n), "it"), role, predictions=sure).f1 for n in (19, 20))
    assert (before.estimated, "is a guess" in before.withheld) == ({}, True)
    assert ("it" in after.estimated, after.withheld) == (True, "")


def test_each_facet_has_its_estimates():
    known = faceted_landscape()
    run = known.run.whole
    table = score_list(Landscape(replace(run, setup=replace(run.setup, labels=())), known.patents))
    assert list(table["category"]) == [run.setup.tree.path(node) for node in run.setup.tree.walk()]
    assert set(table["source"]) == {"estimate"}
    assert ((table["low"] < table["f1"]) & (table["f1"] < table["high"])).all()


def test_reports_say_that_it_is_an_estimate():
    contents = gather("Orchard", landscape_with()).with_deck(DeckChoices(wanted=frozenset([f"trust/{ROOT}"])))
    (slide,) = [slide for slide in slides_of(contents) if "an estimate, not a measurement" in words_of(slide)]
    assert HATCHED in words_of(slide)
    assert "Estimated F1, where 1 is perfect" in words_of(slide)
    assert len(slide.element.xpath(".//a:pattFill")) == len(TREE_OF_TOOLS.nodes) + 1
    assert "Estimated, not measured" in str(sheets_of(written(contents, ".xlsx"))["Estimated F1"][:2])
    assert "Estimated F1" in page_of(contents)[1]["facets"][0]["sunbursts"]
