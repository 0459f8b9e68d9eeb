"""Several files as one delivery. Each is read by itself, with its own header, spellings and zone."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.settings import Axis
from gof_tracker.reading.cells.columns import joined, whole
from gof_tracker.reading.cells.times import Times
from gof_tracker.reading.cells.units import same_unit
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.names import KEY_ROLES, plain, role_of
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.table import Table, stacked
from gof_tracker.reading.values.quantiles import OnDemand, Quantiles

_ROLES = (*KEY_ROLES, "observed", "predicted")


@dataclass
class _Joined(Delivery):
    """Its table is for messages. Keys are read from the parts."""

    parts: list[Delivery] = field(default_factory=list)

    def in_words(self) -> str:
        return ", or ".join(list(dict.fromkeys(part.in_words() for part in self.parts))[:3])

    def without(self, guesses: set[Guess]) -> Delivery:
        if not guesses & self.roles.guesses:
            return self
        return joined_deliveries([part.without(guesses) for part in self.parts])

    def along(self, axis: Axis) -> Delivery:
        if axis == self.axis or axis not in self.roles.axes:
            return self
        return joined_deliveries([part.along(axis) for part in self.parts])

    @cached_property
    def ids(self) -> pa.Array | None:
        return whole(joined([_ids_or_row_labels(part) for part in self.parts])) if self.roles.id else None

    @cached_property
    def sites(self) -> pa.Array | None:
        return whole(joined([part.sites for part in self.parts])) if self.roles.site else None

    @cached_property
    def times(self) -> Times | None:
        return self._joined_times([part.times for part in self.parts], self.roles.time[0]) if self.roles.time else None

    @cached_property
    def leads(self) -> Floats | None:
        return np.concatenate([part.leads for part in self.parts]) if "lead" in self.roles.axes else None

    @cached_property
    def issued(self) -> Times | None:
        name = self.roles.axes.get("issued")
        return self._joined_times([part.issued for part in self.parts], name) if name else None

    @cached_property
    def repeats(self) -> Floats | None:
        return np.concatenate([part.repeats for part in self.parts]) if "repeat" in self.roles.axes else None

    def _joined_times(self, of_parts: list[Times | None], column: str) -> Times:
        each = [times for times in of_parts if times]
        micros = np.concatenate([times.micros for times in each])
        zoned = np.concatenate([times.zoned for times in each])
        return Times(micros, zoned, all(times.whole_days for times in each), self.table, column)

    @cached_property
    def attributes(self) -> pa.Array | None:
        return whole(pa.chunked_array([part.attributes for part in self.parts])) if self.roles.keep else None


def joined_deliveries(parts: list[Delivery]) -> Delivery:
    """The main part gives the columns their names."""
    main = next((part for part in parts if part.roles.id), parts[0])
    for part in parts:
        _require_alike(main, part)
    roles = replace(
        main.roles,
        spare=list(dict.fromkeys(name for part in parts for name in part.roles.spare)),
        guesses=set().union(*(part.roles.guesses for part in parts)),
        counts_from=None,
        axes={axis: name for axis, name in main.roles.axes.items() if all(axis in part.roles.axes for part in parts)},
    )
    with_unit = next((part for part in parts if part.unit), main)
    for part in parts:
        if part.unit and with_unit.unit and not same_unit(part.unit, with_unit.unit):
            raise GofError(f"{with_unit.name} is in {with_unit.unit!r}, and {part.name} in {part.unit!r}. Convert one.")
    predicted, quantiles = _predictions(main, parts)
    return _Joined(
        _table(parts, roles),
        roles,
        main.options,
        observed=None if main.observed is None else np.concatenate([part.observed for part in parts]),
        censored=None if main.censored is None else np.concatenate([part.censored for part in parts]),
        predicted=predicted,
        quantiles=quantiles,
        equation=main.equation,
        unit=with_unit.unit,
        unit_is_described=with_unit.unit_is_described,
        duplicates=main.duplicates,
        parts=parts,
    )


def _require_alike(main: Delivery, part: Delivery) -> None:
    """The same roles, and values of one quantity."""
    for role in _ROLES:
        ours, theirs = getattr(main.roles, role), getattr(part.roles, role)
        if role == "predicted" and main.names_models:
            continue
        if role in ("observed", "predicted"):
            takes_names_as_models = role == "predicted" and (len(ours) > 1 or main.options.get("wide"))
            meaning: Callable[[str], str] = str if takes_names_as_models else _quantity
            agree = set(map(meaning, ours)) == set(map(meaning, theirs))
        else:
            agree = bool(ours) == bool(theirs) or (role == "id" and part.roles.counts_from is not None)
        if not agree:
            raise _differing(role, main, ours, part, theirs)
    if main.names_models != part.names_models:
        raise _differing("model", main, main.roles.model, part, part.roles.model)
    if main.axis != part.axis:
        raise _differing(str(main.axis or part.axis), main, main.roles.axis_column, part, part.roles.axis_column)


def _differing(role: str, one: Delivery, ours: list[str], other: Delivery, theirs: list[str]) -> GofError:
    return GofError(
        f"The files differ in their {role} column: {one.name} has {listing(ours) or 'none'}, and {other.name}"
        f" has {listing(theirs) or 'none'}. Give them the same columns, or write them one at a time."
    )


def _quantity(name: str) -> str:
    """Without a note in brackets, or the number that the USGS gives a site's series."""
    return role_of(name) or plain(re.sub(r"^\d+_(?=\d{5})", "", name))


