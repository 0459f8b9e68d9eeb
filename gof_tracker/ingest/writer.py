"""One write to one dataset: its lock, its time, the events that it appends, and the ranking at its end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError, nearest
from gof_tracker.common.notices import logger, working
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.standings.upkeep import rank_write
from gof_tracker.standings.write import Write
from gof_tracker.storage.database import Database
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import add_snapshots
from gof_tracker.storage.state import (
    Event,
    Revision,
    State,
    add_event,
    add_revision,
    current_state,
    dataset_names,
    find_state,
    start_dataset,
)
from gof_tracker.storage.workers import Workers

T = TypeVar("T")

_SKEW = 5 * clock.MINUTE  # clocks that are both right may differ by this


@dataclass
class Writer:
    session: Session
    workers: Workers
    state: State
    at: int
    is_first: bool  # the dataset does not exist unless this write succeeds
    write: Write = field(default_factory=Write)
    started: list[int] = field(default_factory=list)  # the versions that it starts

    def append(
        self, kind: str, revision: Revision | None = None, version: int | None = None, alias: str | None = None
    ) -> State:
        """Add an event to the log. With `revision`, it starts the next revision."""
        before = self.state
        if self.at < before.holds_from:
            raise GofError(
                f"--at {_shown(self.at)} is before the latest write to {before.name!r}, at {_shown(before.holds_from)}."
                " Back-fill history oldest first."
            )
        if revision is not None:
            revision = replace(revision, number=before.revision.number + 1)
        if revision is not None or not before.event:
            add_revision(self.session, before.dataset_id, revision or before.revision)
        # The first samples hold from the beginning, so that earlier runs can be back-filled.
        holds_from = clock.BEGINNING if kind == "samples" and not before.event else self.at
        self.state = replace(
            before, event=before.event + 1, holds_from=holds_from, revision=revision or before.revision
        )
        number = self.write.events[0].write if self.write.events else self.state.event
        self.write.events.append(Event(self.state, kind, number, version, alias))
        add_event(self.session, self.write.events[-1], self.at)
        return self.state

    def add_snapshots(self, entrants: list[Entrant]) -> list[Entrant]:
        """Of the latest event. Gives them back with their statistics."""
        scores = GroupedPairs.summed([entrant.moments for entrant in entrants]).statistics()
        snapshots = [entrant._replace(statistics=values) for entrant, values in zip(entrants, scores, strict=True)]
        add_snapshots(self.session, self.state, snapshots)
        self.write.snapshots[self.state.event] = snapshots
        return snapshots


@contextmanager
def writing(
    database: Database, workers: Workers, dataset: str, at: clock.When | None, create: bool = False
) -> Iterator[Writer]:
    """Ranks at the end, and commits, only if an event was appended: a repeat leaves no trace."""
    moment = None if at is None else clock.micros(clock.period(at, "--at").first)
    with working("Writing"), database.write(dataset, create) as session:
        now = session.locked_at
        # This machine's "now" is no future, though the server's clock be a little behind.
        if moment is not None and moment > max(now, min(clock.now(), now + _SKEW)):
            raise GofError(f"--at {_shown(moment)} lies in the future. A time without an offset is read as UTC.")
        state = find_state(session, dataset) or (start_dataset if create else current_state)(session, dataset)
        # Taken under the lock, and never behind an earlier write, so the log is in time order.
        time = max(now, state.holds_from + 1) if moment is None else moment
        writer = Writer(session, workers, state, time, is_first=not state.event)
        yield writer
        if not writer.write.events:
            session.discard()
            return
        rank_write(session, state, writer.write, writer.started)
        if time > now + _SKEW:
            logger.warning(
                f"An earlier write to {dataset!r} is dated {_shown(state.holds_from)}, but the clock says"
                f" {_shown(now)}. This write is dated just after it, so --as-of sees it only from then on."
                " Set the clocks of the machines that write here."
            )
        if writer.is_first and not writer.state.revision.n_samples:
            close = nearest(dataset, set(dataset_names(session)) - {dataset})
            logger.info(f"{dataset!r} is a new dataset.{f' Did you mean {close!r}?' if close else ''}")


def write_or_create(
    database: Database, workers: Workers, dataset: str, at: clock.When | None, store: Callable[[Writer], T]
) -> T:
    """A write that starts the dataset, and the database, where they are new."""

    def write(target: Database) -> T:
        with writing(target, workers, dataset, at, create=True) as writer:
            return store(writer)

    return database.creating(write)


def _shown(time: int) -> str:
    return clock.iso(clock.instant(time))
