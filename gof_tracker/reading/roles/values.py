"""The columns of observed and predicted values, and the remarks on them."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Purpose
from gof_tracker.common.words import listing
from gof_tracker.reading.agencies import is_water_data
from gof_tracker.reading.cells.columns import Column, all_match, any_match, glance, is_text
from gof_tracker.reading.cells.numbers import is_words, looks_numeric
from gof_tracker.reading.cells.time_parts import holds_part
from gof_tracker.reading.names import forecast_columns, forecast_role_of, plain, remarked_on, role_of, time_part_of
from gof_tracker.reading.roles.bounds import Bounds, attach, take_bounds
from gof_tracker.reading.roles.found import AXES, Roles
from gof_tracker.reading.roles.pool import Pool

_CODE = re.compile(r".*[_ ](cd|id|code)", re.IGNORECASE)
_SIGN_AMONG_CODES = r"^\W*([A-Za-z]{1,3}[:;, ]+)*([<>]=?|LESSTHAN|GREATERTHAN)([:;, ]+[A-Za-z]{1,3})*['\"\] ]*$"
_POSITIONS = ("lat", "latitude", "lon", "lng", "longitude")
_COUNTERS = ("", "record", "no", "nr", "row", "index", "step")
_PROPHET = {"yhat", "trend", "additive_terms"}  # the rest of its forecast are the terms of yhat
_CALENDAR = ("year", "month", "day", "hour", "minute", "second", "doy", "jday", "yday", "dayofyear")


def find_values(pool: Pool, roles: Roles, purpose: Purpose) -> None:
    options = pool.options
    if options.get("site_columns"):
        roles.site_columns = _all_numbers(pool, roles, "--site-columns")
        return
    roles.observed = _named_or_usual(pool, roles, "observed", purpose)
    if roles.is_long and pool.named["observed"] is None:
        roles.observed = roles.observed or pool.take(forecast_columns("observed", pool.free)[:1])
    if purpose != "samples" and not options.get("equation"):
        bounds = take_bounds(pool)
        roles.predicted = _points(pool, roles, bounds, purpose)
        attach(Bounds() if roles.level else bounds, pool, roles)
    elif roles.level:
        pool.take(_called(pool, "value"))  # a prediction
    if purpose != "run":
        roles.observed = roles.observed or _only_number(pool, roles, "observed", purpose)
    if len(roles.observed) > 1 or len(roles.site) > 1 or set(roles.observed) & set(roles.predicted):
        raise GofError("--observed and --site each name one column, and no column is also the prediction.")
    if roles.observed and pool.named["remark"] != []:
        remark = pool.named["remark"] or _remark(pool, roles)
        roles.remark = remark + pool.take(pool.usual("portal_qualifier"))


def _points(pool: Pool, roles: Roles, bounds: Bounds, purpose: Purpose) -> list[str]:
    """Empty where the predictions are only quantiles."""
    has_one_model = roles.model or roles.output_type or pool.table.columns.keys() >= _PROPHET
    if pool.options.get("wide") and not has_one_model:
        return _all_numbers(pool, roles, "--wide", may_be_none=bool(bounds.levels))
    found = _named_or_usual(pool, roles, "predicted", purpose)
    if not found and pool.named["predicted"] is None:
        if roles.is_long:
            found = pool.take(_called(pool, "value"))
        elif "" in bounds.levels or "" in bounds.intervals:
            found = pool.take(_called(pool, "mean") or _called(pool, "median"))
    if found:
        return found
    n_for_observed = 1 if purpose == "score" and not roles.observed else 0
    is_switched_off = pool.named["predicted"] == []
    if bounds.levels and (is_switched_off or len(_numbers_left(pool, roles, "predicted")) <= n_for_observed):
        return []
    return _only_number(pool, roles, "predicted", purpose)


def _called(pool: Pool, word: str) -> list[str]:
    return [name for name in pool.free if plain(name) == word and name not in pool.not_values][:1]


def _named_or_usual(pool: Pool, roles: Roles, role: str, purpose: Purpose) -> list[str]:
    if pool.named[role] is not None:
        return pool.named_or_usual(role)
    usual = [name for name in pool.usual(role) if not _is_text(pool, name, role)]
    if coordinates := [name for name in usual if _is_coordinate(pool, name)]:
        roles.not_observed = coordinates
    return _single(pool, [name for name in usual if name not in coordinates], role, purpose)


def _is_text(pool: Pool, name: str, role: str) -> bool:
    """`target` and `forecast` may name a thing. Text under `observed` itself is a fault, which reading reports."""
    return is_words(pool[name]) and (plain(name) != role or len(pool.usual(role)) > 1)


def _is_coordinate(pool: Pool, name: str) -> bool:
    """`y` beside `x`, unless `y_pred` shows that it is what a model predicts."""
    if plain(name) != "y":
        return False
    names = set(map(plain, pool.table.columns))
    return ("x" in names or (names >= {"m", "d"} and holds_part(pool[name], "year"))) and not names & {"ypred", "yhat"}


def _single(pool: Pool, candidates: list[str], role: str, purpose: Purpose) -> list[str]:
    can_take_all = role == "predicted" and purpose == "run"
    return pool.single(candidates, role, ", or take them all with --wide in place of --model" if can_take_all else "")


def _numbers_left(pool: Pool, roles: Roles, role: str) -> list[str]:
    return [
        name
        for name in pool.free
        if name not in pool.not_values
        and (role_of(name) in (None, role) or name in roles.not_observed)
        and looks_numeric(pool[name])
        and not _describes_the_row(pool, roles, name)
    ]


def _describes_the_row(pool: Pool, roles: Roles, name: str) -> bool:
    """Codes, positions, row numbers and spare parts of the time are numbers, but no values."""
    if _CODE.fullmatch(name) or plain(name) in _POSITIONS:
        return True
    if plain(name) in _CALENDAR and roles.time:
        return holds_part(pool[name], str(time_part_of(name)))
    if plain(name) in _COUNTERS and not name.startswith("(") and all_match(cells := glance(pool[name]), r"\d{1,18}"):
        return len(cells) > 1 and bool((np.diff(cells.cast(pa.int64()).to_numpy(zero_copy_only=False)) == 1).all())
    return False


def _without_coordinates(roles: Roles, names: list[str]) -> list[str]:
    return [name for name in names if plain(name) not in ("x", "y")] if roles.not_observed else names


def _only_number(pool: Pool, roles: Roles, role: str, purpose: Purpose) -> list[str]:
    # With nothing else to take, text under a usual name is a fault, which reading reports with its row.
    candidates = pool.usual("result") or _numbers_left(pool, roles, role) or pool.usual(role)[:1]
    candidates = candidates or _last_resort(pool, roles)
    # Beside x and y, `value` is the value. Any other name could as well be a feature, and `y` its target.
    value = [name for name in candidates if plain(name) == "value"]
    if value and (is_water_data(list(pool.table.columns)) or _without_coordinates(roles, candidates) == value):
        candidates = value
    if not candidates or pool.named[role] == [] or candidates == roles.not_observed:
        raise GofError(
            f"{pool.table.name} has no {role} values that can be recognised among its columns"
            f" {listing([*pool.table.columns, *pool.table.unread], most=20)}. Name the column with --{role}."
        )
    return _single(pool, candidates, role, purpose)


def _last_resort(pool: Pool, roles: Roles) -> list[str]:
    """In `date,lead`, lead is the metal."""
    taken = (*pool.not_values, *roles.predicted)
    return [name for name in pool.last_resort if plain(name) == "lead" and name not in taken and not roles.is_long]


def _all_numbers(pool: Pool, roles: Roles, option: str, may_be_none: bool = False) -> list[str]:
    taken = (pool.named["predicted"] or []) + [
        name
        for name in _without_coordinates(roles, _numbers_left(pool, roles, "predicted"))
        if not pool.is_excluded(name) and not (option == "--wide" and forecast_role_of(name) in AXES)
    ]
    if not taken and not may_be_none:
        raise GofError(f"{option} finds no numeric column left in {pool.table.name}. Check --exclude.")
    return pool.take(taken)


def _own_remark(pool: Pool, value: str) -> list[str]:
    own = [name for name in pool.free if plain(value) in remarked_on(name) and not looks_numeric(pool[name])]
    return pool.single([name for name in own if _holds_signs(pool[name])] or own[:1], "remark")


def _remark(pool: Pool, roles: Roles) -> list[str]:
    """The value's own remark column, else one just before it as EGRET has, else the only one."""
    (observed,), names = roles.observed, list(pool.table.columns)
    if own := _own_remark(pool, observed):
        return own
    remarks = [name for name in pool.free if role_of(name.rstrip("0123456789.")) == "remark"]
    if remarks:
        before = [name for name, following in pairwise(names) if following == observed and name in remarks]
        return pool.single(before or remarks, "remark")
    # Whatever its name, a column of < and > marks something as censored.
    plain_names = set(map(plain, names))
    unclaimed = [name for name in pool.free if not remarked_on(name) & plain_names]
    signs = [name for name in unclaimed if role_of(name) != "portal_qualifier" and _holds_signs(pool[name])]
    if signs and (pool.table.unread or _numbers_left(pool, roles, "observed")):
        raise GofError(
            f"{pool.table.name}: {listing(signs)} marks values with < or >. If it is about {observed!r},"
            " name it with --remark; if not, use --remark none."
        )
    return pool.single(signs, "remark")


def _holds_signs(column: Column) -> bool:
    return is_text(column) and any_match(column, _SIGN_AMONG_CODES)