def _predictions(main: Delivery, parts: list[Delivery]) -> tuple[Mapping[str, Floats], Mapping[str, Quantiles]]:
    """A file's rows are empty for a model or a level that it lacks."""
    names = list(main.predicted)
    if main.names_models or len(names) > 1 or main.options.get("wide"):
        names = list(dict.fromkeys(name for part in [main, *parts] for name in part.predicted))

    def own(part: Delivery, name: str) -> str:
        """One prediction may have another name in each file."""
        is_the_only_one = len(names) == 1 == len(part.predicted) and not main.names_models
        return next(iter(part.predicted)) if is_the_only_one else name

    def stacked_values(each: list[Floats | None]) -> Floats:
        both = zip(parts, each, strict=True)
        return np.concatenate([np.full(len(part), np.nan) if values is None else values for part, values in both])

    def quantiles_of(name: str) -> Quantiles:
        each = [part.quantiles.get(own(part, name), {}) for part in parts]
        return {level: stacked_values([found.get(level) for found in each]) for level in sorted(set().union(*each))}

    with_levels = [name for name in names if any(own(part, name) in part.quantiles for part in parts)]
    points = OnDemand(names, lambda name: stacked_values([part.predicted.get(own(part, name)) for part in parts]))
    return points, OnDemand(with_levels, quantiles_of)


def _ids_or_row_labels(part: Delivery) -> pa.Array:
    """The first of the parts of a frame has an index that seems only to count its rows."""
    return pa.array(np.arange(len(part)) + (part.roles.counts_from or 0)) if part.ids is None else part.ids


def _table(parts: Sequence[Delivery], roles: Roles) -> Table:
    """The columns with a role, under one name, and those that all files have."""
    shared = set.intersection(*(set(part.table.columns) for part in parts))
    tables = []
    for part in parts:
        columns = {name: column for name, column in part.table.columns.items() if name in shared}
        for role in _ROLES:
            for ours, theirs in zip(getattr(roles, role), getattr(part.roles, role), strict=False):
                columns.setdefault(ours, part.table.columns[theirs])
        for axis, ours in roles.axes.items():
            columns.setdefault(ours, part.table.columns[part.roles.axes[axis]])
        tables.append(replace(part.table, columns=columns or dict(part.table.columns)))
    starts = accumulate(map(len, parts), initial=0)
    hashes = "".join(part.table.file_hash or "" for part in parts)
    return replace(
        stacked(tables),
        name=parts[0].name if len(parts) == 1 else f"{parts[0].name} and {counted(len(parts) - 1, 'more file')}",
        file_starts=dict(zip(starts, (part.name for part in parts), strict=False)),
        file_hash=parts[0].table.file_hash if len(parts) == 1 else hashlib.sha256(hashes.encode()).hexdigest(),
    )
