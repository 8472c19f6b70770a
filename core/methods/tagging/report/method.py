"""The pipeline of Christopher, Lin and Spieckermann, "Automated Patent Classification" (2011)."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ..contract import ModelKind

Route = Literal["flat", "top-down", "pruned"]
Loss = Literal["logistic", "squared hinge"]


@dataclass(frozen=True, kw_only=True)
class ReportSettings:
    """What the three learners share."""

    route: Route = "flat"
    terms: Annotated[int, Meta(ge=10)] = 8000  # the length of each of the two lists whose common terms are kept
    topics: Annotated[int, Meta(ge=2, le=2000)]  # LSA dimensions
    owners: bool = True  # the assignee and country features
    citations: bool = True
    most_copies: Annotated[float, Meta(ge=1)] = 3.0  # of a patent when up-sampling; 1 turns it off
    candidates: Annotated[int, Meta(ge=1)] = 20  # the codes that pruning leaves


@dataclass(frozen=True, kw_only=True)
class LinearSettings(ReportSettings):
    """One linear model a code."""

    loss: Loss
    inverse_penalty: Annotated[float, Meta(gt=0)]


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(ReportSettings):
    """One network for all the codes."""

    first_layer: Annotated[int, Meta(ge=1, le=4096)] = 200
    second_layer: Annotated[int, Meta(ge=1, le=4096)] = 200
    epochs: Annotated[float, Meta(gt=0, le=1000)] = 30.0


LOGISTIC = ModelKind(
    name="logistic",
    label="Logistic regression",
    summary="The IPC report's baseline, on word stems, owners and citations.",
    defaults=LinearSettings(topics=200, loss="logistic", inverse_penalty=0.3),
    model_path="report.model:ReportModel",
)
SVM = ModelKind(
    name="svm",
    label="Linear SVM",
    summary="The IPC report's support vector machine, on word stems, owners and citations.",
    defaults=LinearSettings(topics=750, loss="squared hinge", inverse_penalty=0.03),
    model_path="report.model:ReportModel",
)
NETWORK = ModelKind(
    name="network",
    label="Neural network",
    summary="The IPC report's network with two hidden layers. It uses a graphics card if there is one.",
    defaults=NetworkSettings(topics=100),
    model_path="report.model:ReportModel",
)
