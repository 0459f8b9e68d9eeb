"""What a query is about: the moment, the samples, their scoring and the terms of ranking."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from gof_tracker.common.clock import duration_text
from gof_tracker.common.errors import unknown
from gof_tracker.common.notices import progress
from gof_tracker.evaluation.ranking.entrant import Version, joined_by_model
from gof_tracker.evaluation.statistics.quantile_scores import levels_in_words
from gof_tracker.results.rows import cell_text
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import SEVERAL_SITES, SampleCounts, State
from gof_tracker.storage.versions import archived, versions_at
from gof_tracker.storage.workers import Workers

if TYPE_CHECKING:
    from gof_tracker.evaluation.ranking.entrant import Entrant, Members
    from gof_tracker.standings.group import Group
    from gof_tracker.standings.scope import Scope


@dataclass
class Question:
    session: Session
    workers: Workers
    state: State
    as_of: datetime | None
    is_now: bool
    selection: Selection
    rank_by: RankBy

    @cached_property
    def scope(self) -> "Scope":
        from gof_tracker.standings.scope import Scope
        from gof_tracker.storage.loader import Loader

        return Scope(Loader(self.session, self.state.dataset_id), self.state, self.selection)

    @cached_property
    def version_ids(self) -> list[int] | None:
        """The versions of the chosen models, or None for all."""
        if not self.rank_by.models:
            return None
        versions = versions_at(self.session, self.state).values()
        models = {version.model for version in versions}
        for model in set(self.rank_by.models) - models:
            raise unknown("model", model, sorted(models), repr(self.state.name))
        return [version.id for version in versions if version.model in self.rank_by.models]

    @cached_property
    def versions_to_rank(self) -> list[Version]:
        """Those that take part in a ranking, oldest first."""
        left_out = archived(self.session, self.state)
        versions = [
            each for id, each in versions_at(self.session, self.state, self.version_ids).items() if id not in left_out
        ]
        return joined_by_model(versions) if self.rank_by.per_model else versions

    @property
    def unit(self) -> str | None:
        return self.selection.scoring.unit_of(self.state.settings.unit)

    @property
    def counted(self) -> str:
        """What `n` counts."""
        return "mean" if self.selection.scoring.average else "pair" if self.state.revision.axis else "sample"

    @cached_property
    def scoring(self) -> str | None:
        """In words, the window, the scoring options and the samples that they leave out."""
        words = self.options_in_words()
        if self.selection.last and (window := self.scope.window):
            first, last = self.scope.each_sample.time.min(), window.last
            words[0] += f", from {self.state.revision.time_text(int(first))} to {self.state.revision.time_text(last)}"
        if self.selection.scoring.changes_pairs:
            words += self.scope.left_out_in_words()
        return "; ".join(words) or None

    def options_in_words(self) -> list[str]:
        """What holds at every moment of the history."""
        selection, rank_by = self.selection, self.rank_by
        words = [f"the last {duration_text(selection.last)}"] if selection.last else []
        if selection.leads:
            words.append(f"lead {' or '.join(f'{lead:g}' for lead in selection.leads)}")
        words += selection.scoring.in_words()
        for levels in {each.levels for each in rank_by.further if each.from_level_sums and each.levels}:
            words.append(f"quantiles at {levels_in_words(levels)}")
        if rank_by.pairwise:
            words.append("relative to each rival on the pairs that the two share")
        if rank_by.baseline:
            words.append(f"skill by {rank_by.metric.name} against {rank_by.baseline.label}")
        return words

    def ungrouped(self) -> "Question":
        return replace(self, selection=replace(self.selection, by=())) if self.selection.by else self

    def selection_in_words(self) -> list[str]:
        bounds = {"from": self.selection.since, "until": self.selection.until}
        words = [f"samples {word} {cell_text(bound)}" for word, bound in bounds.items() if bound]
        words += [f"site {self.scope.labels.sites[code - 1]}" for code in self.selection.sites]
        for wanted in self.selection.where:
            words.append(f"{wanted.column} {'is not' if wanted.leaves_out else 'is'} {' or '.join(wanted.values)}")
        if self.rank_by.per_model:
            words.append("each model's versions joined")
        if self.as_of:
            words.append(f"as things stood at {cell_text(self.as_of)}")
        return words

    def entrants(self, versions: list[Version]) -> list[list["Entrant"]]:
        """For each group, the versions on their own pairs: from snapshots if all samples are selected."""
        from gof_tracker.evaluation.ranking.source import joined
        from gof_tracker.standings.scope import score_by_group
        from gof_tracker.storage.snapshots import entrants_at

        if self.selection.takes_all:
            ids = [id for version in versions for id in version.members]
            stored = {entrant.id: entrant for entrant in entrants_at(self.session, self.state, ids)}
            return [
                [
                    joined(self.scope, [stored[id] for id in each.joined]) if each.joined else stored[each.id]
                    for each in versions
                ]
            ]
        if self.workers.are_local or len(versions) <= 1:  # the ranking then finds their pairs in the scope
            scored = [self.scope.entrants(version) for version in progress(versions, "Scoring", len(versions))]
        else:
            scored = list(
                self.workers.map(self.session, score_by_group, (self.state, self.selection), versions, "Scoring")
            )
        return [[by_group[position] for by_group in scored] for position in range(len(self.scope.groups))]

    def members(self, version: Version) -> "Members":
        """Of a model's versions joined, only those that no newer one hides need be read."""
        return (
            self.entrants([version])[0][0].members if version.joined and self.selection.takes_all else version.members
        )

    def counts(self, group: "Group | None") -> SampleCounts:
        """Without a group, of all samples."""
        return group.counts if group else self.state.revision.counts

    def pooled(self, group: "Group | None") -> bool:
        return group.pooled() if group else self.state.revision.sole_site == SEVERAL_SITES

    def rows_are_pooled(self) -> bool:
        """Whether a result with rows for every group mixes sites."""
        return "site" not in self.selection.by and self.pooled(None if self.selection.is_whole else self.scope)
