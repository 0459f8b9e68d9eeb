"""Work that is done version by version: here, or spread over a Dask cluster through the same function."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import progress
from gof_tracker.storage.database import Database
from gof_tracker.storage.session import Session

if TYPE_CHECKING:
    from gof_tracker.storage.backends.postgres import PostgreSQL

J = TypeVar("J")
T = TypeVar("T")
R = TypeVar("R")

# Takes what all versions share and some versions, and yields one result for each. It only reads.
Task = Callable[[Session, J, Iterable[T]], Iterator[R]]

_LARGEST_BATCH = 100  # versions. Each batch reads the samples again, so there are few.


class Workers:
    """Does the work in this process, one version at a time."""

    are_local = True

    def map(self, session: Session, task: Task[J, T, R], job: J, items: Sequence[T], label: str) -> Iterator[R]:
        return task(session, job, progress(items, label, len(items)))

    def close(self) -> None:
        pass


class DaskWorkers(Workers):
    """Workers open the database themselves, at the committed state that the caller sees; the caller alone writes."""

    are_local = False

    def __init__(self, database: Database, scheduler: Any) -> None:
        try:
            from distributed import Client
            from distributed.versions import VersionMismatchWarning
        except ImportError:
            raise GofError('--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
        if database.backend.engine.name == "sqlite":
            raise GofError("--scheduler needs a database that every worker can reach. Copy this one to PostgreSQL.")
        self._database = database
        self._own_client = isinstance(scheduler, str)
        with _explaining_failure(), warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            try:
                self._client = Client(scheduler, timeout=10, set_as_default=False) if self._own_client else scheduler
            except (OSError, ValueError) as error:
                raise GofError(f"Cannot reach the Dask scheduler: {error}. Check --scheduler.") from None
            if difference := _other_release(self._client):
                self.close()
                raise GofError(f"{difference}. Install the same release on both, or leave out --scheduler.")

    def map(self, session: Session, task: Task[J, T, R], job: J, items: Sequence[T], label: str) -> Iterator[R]:
        snapshot = _server(self._database).export_snapshot(session.connection)
        with _explaining_failure():
            threads = sum(self._client.nthreads().values())
            if not threads:
                raise GofError("The Dask scheduler has no workers. Start one with `dask worker`.")
            size = min(math.ceil(len(items) / threads) or 1, _LARGEST_BATCH)
            batches = [_Opaque(items[start : start + size]) for start in range(0, len(items), size)]
            # As a task's result rather than scattered data, the job survives the loss of a worker.
            common = _Opaque((self._database.backend.location, snapshot, task, job))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")  # its advice is to scatter
                shared = self._client.submit(_Opaque.unwrap, common, pure=False)
            futures = self._client.map(_run_batch, batches, shared=shared, pure=False)
            try:
                yield from chain.from_iterable(future.result() for future in progress(futures, label, len(futures)))
            finally:
                self._client.cancel(futures)

    def close(self) -> None:
        if self._own_client:
            self._client.close()


def _server(database: Database) -> "PostgreSQL":
    return cast("PostgreSQL", database.backend)


def _other_release(client: Any) -> str | None:
    """Dask's messages change between its releases, and so may gof's results."""
    from importlib.metadata import version

    found = client.get_versions()
    ours = found["client"]["packages"]["distributed"]
    for who, theirs in [("The scheduler", found["scheduler"]), *(("A worker", w) for w in found["workers"].values())]:
        if theirs["packages"]["distributed"] != ours:
            return f"{who} has Dask {theirs['packages']['distributed']}, and this program has {ours}"
    ours = version("gof-tracker")
    for release in client.run(version, "gof-tracker", on_error="return").values():
        if release != ours:
            has = f"gof-tracker {release}" if isinstance(release, str) else "no gof-tracker"
            return f"A worker has {has}, and this program is {ours}"
    return None


@contextmanager
def _explaining_failure() -> Iterator[None]:
    from importlib.metadata import version

    from distributed import KilledWorker

    try:
        yield
    except (GofError, MemoryError):
        raise
    except KilledWorker:
        raise GofError("Dask workers kept dying, and nothing was written. See their logs.") from None
    except Exception as error:
        said = str(error).strip().partition("\n")[0].rstrip(".")
        raise GofError(
            f"The Dask cluster failed: {type(error).__name__}: {said}. Its scheduler and workers need this program's"
            f" Dask, {version('distributed')}, and its gof-tracker. See their logs."
        ) from error


class _Opaque:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def unwrap(self) -> Any:
        return self.value


@lru_cache(maxsize=4)
def _database_at(location: str) -> Database:
    """It keeps its compiled statements from one batch to the next, and no connection."""
    return Database(location)


def _run_batch(items: _Opaque, shared: Any) -> list[Any]:
    location, snapshot, task, job = shared
    with (
        closing(_database_at(location)) as own,
        own.read(partial(_server(own).begin_read_at, snapshot=snapshot)) as session,
    ):
        return list(task(session, job, items.value))
