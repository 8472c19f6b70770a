"""The `benchmark` command."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd

from ..domain.errors import InputError
from ..evaluation.benchmarks import read_benchmarks
from ..evaluation.experiments import Design, PerClass, run_experiment, summary_table, trial_table
from ..jobs.remote_experiments import run_experiment_on
from ..methods.model_store import ModelStore
from ..readers.tables.writing import table_csv
from ..storage.folders import write_whole
from .console import ConsoleProgress, OutputTable, print_some
from .options import METHOD_NAME, TrainingCommand, TrainingOptions, scheduler_option, training_options


@click.command(cls=TrainingCommand)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, type=METHOD_NAME, default=["instant"], show_default=True)
@click.option("--per-class", "sizes", multiple=True, default=["10"], metavar="N", show_default=True,
              help="Examples a class: 0 for keywords only, or “all”.")  # fmt: skip
@click.option("--draws", type=click.IntRange(min=1), default=5, show_default=True)
@training_options
@click.option("--dev", is_flag=True, help="Score a quarter of the training part, for tuning.")
@click.option("--top-split", is_flag=True, help="Train only the choice among the top categories.")
@click.option("--thesis-protocol", is_flag=True, help="In tree mode, give each model N examples a child.")
@click.option("--models", type=click.Path(file_okay=False, path_type=Path),
              help="Keep the models in this folder, and reuse those already there.")  # fmt: skip
@scheduler_option("Train on this Dask cluster.")
@click.option("--out", type=OutputTable(), help="A CSV file for every trial's figures.")
def benchmark(
    folder: Path,
    methods: tuple[str, ...],
    sizes: tuple[str, ...],
    draws: int,
    dev: bool,
    top_split: bool,
    thesis_protocol: bool,
    models: Path | None,
    scheduler: str,
    out: Path | None,
    **options: Any,
) -> None:
    """Measure methods on a folder of labelled patents. Level scores are given the right parent."""
    recipes = tuple(replace(r, top_split_only=top_split) for r in TrainingOptions(**options).recipes(*methods))
    design = Design(recipes, tuple(dict.fromkeys(map(_size, sizes))), draws, thesis_protocol)
    run = partial(run_experiment_on, scheduler) if scheduler else run_experiment
    tables = []
    for case in read_benchmarks(folder, draws):
        case = case.for_development() if dev else case
        with tempfile.TemporaryDirectory() as temporary:
            # An ensemble finds on the shelf the members that were benchmarked before it.
            if models:
                models.mkdir(parents=True, exist_ok=True)
            store = ModelStore(models or (Path(temporary) if "ensemble" in methods else None))
            trials = run(case.prepared, case.tree, case.truth, case.split, design, store, ConsoleProgress())
        problems = list(dict.fromkeys(trial.problem for trial in trials if trial.problem))
        if all(trial.problem for trial in trials):
            raise InputError(problems[0])
        click.echo(f"{case.name}: {len(case.prepared.families):,} families, {len(case.split.test):,} scored")
        click.echo(summary_table(trials).to_string(index=False))
        print_some(problems)
        tables.append(trial_table(trials).assign(benchmark=case.name))
    if out:
        write_whole(out, table_csv(pd.concat(tables)))


def _size(text: str) -> PerClass:
    if text.lower() == "all":
        return None
    if not text.isdecimal():
        raise InputError(f"--per-class takes a whole number or “all”, not “{text}”.")
    return int(text)
