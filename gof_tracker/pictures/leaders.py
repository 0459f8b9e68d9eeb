"""The ranked versions, scored in parts of the samples as the options score the whole."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from gof_tracker.common.words import printable
from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs, shared
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.ranking.pairwise import mean_ratio
from gof_tracker.evaluation.scoring.across import wins
from gof_tracker.evaluation.scoring.options import grouping_name
from gof_tracker.pictures.measure import Measure, measure_of, shortfalls
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.statistics import skills

_PAIRS_SCORED = 10_000_000  # versions times samples
_FEWEST_SCORED, _MOST_SCORED = 10, 200  # versions


class GroupScores(NamedTuple):
    """In the groups that have pairs."""

    question: Question  # with the groups
    names: list[str]
    sizes: Ints
    values: dict[Version, Floats]  # in the order of the ranking
    wins: dict[Version, int]

    @property
    def title(self) -> str:
        return printable(" and ".join(map(grouping_name, self.question.selection.by)).replace("-", " "))

    def leading(self, most: int) -> list[Version]:
        """The best overall, and among them those that are the best in most groups."""
        ranked = list(self.values)
        winning = sorted(filter(self.wins.get, ranked), key=lambda version: -self.wins[version])
        chosen = list(dict.fromkeys([ranked[0], *winning[: most // 2], *ranked]))[:most]
        return [version for version in ranked if version in chosen]


@dataclass
class Leaders:
    question: Question  # without groups
    board: Board
    _by_groups: dict[tuple[str, ...], GroupScores] = field(default_factory=dict)

    @cached_property
    def measure(self) -> Measure:
        return measure_of(self.question)

    @cached_property
    def versions(self) -> list[Version]:
        """The best, as many as can be scored again in a moment."""
        pairs = self.board.ranked[0].statistics["n"] * self.n_rivals
        most = min(_MOST_SCORED, max(_FEWEST_SCORED, _PAIRS_SCORED // pairs))
        return [place.version for place in self.board.ranked[:most]]

    @property
    def n_rivals(self) -> int:
        """How many scores go into one that is drawn."""
        return len(self.board.ranked) if self.question.rank_by.pairwise else 1

    @cached_property
    def basis(self) -> Mask:
        scope = self.question.scope
        if self.question.rank_by.pairwise:
            return ~np.isnan(scope.observed)
        return scope.covered_by(self.board.verdict.shared_by or (self.versions[0].members,))

    def about(self, versions: list[Version]) -> str:
        rank_by, n_ranked = self.question.rank_by, len(self.board.ranked)
        if len(versions) == 1:
            return f"{printable(versions[0].label)}."
        every = "Both" if n_ranked == 2 else f"All {n_ranked}"
        which = every if len(versions) == n_ranked else f"{len(versions)} of the {n_ranked:,}"
        same = "" if rank_by.pairwise else f", on the same {self.question.counted}s"
        return f"{which} ranked {rank_by.entrant}s{same}."

    def by(self, groupings: tuple[str, ...]) -> GroupScores:
        if groupings not in self._by_groups:
            self._by_groups[groupings] = self._score_by(groupings)
        return self._by_groups[groupings]

    def values(self, scope: Scope, version: Version, within: Mask) -> Floats:
        """For each of the scope's groups, on those of its samples. NaN where it is undefined."""
        rank_by, pairs = self.question.rank_by, _pairs(scope, version, within)
        if rank_by.pairwise:
            baseline = self._relative(scope, _pairs(scope, rank_by.baseline, within)) if rank_by.baseline else 1
            with np.errstate(all="ignore"):
                relative = self._relative(scope, pairs) / baseline
            return np.where(np.isfinite(relative), relative, np.nan)
        if rank_by.baseline:
            return np.array(skills(scope, rank_by, pairs), np.float64)
        return scope.scores(pairs).evaluate(rank_by.metric).values.astype(np.float64)

    def _relative(self, scope: Scope, pairs: Pairs) -> Floats:
        metric = self.question.rank_by.metric

        def scored(some: Pairs) -> Floats:
            return np.asarray(metric.shortfall(scope.scores(some).evaluate(metric).values))

        own, theirs, on_all = [], [], scored(pairs)
        for rival in self.board.ranked:
            own_pairs, their_pairs = shared(pairs, scope.pairs(rival.version.members))
            own.append(on_all if len(own_pairs) == len(pairs) else scored(own_pairs))
            theirs.append(scored(their_pairs))
        return mean_ratio(np.column_stack(own), np.column_stack(theirs))

    def _score_by(self, groupings: tuple[str, ...]) -> GroupScores:
        question, scoring = self.question, self.question.selection.scoring
        scoring = replace(scoring, across=tuple(each for each in scoring.across if each not in groupings))
        grouped = replace(question, selection=replace(question.selection, by=groupings, scoring=scoring))
        scope = grouped.scope
        basis = np.isin(scope.numbers, question.scope.numbers[self.basis])
        sizes = scope.scorer.sizes(np.flatnonzero(basis))
        filled = np.flatnonzero(sizes)
        values = {version: self.values(scope, version, basis)[filled] for version in self.versions}
        counts = wins([shortfalls(question, each) for each in values.values()])
        names = [printable(str(scope.groups[at].name)) for at in filled]
        return GroupScores(grouped, names, sizes[filled], values, dict(zip(values, counts, strict=True)))


def _pairs(scope: Scope, version: Version, within: Mask) -> Pairs:
    pairs = scope.pairs(version.members)
    return pairs[within if len(pairs) == len(within) else within[pairs.row]]


def long_table(values: dict[Version, Floats], names: list[str] | None = None, **columns: object) -> pd.DataFrame:
    """A row for each version and value. `names` are for the legend."""
    frames = (
        pd.DataFrame({"name": name, "version": printable(version.label), "value": values[version], **columns})
        for version, name in zip(values, names or legend_names(list(values)), strict=True)
    )
    return pd.concat(frames, ignore_index=True)


def legend_names(versions: list[Version]) -> list[str]:
    return [printable(version.label) for version in versions]
