"""What to do next about a run's quality, in plain words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..domain.arrays import Flags
from ..domain.countries import country_name, origins_of
from ..domain.patents import Patent
from ..domain.runs import Run
from ..domain.tree import OFF_TOPIC, Tree
from ..domain.wording import counted, listed
from .evidence import Checked, Evidence
from .learning_curve import HORIZON, Forecast, LearningCurve
from .metrics import Estimate, effective_count, share_right, wilson
from .sampling import reading_time

ENOUGH_EXAMPLES = 10
LEAST_MIX_UPS = 2
LEAST_IN_GROUP = 10
REVIEW_ROUND = 30
SUREST_SHARES = {0.25: "quarter", 0.5: "half", 0.75: "three quarters"}


@dataclass(frozen=True)
class Advice:
    """A finding and what follows from it. The text holds category names, so it is not Markdown."""

    title: str
    lines: tuple[str, ...]
    page: str = ""  # where to act on it


@dataclass(frozen=True)
class ConfusedPair:
    """Two classes that are taken for each other. `gain` is the accuracy that counting them as one would add."""

    nodes: tuple[str, str]
    times: int
    gain: Estimate


@dataclass(frozen=True)
class GroupAccuracy:
    """The share that is right among some of the checked families."""

    accuracy: Estimate
    checked: int


def advice_for(run: Run, evidence: Evidence) -> list[Advice]:
    """Everything that the evidence supports saying, the next labelling step first."""
    found: list[Advice | None] = [next_labels(run)]
    if checked := evidence.checked:
        pairs = confused_pairs(checked)
        found += [_mix_ups(run.setup.tree, pairs), _surest(checked), _merge(run.setup.tree, pairs)]
    return [advice for advice in found if advice]


def short_of_examples(run: Run) -> dict[str, int]:
    """The leaves with too few examples, and how many each has; the fewest first."""
    have = Counter(label.node for label in run.setup.labelled("example").values())
    leaves = sorted(run.setup.tree.leaves(), key=have.__getitem__)
    return {leaf: have[leaf] for leaf in leaves if have[leaf] < ENOUGH_EXAMPLES}


def confused_pairs(checked: Checked) -> list[ConfusedPair]:
    """The pairs that are mixed up more than once, in either direction; the costliest first."""
    best, at_leaf, rows_of = checked.predictions.best(), checked.at_leaf, defaultdict(list)
    tree, weights = checked.predictions.tree, checked.weights[at_leaf]
    for row in np.flatnonzero(at_leaf & ~checked.right).tolist():
        if not tree.children(best[row]):  # where the model stopped at a parent, nothing was confused
            rows_of[min(checked.truth[row], best[row]), max(checked.truth[row], best[row])].append(row)
    pairs = [
        ConfusedPair(
            pair, len(rows), wilson(float(checked.weights[rows].sum() / weights.sum()), effective_count(weights))
        )
        for pair, rows in rows_of.items()
        if len(rows) >= LEAST_MIX_UPS
    ]
    return sorted(pairs, key=lambda pair: -pair.gain.value)


def surest_share(checked: Checked, share: float) -> tuple[float, GroupAccuracy] | None:
    """The confidence at which the model's surest `share` of the families ends, and their accuracy."""
    confidence, at_leaf = checked.confidence, checked.at_leaf
    if not at_leaf.any():
        return None
    least = np.quantile(confidence[at_leaf], 1 - share, weights=checked.weights[at_leaf], method="inverted_cdf")
    group = _accuracy_among(checked, confidence >= least)
    return (float(least), group) if group and group.checked < at_leaf.sum() else None


def accuracy_by_origin(checked: Checked, records: Sequence[Patent]) -> dict[str, GroupAccuracy]:
    """By the first owner's country, the best checked first. Thinly checked countries are pooled."""
    origins = np.array([next(map(country_name, origins_of(records[row])), "") for row in checked.rows])
    groups = {
        str(country): group
        for country, _ in Counter(origins).most_common()
        if country and (group := _accuracy_among(checked, origins == country))
    }
    if not groups:
        return {}
    rest = {"Other countries": ~np.isin(origins, ["", *groups]), "Not stated": origins == ""}
    return groups | {name: group for name, rows in rest.items() if (group := _accuracy_among(checked, rows))}


def curve_in_words(curve: LearningCurve) -> str:
    """The accuracy at each number of examples."""
    steps = [f"{accuracy:.0%} with {size:,}" for size, accuracy in zip(curve.sizes, curve.accuracy, strict=True)]
    return f"Accuracy by number of examples: {', '.join(steps)}."


