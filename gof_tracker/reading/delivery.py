"""The canonical form of any input."""

from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from gof_tracker.common.options import Predicting
from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.reading.cells.columns import whole
from gof_tracker.reading.cells.labels import read_attributes, read_ids, read_labels, site_names
from gof_tracker.reading.cells.times import Times, read_times
from gof_tracker.reading.roles.assign import without_guesses
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.table import Table


@dataclass
class Delivery:
    """One value per row of `table`, NaN where it is missing. Keys are read when a dataset needs them."""

    table: Table
    roles: Roles
    options: Predicting
    observed: Floats | None
    censored: Ints | None
    predicted: dict[str, Floats]  # by column
    equation: str | None = None
    unit: str | None = None
    unit_is_described: bool = False  # only comments or attributes give it
    duplicates: str | None = None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def name(self) -> str:
        return self.table.name

    def in_words(self) -> str:
        """Which column has which role."""
        return self.roles.in_words()

    def without(self, guesses: set[Guess]) -> "Delivery":
        if not guesses & self.roles.guesses:
            return self
        return replace(self, roles=without_guesses(self.table, self.options, self.roles, guesses))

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
    def attributes(self) -> pa.Array | None:
        return read_attributes(self.table, self.roles.keep) if self.roles.keep else None
