"""The columns that say which sample a row is about: its id, site and time."""

import numpy as np

from gof_tracker.reading.agencies import is_water_data
from gof_tracker.reading.cells.columns import all_match, glance, whole_numbers
from gof_tracker.reading.cells.time_spellings import holds_dates
from gof_tracker.reading.names import second_choices
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.roles.pool import Pool
from gof_tracker.reading.roles.time_columns import find_time


def find_key(pool: Pool, allowed: set[Guess]) -> Roles:
    roles = Roles(keep=pool.kept, id_was_named=bool(pool.named["id"]), site_was_named=bool(pool.named["site"]))
    if pool.table.is_xarray and Guess.COORDINATES in allowed:
        roles.guesses.add(Guess.COORDINATES)
    elif pool.table.is_xarray:
        pool.take(pool.table.index)
    _find_id(pool, roles, allowed)
    roles.site = pool.named_or_usual("site")
    levels = [name for name in pool.table.index if name in pool.free]
    dated = [name for name in levels if holds_dates(pool[name])]
    find_time(pool, roles, allowed, dated)
    roles.zone = pool.named_or_usual("zone") if roles.time else []
    others = [name for name in levels if name in pool.free and name not in dated]
    pool.take(levels)
    _use_index(pool, roles, others, beside_dates=bool(set(dated) - set(pool.named["time"] or [])))
    if not roles.site and pool.named["site"] is None and Guess.SITE in allowed:
        _guess_site(pool, roles)
    return roles


def _find_id(pool: Pool, roles: Roles, allowed: set[Guess]) -> None:
    is_unstable = pool.named["id"] is None and pool.usual("id") and is_water_data(list(pool.table.columns))
    if is_unstable and Guess.UNSTABLE_ID in allowed:
        pool.take(pool.usual("id"))
        roles.guesses.add(Guess.UNSTABLE_ID)
    roles.id = pool.named_or_usual("id")


def _guess_site(pool: Pool, roles: Roles) -> None:
    """A `location` that is a fraction is a position, and no place's name."""
    for name in second_choices("site", pool.open_to_guesses()):
        cells = glance(pool[name])
        if len(cells) and not (all_match(cells, r"-?\d*\.?\d+") and not all_match(cells, r"\d+")):
            roles.site = pool.take([name])
            roles.guesses.add(Guess.SITE)
            return


def _use_index(pool: Pool, roles: Roles, levels: list[str], beside_dates: bool) -> None:
    """An index that is not the time is the id or, beside dates, the site. A row number beside a real key is neither."""
    if beside_dates and len(levels) == 1 and not roles.site and pool.named["site"] is None:
        roles.site, levels = levels, []
    if roles.id or pool.named["id"] == []:
        return
    numbers = whole_numbers(pool[levels[0]]) if len(levels) == 1 else None
    if roles.time and numbers is not None:
        return
    if numbers is not None and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        roles.counts_from = int(numbers[0])
    elif levels:
        roles.id = levels
    elif pool.table.counts_rows and not roles.time:
        roles.counts_from = 0
