"""Daily writes touch only the latest samples. A replay sets the earlier ones aside, so that a step costs no more
after ten years than after one."""

from collections import defaultdict
from collections.abc import Sequence

from gof_tracker.common.clock import BEGINNING, END
from gof_tracker.evaluation.pairing.pair import reach
from gof_tracker.evaluation.scoring.summed import can_be_summed
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.standings.group import RankedSamples
from gof_tracker.standings.replay.split_group import SettledBlocks, SplitGroup
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import Selection
from gof_tracker.standings.write import Write
from gof_tracker.storage.loader import ReplayLoader
from gof_tracker.storage.state import State

WRITES_AHEAD = 32  # a block is settled only if so many writes leave it alone
LEAST_ROWS = 4_000  # of a block; fewer are quicker to score again than to sum


class Past:
    """The samples before some key, in blocks that no write has changed since they were settled."""

    def __init__(self, loader: ReplayLoader, writes: Sequence[Write], statistics: Sequence[Statistic]) -> None:
        self._loader, self._writes, self._statistics = loader, writes, statistics
        self._means = [each for each in statistics if each.is_mean]
        self._groups: dict[str | None, SettledBlocks] = defaultdict(SettledBlocks)
        self._cut = BEGINNING

    def follow(self, position: int, recent: Scope) -> Scope:
        """Gives the samples that stay recent for the write at this position, as the write before left them."""
        if self._groups and self._first_key(position) < self._cut:
            self._cut = BEGINNING
            self._groups.clear()
        elif position and position % WRITES_AHEAD == 0 and self._may_settle(recent):
            self._settle(range(position, min(position + WRITES_AHEAD, len(self._writes))), recent)
        return recent if recent.selection.keys.first == self._cut else recent.within(Span(self._cut, END))

    def groups(self, recent: Scope, every: bool = False) -> Sequence[RankedSamples]:
        """Those that have recent samples or, with `every`, any."""
        if not self._groups:
            return recent.groups
        found = (dict.fromkeys(self._groups) if every else {}) | {group.name: group for group in recent.groups}
        return [
            group
            if group and name not in self._groups
            else SplitGroup(recent.state, self._groups[name], group, self._means)
            for name, group in found.items()
        ]

    def _may_settle(self, recent: Scope) -> bool:
        """Where the snapshots have been enough so far, there is nothing to gain."""
        return self._loader.is_in_use and not recent.selection.last and can_be_summed(recent.scoring, self._statistics)

    def _settle(self, ahead: range, recent: Scope) -> None:
        lowest, cut = max(self._cut, self._loader.first_sample_key()), END
        for position in ahead:
            if (cut := min(cut, self._first_key(position))) <= lowest:
                return
        keys = Span(self._cut, cut - 1)
        # A step reads all leads and sites, however few of them are selected.
        unselected, block = Scope(self._loader, recent.state, Selection(keys=keys)), recent.within(keys)
        if len(unselected.samples) >= LEAST_ROWS and len(block.samples):
            self._cut = cut
            for group in block.groups:
                self._groups[group.name].blocks.append(group)

    def _first_key(self, position: int) -> int:
        """Of the samples whose pairs the write may change."""
        before, events = self._writes[position - 1].events[-1].state, self._writes[position].events
        if _rules(before) != _rules(after := events[-1].state):
            return BEGINNING
        keys = [self._loader.first_key_written(event) for event in events if event.kind in ("samples", "run")]
        return min(keys, default=END) - reach(after.settings)


def _rules(state: State) -> object:
    revision = state.revision
    return revision.settings, revision.lead_rule, revision.first_event, revision.times
