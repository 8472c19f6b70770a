"""The ensemble (thesis 4.4): several methods vote on each patent.

Votes are members x patents x classes. A member's row is all zero where it abstains, and so is the result where
all do. A member's column is NaN where it does not know the class.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..domain.arrays import Probabilities, Rows
from ..domain.errors import InputError
from ..domain.progress import Progress, silent
from ..domain.runs import Preset, Report
from ..domain.wording import counted, listed
from ..features.corpus import Corpus
from ..features.embedding import NO_ENCODER
from .contract import CannotTrain, Method, MethodTable, Task, Workload, offered
from .model_store import Fitted, ModelStore

NAME = "ensemble"
FOLDS = 4
FEWEST_HELD_BACK = 8
_DOUBT = 0.02  # a member's probabilities are mixed with this much of an even guess, so that it cannot veto a class
_PULL_TO_EQUAL = 2.0
_VOTING_HELP = (
    "Soft averages the members' probabilities, and hard counts their first choices. "
    "Weighted learns from held-back examples how far to trust each member."
)

Members = Annotated[tuple[str, ...], offered("Members", "The methods that vote.")]
Voting = Literal["soft", "hard", "weighted"]
Votes = NDArray[np.float32]


@dataclass(frozen=True)
class EnsembleSettings:
    """The defaults are the Quick preset."""

    members: Members = ("instant", "mixtext", "labellr")
    voting: Annotated[Voting, offered("Voting", _VOTING_HELP)] = "weighted"
    member_preset: Preset = "quick"
    encoder: Annotated[str, offered("Language model", "For members that read text. Empty leaves each its own.")] = ""


@dataclass(frozen=True)
class Member:
    """A method, with the settings that it has in an ensemble."""

    method: Method[Any]
    settings: object

    @property
    def uses_torch(self) -> bool:
        """Whether it needs a worker process, and so is slow to train."""
        return self.method.uses_torch(self.settings)

    @property
    def lacks_encoder(self) -> bool:
        """Whether it was told to go without a language model, and cannot."""
        return self.uses_torch and getattr(self.settings, "encoder", "") == NO_ENCODER

    def fit(self, task: Task, store: ModelStore, progress: Progress) -> Fitted:
        """Its model of a task, which may be one that another run stored."""
        if self.lacks_encoder:
            raise CannotTrain(task.node, "it needs a language model.", "Choose a language model.")
        return store.fit(self.method, self.settings, task, progress, any_routing=True)


@dataclass(frozen=True)
class Voter:
    """A member that trained."""

    method: str
    key: str  # its folder in the model store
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
        self.classes, self.report, self.voters = manifest.classes, manifest.report, manifest.voters
        self._manifest, self._members = manifest, members

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Count the votes. On the corpus that they trained on, members' stored probabilities are used."""
        stored = corpus.digest == self._manifest.corpus_digest

        def vote_of(member: Fitted) -> Probabilities:
            vote = member.probabilities[rows] if stored else member.model.predict_proba(corpus, rows, progress)
            return aligned(vote, member.model.classes, self.classes)

        votes = np.stack([vote_of(member) for member in self._members])
        if self._manifest.voting == "weighted":
            return weighted_vote(votes, [voter.weight for voter in self.voters])
        return hard_vote(votes) if self._manifest.voting == "hard" else soft_vote(votes)

    def save(self, folder: Path) -> None:
        """Write the weights. Each member goes in a sibling folder."""
        for member in self._members:
            ModelStore(folder.parent).keep(member)
        (folder / "model.json").write_bytes(msgspec.json.encode(self._manifest))