def forecast_in_words(forecast: Forecast, points: int, examples: int) -> str:
    """What a learning curve says about the labels still needed for `points` more accuracy."""
    goal = f"{counted(points, 'point')} more accuracy"
    if forecast.verdict == "too early":
        return (
            "It is too early to say: on these checks, more examples have not yet clearly raised the accuracy. "
            "More checks, or more examples, would show the trend."
        )
    if forecast.verdict == "out of reach":
        return (
            f"Even {HORIZON * examples:,} examples, {HORIZON} times as many as now, are unlikely to give {goal}. "
            "Try better keywords, or merge the classes that are mixed up."
        )
    least = _round_figure(forecast.least)
    if forecast.most is None:
        return (
            f"{goal.capitalize()} would take at least {least:,} more examples ({reading_time(least)}), "
            "and the curve may flatten before it gets there."
        )
    most = _round_figure(forecast.most)
    return (
        f"{goal.capitalize()} would probably take {least:,} to {most:,} more examples. "
        f"Reading {most:,} takes {reading_time(most)}."
    )


def percent_range(estimate: Estimate) -> str:
    """`63% to 76%`."""
    return f"{estimate.low:.0%} to {estimate.high:.0%}"


def next_labels(run: Run) -> Advice | None:
    """What to label next, unless every family has a label."""
    if short := short_of_examples(run):
        missing = sum(ENOUGH_EXAMPLES - have for have in short.values())
        names = listed([f"{_name(run.setup.tree, leaf)} ({have})" for leaf, have in short.items()], 4)
        lines = (
            f"{counted(len(short), 'class has', 'classes have')} fewer than {ENOUGH_EXAMPLES} examples: {names}.",
            f"Filling the gap takes {counted(missing, 'label')}, or {reading_time(missing)}.",
        )
        return Advice("Next, label the classes that are short of examples", lines, "label")
    if not (unlabelled := len(run.predictions) - len(run.setup.family_labels)):
        return None
    cases = min(REVIEW_ROUND, unlabelled)
    line = (
        f"Every class has {ENOUGH_EXAMPLES} examples or more. The cases that the model doubts teach it most: "
        f"a round of {cases} takes {reading_time(cases)}."
    )
    return Advice("Next, review the doubtful cases", (line,), "label")


def _mix_ups(tree: Tree, pairs: Sequence[ConfusedPair]) -> Advice | None:
    lines = [f"{_both(tree, pair)}: {pair.times:,} times." for pair in pairs[:3]]
    remedy = "Examples from both sides of the line, and keywords that only one side uses, help most."
    return Advice("The costliest mix-ups", (*lines, remedy), "label") if lines else None


def _merge(tree: Tree, pairs: Sequence[ConfusedPair]) -> Advice | None:
    lines = [
        f"{_both(tree, pair)} as one class: {100 * pair.gain.value:.1f} points more accuracy "
        f"({100 * pair.gain.low:.1f} to {100 * pair.gain.high:.1f})."
        for pair in pairs
        if OFF_TOPIC not in pair.nodes
    ]
    caveat = "Merge only if the client can do without the distinction."
    return Advice("What merging would gain", (*lines[:2], caveat), "tree") if lines else None


def _surest(checked: Checked) -> Advice | None:
    lines = {}
    for share, words in SUREST_SHARES.items():
        if found := surest_share(checked, share):
            least, group = found
            lines[least] = (
                f"The surest {words} (confidence from {least:.0%}): "
                f"{group.accuracy.value:.0%} right ({percent_range(group.accuracy)})."
            )
    return Advice("What is safest to accept unread", tuple(lines.values())) if lines else None


def _accuracy_among(checked: Checked, rows: Flags) -> GroupAccuracy | None:
    if (definite := int((rows & checked.at_leaf).sum())) < LEAST_IN_GROUP:
        return None
    rows = rows & (checked.at_leaf | checked.unsure)
    return GroupAccuracy(share_right(checked.right[rows], checked.weights[rows], checked.unsure[rows]), definite)


def _both(tree: Tree, pair: ConfusedPair) -> str:
    return " and ".join(sorted(_name(tree, node) for node in pair.nodes))


def _name(tree: Tree, node: str) -> str:
    """A node's name in quotes, or its whole path if another node has that name."""
    repeated = sum(other.name == tree.name(node) for other in tree.nodes) > 1
    return f"“{tree.path(node) if repeated else tree.name(node)}”"


def _round_figure(number: int) -> int:
    return number if number < 20 else round(number, -1)
