"""Which column is which: named by an option, recognised by its name, or the only one left."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.errors import GofError
from gof_tracker.notices import log
from gof_tracker.options import Predicting, assignments, several
from gof_tracker.reading.cells.numbers import looks_numeric
from gof_tracker.reading.cells.times import holds_clock_times, holds_dates, is_all_midnight
from gof_tracker.reading.laboratory import holds_signs
from gof_tracker.reading.names import is_remark_of, plain, role_of
from gof_tracker.reading.table import Column, Table, texts
from gof_tracker.words import listing

Purpose = Literal["samples", "run", "score"]
_CALENDAR = ("year", "month", "day")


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
    spare: list[str] = field(default_factory=list)  # columns with no use
    id_was_named: bool = False
    site_was_named: bool = False
    counts_from: int | None = None  # the index only counts the rows, from 0 or 1

    @property
    def id_was_guessed(self) -> bool:
        """A column that was only recognised as the id may really name a place."""
        return bool(self.id) and not self.id_was_named


def assign_roles(table: Table, options: Predicting, purpose: Purpose, inputs: list[str]) -> Roles:
    """`inputs` are the columns that an equation reads."""
    return _Casting(table, options, inputs).cast(purpose)


class _Casting:
    def __init__(self, table: Table, options: Predicting, inputs: list[str]) -> None:
        self.table, self.options = table, options
        self.named = {role: self._named(role) for role in ("id", "site", "time", "observed", "predicted", "remark")}
        self.roles = Roles(keep=self._named("keep") or [])
        self.roles.id_was_named, self.roles.site_was_named = bool(self.named["id"]), bool(self.named["site"])
        self.free = dict.fromkeys(table.columns)
        for names in self.named.values():
            self._take(names or [])
        filters = [table.find(name, "--where") for name, _ in assignments(options.get("where"), "--where")]
        self.not_values = {*self.roles.keep, *filters, *inputs, *table.index}
        self.not_values.update(name for name, _ in assignments(options.get("set"), "--set"))

    def cast(self, purpose: Purpose) -> Roles:
        roles, self.purpose = self.roles, purpose
        roles.id, roles.site, roles.time = self._one("id"), self._one("site"), self._time()
        roles.zone = self._one("zone") if roles.time else []
        self._use_index()
        roles.observed = self._one("observed")
        if purpose != "samples" and not self.options.get("equation"):
            roles.predicted = self._wide() if self.options.get("wide") else self._one("predicted")
            roles.predicted = roles.predicted or self._only_number("predicted")
        if purpose != "run":
            roles.observed = roles.observed or self._only_number("observed")
        if len(roles.observed) > 1 or len(roles.site) > 1 or set(roles.observed) & set(roles.predicted):
            raise GofError("--observed and --site each name one column, and no column is also the prediction.")
        if roles.observed:
            roles.remark = self._remark(roles.observed[0])
        roles.spare = [name for name in self.free if name not in self.not_values]
        if self.options.get("ignore_observed"):
            roles.observed = []
        return roles

    def _named(self, option: str) -> list[str] | None:
        """None where the option is not given, and an empty list where it is `none`."""
        given: list[Any] = several(self.options.get(option))
        if [str(name).lower() for name in given] == ["none"]:
            return []
        return list(dict.fromkeys(self.table.find(str(name), f"--{option}") for name in given)) or None

    def _take(self, names: list[str]) -> list[str]:
        for name in names:
            self.free.pop(name, None)
        return names

    def _usual(self, role: str) -> list[str]:
        return [name for name in self.free if role_of(name) == role]

    def _one(self, role: str) -> list[str]:
        named = self.named.get(role)
        if named == []:  # switched off: the column is not to be taken for a value either
            self._take(self._usual(role))
        return self._single(self._usual(role), role) if named is None else named

    def _single(self, candidates: list[str], role: str) -> list[str]:
        if len(candidates) > 1:
            remedy = "Remove one" if role == "zone" else f"Name one with --{role}"
            more = ", or take them all with --wide" if role == "predicted" and self.purpose == "run" else ""
            raise GofError(f"{self.table.name}: {listing(candidates)} could each be the {role} column. {remedy}{more}.")
        return self._take(candidates)

    def _time(self) -> list[str]:
        if self.named["time"] == []:
            return self._one("time")
        usual = self._usual("time")
        clocks = [name for name in usual if holds_clock_times(self.table.columns[name])]
        days = self.named["time"] or [name for name in usual if name not in clocks]
        if len(days) == 1 and len(clocks) == 1 and is_all_midnight(self.table.columns[days[0]]):
            return self._take(days + clocks)
        if self.named["time"]:
            return self.named["time"]
        parts = {plain(name): name for name in self.free}
        if not usual and parts.keys() >= set(_CALENDAR) and "hour" not in parts:
            return self._take([parts[part] for part in _CALENDAR])
        self._take(clocks)
        return self._single(
            days or [name for name in clocks if self.table.columns[name].null_count < len(self.table)], "time"
        )

    def _use_index(self) -> None:
        """An index is the time if it holds dates, else the id. A row number beside a real key is neither."""
        roles = self.roles
        levels = self._take([name for name in self.table.index if name in self.free])
        dated = [name for name in levels if holds_dates(self.table.columns[name])]
        others = [name for name in levels if name not in dated]
        if not roles.time and self.named["time"] is None:
            roles.time = dated[:1]
        if dated and len(others) == 1 and not roles.site and self.named["site"] is None:
            roles.site, others = others, []
        if roles.id or self.named["id"] == []:
            return
        numbers = _whole_numbers(self.table.columns[others[0]]) if len(others) == 1 else None
        if roles.time and numbers is not None:
            return
        if numbers is not None and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            roles.counts_from = int(numbers[0])
        elif others:
            roles.id = others
        elif self.table.counts_rows and not roles.time:
            roles.counts_from = 0

    def _numbers_left(self, role: str) -> list[str]:
        return [
            name
            for name in self.free
            if name not in self.not_values
            and role_of(name) in (None, role)
            and not name.endswith("_cd")
            and looks_numeric(self.table.columns[name])
        ]

    def _only_number(self, role: str) -> list[str]:
        candidates = self._usual("result") or self._numbers_left(role)
        if not candidates or self.named[role] == []:
            raise GofError(
                f"{self.table.name} has no {role} values that can be recognised among its columns"
                f" {listing(self.table.columns, most=20)}. Name the column with --{role}."
            )
        taken = self._single(candidates, role)
        log.info(f"Took {listing(taken)}, the only column of values, as {role}.")
        return taken

    def _wide(self) -> list[str]:
        patterns = [pattern.casefold() for pattern in several(self.options.get("exclude"))]
        taken = (self.named["predicted"] or []) + [
            name
            for name in self._numbers_left("predicted")
            if not any(fnmatchcase(name.casefold(), pattern) for pattern in patterns)
        ]
        if not taken:
            raise GofError(f"--wide finds no numeric column left in {self.table.name}. Check --exclude.")
        log.info(f"Took {listing(taken, most=200)} as models. Leave a column out with --exclude.")
        return self._take(taken)

    def _remark(self, observed: str) -> list[str]:
        """The value's own remark column, else one just before it as EGRET has, else the only one."""
        if self.named["remark"] is not None:
            return self.named["remark"]
        columns, names = self.table.columns, list(self.table.columns)
        if own := [name for name in self.free if is_remark_of(name, observed) and not looks_numeric(columns[name])]:
            return self._single([name for name in own if holds_signs(columns[name])] or own[:1], "remark")
        remarks = [name for name in self.free if role_of(name.rstrip("0123456789.")) == "remark"]
        before = [name for name in remarks if names.index(name) + 1 == names.index(observed)]
        if remarks:
            return self._single(before if before and len(remarks) > 1 else remarks, "remark")
        # Whatever its name, a column of < and > marks something as censored.
        signs = [name for name in self.free if holds_signs(columns[name])]
        signs = [name for name in signs if not any(is_remark_of(name, other) for other in names)]
        if signs and self._numbers_left("observed"):
            raise GofError(
                f"{self.table.name}: {listing(signs)} marks values with < or >. If it is about {observed!r},"
                " name it with --remark; if not, use --remark none."
            )
        return self._single(signs, "remark")


def _whole_numbers(column: Column) -> Any:
    if column.null_count or not len(column):
        return None
    text = None if pa.types.is_integer(column.type) else texts(column)
    if (
        text is not None
        and not pc.all(pc.match_substring_regex(text, r"^(0|[1-9]\d{0,17})$"), skip_nulls=False).as_py()
    ):
        return None
    return (column if text is None else text.cast(pa.int64())).to_numpy(zero_copy_only=False)