@dataclass(frozen=True, eq=False, repr=False)
class EnsembleTrainer:
    """Makes ensembles from the methods of a table."""

    methods: MethodTable

    def members(self, settings: EnsembleSettings) -> list[Member]:
        """Each member once, set up as it would be on its own, so that a finished model can be reused."""
        if not settings.members or NAME in settings.members:
            raise InputError("An ensemble needs other methods as its members, such as instant and labellr.")
        members = []
        for method in (self.methods[name] for name in dict.fromkeys(settings.members)):
            takes_encoder = settings.encoder and hasattr(method.presets[settings.member_preset], "encoder")
            changes = {"encoder": settings.encoder} if takes_encoder else {}
            members.append(Member(method, method.settings(settings.member_preset, changes)))
        return members

    def fit(self, task: Task, settings: EnsembleSettings, progress: Progress = silent) -> Ensemble:
        """Train the members that are not stored yet, and learn their weights if the voting has any."""
        store, members, models, warnings, remedies = ModelStore(task.models_folder), [], [], [], []
        for member in self.members(settings):
            try:
                models.append(member.fit(task, store, _named(progress, member.method.label)))
                members.append(member)
            except CannotTrain as refusal:
                warnings.append(f"{member.method.label} was left out: {refusal.problem}")
                remedies.append(refusal.remedy)
        if not members:
            problem = f"0 of {counted(len(remedies), 'member')} trained. {' '.join(warnings)}"
            raise CannotTrain(task.node, problem, remedies[0])

        classes = tuple(c for c in task.class_ids if any(c in fitted.model.classes for fitted in models))
        held_back = [int(row) for fold in folds_of(task) for row in fold if task.examples[row] in classes]
        voting, weights = settings.voting, [1 / len(members)] * len(members)
        notes = [f"{listed([member.method.label for member in members])} voted."]

        if voting == "weighted" and (len(members) == 1 or len(held_back) < FEWEST_HELD_BACK):
            voting = "soft"
            if len(members) > 1:
                notes.append(f"Their votes count equally: learning weights takes {FEWEST_HELD_BACK} examples.")
        elif voting == "weighted":
            votes = [
                held_back_vote(member, fitted, task, classes, _named(progress, f"Weighing {member.method.label}"))
                for member, fitted in zip(members, models, strict=True)
            ]
            usable = np.isin(np.concatenate(folds_of(task)), held_back)
            truth = np.array([classes.index(task.examples[row]) for row in held_back])
            weights = learn_weights(np.stack(votes)[:, usable], truth)
            notes.append(f"Their weights were learnt from {counted(len(held_back), 'example')}, held back in turn.")

        voters, table = [], list[dict[str, str | int | float]]()
        for member, fitted, weight in zip(members, models, weights, strict=True):
            label, origin = member.method.label, "Reused" if fitted.reused else "Trained now"
            voters.append(Voter(member.method.name, fitted.key, weight))
            warnings += [f"{label}: {text}" for text in fitted.model.report.warnings]
            table.append({"Member": label, "Weight": round(weight, 2), "Model": origin})
        report = Report(tuple(notes), tuple(warnings), {"Who voted": table})
        return Ensemble(_Manifest(classes, report, voting, tuple(voters), task.corpus.digest), models)

    def load(self, folder: Path) -> Ensemble:
        """Read what `Ensemble.save` wrote."""
        manifest = msgspec.json.decode((folder / "model.json").read_bytes(), type=_Manifest)
        return Ensemble(manifest, [Fitted.load(self.methods[v.method], folder.parent / v.key) for v in manifest.voters])


def ensemble_of(methods: MethodTable) -> Method[EnsembleSettings]:
    """The ensemble whose members come from this table."""
    trainer = EnsembleTrainer(methods)

    def able(settings: EnsembleSettings) -> list[Member]:
        return [member for member in trainer.members(settings) if not member.lacks_encoder]

    def seconds(settings: EnsembleSettings, work: Workload) -> float:
        if settings.voting == "weighted":  # learning weights trains the members again without some examples
            work = replace(work, fits=2 * work.fits)
        return sum(member.method.seconds(member.settings, work) for member in able(settings))

    return Method(
        name=NAME,
        label="Ensemble",
        summary="Lets several methods vote, and reuses those that are already trained. A member that cannot train is "
        "left out.",
        needs=("keywords or examples",),
        presets={
            "quick": EnsembleSettings(),
            "thorough": EnsembleSettings(member_preset="thorough"),
            "thesis": EnsembleSettings(("lotclass", "mixtext", "labellr"), "soft", "thesis"),
        },
        trainer=trainer,
        uses_torch=lambda settings: any(member.uses_torch for member in able(settings)),
        seconds=seconds,
        encoders=lambda settings: {name for each in able(settings) for name in each.method.encoders(each.settings)},
    )


def folds_of(task: Task) -> list[Rows]:
    """The examples' rows, each class divided evenly and twins kept together. A class's only text is in no fold."""
    chance = np.random.default_rng(task.seed)
    text_of = {row: task.twins.get(row, row) for row in task.examples}
    by_class = [np.sort(task.example_rows[task.example_columns == column]) for column in range(len(task.classes))]
    needed = {text_of[rows[0]] for rows in by_class if len({text_of[row] for row in rows}) == 1}
    shuffled = [row for rows in by_class for row in chance.permutation(rows) if text_of[row] not in needed]
    fold_of = {text: place % FOLDS for place, text in enumerate(dict.fromkeys(text_of[row] for row in shuffled))}
    folds = range(min(FOLDS, len(fold_of)))
    return [np.array([row for row in shuffled if fold_of[text_of[row]] == fold], np.intp) for fold in folds]


