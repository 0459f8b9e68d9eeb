"""A version, or a model's versions joined: its name, and its pairs as the ranking sees them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gof_tracker.common.words import label_of
from gof_tracker.evaluation.statistics.statistic import Moments, Statistics

# The ids of the versions whose pairs are meant, oldest first: one, or several to be joined.
Members = tuple[int, ...]
# Stands for the pairs that all of these entrants have.
SharedBy = tuple[Members, ...]


class Version(NamedTuple):
    """A lower id was recorded earlier. Without a name it is a model's versions joined, under the oldest one's id."""

    id: int
    model: str
    name: str | None
    recorded_at: int
    joined: Members = ()

    @property
    def label(self) -> str:
        return label_of(self.model, self.name)

    @property
    def members(self) -> Members:
        return self.joined or (self.id,)

    @property
    def n_versions(self) -> int | None:
        return len(self.joined) or None


def joined_by_model(versions: Iterable[Version]) -> list[Version]:
    models = defaultdict(list)
    for version in sorted(versions):
        models[version.model].append(version)
    return [each[0]._replace(name=None, joined=tuple(one.id for one in each)) for each in models.values()]


class LevelSum(NamedTuple):
    """The pinball loss at one level, summed over the `n` pairs that have it."""

    level: float
    n: int
    loss: float


PinballSums = tuple[LevelSum, ...]  # by ascending level


class Entrant(NamedTuple):
    """A version on its own pairs. Equal digests mean the same samples."""

    version: Version
    moments: Moments = Moments()
    digest: int = 0
    statistics: Statistics | None = None  # where a snapshot has them
    visible: Members = ()  # of versions that are joined, those that no newer one hides
    n_covered: int = 0  # samples; with an axis, fewer than its pairs
    pinball: PinballSums | None = None  # where a snapshot has them; empty without quantiles
    largest_errors: tuple[float, ...] = ()  # descending; a large version keeps a few, for when a typo is corrected

    @property
    def id(self) -> int:
        return self.version.id

    @property
    def n(self) -> int:
        return int(self.moments.n)

    @property
    def members(self) -> Members:
        return self.visible or self.version.members
