"""Track regression models in SQL, and name the one with the lowest RMSE."""

from gof_tracker.common.errors import GofError
from gof_tracker.results.records import (
    Best,
    Comparison,
    Criterion,
    OverallStanding,
    Pair,
    Recorded,
    Score,
    Snapshot,
    Standing,
    VersionDetail,
)
from gof_tracker.results.rows import Rows
from gof_tracker.tracker import Tracker, score

__all__ = [
    "Best",
    "Comparison",
    "Criterion",
    "GofError",
    "OverallStanding",
    "Pair",
    "Recorded",
    "Rows",
    "Score",
    "Snapshot",
    "Standing",
    "Tracker",
    "VersionDetail",
    "score",
]