def held_back_vote(
    member: Member, fitted: Fitted, task: Task, classes: Sequence[str], progress: Progress
) -> Probabilities:
    """A member's vote on the rows of `folds_of`, in their order.

    A quick member is trained again for each fold. A slow one is trained for the first only, and abstains on the rest.
    """
    folds = folds_of(task)
    if not member.method.reads_examples:
        return aligned(fitted.probabilities[np.concatenate(folds)], fitted.model.classes, classes)
    store = ModelStore(task.models_folder if member.uses_torch else None)
    votes = [np.zeros((len(rows), len(classes)), np.float32) for rows in folds]
    for vote, rows in zip(votes[:1] if member.uses_torch else votes, folds, strict=False):
        with suppress(CannotTrain):  # with fewer examples it may not train, and then abstains
            again = member.fit(task.without_examples(rows.tolist()), store, progress)
            vote[:] = aligned(again.probabilities[rows], again.model.classes, classes)
    return np.vstack(votes)


def aligned(probabilities: Probabilities, own_classes: Sequence[str], classes: Sequence[str]) -> Probabilities:
    """One member's probabilities under the ensemble's columns."""
    vote = np.full((len(probabilities), len(classes)), np.nan, np.float32)
    vote[:, [classes.index(class_id) for class_id in own_classes]] = probabilities
    return vote


def soft_vote(votes: Votes) -> Probabilities:
    """The mean of the voters' probabilities."""
    totals = np.nansum(votes, axis=0)
    sums = totals.sum(axis=1, keepdims=True)
    return np.asarray(totals / np.where(sums > 0, sums, 1), np.float32)


def hard_vote(votes: Votes) -> Probabilities:
    """Each class's share of first choices. The soft vote counts as one more voter, which only settles ties."""
    favourites = np.nan_to_num(votes).argmax(axis=2)
    first_choices = np.eye(votes.shape[2], dtype=np.float32)[favourites] * _has_voted(votes)
    return soft_vote(np.stack([first_choices.sum(axis=0), soft_vote(votes)]))


def weighted_vote(votes: Votes, weights: Sequence[float]) -> Probabilities:
    """The product of the voters' probabilities, each to the power of its weight.

    Unlike a weighted mean, this can make up for a member that is too unsure or too sure.
    """
    pooled = softmax(np.tensordot(np.array(weights, np.float32), _evidence(votes), axes=1), axis=1)
    return np.asarray(pooled * _has_voted(votes).any(axis=0))


def learn_weights(votes: Votes, true_columns: Rows) -> list[float]:
    """The weights, none negative, under which held-back examples are likeliest. Few examples leave them near equal."""
    evidence = _evidence(votes).astype(np.float64)
    for_truth = evidence[:, np.arange(len(true_columns)), true_columns].sum(axis=1)
    equal = np.full(len(votes), 1 / len(votes))

    def loss_and_slope(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logs = log_softmax(np.tensordot(weights, evidence, axes=1), axis=1)
        loss = _PULL_TO_EQUAL * np.sum((weights - equal) ** 2) - logs[np.arange(len(logs)), true_columns].sum()
        return loss, 2 * _PULL_TO_EQUAL * (weights - equal) + (evidence * np.exp(logs)).sum(axis=(1, 2)) - for_truth

    return list(map(float, minimize(loss_and_slope, equal, jac=True, bounds=[(0, None)] * len(votes)).x))


def _named(progress: Progress, name: str) -> Progress:
    return lambda step: progress(replace(step, stage=f"{name}: {step.stage}"))


def _evidence(votes: Votes) -> Votes:
    """The logarithm of how much likelier than chance a member finds each class; 0 where it has no opinion."""
    known_classes = np.isfinite(votes).sum(axis=2, keepdims=True, dtype=np.float32)
    evidence = np.nan_to_num(np.log((1 - _DOUBT) * known_classes * votes + _DOUBT))
    return np.where(_has_voted(votes), evidence, 0).astype(np.float32)


def _has_voted(votes: Votes) -> NDArray[np.bool_]:
    return np.asarray((votes > 0).any(axis=2, keepdims=True))
