"""What is kept about this computer, outside every project: the choice of device, and each device's last check."""

from pathlib import Path

import msgspec

from ..domain.computer import Check, DeviceChoice
from .atomic import write_whole
from .folders import home_folder, one_at_a_time


class _Computer(msgspec.Struct):
    choice: DeviceChoice = "auto"
    checks: dict[str, Check] = {}


def device_choice() -> DeviceChoice:
    """Whether torch takes the best device, or always the processor."""
    return _read().choice


def choose_device(choice: DeviceChoice) -> None:
    """Store the choice. Every process reads it whenever it starts on a model."""
    with one_at_a_time("computer"):
        _write(_Computer(choice, _read().checks))


def stored_check(device: str) -> Check | None:
    """The last check of a device, given by its `identity`."""
    return _read().checks.get(device)


def store_check(device: str, check: Check) -> None:
    """Replace the last check of a device."""
    with one_at_a_time("computer"):
        computer = _read()
        _write(_Computer(computer.choice, computer.checks | {device: check}))


def _read() -> _Computer:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=_Computer)
    except (FileNotFoundError, ValueError):  # a damaged file costs only a click and a minute
        return _Computer()


def _write(computer: _Computer) -> None:
    write_whole(_file(), msgspec.json.encode(computer))


def _file() -> Path:
    return home_folder() / "computer.json"
