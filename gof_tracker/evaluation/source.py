"""Where the ranking gets its pairs, and how a model's versions are joined."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs
from gof_tracker.evaluation.entrant import Entrant, Members
from gof_tracker.evaluation.moments import digest_of, moments_of


class PairSource(Protocol):
    """Samples that are ranked together. Only `n_scorable` costs no reading."""

    @property
    def n_scorable(self) -> int: ...
    @property
    def observed(self) -> Floats: ...
    @property
    def numbers(self) -> Ints: ...
    def pairs(self, members: Members) -> Pairs: ...


def entrant_of(source: PairSource, id: int, model: str, members: Members) -> Entrant:
    pairs = source.pairs(members)
    rows = slice(None) if len(pairs) == len(source.observed) else pairs.row
    moments = moments_of(source.observed[rows], pairs.predicted)
    return Entrant(id, model, moments, digest_of(source.numbers[rows]), joined=members)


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
    predicted, paired = np.empty(n_samples), np.zeros(n_samples, bool)
    for pairs in oldest_first:
        predicted[pairs.row], paired[pairs.row] = pairs.predicted, True
    return Pairs(np.flatnonzero(paired), predicted[paired])


def by_model(versions: Iterable[Entrant]) -> dict[str, list[Entrant]]:
    models = defaultdict(list)
    for version in versions:
        models[version.model].append(version)
    return models


def one_per_digest(versions: Iterable[Entrant]) -> list[Entrant]:
    """Of the versions that cover the same samples the newest, which hides the others in a join. Oldest first."""
    newest = {each.digest: each for each in sorted(versions, key=lambda each: each.id) if each.moments.n}
    return sorted(newest.values(), key=lambda each: each.id)


def joined(source: PairSource, versions: Sequence[Entrant]) -> Entrant:
    """A model's versions as one entrant, under the id of the oldest."""
    oldest, visible = min(version.id for version in versions), one_per_digest(versions) or versions[-1:]
    members = tuple(version.id for version in visible)
    if len(visible) == 1:
        return visible[0]._replace(id=oldest, joined=members)
    return entrant_of(source, oldest, versions[0].model, members)


def per_model(source: PairSource, versions: Iterable[Entrant]) -> list[Entrant]:
    return [joined(source, of_one_model) for of_one_model in by_model(versions).values()]
