"""From a query's options to the moment, the samples and the terms of ranking that it is about."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError, unknown
from gof_tracker.common.notices import progress
from gof_tracker.common.options import RankingOptions, one_of, several, share
from gof_tracker.common.words import listing
from gof_tracker.evaluation.entrant import Version, joined_by_model
from gof_tracker.evaluation.statistics import statistic
from gof_tracker.results.rows import cell_text
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import SEVERAL_SITES, SampleCounts, State, current_state, find_state
from gof_tracker.storage.versions import archived, versions_at
from gof_tracker.storage.workers import Workers

if TYPE_CHECKING:
    from gof_tracker.evaluation.entrant import Entrant
    from gof_tracker.evaluation.scorer import GroupedPairs
    from gof_tracker.standings.scope import Group, Scope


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

        return Scope(Loader(self.session), self.state, self.selection)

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

    def ungrouped(self) -> "Question":
        return self if self.selection.by is None else replace(self, selection=replace(self.selection, by=None))

    def unselected(self) -> "Question":
        return replace(self, selection=Selection())

    def selection_in_words(self) -> list[str]:
        bounds = {"from": self.selection.since, "until": self.selection.until}
        words = [f"samples {word} {cell_text(bound)}" for word, bound in bounds.items() if bound]
        if self.selection.sites:
            from gof_tracker.storage.labels import SITES

            known = SITES.texts(self.session, self.state.dataset_id)
            words += [f"site {known[code - SITES.first_code].as_py()}" for code in self.selection.sites]
        if self.rank_by.per_model:
            words.append("each model's versions joined")
        if self.as_of:
            words.append(f"as things stood at {cell_text(self.as_of)}")
        return words

    def entrants(self, versions: list[Version]) -> list[list["Entrant"]]:
        """For each group, the versions on their own pairs: from snapshots if all samples are selected."""
        from gof_tracker.evaluation.source import joined
        from gof_tracker.standings.scope import score_by_group
        from gof_tracker.storage.snapshots import entrants_at

        if self.selection.is_whole:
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

    def scores(self, version: Version) -> "GroupedPairs":
        """One version on its own pairs, in all groups."""
        from gof_tracker.evaluation.scorer import GroupedPairs

        return GroupedPairs.summed([entrant.moments for (entrant,) in self.entrants([version])])

    def counts(self, group: "Group | None") -> SampleCounts:
        """Without a group, of all samples."""
        return group.counts if group else self.state.revision.counts

    def pooled(self, group: "Group | None") -> bool:
        return group.pooled() if group else self.state.revision.sole_site == SEVERAL_SITES

    def rows_are_pooled(self) -> bool:
        """Whether a result with rows for every group mixes sites."""
        return self.selection.by != "site" and self.pooled(None if self.selection.is_whole else self.scope)


def ask(session: Session, workers: Workers, dataset: str, options: RankingOptions, by: str | None = None) -> Question:
    state = latest = current_state(session, dataset.strip())
    moment = None
    if (as_of := options.get("as_of")) is not None:
        until = clock.as_of(as_of)
        moment, earlier = clock.instant(until), find_state(session, state.name, until)
        if earlier is None:
            raise GofError(f"Nothing had been written to {state.name!r} by {as_of}. Give a later --as-of.")
        state = earlier
    least = options.get("min_coverage")
    rank_by = RankBy(
        statistic(options.get("metric") or "rmse"),
        tuple(map(str, several(options.get("model")))),
        None if least is None else share(least),
        bool(options.get("common")),
        one_of(options.get("per") or "version", ("version", "model"), "--per") == "model",
    )
    question = Question(
        session, workers, state, moment, state == latest, _selection(session, state, options, by), rank_by
    )
    if not question.selection.is_whole and not len(question.scope.samples):
        chosen = " ".join(f"--{name} {options.get(name)}" for name in ("since", "until", "site") if options.get(name))
        raise GofError(
            f"{state.name!r} has no samples{f' within {chosen}. Widen the selection' if chosen else ' yet'}."
        )
    return question


def _selection(session: Session, state: State, options: RankingOptions, by: str | None) -> Selection:
    since, until = options.get("since"), options.get("until")
    selection = Selection(
        None if since is None else clock.period(since, "--since").first,
        None if until is None else clock.period(until, "--until").last,
        _site_codes(session, state, several(options.get("site"))),
        None if by is None else _grouping(session, state, by),
    )
    bounds = [bound for bound in (selection.since, selection.until) if bound]
    if bounds and not state.revision.times:
        raise GofError(f"The samples of {state.name!r} have no times, so --since and --until cannot select them.")
    if state.revision.times == "clock" and any(bound.tzinfo for bound in bounds):
        raise GofError(f"The times of {state.name!r} have no zone. Leave out the offset, or declare one with --tz.")
    return selection


def _site_codes(session: Session, state: State, sites: list[object]) -> tuple[int, ...]:
    if not sites:
        return ()
    import pyarrow as pa

    from gof_tracker.reading.cells.labels import site_names
    from gof_tracker.storage.labels import SITES

    known = {
        name: code for code, name in enumerate(SITES.texts(session, state.dataset_id).to_pylist(), SITES.first_code)
    }
    wanted = site_names(pa.array([str(site).strip() for site in sites])).to_pylist()
    for site in set(wanted) - known.keys():
        raise unknown("site", site, known, repr(state.name))
    return tuple(known[site] for site in wanted)


def _grouping(session: Session, state: State, by: str) -> str:
    from gof_tracker.evaluation.calendar import PERIODS
    from gof_tracker.storage.labels import ATTRIBUTES

    kept = {name for text in ATTRIBUTES.texts(session, state.dataset_id).to_pylist() for name in json.loads(text)}
    name = by.strip().casefold()
    period = name.replace("_", "-")
    if period in PERIODS and state.revision.times:
        return period
    if name in kept:
        return f"={name}"
    if name == "site" and state.revision.sole_site:
        return name
    if name == "site" or period in PERIODS:
        others = f" They can be grouped by {listing(sorted(kept))}." if kept else ""
        raise GofError(
            f"The samples of {state.name!r} have no {'sites' if name == 'site' else 'times'} for --by {by}.{others}"
        )
    error = unknown("group", by, [*PERIODS, "site", *sorted(kept)])
    raise GofError(f"{error} To group by a column, add the samples with --keep.")
