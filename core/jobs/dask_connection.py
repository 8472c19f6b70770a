"""A checked connection to a Dask scheduler, which hands each worker one task at a time."""

import asyncio
import os
import queue
import re
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

import msgspec

from ..domain.endpoint import is_loopback
from ..domain.errors import GroveError, InputError
from ..domain.progress import Progress
from ..features.libraries import how_to_add
from ..storage.server_paths import is_shared
from .dask_tasks import Answer, code_version, entry_point, name_of

if TYPE_CHECKING:
    from distributed import Client, Future

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

SCHEDULER_VARIABLE = "PATENTGROVE_SCHEDULER"  # how the command tells the dashboard
CONNECT_SECONDS = 5
_ANSWER_SECONDS = 60  # a scheduler may be busy with a large message
_RETURN_SECONDS = 60  # for a worker to come back, once all have gone
_POLL_SECONDS = 0.5
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-f:]+\]):(?P<port>\d{1,5})", re.ASCII | re.IGNORECASE)
_KEPT = "What had finished is kept."
_NEEDS_TLS = (
    "Patents go to other computers only encrypted. Give Dask certificates, and use tls:// addresses for the "
    "scheduler and every worker, as the manual’s Servers page shows."
)


class ClusterError(GroveError):
    """The cluster cannot do the work."""


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """A cluster whose workers all run this code. Nothing of a project is sent before that is known."""
    address = _checked_address(address)
    try:
        from distributed import Client
    except ImportError as error:
        raise ClusterError(f"A cluster needs the extra “dask”. {how_to_add('dask')}") from error
    try:
        with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread already has an event loop
            thread.submit(asyncio.run, _handshake(address.lower())).result()
        with warnings.catch_warnings(action="ignore"):  # about versions, which are checked below
            client = Client(address.lower(), timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # another service at that port can cause anything, up to a MemoryError
        remedy = "Check the address, and that “dask scheduler” is running there."
        if address.lower().startswith("tls:"):
            remedy += " Dask’s configuration on this computer must name the TLS certificates."
        raise ClusterError(f"No Dask scheduler answers at {address}. {remedy}") from error
    try:
        cluster = Cluster(client, address)
        cluster.check()
        yield cluster
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)  # which cancels whatever is still running


def count_workers(address: str) -> int:
    """How many workers a cluster has, or an error that says why it cannot be used."""
    with connect(address) as cluster:
        return len(cluster.workers())


