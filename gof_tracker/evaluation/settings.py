"""A dataset's rules for pairing and ranking."""

from dataclasses import dataclass

MATCHES = ("exact", "nearest", "linear", "daily", "monthly")
BY_PERIOD = ("daily", "monthly")
CENSORINGS = ("exclude", "limit", "half")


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
