"""What-ifs: choosing two runs to compare, and naming or publishing one."""

from collections.abc import Callable, Sequence

from ..domain.runs import Run
from ..evaluation.answers import facet_like
from ..evaluation.comparison import Comparison, compare_runs
from ..evaluation.differences import setup_differences, tree_differences
from ..evaluation.moves import Move
from ..storage.publishing import publish_run
from ..storage.runs import (
    chosen_recipe,
    list_runs,
    name_run,
    published_run,
    trained_runs,
)

__all__ = [
    "Comparison",
    "Move",
    "chosen_recipe",
    "compare_runs",
    "default_baseline",
    "facet_like",
    "list_runs",
    "name_run",
    "publish_run",
    "published_run",
    "setup_differences",
    "trained_runs",
    "tree_differences",
]

# The default baseline is sought among this many runs before the what-if.
RECENT_RUNS = 4


def default_baseline(others: Sequence[int], after: int, load: Callable[[int], Run]) -> int:
    """Of the `others`, newest first, the recent run whose set-up is most like that of the run `after`."""
    recent = [run_id for run_id in others if run_id < after][:RECENT_RUNS] or [others[-1]]
    return min(recent, key=lambda run_id: len(setup_differences(load(run_id), load(after))))