class Cluster:
    """A connected Dask scheduler, with its workers."""

    def __init__(self, client: "Client", address: str) -> None:
        self._client, self._address = client, address

    def workers(self) -> list[str]:
        """The addresses of those that are there now. One that the patents would reach unencrypted ends the work."""
        with self._connected():
            workers = sorted(self._client.nthreads(callback_timeout=_ANSWER_SECONDS))
        if exposed := [worker for worker in workers if not _is_private(worker)]:
            raise ClusterError(f"The worker at {exposed[0]} is not on loopback. {_NEEDS_TLS}")
        return workers

    def check(self) -> None:
        """Refuse a cluster that is open to the network, has no workers, or has another Python, Dask or Patent Grove."""
        if not self.workers():
            raise ClusterError(f"The cluster has no worker. Start one with: dask worker {self._address}")
        with self._connected():
            # Reached through loopback, it may listen beyond. A worker there could join and be sent the patents at once.
            if not _is_private(own := self._client.scheduler_info()["address"]):
                remedy = "For this computer alone, start it with --host 127.0.0.1."
                raise ClusterError(f"The scheduler also listens at {own}. {_NEEDS_TLS} {remedy}")
            versions: Any = self._client.sync(self._client.get_versions, callback_timeout=_ANSWER_SECONDS)
            here = _platform(versions["client"])
            workers = {f"worker at {address}": found for address, found in versions["workers"].items()}
            for name, found in {"scheduler": versions["scheduler"], **workers}.items():
                if _platform(found) != here:
                    raise ClusterError(f"The {name} has {_platform(found)}, and this computer {here}. They must agree.")
            ask = partial(self._client.run, on_error="ignore", callback_timeout=_ANSWER_SECONDS)
            for worker, answer in ask(entry_point(), code_version()).items():
                _value_of(answer, f"The worker at {worker}")

    def map(
        self,
        function: Callable[[Shared, Item, Progress], Result],
        shared: Shared,
        items: Sequence[Item],
        waiting: Callable[[], None],
    ) -> Iterator[tuple[int, Result]]:
        """Each item's position and result, as they finish. `shared` is sent once, and `waiting` may cancel.

        `function` is a module-level function of this package, whose annotations say how to decode its values.
        """
        if not items:
            return
        result_type, unsent = get_type_hints(function)["return"], list(reversed(range(len(items))))
        # As a task and not scattered, so that the scheduler can supply it again when a worker dies.
        payload = self._submit(memoryview, msgspec.msgpack.encode(shared))
        running: dict[Future[Answer], tuple[int, str]] = {}
        finished: queue.SimpleQueue[Future[Answer]] = queue.SimpleQueue()
        workers_last_seen = time.monotonic()
        while unsent or running:
            workers = self.workers()
            if workers:
                workers_last_seen = time.monotonic()
            elif time.monotonic() - workers_last_seen > _RETURN_SECONDS:
                raise ClusterError(f"All the cluster’s workers have gone. {_KEPT}")
            # Dask would otherwise fill every thread of the worker that has the payload while other GPUs idle.
            busy = {worker for _, worker in running.values()}
            for worker in [worker for worker in workers if worker not in busy][: len(unsent)]:
                position = unsent.pop()
                task = code_version(), name_of(function), payload, msgspec.msgpack.encode(items[position])
                future = self._submit(entry_point(), *task, workers=[worker], allow_other_workers=True)
                future.add_done_callback(finished.put)
                running[future] = position, worker
            with suppress(queue.Empty):
                future = finished.get(timeout=_POLL_SECONDS)
                yield running.pop(future)[0], msgspec.msgpack.decode(self._result_of(future), type=result_type)
            if finished.empty():
                waiting()

    def _submit(self, function: Callable[..., Any], *arguments: object, **placement: Any) -> "Future[Any]":
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, key=f"patentgrove-{uuid.uuid4().hex}", **placement)

    def _result_of(self, future: "Future[Answer]") -> Any:
        from distributed import KilledWorker

        try:
            with self._connected():
                answer = future.result()
        except KilledWorker as error:
            problem = "Each worker that took one of the tasks died, most likely for lack of memory."
            raise ClusterError(f"{problem} {_KEPT}") from error
        return _value_of(answer, "A worker")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OSError, CancelledError, ClosedClientError) as error:
            raise ClusterError(f"The cluster at {self._address} has stopped answering. {_KEPT}") from error


def _checked_address(address: str) -> str:
    """Refuse an address before any connection is made to it."""
    address = address.strip().rstrip("/")
    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise InputError(f"“{address}” is not a scheduler’s address. It looks like tls://gpu-server:8786.")
    if is_shared() and address != os.environ.get(SCHEDULER_VARIABLE, "").strip().rstrip("/"):
        # A scheduler can run code on this computer.
        raise InputError("A shared dashboard uses only the cluster that it was started with.")
    if not _is_private(address):
        raise InputError(f"The scheduler at {address} is not on loopback. {_NEEDS_TLS}")
    return address


def _is_private(address: str) -> bool:
    """Whether what is sent to a Dask address is encrypted, or stays on this computer."""
    scheme, _, place = address.lower().rpartition("://")
    return scheme == "tls" or is_loopback(place.rpartition(":")[0].strip("[]"))


async def _handshake(address: str) -> None:
    """A client's time limit does not cover the handshake, so it would wait for ever on a web server's port."""
    from distributed.comm import core as comm
    from distributed.security import Security

    greeting = comm.connect(address, **Security().get_connection_args("client"))
    await (await asyncio.wait_for(greeting, CONNECT_SECONDS)).close()


def _platform(versions: Any) -> str:
    """What has to agree before code can be sent at all."""
    python = ".".join(versions["packages"]["python"].split(".")[:2])
    return f"Python {python} with Dask {versions['packages']['distributed']}"


def _value_of(answer: Answer, worker: str) -> Any:
    status, value = answer
    if status == "mismatch":
        remedy = "Install the same there, and restart the worker."
        raise ClusterError(f"{worker} has {value}, and this computer has {code_version()}. {remedy}")
    if status != "done":
        raise ClusterError(f"{worker} could not do its task. {value or 'It was cancelled there.'}")
    return value
