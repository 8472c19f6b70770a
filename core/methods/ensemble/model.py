"""A fitted ensemble."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ...domain.arrays import Probabilities, Rows
from ...domain.progress import Progress, silent
from ...domain.runs import Report
from ...domain.wording import counted, listed
from ...features.corpus import Corpus
from ..contract import CannotTrain, Task
from ..model_store import Fitted, ModelStore
from ..table import method_named
from .method import EnsembleSettings, Member, Voting, members_of
from .voting import aligned, hard_vote, learn_weights, soft_vote, weighted_vote

FOLDS = 4
_LEARNS_FROM_EXAMPLES = {"examples", "many examples", "keywords or examples"}

FEWEST_HELD_BACK = 8
_MANIFEST_FILE = "model.json"


def folds_of(task: Task) -> list[Rows]:
    """The examples' rows, each class dealt out evenly. A class's only example is never held back."""
    chance = np.random.default_rng(task.seed)
    by_class = [np.sort(task.example_rows[task.example_columns == column]) for column in range(len(task.classes))]
    dealt = [row for rows in by_class if len(rows) > 1 for row in chance.permutation(rows)]
    return [np.array(dealt[fold::FOLDS], np.intp) for fold in range(min(FOLDS, len(dealt)))]


def held_back_ballot(
    member: Member, fitted: Fitted, task: Task, classes: Sequence[str], progress: Progress
) -> Probabilities:
    """A member's vote on the rows of `folds_of`, in their order.

    A quick member is trained again for each fold. A slow one is trained for the first only, and abstains on the rest.
    """
    folds = folds_of(task)
    if _LEARNS_FROM_EXAMPLES.isdisjoint(member.method.needs):
        return aligned(fitted.probabilities[np.concatenate(folds)], fitted.model.classes, classes)
    store = ModelStore(task.models_folder if member.uses_torch else None)
    ballots = [np.zeros((len(rows), len(classes)), np.float32) for rows in folds]
    for ballot, rows in zip(ballots[:1] if member.uses_torch else ballots, folds, strict=False):
        with suppress(CannotTrain):  # with fewer examples it may not train, and then abstains
            fewer = task.without_examples(rows.tolist())
            again = store.fit(member.method, member.settings, fewer, progress, any_routing=True)
            ballot[:] = aligned(again.probabilities[rows], again.model.classes, classes)
    return np.vstack(ballots)


@dataclass(frozen=True)
class Voter:
    """A member that trained."""

    method: str
    key: str  # its place on the shelf
    weight: float


@dataclass(frozen=True)
class _Manifest:
    classes: tuple[str, ...]
    report: Report
    voting: Voting
    voters: tuple[Voter, ...]
    corpus_digest: str


class Ensemble:
    """Finished models, and how their votes are counted."""

    def __init__(self, manifest: _Manifest, members: Sequence[Fitted]) -> None:
        self.classes = manifest.classes
        self.report = manifest.report
        self.voters = manifest.voters
        self._manifest = manifest
        self._members = members

    @classmethod
    def fit(cls, task: Task, settings: EnsembleSettings, progress: Progress = silent) -> Self:
        """Train the members that are not on the shelf, and learn their weights if the voting has any."""
        trained, left_out = _train_members(task, members_of(settings), progress)
        classes = tuple(c for c in task.class_ids if any(c in fitted.model.classes for _, fitted in trained))
        held_back = [int(row) for fold in folds_of(task) for row in fold if task.examples[row] in classes]
        voting, weights = settings.voting, [1 / len(trained)] * len(trained)
        notes = [f"{listed([member.method.label for member, _ in trained])} voted."]

        if voting == "weighted" and (len(trained) == 1 or len(held_back) < FEWEST_HELD_BACK):
            voting = "soft"
            if len(trained) > 1:
                notes.append(f"Their votes count equally: learning weights takes {FEWEST_HELD_BACK} examples.")
        elif voting == "weighted":
            ballots = [
                held_back_ballot(member, fitted, task, classes, _named(progress, f"Weighing {member.method.label}"))
                for member, fitted in trained
            ]
            usable = np.isin(np.concatenate(folds_of(task)), held_back)
            truth = np.array([classes.index(task.examples[row]) for row in held_back])
            weights = learn_weights(np.stack(ballots)[:, usable], truth)
            notes.append(f"Their weights were learnt from {counted(len(held_back), 'example')}, held back in turn.")

        voters = tuple(
            Voter(member.method.name, fitted.key, weight)
            for (member, fitted), weight in zip(trained, weights, strict=True)
        )
        report = _report(trained, weights, notes, left_out)
        return cls(_Manifest(classes, report, voting, voters, task.corpus.digest), [fitted for _, fitted in trained])

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Count the votes. On the corpus that they trained on, members' stored probabilities are used."""
        stored = corpus.digest == self._manifest.corpus_digest

        def ballot_of(member: Fitted) -> Probabilities:
            vote = member.probabilities[rows] if stored else member.model.predict_proba(corpus, rows, progress)
            return aligned(vote, member.model.classes, self.classes)

        ballots = np.stack([ballot_of(member) for member in self._members])
        if self._manifest.voting == "weighted":
            return weighted_vote(ballots, [voter.weight for voter in self.voters])
        return hard_vote(ballots) if self._manifest.voting == "hard" else soft_vote(ballots)

    def save(self, folder: Path) -> None:
        """The members lie beside it, each in its own folder."""
        for member in self._members:
            ModelStore(folder.parent).keep(member)
        (folder / _MANIFEST_FILE).write_bytes(msgspec.json.encode(self._manifest))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest = msgspec.json.decode((folder / _MANIFEST_FILE).read_bytes(), type=_Manifest)
        members = [Fitted.load(method_named(voter.method), folder.parent / voter.key) for voter in manifest.voters]
        return cls(manifest, members)


def _train_members(
    task: Task, members: Sequence[Member], progress: Progress
) -> tuple[list[tuple[Member, Fitted]], list[str]]:
    """Those that trained, and a sentence on each of the others."""
    store = ModelStore(task.models_folder)
    trained, left_out, remedies = [], [], []
    for member in members:
        label = member.method.label
        if member.lacks_encoder:
            left_out.append(f"{label} was left out: it needs a language model.")
            remedies.append("Choose a language model.")
            continue
        try:
            fitted = store.fit(member.method, member.settings, task, _named(progress, label), any_routing=True)
        except CannotTrain as refusal:
            left_out.append(f"{label} was left out: {refusal.problem}")
            remedies.append(refusal.remedy)
        else:
            trained.append((member, fitted))
    if not trained:
        problem = f"0 of {counted(len(members), 'member')} trained. {' '.join(left_out)}"
        raise CannotTrain(task.node, problem, remedies[0])
    return trained, left_out


def _named(progress: Progress, name: str) -> Progress:
    return lambda step: progress(replace(step, stage=f"{name}: {step.stage}"))


def _report(
    trained: Sequence[tuple[Member, Fitted]], weights: Sequence[float], notes: Sequence[str], left_out: Sequence[str]
) -> Report:
    table: list[dict[str, str | int | float]] = [
        {
            "Member": member.method.label,
            "Weight": round(weight, 2),
            "Model": "Reused" if fitted.reused else "Trained now",
        }
        for (member, fitted), weight in zip(trained, weights, strict=True)
    ]
    theirs = [f"{member.method.label}: {text}" for member, fitted in trained for text in fitted.model.report.warnings]
    return Report(tuple(notes), (*left_out, *theirs), {"Who voted": table})
