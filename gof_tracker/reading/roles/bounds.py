"""The columns of quantiles and intervals, and the predictions that they belong to."""

from collections.abc import Iterable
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


class _Points:
    """The columns of point predictions, to be found by the name that a bound gives for its owner."""

    def __init__(self, names: list[str]) -> None:
        self._names = set(names)
        self._by_owner: dict[str, list[str]] = {}
        for name in names:
            bare = without_brackets(name).casefold()
            for owner in {bare, bare.removesuffix("-mean"), bare.removesuffix("-median")}:
                self._by_owner.setdefault(owner, []).append(name)
        usual = [name for name in names if role_of(name) or plain(name) in ("mean", "median")]
        self._by_owner[""] = names if len(names) == 1 else usual

    def of(self, owner: str, bounds: Iterable[str] = ()) -> str | None:
        """Failing that, the one of the `bounds` that is the prediction too."""
        found = self._by_owner.get(owner.casefold()) or list(self._names.intersection(bounds))
        return found[0] if len(found) == 1 else None


def take_bounds(pool: Pool) -> Bounds:
    """No column that is found here is a prediction, unless --predicted names it."""
    given = _given_levels(pool)
    if pool.named["quantile"] == [] or not (given or any(map(could_be_bound, pool.free))):
        return Bounds({"": given} if given else {})
    named = _take_named_bounds(pool)
    bounds = Bounds({"": given}) if given else named
    if (percent := _percent(pool)) is not None:
        for owner, ends in bounds.intervals.items():
            bounds.levels.setdefault(owner, {}).update(zip(ends, interval_levels(percent), strict=True))
    return bounds


def _take_named_bounds(pool: Pool) -> Bounds:
    names = [name for name in pool.free if name not in pool.not_values and not pool.is_excluded(name)]
    names = [name for name in names if not (could_be_bound(name) and is_words(pool[name]))]
    free, bounds = set(names), Bounds(intervals=named_intervals(names))
    for owner, levels in named_levels(names + (pool.named["predicted"] or [])).items():
        if free.isdisjoint(levels):
            continue
        bounds.levels[owner] = levels
        pool.take(levels)
        mean, median = (f"{owner}-mean", f"{owner}-median") if owner else ("mean", "median")
        if pool.table.spellings_of(owner) or pool.table.spellings_of(mean):  # a mean goes before a median
            pool.take(free.intersection(pool.table.spellings_of(median)))
    pool.take(name for interval in bounds.intervals.values() for name in interval)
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
    points = _Points(roles.predicted)
    for owner, levels in bounds.levels.items():
        if entry := points.of(owner, levels):
            _add(roles, entry, levels, pool)
        elif owner and takes_all and owner not in pool.table.columns and not pool.is_excluded(owner):
            _add(roles, owner, levels, pool)
        elif not owner and not roles.predicted:
            _add(roles, NO_POINT, levels, pool)
        elif not owner and pool.options.get("quantiles"):
            raise GofError(f"quantiles= is for one prediction, and {listing(roles.predicted)} are several. Name one.")
        elif not owner:
            logger.info(f"Left out the quantiles {listing(levels)}, as they do not say which prediction's they are.")
    if pool.options.get("level") is None:
        _note_unused_intervals(bounds, pool, points)
    elif set(roles.bounds).isdisjoint(ends.lower for ends in bounds.intervals.values()):
        raise GofError(
            f"--level is for an interval in columns such as 'lower' and 'upper', and {pool.table.name} has none"
            " for its prediction. Leave it out."
        )


def _note_unused_intervals(bounds: Bounds, pool: Pool, points: _Points) -> None:
    """Those of other columns, such as Prophet's trend, go unmentioned."""
    unused: list[str] = []
    for owner, ends in bounds.intervals.items():
        if points.of(owner) or (pool.options.get("wide") and owner not in pool.table.columns):
            unused += ends
    if unused:
        logger.info(f"Left out the interval {listing(unused)}. To keep it, give its level, such as --level 80.")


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
