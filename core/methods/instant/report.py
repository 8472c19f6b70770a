"""What a user should know about an Instant model."""

from collections.abc import Iterator, Sequence

from ...patents.text import is_foreign
from ...tree.model import OFF_TOPIC
from ...wording import counted, listed
from ..contract import Report
from ..keywords import keyword_hits
from ..task import Category, Corpus, Task
from ..terms import sections_of
from . import NO_ENCODER
from .space import MEANING, Space

_LANGUAGE_SAMPLE = 200  # characters
_STRAYS = "Such a class can fill up with patents that fit nowhere else."


def report_on(task: Task, learnt: Sequence[Category], space: Space) -> Report:
    """What the model read, which classes it had little to go on for, and which patents it could not read."""
    unreadable = task.corpus.shared(_unreadable, lambda: tuple(_unreadable(task.corpus)))
    return Report(tuple(_notes(task, learnt, space)), (*_weak_classes(task, learnt), *unreadable))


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


def _unreadable(corpus: Corpus) -> Iterator[str]:
    texts = [" ".join(sections_of(patent))[:_LANGUAGE_SAMPLE] for patent in corpus.patents]
    if empty := texts.count(""):
        yield f"There is no text for {counted(empty, 'patent')}. Without codes, the class of such a patent is a guess."
    if foreign := sum(map(is_foreign, texts)):
        yield (
            f"The text of {counted(foreign, 'patent')} is not in English. Unless the language model is multilingual, "
            "such patents are sorted less well."
        )
