"""The columns that were found for each role."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from gof_tracker.common.words import listing
from gof_tracker.evaluation.settings import Axis

AXES: tuple[Axis, ...] = ("lead", "issued", "repeat")  # the preferred one first
ISSUED = "(issued)"  # the column that holds one issue time for all rows

AXIS_NOUNS = {"lead": "lead", "issued": "issue time", "repeat": "repeat"}
_MOST_SHOWN = 40  # columns with one role


class Guess(StrEnum):
    """What was inferred with neither an option nor a usual name to go by. It gives way to a dataset's own key."""

    SITE = auto()
    TIME = auto()
    CLOCK = auto()  # a clock time beside the date
    ZONE = auto()  # from words in the time's name
    UNSTABLE_ID = auto()  # the id changes with each download, so it is not the key
    COORDINATES = auto()  # those of an xarray object are its key
    AXIS = auto()  # a lead, issue time or repeat that only its name shows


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
    axes: dict[Axis, str] = field(default_factory=dict)  # in the order of AXES; the first counts
    quantiles: dict[str, dict[float, str]] = field(default_factory=dict)  # each prediction's column for each level
    model: list[str] = field(default_factory=list)
    level: list[str] = field(default_factory=list)
    output_type: list[str] = field(default_factory=list)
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

    @property
    def axis(self) -> Axis | None:
        return next(iter(self.axes), None)

    @property
    def axis_column(self) -> list[str]:
        return list(self.axes.values())[:1]

    @property
    def key(self) -> list[str]:
        """Empty where rows pair by position."""
        return self.id or (self.site + self.time if self.time else [])

    @property
    def long_columns(self) -> list[str]:
        """Those that give a long file several rows for one key."""
        return self.model + self.output_type + self.level

    @property
    def is_long(self) -> bool:
        return bool(self.long_columns)

    @property
    def entries(self) -> list[str]:
        """The names of the predictions, with or without a column of points."""
        return list(dict.fromkeys([*self.predicted, *self.quantiles]))

    @property
    def bounds(self) -> list[str]:
        return [name for levels in self.quantiles.values() for _, name in sorted(levels.items())]

    @property
    def beside_the_key(self) -> list[str]:
        """The values, and the columns that say what they are."""
        return self.observed + self.predicted + self.bounds + self.remark + self.long_columns

    @property
    def columns(self) -> list[str]:
        """Those whose cells are read."""
        about_rows = [*self.id, *self.site, *self.time, *self.keep, *self.axes.values()]
        return about_rows + self.beside_the_key + self.site_columns

    def guess_axes(self, found: dict[Axis, str]) -> None:
        """Without a key, each row is a sample of its own. An issue time is no use without the time."""
        self.axes = {axis: name for axis, name in found.items() if (self.time if axis == "issued" else self.key)}
        self.guesses = self.guesses | {Guess.AXIS} if self.axes else self.guesses - {Guess.AXIS}

    def in_words(self) -> str:
        """Such as `'Date', 'Time' as the time and 'SSC' as observed`."""
        zone = f" in {self.stated_zone}" if self.stated_zone else ""
        has_column = self.axis_column != [ISSUED]
        axis = {f"the {AXIS_NOUNS[self.axis]}": self.axis_column} if self.axis and has_column else {}
        taken = {
            "the id": self.id,
            "the site": [] if self.site_columns else self.site,
            f"the time{zone}": self.time,
            "the zone": self.zone,
            **axis,
            "the model": self.model,
            "the output type": self.output_type,
            "the quantile level": self.level if self.entries else [],
            "sites": self.site_columns,
            "observed": [] if self.site_columns else self.observed,
            "the remark": self.remark,
            "predicted": [] if self.site_columns else self.predicted,
            "quantiles": self.bounds,
        }
        return "; ".join(f"{listing(names, most=_MOST_SHOWN)} as {role}" for role, names in taken.items() if names)
