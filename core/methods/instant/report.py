"""What a user should know about an Instant model."""

from collections.abc import Iterator, Sequence

from ...tree.model import OFF_TOPIC
from ...wording import listed
from ..contract import Report
from ..keywords import keyword_hits
from ..task import Category, Task
from . import NO_ENCODER
from .space import MEANING, Space

_STRAYS = "Such a class can fill up with patents that fit nowhere else."


def report_on(task: Task, learnt: Sequence[Category], space: Space) -> Report:
    """What the model read, and which classes it had little to go on for."""
    return Report(tuple(_notes(task, learnt, space)), tuple(_weak_classes(task, learnt)))


def _notes(task: Task, learnt: Sequence[Category], space: Space) -> Iterator[str]:
    if read := [*([] if space.encoder == NO_ENCODER else [MEANING]), *space.views]:
        yield f"Compared the patents by their {listed(read)}."
    if space.encoder == NO_ENCODER:
        yield "No language model was used, so words count only where they match, and synonyms are missed."
    if any(category.id == OFF_TOPIC and category not in learnt for category in task.classes):
        yield "Off-topic has no examples or keywords yet, so every patent was placed in the tree."


def _weak_classes(task: Task, learnt: Sequence[Category]) -> Iterator[str]:
    exempt = {OFF_TOPIC, *task.examples.values()}
    untaught = [category for category in learnt if category.id not in exempt]
    described = [category for category in untaught if category.keywords]
    unfound = [category for category in described if not any(keyword_hits(task.corpus, category.keywords).values())]
    if by_name := [category for category in untaught if not category.keywords]:
        yield f"Only the name was known of {_names(by_name)}. {_STRAYS} Keywords or examples will sort better."
    if unfound:
        yield f"No patent has any keyword of {_names(unfound)}. {_STRAYS} Change the keywords, or label examples."
    if task.examples and (by_keywords := [category for category in described if category not in unfound]):
        yield f"There is no example of {_names(by_keywords)}, so only the keywords were learnt."


def _names(classes: Sequence[Category]) -> str:
    return listed([category.quoted for category in classes])
