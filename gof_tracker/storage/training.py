"""The end of each version's training period, as the log has it."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import bindparam, select

from gof_tracker.evaluation.ranking.entrant import Members
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State

_training = schema.training.c
_ALL = select(schema.training).where(_training.dataset_id == bindparam("dataset"))
_SOME = _ALL.where(among(_training.version_id))


class Trainings:
    """Those of a dataset's versions, or of some. Read once, it answers for any state."""

    def __init__(self, session: Session, dataset: int, ids: Collection[int] | None = None) -> None:
        self._ends: dict[int, dict[int, int | None]] = defaultdict(dict)  # by version and event
        for row in session.rows(_ALL if ids is None else _SOME, dataset=dataset, ids=list(ids or ())):
            self._ends[row.version_id][row.event] = row.trained_until

    def until(self, state: State, version: int) -> int | None:
        ends = self._ends.get(version, {})
        return ends.get(max((event for event in ends if event <= state.event), default=0))

    def is_set_by(self, event: int, version: int) -> bool:
        return event in self._ends.get(version, {})

    def at(self, state: State) -> dict[int, int]:
        """By version, of those that have one."""
        return {version: end for version in self._ends if (end := self.until(state, version)) is not None}


def trained_until(session: Session, state: State, members: Members) -> int | None:
    """A version's own or, of several joined, the time up to which none of them is scored."""
    ends = Trainings(session, state.dataset_id, members).at(state)
    return min(ends.values()) if len(ends) == len(members) else None


def add_training(session: Session, state: State, version: int, until: int | None) -> None:
    row = {"dataset_id": state.dataset_id, "version_id": version, "event": state.event, "trained_until": until}
    session.insert(schema.training, [row])
