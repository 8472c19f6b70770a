"""Asking the reader about many patents: a few at a time, each in a request of its own so that none sways another."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TYPE_CHECKING

from ...domain.errors import Cancelled, GroveError
from ...domain.jobs import Paused
from ...domain.reader import ReaderAnswer
from ...domain.wording import counted
from .messages import Declined, Unanswered
from .prompts import Prompts

if TYPE_CHECKING:
    from .client import Client

AT_ONCE = 4
MOST_FAILURES_IN_A_ROW = 8
_POLL_SECONDS = 0.25


class Asking:
    """Sends the requests of one reading, over any number of rounds, and counts how they end."""

    def __init__(self, client: "Client", prompts: Prompts) -> None:
        self.client, self.prompts = client, prompts
        self.answered = 0
        self.unanswered: dict[str, Unanswered] = {}  # by patent
        self._failures_in_a_row = 0

    def answers(self, rows: Sequence[int], tick: Callable[[], None] = lambda: None) -> Iterator[ReaderAnswer]:
        """The answers as they arrive. `tick` is called while waiting, and may raise `Cancelled`.

        Whatever stops the work, the requests under way are paid for, so their answers come before it is raised.
        """
        waiting, under_way = deque(rows), dict[Future[ReaderAnswer], str]()
        stop: BaseException | None = None
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while under_way or (waiting and not stop):
                try:
                    if not stop:
                        tick()
                        self._start(pool, waiting, under_way)
                    for future in wait(under_way, _POLL_SECONDS, FIRST_COMPLETED).done:
                        yield from self._outcome(future, under_way.pop(future))
                except (GroveError, Cancelled, KeyboardInterrupt) as error:
                    stop = stop or error
                    self.client.stopped.set()
                except BaseException:
                    self.client.stopped.set()
                    raise
        if stop:
            raise stop

    @property
    def remarks(self) -> list[str]:
        """A sentence for each cause of missing answers."""
        causes = Counter(map(str, self.unanswered.values())).most_common()
        return [f"No answer on {counted(count, 'family')}, because {cause}." for cause, count in causes]

    def _start(self, pool: ThreadPoolExecutor, waiting: deque[int], under_way: dict[Future[ReaderAnswer], str]) -> None:
        # One at a time until the first answer, which shows that the address, the key and the parameters are right.
        while waiting and len(under_way) < (AT_ONCE if self.answered else 1):
            patent_id = self.prompts.corpus.patents[row := waiting.popleft()].id
            read = partial(self.prompts.categories.read, patent_id=patent_id, author=self.client.endpoint.model)
            under_way[pool.submit(self.client.ask, self.prompts.of(row), read)] = patent_id

    def _outcome(self, future: Future[ReaderAnswer], patent_id: str) -> Iterator[ReaderAnswer]:
        try:
            answer = future.result()
        except Unanswered as failure:
            self.unanswered[patent_id] = failure
            # Patents on one subject are declined together, which is no fault of a reader that answers others.
            self._failures_in_a_row += not (isinstance(failure, Declined) and self.answered)
            if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise Paused(
                    f"The reader was stopped after {MOST_FAILURES_IN_A_ROW} requests in a row without an answer, "
                    f"the last because {failure}."
                ) from None
            return
        self.answered, self._failures_in_a_row = self.answered + 1, 0
        yield answer
