"""The facts that a ranking leaves: who won or why nobody did, and each version's place."""

from typing import Literal, NamedTuple

from gof_tracker.evaluation.ranking.entrant import SharedBy, Version
from gof_tracker.evaluation.statistics.statistic import Statistics

# Why nobody can win: the entrants lie apart, on different samples; or an unranked model is better than they look.
Obstacle = Literal["apart", "model"]


class Verdict(NamedTuple):
    shared_by: SharedBy = ()  # the basis
    n_dropped: int = 0
    winner: int | None = None
    obstacle: Obstacle | None = None
    contested: bool = False  # some model has no ranked version, but enough pairs with its versions joined


class Overlap(NamedTuple):
    """An unranked entrant beside the basis, and beside the winner on the samples that both cover."""

    n_in_basis: int
    variation: float  # the share of the basis's sum of squares that it covers
    n_shared: int
    own_score: float | None
    winner_score: float | None
    beats_winner: bool


class Place(NamedTuple):
    """A version in a ranking. Its statistics are on the basis or, without a sort key, unranked on its own pairs."""

    version: Version
    sort_key: float | None
    n_own: int
    statistics: Statistics
    n_covered: int  # the samples of its own pairs
    overlap: Overlap | None = None  # where it is unranked, has a score, and there is a winner

    @property
    def beats_winner(self) -> bool:
        return self.overlap is not None and self.overlap.beats_winner
