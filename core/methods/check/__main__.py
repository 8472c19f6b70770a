"""`python -m core.methods.check FOLDER CHOICE PART...` does parts of the check in turn, and writes a file for each.

It catches nothing: a failed card can spoil all later work in a process, so its caller starts another for the rest.
"""

import sys
from pathlib import Path

import msgspec

from ...domain.collector import collect_rarely
from ...domain.computer import DeviceChoice
from ...features.devices import detect_device
from ...storage.atomic import write_whole
from ...storage.computer import choose_device


def result_of(part: str, folder: Path) -> object:
    """A `Device`, the `Speeds` of a precision, or a trial's largest differences from the processor."""
    if part == "device":
        return detect_device()
    from . import speeds, trials

    if part.endswith("-precision"):
        return speeds.measure(mixed_precision=part == "mixed-precision")
    return trials.differences(part, folder / "encoder")


if __name__ == "__main__":
    collect_rarely()
    scratch, choice, *parts = sys.argv[1:]
    choose_device(msgspec.convert(choice, DeviceChoice))
    for name in parts:
        write_whole(Path(scratch, f"{name}.json"), msgspec.json.encode(result_of(name, Path(scratch))))
