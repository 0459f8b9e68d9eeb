"""The columns of quantiles and intervals, and the predictions that they belong to."""

from dataclasses import dataclass, field

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import listing
from gof_tracker.evaluation.statistics.quantile_scores import interval_levels
from gof_tracker.reading.cells.forecast_numbers import level_in, number_in
from gof_tracker.reading.cells.numbers import is_words
from gof_tracker.reading.names import plain, role_of, without_brackets
from gof_tracker.reading.roles.bound_names import Interval, could_be_bound, named_intervals, named_levels
from gof_tracker.reading.roles.found import Roles
from gof_tracker.reading.roles.pool import Pool

NO_POINT = "predicted"  # the name of a prediction that has only quantiles


@dataclass
class Bounds:
    """By the name of the prediction that they belong to: "" where they name none."""

    levels: dict[str, dict[str, float]] = field(default_factory=dict)
    intervals: dict[str, Interval] = field(default_factory=dict)


def take_bounds(pool: Pool) -> Bounds:
    """No column that is found here is a prediction, unless --predicted names it."""
    given = _given_levels(pool)
    if pool.named["quantile"] == [] or not (given or any(map(could_be_bound, pool.free))):
        return Bounds({"": given} if given else {})
    free = [name for name in pool.free if name not in pool.not_values and not pool.is_excluded(name)]
    free = [name for name in free if not (could_be_bound(name) and is_words(pool[name]))]
    levels = named_levels(free + (pool.named["predicted"] or []))
    bounds = Bounds({owner: found for owner, found in levels.items() if found.keys() & free}, named_intervals(free))
    pool.take(name for found in bounds.levels.values() for name in found)
    pool.take(name for interval in bounds.intervals.values() for name in interval)
    for owner in list(bounds.levels):  # a mean goes before a median
        mean, median = (f"{owner}-mean", f"{owner}-median") if owner else ("mean", "median")
        if any(name.casefold() in (owner.casefold(), mean.casefold()) for name in pool.table.columns):
            pool.take([name for name in free if name.casefold() == median.casefold()])
    bounds = Bounds({"": given}) if given else bounds
    if (percent := _percent(pool)) is not None:
        for owner, ends in bounds.intervals.items():
            bounds.levels.setdefault(owner, {}).update(zip(ends, interval_levels(percent), strict=True))
    return bounds


def _given_levels(pool: Pool) -> dict[str, float]:
    found = {}
    for given, name in (pool.options.get("quantiles") or {}).items():
        if (level := level_in(str(given))) is None:
            raise GofError(f"quantiles: {given!r} is not a level. Give one from 0 to 1, such as 0.9 for 90%.")
        found[pool.table.find(name, "quantiles")] = level
    pool.take(found)
    return found


def attach(bounds: Bounds, pool: Pool, roles: Roles) -> None:
    """Give each prediction its bounds. Where there is no point, or --wide takes all, they need none."""
    takes_all = not roles.predicted or pool.options.get("wide")
    for owner, levels in bounds.levels.items():
        if entry := _point_of(owner, levels, roles):
            _add(roles, entry, levels, pool)
        elif owner and takes_all and owner not in pool.table.columns and not pool.is_excluded(owner):
            _add(roles, owner, levels, pool)
        elif not owner and not roles.predicted:
            _add(roles, NO_POINT, levels, pool)
        elif not owner and pool.options.get("quantiles"):
            raise GofError(f"quantiles= is for one prediction, and {listing(roles.predicted)} are several. Name one.")
        elif not owner:
            logger.info(f"Left out the quantiles {listing(levels)}, as they do not say which prediction's they are.")
    _account_for_intervals(bounds, pool, roles)


def _account_for_intervals(bounds: Bounds, pool: Pool, roles: Roles) -> None:
    """Those of other columns, such as Prophet's trend, go unmentioned."""
    if pool.options.get("level") is None:
        own = [
            name
            for owner, ends in bounds.intervals.items()
            for name in ends
            if _point_of(owner, {}, roles) or (pool.options.get("wide") and owner not in pool.table.columns)
        ]
        if own:
            logger.info(f"Left out the interval {listing(own)}. To keep it, give its level, such as --level 80.")
    elif not any(ends.lower in roles.bounds for ends in bounds.intervals.values()):
        raise GofError(
            f"--level is for an interval in columns such as 'lower' and 'upper', and {pool.table.name} has none"
            " for its prediction. Leave it out."
        )


def _point_of(owner: str, levels: dict[str, float], roles: Roles) -> str | None:
    if owner:
        names = [f"{owner}{suffix}".casefold() for suffix in ("", "-mean", "-median")]
        found = [name for name in roles.predicted if without_brackets(name).casefold() in names]
    else:
        found = [name for name in roles.predicted if role_of(name) or plain(name) in ("mean", "median")]
        found = roles.predicted if len(roles.predicted) == 1 else found
    found = found or [name for name in roles.predicted if name in levels]
    return found[0] if len(found) == 1 else None


def _add(roles: Roles, entry: str, levels: dict[str, float], pool: Pool) -> None:
    columns = roles.quantiles.setdefault(entry, {})
    for name, level in levels.items():
        if columns.setdefault(level, name) != name:
            raise GofError(
                f"{pool.table.name}: {columns[level]!r} and {name!r} are both the {level:g} quantile. Remove one."
            )


def _percent(pool: Pool) -> float | None:
    """--level, written as 80, 80% or 0.8."""
    if (given := pool.options.get("level")) is None:
        return None
    number = number_in(str(given).strip().removesuffix("%"))
    if number is None or not 0 < number < 100 or number == 1:
        raise GofError(f"--level {given!r} is not an interval's level. Give one between 0 and 100, such as 80.")
    return 100 * number if number < 1 else number
