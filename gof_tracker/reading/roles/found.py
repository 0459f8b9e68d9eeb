"""The columns that were found for each role."""

from dataclasses import dataclass, field
from enum import Enum, auto

from gof_tracker.common.words import listing

_MOST_SHOWN = 40  # columns with one role


class Guess(Enum):
    """What was inferred with neither an option nor a usual name to go by. It gives way to a dataset's own key."""

    SITE = auto()
    TIME = auto()
    CLOCK = auto()  # a clock time beside the date
    ZONE = auto()  # from words in the time's name
    UNSTABLE_ID = auto()  # the id changes with each download, so it is not the key
    COORDINATES = auto()  # those of an xarray object are its key


@dataclass
class Roles:
    id: list[str] = field(default_factory=list)
    site: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    zone: list[str] = field(default_factory=list)
    observed: list[str] = field(default_factory=list)
    predicted: list[str] = field(default_factory=list)
    remark: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    site_columns: list[str] = field(default_factory=list)  # each holds the values of one site
    spare: list[str] = field(default_factory=list)  # columns with no use
    id_was_named: bool = False
    site_was_named: bool = False
    counts_from: int | None = None  # the index only counts the rows, from 0 or 1
    stated_zone: str | None = None  # by the time's name
    rival_times: list[str] = field(default_factory=list)  # columns of dates, of which none is clearly the time
    not_observed: list[str] = field(default_factory=list)  # a `y` that is a coordinate
    guesses: set[Guess] = field(default_factory=set)

    @property
    def id_was_guessed(self) -> bool:
        """A column that was only recognised as the id may really name a place."""
        return bool(self.id) and not self.id_was_named

    def in_words(self) -> str:
        """Such as `'Date', 'Time' as the time and 'SSC' as observed`."""
        zone = f" in {self.stated_zone}" if self.stated_zone else ""
        taken = {
            "the id": self.id,
            "the site": [] if self.site_columns else self.site,
            f"the time{zone}": self.time,
            "the zone": self.zone,
            "sites": self.site_columns,
            "observed": [] if self.site_columns else self.observed,
            "the remark": self.remark,
            "predicted": [] if self.site_columns else self.predicted,
        }
        return "; ".join(f"{listing(names, most=_MOST_SHOWN)} as {role}" for role, names in taken.items() if names)
