"""What one transaction did. A dataset is ranked once for each, when it is made and when it is replayed."""

from dataclasses import dataclass, field

from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.storage.rankings import WinnerChange
from gof_tracker.storage.state import Event


@dataclass
class Write:
    events: list[Event] = field(default_factory=list)
    snapshots: dict[int, list[Entrant]] = field(default_factory=dict)  # by the event's number

    def scored(self) -> dict[int, Entrant]:
        """By id, the last snapshot of each version that it scored."""
        return {entrant.id: entrant for of_event in self.snapshots.values() for entrant in of_event}

    def marked(self, kind: str) -> list[int]:
        """The versions that it left archived, or restored. Earlier releases' writes at one time count as one."""
        last = {event.version_id: event.kind for event in self.events if event.kind in ("archive", "restore")}
        return [version for version, mark in last.items() if version is not None and mark == kind]

    def winner_change(self, winner: Entrant | None, rmse: float | None) -> WinnerChange:
        """Its cause is the winner's own run, else the first event that scored a version."""
        scoring = [event for event in self.events if self.snapshots.get(event.state.event)]
        own = [event for event in scoring if winner and event.version_id in winner.members]
        cause = (own or scoring or self.events)[0]
        return WinnerChange(cause.state.event, cause.state.holds_from, cause.kind, winner and winner.version, rmse)
