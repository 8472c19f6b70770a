from dataclasses import replace

import pytest

from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.domain.tree import Tree
from core.features.corpus import PreparedCorpus
from core.services.methods import Requirement, requirements


@pytest.mark.parametrize(("coded", "met"), [(2, False), (6, True)])
def test_codes_count_as_present_only_if_most_patents_have_them(coded, met):
    prepared = PreparedCorpus.of([Patent(f"own-{n}", cpc=("G21C3/07",) * (n < coded)) for n in range(10)])
    checks = requirements(prepared.corpus, prepared.setup(Tree(), ()))
    assert checks["codes"] == Requirement("CPC codes", met, f"{coded} of 10 families")


def test_withheld_codes_are_named_as_the_reason_for_a_lack():
    prepared = PreparedCorpus.of([Patent("own-1")])
    setup = replace(prepared.setup(Tree(), ()), withheld_codes=("G21C3",))
    assert requirements(prepared.corpus, setup)["codes"].found == "0 of 1 families have any that are not withheld"


def test_ipc_codes_count_where_the_recipe_reads_them():
    prepared = PreparedCorpus.of([Patent("own-1", ipc=("G21C3/07",))])
    setup, reading_ipc = prepared.setup(Tree(), ()), Recipe("labellr", changes={"use_ipc": True})
    assert not requirements(prepared.corpus, setup, Recipe("labellr"))["codes"].met
    assert requirements(prepared.corpus, setup, reading_ipc)["codes"] == Requirement(
        "CPC or IPC codes", True, "1 of 1 families"
    )
