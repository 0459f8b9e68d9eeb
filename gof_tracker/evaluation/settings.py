"""A dataset's rules for pairing and ranking."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MATCHES = ("exact", "nearest", "linear", "daily", "monthly")
BY_PERIOD = ("daily", "monthly")
CENSORINGS = ("exclude", "limit", "half")

# What tells a version's predictions for one sample apart. Each is named as its option.
Axis = Literal["lead", "issued", "repeat"]


class LeadRule(NamedTuple):
    """How a pair gets its lead. That of an issue time is the `days` that pass, or counts `dates` or `months`."""

    axis: Axis | None
    counted_in: str = "days"
    tz: str | None = None


@dataclass(frozen=True)
class Settings:
    match: str | None = None  # exact, until one is chosen
    tolerance: int | None = None  # microseconds
    censored: str = "exclude"
    min_coverage: float | None = None
    tz: str | None = None
    unit: str | None = None

    @property
    def exact(self) -> bool:
        return self.match in (None, "exact")
