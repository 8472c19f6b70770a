import pytest

from core.domain.pretrained import MINILM
from core.features.devices import Device
from core.methods.contract import Workload
from core.methods.neural.costs import BERT_BASE, size_of
from core.methods.table import METHODS

CPU = Device("cpu", "", 0, "bfloat16")


def seconds(name, preset="quick", device=CPU, patents=3500, examples=300, nodes=1, **changes):
    return METHODS[name].seconds(METHODS[name].settings(preset, changes), Workload(device, patents, examples, nodes))


@pytest.mark.parametrize("name", METHODS)
def test_more_patents_and_nodes_take_longer(name):
    assert 0 < seconds(name, patents=0, examples=0) < seconds(name) < seconds(name, nodes=11)


@pytest.mark.parametrize("name", ["lotclass", "mixtext", "finetuned-bert"])
def test_presets_and_devices_are_ranked(name):
    assert seconds(name, device=Device("cuda", "", 0, "float16")) < seconds(name)
    assert seconds(name) < seconds(name, "thorough") < seconds(name, "thesis")


def test_an_equal_vote_costs_what_its_members_do():
    members = sum(map(seconds, METHODS["ensemble"].settings().members))
    assert seconds("ensemble", voting="soft") == pytest.approx(members)
    assert seconds("ensemble", voting="weighted") > members


def test_an_encoders_size_comes_from_its_name_or_folder(tiny_bert):
    assert [size_of(name) for name in (MINILM, tiny_bert, "some/other")] == [(6, 384), (2, 32), BERT_BASE]
