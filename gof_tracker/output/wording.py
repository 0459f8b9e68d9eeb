"""The names and notes that several pages share, and the pictures too."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from gof_tracker.evaluation.statistics.table import find_statistic
from gof_tracker.results.rows import Rows

POOLED = (
    "The statistics are pooled over several sites. --across site takes the sites' median, and --by site lists each."
)


def unit_of(name: str, dataset_unit: str | None) -> str:
    statistic = find_statistic(name)
    return statistic.unit_in(dataset_unit) if statistic else ""


def spoken(metric: str) -> str:
    return "RMSE" if metric == "rmse" else metric


def heading(name: str, unit: str | None) -> str:
    """A statistic's name and unit. A percentage says so in its name, and a squared unit is hard to read."""
    shown = unit_of(name, unit)
    return f"{name} ({shown})" if shown and shown != "%" and "²" not in shown else name


def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def entrant_of(rows: Rows[Any]) -> str:
    """What each row is about, in a word."""
    return "model" if "n_versions" in rows.names else "version"


def scoring_notes(scorings: Iterable[str | None], pooled: bool = False) -> list[str]:
    """What a page ends with."""
    notes = [f"Scoring: {text}." for text in dict.fromkeys(scorings) if text]
    return [*notes, POOLED] if pooled else notes
