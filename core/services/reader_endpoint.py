"""Answering the rounds of `reading_loop` through an endpoint, for a background job, a command or the Python API."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from ..analysis.similarity import encoder_of
from ..domain.endpoint import Endpoint
from ..domain.errors import GroveError, InputError
from ..domain.progress import Progress, Step
from ..domain.reader import ReaderAnswer
from ..domain.runs import Recipe, Setup
from ..domain.wording import counted, paragraph
from ..features.corpus import Corpus
from ..features.embedding import NO_ENCODER
from ..methods.reader.asking import Asking
from ..methods.reader.budget import Budget, LimitReached
from ..methods.reader.cache import AnswerCache
from ..methods.reader.prompts import Prompts
from ..methods.runner import instant_for
from .reader_plan import Plan, prompts_for, reading_plan
from .reading_loop import next_to_read, read_in_rounds

if TYPE_CHECKING:
    from ..methods.reader.client import Client

USUAL_SHARE = 0.3


def connect(endpoint: Endpoint, budget: Budget) -> "closing[Client]":
    """A client, for a `with` block."""
    from ..methods.reader.client import Client  # `openai` takes a second to load, and most commands never need it

    return closing(Client(endpoint, budget))


class EndpointReader:
    """Gives the loop its `ask` and its `progress`. At the limit on tokens it stops answering, which ends the loop."""

    def __init__(
        self, client: "Client", prompts: Prompts, progress: Progress, cache: AnswerCache | None = None
    ) -> None:
        self.asking, self._progress, self._cache = Asking(client, prompts), progress, cache
        self._step, self._is_asking = Step("Reading the patents"), False
        self._from_cache, self._stopped = 0, ""

    def progress(self, step: Step) -> None:
        """While requests are under way, `ask` reports the step, so that cancelling loses none of their answers."""
        self._step = step
        if not self._is_asking:
            self._progress(step)

    def ask(self, rows: Sequence[int]) -> Iterator[ReaderAnswer]:
        """The answers for some rows."""
        if self._stopped:
            return
        row_of = {self.asking.prompts.corpus.patents[row].id: row for row in rows}
        known = self._cache.answers(rows) if self._cache else {}
        self._from_cache += len(known)
        yield from known.values()
        self._is_asking = True
        try:
            unknown = [row for row in rows if row not in known]
            for answer in self.asking.answers(unknown, lambda: self._progress(self._step)):
                if self._cache:
                    self._cache.keep(row_of[answer.patent_id], answer)
                yield answer
        except LimitReached as limit:
            self._stopped = str(limit)
        finally:
            self._is_asking = False

    @property
    def shortfalls(self) -> list[str]:
        """Why some families got no answer."""
        return [*self.asking.remarks, *filter(None, [self._stopped])]

    def summary(self, before: int = 0) -> str:
        """What was answered, also `before` the work was resumed, and at what cost. Raises if nothing was."""
        if not (answered := before + self.asking.answered + self._from_cache):
            raise GroveError(" ".join(["The reader gave no answer.", *self.shortfalls]))
        return paragraph(
            f"The reader answered for {counted(answered, 'family')}, in {self.asking.client.budget.spent:,} tokens.",
            self._from_cache and f"Of those, {self._from_cache:,} had been answered before, and cost nothing.",
        )


@dataclass(frozen=True)
class EndpointReading:
    """What a command or the Python API asks of an endpoint. Answers are cached, so asking again costs nothing.

    `approve` sees the plan and its limit before anything is sent, and may raise.
    """

    endpoint: Endpoint
    share: float = USUAL_SHARE  # of the families that should have an answer in the end
    subject: str = ""
    limit: int | None = None
    approve: Callable[[Plan, int], None] = lambda plan, limit: None
    report: Callable[[str, list[str]], None] = lambda summary, shortfalls: None

    def __post_init__(self) -> None:
        if not isinstance(self.share, Real) or not 0 <= self.share <= 1:
            raise InputError(f"The reader’s share is from 0 to 1, such as 0.3 for 30%, not {self.share!r}.")

    def read(self, corpus: Corpus, setup: Setup, recipe: Recipe, subject: str, progress: Progress) -> Setup:
        """The setup with the reader's answers. `subject` is a project's, which this reading's own replaces."""
        subject = self.subject or subject
        count = max(math.floor(round(self.share * len(corpus), 6)), math.ceil(self.share)) - len(setup.answered)
        if count <= 0 or not (rows := next_to_read(corpus, setup, recipe, progress)[:count]):
            self.report("The reader was asked nothing, because that share has its answers already.", [])
            return setup
        prompts = prompts_for(corpus, setup, subject, encoder_of(instant_for(recipe)) or NO_ENCODER, progress)
        plan = reading_plan(self.endpoint, prompts, rows)
        plan.check(limit := plan.limit if self.limit is None else self.limit)
        self.approve(plan, limit)
        with connect(self.endpoint, Budget(limit)) as client:
            reader = EndpointReader(client, prompts, progress, AnswerCache(self.endpoint, prompts))
            setup = read_in_rounds(corpus, setup, recipe, reader.ask, len(rows), progress=reader.progress)
        self.report(reader.summary(), reader.shortfalls)
        return setup
