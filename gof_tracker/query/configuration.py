"""A dataset's settings, as `configure` shows them."""

from gof_tracker.common.clock import duration_text
from gof_tracker.results.records import Configuration
from gof_tracker.storage.state import State


def configuration(state: State, n_rescored: int = 0) -> Configuration:
    settings = state.settings
    return Configuration(
        dataset=state.name,
        revision=state.revision.number,
        match=settings.match or "exact",
        tolerance=None if settings.tolerance is None else duration_text(settings.tolerance),
        censored=settings.censored,
        min_coverage=state.revision.min_coverage,
        tz=settings.tz,
        unit=settings.unit,
        n_rescored=n_rescored,
    )
