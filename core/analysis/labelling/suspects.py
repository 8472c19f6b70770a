"""Examples that look mislabelled: a model that was not taught them is sure that they belong elsewhere."""

from dataclasses import dataclass, replace

from ...domain.labels import Label, shuffle_key
from ...domain.predictions import Predictions
from ...domain.progress import Progress, Step, silent
from ...domain.tree import ROOT
from ...evaluation.splits import FOLDS, folds_of
from ...methods.instant.method import InstantSettings
from ...storage.history import Document
from ...storage.project import Project
from .state import LabellingState
from .working_model import WorkingModel

# An example is flagged when another category is at least this likely, and its own at most that.
LEAST_FOR_ANOTHER = 0.5
MOST_FOR_ITS_OWN = 0.05

# Patent and node of the flagged labels that a person has looked at again and stands by.
UPHELD: Document[tuple[tuple[str, str], ...]] = Document("upheld-labels", tuple[tuple[str, str], ...], ())


@dataclass(frozen=True)
class Suspect:
    """An example, the category that the model prefers, and the probability of each."""

    row: int
    label: Label
    own_probability: float
    likelier: str
    probability: float


def find_suspects(labelling: LabellingState, settings: InstantSettings, progress: Progress = silent) -> list[Suspect]:
    """Hide a fifth of each category's examples at a time, and flag those that the rest contradict; the worst first."""
    setup, examples = labelling.setup, labelling.setup.labelled("example")
    rows = sorted(examples, key=lambda row: (examples[row].node, shuffle_key(labelling.patent(row).id, 0)))
    suspects = []
    for fold, hidden_ids in enumerate(folds_of([examples[row] for row in rows], setup.groups)):
        progress(Step("Comparing the examples with each other", fold, FOLDS))
        rest = tuple(examples[row] for row in rows if examples[row].patent_id not in hidden_ids)
        predictions = WorkingModel.fit(labelling.prepared, replace(setup, labels=rest), settings).predictions
        hidden = (row for row in rows if examples[row].patent_id in hidden_ids)
        suspects += [doubt for row in hidden if (doubt := _doubt(row, examples[row], predictions.take([row])))]
    return sorted(suspects, key=lambda suspect: (suspect.own_probability - suspect.probability, suspect.row))


def unresolved(project: Project, labelling: LabellingState, suspects: list[Suspect]) -> list[Suspect]:
    """The suspects whose label has been neither changed nor upheld since."""
    upheld = set(project.read(UPHELD))
    unchanged = (s for s in suspects if labelling.labels.get(s.row) == s.label and s.row not in labelling.audited)
    return [suspect for suspect in unchanged if (suspect.label.patent_id, suspect.label.node) not in upheld]


def uphold(project: Project, label: Label) -> None:
    """Stop flagging a label."""
    with project.change(f"Keep the label of {label.patent_id}") as change:
        change.write(UPHELD, (*change.read(UPHELD), (label.patent_id, label.node)))


def _doubt(row: int, label: Label, prediction: Predictions) -> Suspect | None:
    stated = [label.node, *filter(None, [label.second_node])]
    own, best, confidence = float(prediction.under(stated).max()), prediction.best()[0], prediction.confidence()[0]
    # A class that the model did not have at all, such as the only off-topic example's, says nothing against a label.
    if best != ROOT and confidence >= LEAST_FOR_ANOTHER and 0 < own <= MOST_FOR_ITS_OWN:
        return Suspect(row, label, own, best, float(confidence))
    return None
