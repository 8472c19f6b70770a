"""A project's desk and working model, without downloads."""

from core.analysis.labelling.state import LabellingState
from core.analysis.labelling.working_model import WorkingModel
from core.features.corpus import PreparedCorpus
from core.methods.instant.method import InstantSettings
from tests.orchard import orchard

SETTINGS = InstantSettings(encoder="none")
TRUTH = orchard()[1]
IDS = list(TRUTH)


def state_of(project):
    return LabellingState.of(project, PreparedCorpus.of_project(project))


def model_of(labelling):
    return WorkingModel.fit(labelling.prepared, labelling.setup, SETTINGS)
