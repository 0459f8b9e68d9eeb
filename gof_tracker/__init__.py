"""Track regression models in SQL, and name the one with the lowest RMSE."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
_HOMES = {"GofError": "common.errors", "Rows": "results.rows", "Tracker": "tracker", "score": "tracker"}

if not TYPE_CHECKING:  # or a type checker would take any name

    def __getattr__(name: str) -> Any:
        """On first use, so that the command can set up its process before the imports."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'results.records')}"), name)


def __dir__() -> list[str]:
    return __all__
