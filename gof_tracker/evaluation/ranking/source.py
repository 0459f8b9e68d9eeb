"""Where the ranking gets its pairs, and how a model's versions are joined."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, NumberedPairs, Pairs, find, run_starts
from gof_tracker.evaluation.quantile_table import overlaid
from gof_tracker.evaluation.ranking.digests import digest_of, digests_by_group, pair_numbers
from gof_tracker.evaluation.ranking.entrant import Entrant, Members, Version, joined_by_model
from gof_tracker.evaluation.statistics.moments import merged, moments_of
from gof_tracker.evaluation.statistics.pinball import pinball_sums
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Scores
from gof_tracker.evaluation.statistics.statistic import Statistic


class PairSource(Protocol):
    """Samples that are ranked together. Only `most_pairs`, which no entrant exceeds, costs no reading."""

    @property
    def most_pairs(self) -> int: ...
    @property
    def observed(self) -> Floats: ...
    @property
    def numbers(self) -> Ints: ...
    def pairs(self, members: Members) -> Pairs: ...
    def samples_covered(self, pairs: Pairs, sizes: Ints) -> Ints: ...
    def scores(self, pairs: Pairs) -> Scores: ...
    def own_values(self, entrants: Sequence[Entrant], metric: Statistic) -> list[float | None]: ...


def entrants_by_group(source: PairSource, version: Version, pairs: Pairs, sizes: Ints) -> list[Entrant]:
    """A version on its pairs within each group. `sizes` are the groups' numbers of pairs."""
    rows = slice(None) if len(pairs) == len(source.observed) else pairs.row
    moments = GroupedPairs(source.observed[rows], pairs.predicted, sizes).each_moments()
    digests = digests_by_group(source.numbers[rows], sizes)
    summaries = zip(moments, digests, source.samples_covered(pairs, sizes).tolist(), strict=True)
    return [Entrant(version, sums, digest, n_covered=n) for sums, digest, n in summaries]


def entrant_of(source: PairSource, version: Version, members: Members = ()) -> Entrant:
    pairs = source.pairs(members or version.members)
    (entrant,) = entrants_by_group(source, version, pairs, np.array([len(pairs)]))
    return entrant._replace(visible=members)


def with_pairs(entrant: Entrant, added: NumberedPairs, nearby: NumberedPairs | None = None) -> Entrant:
    """Sums merge, so the pairs that it had need not be read: only those `nearby`, which may be of the same samples."""
    moments = merged(entrant.moments, moments_of(added.observed, added.predicted))
    covered = added.number if added.axis is None else added.number[run_starts(added.number)]
    if nearby is not None and added.axis is not None:
        covered = covered[~find(covered, nearby.number)[0]]
    return Entrant(
        entrant.version,
        moments,
        digest_of(pair_numbers(added.number, added.axis), entrant.digest),
        n_covered=entrant.n_covered + len(covered),
        pinball=pinball_sums(added.observed, added.table, entrant.pinball or ()),
    )


def values_from_sums(entrants: Sequence[Entrant], metric: Statistic) -> list[float | None]:
    """Plain scores on their own pairs, which are not read."""
    stored = [each.statistics[metric.name] for each in entrants if each.statistics and metric.name in each.statistics]
    if len(stored) == len(entrants):
        return stored
    return GroupedPairs.summed([each.moments for each in entrants]).values(metric)


def covered_by(source: PairSource, entrants: Sequence[Members]) -> Mask:
    """The samples that all of these cover."""
    mask = np.zeros(len(source.observed), bool)
    for position, members in enumerate(entrants):
        rows = source.pairs(members).row
        kept = rows[mask[rows]] if position else rows
        mask[:] = False
        mask[kept] = True
    return mask


def newest_pairs(n_samples: int, oldest_first: Iterable[Pairs]) -> Pairs:
    """For each sample, the prediction of the newest version that has one."""
    predicted, owner, with_quantiles = np.empty(n_samples), np.zeros(n_samples, np.int32), {}
    for position, pairs in enumerate(oldest_first, 1):
        predicted[pairs.row], owner[pairs.row] = pairs.predicted, position
        if pairs.levels:
            with_quantiles[position] = pairs.row, pairs.table
    rows = np.flatnonzero(owner)
    return Pairs(rows, predicted[rows], overlaid(owner, with_quantiles)[rows])


def by_model(entrants: Iterable[Entrant]) -> dict[str, list[Entrant]]:
    models = defaultdict(list)
    for entrant in entrants:
        models[entrant.version.model].append(entrant)
    return models


def one_per_digest(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Of the versions that cover the same samples the newest, which hides the others in a join. Oldest first."""
    newest = {each.digest: each for each in sorted(entrants, key=lambda each: each.version) if each.n}
    return sorted(newest.values(), key=lambda each: each.version)


def joined(source: PairSource, of_one_model: Sequence[Entrant]) -> Entrant:
    (model,) = joined_by_model(entrant.version for entrant in of_one_model)
    visible = one_per_digest(of_one_model) or of_one_model[-1:]
    members = tuple(entrant.id for entrant in visible)
    if len(visible) == 1:
        return visible[0]._replace(version=model, visible=members)
    return entrant_of(source, model, members)
