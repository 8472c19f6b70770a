"""Measures the speed and peak memory of the `read` command on a large weekly file, built from a sample.

python -m benchmarks.uspto_speed SAMPLE [--megabytes 1000] [--zipped]
"""

import itertools
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import click
import psutil

from core.readers.uspto.weekly import HEAD_BYTES, record_start, split_records, stated_number


def build_week(sample: bytes, file: Path, size: int) -> None:
    """Repeat the sample's records under new numbers, so that none is dropped as a duplicate."""
    if not (start := record_start(sample[:HEAD_BYTES])):
        raise click.UsageError("The sample is not an unzipped weekly grant file.")
    records = [(record, stated_number(record).encode()) for record in split_records([sample], start)]
    with file.open("wb") as week:
        for number, (record, own_number) in enumerate(itertools.cycle(records), 7_000_000):
            week.write(record.replace(own_number, b"%08d" % number))
            if week.tell() >= size:
                return


def measure(week: Path, out: Path) -> tuple[float, float, int]:
    """Seconds on the clock, seconds of processor time and peak bytes of memory, sampled twenty times a second."""
    began, processor, peak = time.perf_counter(), 0.0, 0
    command = psutil.Popen([sys.executable, "-m", "core.cli", "read", week, "--out", out], stderr=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            processor, peak = sum(command.cpu_times()[:2]), max(peak, command.memory_info().rss)
        time.sleep(0.05)
    if command.returncode:
        raise click.ClickException(f"The command ended with status {command.returncode}.")
    return time.perf_counter() - began, processor, peak


@click.command(help=__doc__)
@click.argument("sample", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--megabytes", default=1000, help="The size of the file to build.")
@click.option("--zipped", is_flag=True, help="Zip the file before reading it.")
def main(sample: Path, megabytes: int, zipped: bool) -> None:
    """Build, read, report and delete."""
    with tempfile.TemporaryDirectory() as folder:
        week = Path(folder, "week")
        build_week(sample.read_bytes(), week, megabytes * 10**6)
        if zipped:
            with zipfile.ZipFile(week.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(week, week.name)
        seconds, processor, peak = measure(week.with_suffix(".zip") if zipped else week, Path(folder, "patents.csv"))
    print(f"{megabytes:,} MB in {seconds:.0f} s ({processor:.0f} s of processor time): {megabytes / seconds:.1f} MB/s")
    print(f"Peak memory: {peak / 10**6:.0f} MB")


if __name__ == "__main__":
    main()
