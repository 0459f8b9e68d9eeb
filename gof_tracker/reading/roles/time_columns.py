"""The columns that make the time: a date, whole or in parts, and perhaps a clock time beside it."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.reading.cells.columns import Column, all_match, any_match, glance, texts
from gof_tracker.reading.cells.time_parts import CLOCK_PARTS, clock_cells, holds_part, parts_by_name
from gof_tracker.reading.cells.time_spellings import (
    holds_clock_times,
    holds_dates,
    holds_written_clocks,
    is_all_midnight,
    is_typed_time,
)
from gof_tracker.reading.cells.zones import zone_in_brackets, zone_in_words
from gof_tracker.reading.names import hints_at_time, plain, role_of, second_choices, time_part_of
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.roles.pool import Pool

# When a forecast was made, or a record written, is not when its value holds.
_OTHER_DATE = re.compile(
    r"issue|cutoff|reference|forecastdate|origin|modified|updated|created|retrieved|export|lastchange|birth"
)
_OTHER_CLOCK = re.compile(
    r"sunrise|sunset|duration|elapsed|length|lead|horizon|step|end$|^end|max|peak|gust|tmin|ofmin"
)


def find_time(pool: Pool, roles: Roles, allowed: set[Guess], dated_index: list[str]) -> None:
    named = pool.named["time"]
    if named == []:
        pool.take(pool.usual("time") or _guessed_date(pool, Roles()))
        return
    usual = pool.usual("time")
    clocks = [name for name in usual if holds_clock_times(pool[name])]
    others = [name for name in usual if name not in clocks]
    date = named or _usual_date(pool, others) or _year_month_day(pool) or dated_index[:1]
    if not date and (Guess.TIME in allowed or usual):
        date = _guessed_date(pool, roles)
        if date and not usual:
            roles.guesses.add(Guess.TIME)
    pool.take(date)
    if not date:  # years alone, or something that reading will explain
        date = pool.single(others or [name for name in clocks if pool[name].null_count < len(pool.table)], "time")
    elif _lacks_clock(pool, date):
        date = date + _clock(pool, roles, date, clocks, may_guess=not named and Guess.CLOCK in allowed)
    roles.time = pool.take(date)
    pool.take([] if named else usual)
    if roles.time:
        _find_stated_zone(roles, allowed)


def _usual_date(pool: Pool, candidates: list[str]) -> list[str]:
    return pool.single([name for name in candidates if not _counts_steps(pool[name])], "time")


def _year_month_day(pool: Pool) -> list[str]:
    parts = {plain(name): name for name in pool.free}
    calendar = ("year", "month", "day")
    return [parts[part] for part in calendar] if parts.keys() >= set(calendar) and "hour" not in parts else []


def _guessed_date(pool: Pool, roles: Roles) -> list[str]:
    return _second_choice(pool) or _other_parts(pool) or _only_dates(pool, roles)


def _second_choice(pool: Pool) -> list[str]:
    return [name for name in second_choices("time", pool.open_to_guesses()) if _is_dates(pool, name)][:1]


def _other_parts(pool: Pool) -> list[str]:
    parts = _parts(pool)
    if "year" not in parts:
        return []
    if plain(parts["year"]) == "y" and [plain(parts.get(part, "")) for part in ("month", "day")] != ["m", "d"]:
        return []
    if "month" in parts and "day" in parts:
        return [parts["year"], parts["month"], parts["day"]]
    if not all_match(glance(pool[parts["year"]]), r"\d{4}(\.0*)?"):  # such as the years of a simulation
        return []
    if "day_of_year" in parts:
        return [parts["year"], parts["day_of_year"]]
    # A month is too coarse where the day is given in some other way.
    return [parts["year"], parts["month"]] if "month" in parts and not _columns_of_dates(pool) else []


def _only_dates(pool: Pool, roles: Roles) -> list[str]:
    found = _columns_of_dates(pool)
    roles.rival_times = found if len(found) > 1 else []
    return found if len(found) == 1 else []


def _columns_of_dates(pool: Pool) -> list[str]:
    unclaimed = [name for name in pool.open_to_guesses() if not role_of(name) and not _OTHER_DATE.search(plain(name))]
    return [name for name in unclaimed if _is_dates(pool, name)]


def _is_dates(pool: Pool, name: str) -> bool:
    return holds_dates(pool[name], in_digits_too=hints_at_time(name))


def _parts(pool: Pool) -> dict[str, str]:
    """The parts of a time whose name and content agree."""
    named = parts_by_name([*pool.open_to_guesses()])
    return {part: name for part, name in named.items() if holds_part(pool[name], part)}


def _lacks_clock(pool: Pool, date: list[str]) -> bool:
    if len(date) == 1:
        return is_all_midnight(pool[date[0]])
    return not pool.named["time"] and (len(date) == 3 or time_part_of(date[1]) == "day_of_year")


def _clock(pool: Pool, roles: Roles, date: list[str], usual: list[str], may_guess: bool) -> list[str]:
    """Of the columns with a usual name, a written clock time goes before a number. Failing both, any other."""
    if written := [name for name in usual if holds_written_clocks(pool[name])]:
        return written if len(written) == 1 else []
    guessed = (_hour_and_so_on(pool, date) or _only_clock(pool, date)) if may_guess else []
    if guessed and holds_written_clocks(pool[guessed[0]]):
        usual = [name for name in usual if not _counts_steps(pool[name])]
    usual = [name for name in usual if not _is_counter(pool, name, date)]
    if usual:
        return usual if len(usual) == 1 else []
    pool.take(guessed)
    if not any(_tells_a_time(pool[name]) for name in guessed):
        return []
    roles.guesses.add(Guess.CLOCK)
    return guessed


def _tells_a_time(column: Column) -> bool:
    """Daily files have a clock column too, which is all midnight."""
    return any_match(texts(pc.unique(column)), "[1-9]")


def _hour_and_so_on(pool: Pool, date: list[str]) -> list[str]:
    parts = _parts(pool)
    if "hour" not in parts or _may_be_a_value(pool, parts["hour"], date):
        return []
    found = [parts["hour"]]
    names = list(pool.table.columns)
    for part in CLOCK_PARTS[1:]:
        # `min` is a minute only where it follows the hour.
        if part not in parts or (plain(parts[part]) != part and names.index(parts[part]) != names.index(found[-1]) + 1):
            break
        found.append(parts[part])
    return found[:1] if holds_written_clocks(pool[found[0]]) else found


def _may_be_a_value(pool: Pool, hour: str, date: list[str]) -> bool:
    """`h` is also a height, and `hr` a heart rate."""
    if plain(hour) == "h":
        return len(date) == 1 and not holds_written_clocks(pool[hour])
    return plain(hour) == "hr" and not all_match(glance(pool[hour]), r"[01]?\d|2[0-4]|\d\d?:.*")


def _only_clock(pool: Pool, date: list[str]) -> list[str]:
    """A column of clock times that is named like one, or follows the date."""
    follower = dict(pairwise(pool.table.columns)).get(date[-1])
    found = [
        name
        for name in pool.open_to_guesses()
        if not role_of(name)
        and (hints_at_time(name) or name == follower)
        and not _OTHER_CLOCK.search(plain(name))
        and _holds_clocks(pool, name)
    ]
    # With one row a day, the date is key enough, and a row with no clock time would be lost.
    has_gaps = any(clock_cells(pool[name]).null_count for name in found)
    return found if len(found) == 1 and not (has_gaps and _dates_differ(pool, date)) else []


def _holds_clocks(pool: Pool, name: str) -> bool:
    in_digits = re.search("hhmm|zeit|heure|hora", name.casefold()) and holds_part(pool[name], "hour")
    return bool(in_digits) or holds_written_clocks(pool[name])


def _counts_steps(column: Column) -> bool:
    """Numbers that never fall, from 0 or 1."""
    if is_typed_time(column):
        return False
    cells = glance(column)
    if not all_match(cells, r"\d{1,6}(\.\d*)?"):
        return False
    steps = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return bool(steps[0] in (0, 1) and (np.diff(steps) >= 0).all())


def _is_counter(pool: Pool, name: str, date: list[str]) -> bool:
    """Hours would start again with each day. A counter goes on."""
    cells = glance(pool[name])
    if not all_match(cells, r"\d{1,6}"):
        return False
    steps = cells.cast(pa.int64()).to_numpy(zero_copy_only=False)
    counts = (np.diff(steps) == 1).all() and (steps[0] <= 1 or len(steps) > 2)
    return bool(counts and len(steps) > 1 and _dates_differ(pool, date))


def _dates_differ(pool: Pool, date: list[str]) -> bool:
    """Whether each of the first rows has another date than the row above it."""
    days = [glance(pool[name]).to_pylist() for name in date]
    rows = list(zip(*days, strict=False))
    return all(above != below for above, below in pairwise(rows))


def _find_stated_zone(roles: Roles, allowed: set[Guess]) -> None:
    roles.stated_zone = zone_in_brackets(roles.time[-1])
    if roles.stated_zone is None and Guess.ZONE in allowed:
        roles.stated_zone = next(filter(None, map(zone_in_words, roles.time)), None)
        if roles.stated_zone:
            roles.guesses.add(Guess.ZONE)
