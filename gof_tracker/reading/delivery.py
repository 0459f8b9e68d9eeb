"""The canonical form of any input."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa

from gof_tracker.common.options import Predicting
from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.evaluation.settings import Axis
from gof_tracker.reading.cells.columns import whole
from gof_tracker.reading.cells.forecast_numbers import read_leads, read_repeats
from gof_tracker.reading.cells.labels import read_attributes, read_ids, read_labels, site_names
from gof_tracker.reading.cells.times import Times, read_times
from gof_tracker.reading.cells.zones import zone_in_brackets
from gof_tracker.reading.roles.assign import without_guesses
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.table import Table
from gof_tracker.reading.values.quantiles import Quantiles


@dataclass
class Delivery:
    """One value per row of `table`, NaN where it is missing. Keys are read when a dataset needs them."""

    table: Table
    roles: Roles
    options: Predicting
    observed: Floats | None
    censored: Ints | None
    predicted: Mapping[str, Floats]  # the points by column or model; the 0.5 quantile where none is given
    equation: str | None = None
    unit: str | None = None
    unit_is_described: bool = False  # only comments or attributes give it
    duplicates: str | None = None
    quantiles: Mapping[str, Quantiles] = field(default_factory=dict)  # for those of `predicted` that have some

    def __len__(self) -> int:
        return len(self.table)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def axis(self) -> Axis | None:
        return self.roles.axis

    @property
    def names_models(self) -> bool:
        """Whether the names of `predicted` come from a model column."""
        return bool(self.roles.model)

    def in_words(self) -> str:
        """Which column has which role."""
        return self.roles.in_words()

    def without(self, guesses: set[Guess]) -> "Delivery":
        if not guesses & self.roles.guesses:
            return self
        return replace(self, roles=without_guesses(self.table, self.options, self.roles, guesses))

    def along(self, axis: Axis) -> "Delivery":
        """With this axis in place of the preferred one, where the input has both."""
        if axis == self.axis or axis not in self.roles.axes:
            return self
        return replace(self, roles=replace(self.roles, axes={axis: self.roles.axes[axis]}))

    @cached_property
    def ids(self) -> pa.Array | None:
        return read_ids(self.table, self.roles.id) if self.roles.id else None

    @cached_property
    def sites(self) -> pa.Array | None:
        return whole(site_names(read_labels(self.table, self.roles.site[0]))) if self.roles.site else None

    @cached_property
    def times(self) -> Times | None:
        if not self.roles.time:
            return None
        zone = next(iter(self.roles.zone), None)
        return read_times(self.table, self.roles.time, zone, self.options.get("day_first"), self.roles.stated_zone)

    @cached_property
    def leads(self) -> Floats | None:
        return read_leads(self.table, name) if (name := self.roles.axes.get("lead")) else None

    @cached_property
    def issued(self) -> Times | None:
        """In the zone that the file gives for its times, unless it has its own."""
        if not (name := self.roles.axes.get("issued")):
            return None
        own_zone = zone_in_brackets(name)
        zone = None if own_zone else next(iter(self.roles.zone), None)
        day_first = self.options.get("day_first")
        return read_times(self.table, [name], zone, day_first, own_zone or self.roles.stated_zone, "--issued")

    @cached_property
    def repeats(self) -> Floats | None:
        return read_repeats(self.table, name) if (name := self.roles.axes.get("repeat")) else None

    @cached_property
    def attributes(self) -> pa.Array | None:
        return read_attributes(self.table, self.roles.keep) if self.roles.keep else None
