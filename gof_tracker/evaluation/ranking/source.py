"""What the ranker asks about the pairs, and how a model's versions are joined."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from gof_tracker.evaluation.ranking.entrant import Entrant, Members, SharedBy, Version, joined_by_model
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Scores
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic


class Source(Protocol):
    """Samples that are ranked together. `shared_by` picks the pairs that all of some entrants have."""

    @property
    def most_pairs(self) -> int:
        """No entrant has more. This alone costs no reading."""

    def entrant(self, version: Version, members: Members) -> Entrant:
        """On all the pairs of these members."""

    def own_values(self, entrants: Sequence[Entrant], metric: Statistic) -> list[float | None]: ...

    def size(self, shared_by: SharedBy) -> int: ...

    def digest(self, shared_by: SharedBy) -> int: ...

    def variation(self, part: SharedBy, whole: SharedBy) -> float:
        """The part's share of the whole's sum of squares about its mean."""

    def moments_on(self, shared_by: SharedBy, members: Members) -> Moments: ...

    def scores_on(self, shared_by: SharedBy, members: Members) -> Scores: ...


def values_from_sums(entrants: Sequence[Entrant], metric: Statistic) -> list[float | None]:
    """Plain scores on their own pairs, which are not read."""
    stored = [each.statistics[metric.name] for each in entrants if each.statistics and metric.name in each.statistics]
    if len(stored) == len(entrants):
        return stored
    return GroupedPairs.summed([each.moments for each in entrants]).values(metric)


def by_model(entrants: Iterable[Entrant]) -> dict[str, list[Entrant]]:
    models = defaultdict(list)
    for entrant in entrants:
        models[entrant.version.model].append(entrant)
    return models


def one_per_digest(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Of the versions that cover the same samples the newest, which hides the others in a join. Oldest first."""
    newest = {each.digest: each for each in sorted(entrants, key=lambda each: each.version) if each.n}
    return sorted(newest.values(), key=lambda each: each.version)


def joined(source: Source, of_one_model: Sequence[Entrant]) -> Entrant:
    (model,) = joined_by_model(entrant.version for entrant in of_one_model)
    visible = one_per_digest(of_one_model) or of_one_model[-1:]
    members = tuple(entrant.id for entrant in visible)
    entrant = visible[0] if len(visible) == 1 else source.entrant(model, members)
    return entrant._replace(version=model, visible=members)
