"""Work that is done version by version: here, or spread over a Dask cluster through the same function."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import progress
from gof_tracker.storage.database import Database
from gof_tracker.storage.session import Session

J = TypeVar("J")
T = TypeVar("T")
R = TypeVar("R")

# Takes what all versions share and some versions, and yields one result for each. It only reads.
Task = Callable[[Session, J, Iterable[T]], Iterator[R]]

_BATCHES_PER_THREAD = 4


class Workers:
    """Does the work in this process, one version at a time."""

    are_local = True

    def map(self, session: Session, task: Task[J, T, R], job: J, items: Sequence[T], label: str) -> Iterator[R]:
        return task(session, job, progress(items, label, len(items)))

    def close(self) -> None:
        pass


class DaskWorkers(Workers):
    """Workers open the database themselves and see what is committed; the caller alone writes."""

    are_local = False

    def __init__(self, database: Database, scheduler: Any) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise GofError('--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
        if database.backend.engine.name == "sqlite":
            raise GofError("--scheduler needs a database that every worker can reach. Copy this one to PostgreSQL.")
        self._database = database
        self._own_client = isinstance(scheduler, str)
        try:
            self._client = Client(scheduler, timeout=10, set_as_default=False) if self._own_client else scheduler
        except (OSError, ValueError) as error:
            raise GofError(f"Cannot reach the Dask scheduler: {error}. Check --scheduler.") from None

    def map(self, session: Session, task: Task[J, T, R], job: J, items: Sequence[T], label: str) -> Iterator[R]:
        from distributed import KilledWorker

        threads = sum(self._client.nthreads().values())
        if not threads:
            raise GofError("The Dask scheduler has no workers. Start one with `dask worker`.")
        size = len(items) // (threads * _BATCHES_PER_THREAD) + 1
        batches = [_Opaque(items[start : start + size]) for start in range(0, len(items), size)]
        # As a task's result rather than scattered data, the job survives the loss of a worker.
        shared = self._client.submit(_Opaque.unwrap, _Opaque((self._database, task, job)), pure=False)
        futures = self._client.map(_run_batch, batches, shared=shared, pure=False)
        try:
            yield from chain.from_iterable(future.result() for future in progress(futures, label, len(futures)))
        except KilledWorker:
            raise GofError("Dask workers kept dying, and nothing was written. See their logs.") from None
        finally:
            self._client.cancel(futures)

    def close(self) -> None:
        if self._own_client:
            self._client.close()


class _Opaque:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def unwrap(self) -> Any:
        return self.value


def _run_batch(items: _Opaque, shared: Any) -> list[Any]:
    database, task, job = shared
    own = Database(database.backend.location)
    try:
        with own.read() as session:
            return list(task(session, job, items.value))
    finally:
        own.close()
