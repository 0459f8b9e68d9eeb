"""Several files as one delivery. Each is read by itself, with its own header, spellings and zone."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.reading.cells.columns import joined, whole
from gof_tracker.reading.cells.times import Times
from gof_tracker.reading.cells.units import same_unit
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.names import plain, role_of
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.table import Table, stacked

_ROLES = ("id", "site", "time", "observed", "predicted")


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

    @cached_property
    def ids(self) -> pa.Array | None:
        return whole(joined([_ids_or_row_labels(part) for part in self.parts])) if self.roles.id else None

    @cached_property
    def sites(self) -> pa.Array | None:
        return whole(joined([part.sites for part in self.parts])) if self.roles.site else None

    @cached_property
    def times(self) -> Times | None:
        each = [part.times for part in self.parts if part.times]
        if not each:
            return None
        micros, zoned = (
            np.concatenate([times.micros for times in each]),
            np.concatenate([times.zoned for times in each]),
        )
        return Times(micros, zoned, all(times.whole_days for times in each), self.table, self.roles.time[0])

    @cached_property
    def attributes(self) -> pa.Array | None:
        return whole(pa.chunked_array([part.attributes for part in self.parts])) if self.roles.keep else None


def joined_deliveries(parts: list[Delivery]) -> Delivery:
    lead = next((part for part in parts if part.roles.id), parts[0])
    for part in parts:
        _require_alike(lead, part)
    roles = replace(
        lead.roles,
        spare=list(dict.fromkeys(name for part in parts for name in part.roles.spare)),
        guesses=set().union(*(part.roles.guesses for part in parts)),
        counts_from=None,
    )
    with_unit = next((part for part in parts if part.unit), lead)
    for part in parts:
        if part.unit and with_unit.unit and not same_unit(part.unit, with_unit.unit):
            raise GofError(f"{with_unit.name} is in {with_unit.unit!r}, and {part.name} in {part.unit!r}. Convert one.")
    predicted = {name: [_predictions(part, name) for part in parts] for name in lead.predicted}
    return _Joined(
        _table(parts, roles),
        roles,
        lead.options,
        observed=None if lead.observed is None else np.concatenate([part.observed for part in parts]),
        censored=None if lead.censored is None else np.concatenate([part.censored for part in parts]),
        predicted={name: np.concatenate(values) for name, values in predicted.items()},
        equation=lead.equation,
        unit=with_unit.unit,
        unit_is_described=with_unit.unit_is_described,
        duplicates=lead.duplicates,
        parts=parts,
    )


def _require_alike(lead: Delivery, part: Delivery) -> None:
    """The same roles, and values of one quantity."""
    for role in _ROLES:
        ours, theirs = getattr(lead.roles, role), getattr(part.roles, role)
        if role in ("observed", "predicted"):
            takes_names_as_models = role == "predicted" and (len(ours) > 1 or lead.options.get("wide"))
            meaning: Callable[[str], str] = str if takes_names_as_models else _quantity
            agree = set(map(meaning, ours)) == set(map(meaning, theirs))
        else:
            agree = bool(ours) == bool(theirs) or (role == "id" and part.roles.counts_from is not None)
        if not agree:
            raise GofError(
                f"The files differ in their {role} column: {lead.name} has {listing(ours) or 'none'}, and {part.name}"
                f" has {listing(theirs) or 'none'}. Give them the same columns, or write them one at a time."
            )


def _quantity(name: str) -> str:
    """Without a note in brackets, or the number that the USGS gives a site's series."""
    return role_of(name) or plain(re.sub(r"^\d+_(?=\d{5})", "", name))


def _predictions(part: Delivery, name: str) -> Floats:
    return part.predicted[name] if name in part.predicted else next(iter(part.predicted.values()))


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
        tables.append(replace(part.table, columns=columns or dict(part.table.columns)))
    starts = accumulate(map(len, parts), initial=0)
    hashes = "".join(part.table.file_hash or "" for part in parts)
    return replace(
        stacked(tables),
        name=parts[0].name if len(parts) == 1 else f"{parts[0].name} and {counted(len(parts) - 1, 'more file')}",
        file_starts=dict(zip(starts, (part.name for part in parts), strict=False)),
        file_hash=parts[0].table.file_hash if len(parts) == 1 else hashlib.sha256(hashes.encode()).hexdigest(),
    )
