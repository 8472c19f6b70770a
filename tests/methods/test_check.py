import itertools
import runpy
import sys
from types import SimpleNamespace

import msgspec
import pytest

from core.domain.computer import Differences
from core.features.devices import Device
from core.methods.check import speeds, trials
from core.methods.neural.costs import layer_operations
from core.services.computer import FULL_TOLERANCE, TRIALS
from tests.stand_ins.second_device import second_device


@pytest.fixture(autouse=True)
def small_encoders(tiny_bert, monkeypatch):
    monkeypatch.setattr(trials, "SHAPE", (2, 64))
    monkeypatch.setattr(speeds, "NARROW", 8)
    monkeypatch.setattr(speeds, "WIDE", 16)


def test_each_trial_runs_on_the_device_and_agrees_with_the_processor(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "auto", "device", *TRIALS])
    with second_device() as device:
        runpy.run_module("core.methods.check", run_name="__main__")
    assert "backward" in device.operations
    assert msgspec.json.decode((tmp_path / "device.json").read_bytes(), type=Device).kind == "mps"
    for name in TRIALS:
        assert msgspec.json.decode((tmp_path / f"{name}.json").read_bytes(), type=Differences).full_precision < 1e-5


def test_a_device_whose_optimiser_does_nothing_is_found_out(tmp_path, monkeypatch):
    import torch

    step = torch.optim.Adam.step
    monkeypatch.setattr(torch.optim.Adam, "step", lambda adam: adam.defaults["fused"] and step(adam))
    with second_device():
        assert trials.differences("finetuned-bert", tmp_path / "encoder").full_precision > FULL_TOLERANCE


def test_speeds_are_operations_over_the_time_of_a_lap(monkeypatch):
    monkeypatch.setattr("core.features.devices._best_device", lambda: Device("cpu", "", 0))
    ticks = itertools.accumulate([2] * 3 + [1] * 3 + [5] * 3 + [1] * 9)  # reading, the least step, and a whole step
    monkeypatch.setattr(speeds, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    narrow, operations = speeds.measure(mixed_precision=False).narrow, layer_operations(8)
    assert (narrow.reading, narrow.training, narrow.step_seconds) == (7 * 72 * operations, 3 * 320 * operations, 1)
    assert speeds.measure(mixed_precision=True) is None
