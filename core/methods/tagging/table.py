"""Every tagging model, in the order in which they are offered."""

from typing import Any

from ...domain.errors import InputError
from .bert import method
from .contract import ModelKind
from .fast import method as fast
from .report import method as report

MODELS: dict[str, ModelKind[Any]] = {
    kind.name: kind for kind in (fast.KIND, report.LOGISTIC, report.SVM, report.NETWORK, method.KIND)
}


def model_named(name: str) -> ModelKind[Any]:
    """Look a model up."""
    if name not in MODELS:
        raise InputError(f"There is no tagging model “{name}”. The models are {', '.join(MODELS)}.")
    return MODELS[name]
