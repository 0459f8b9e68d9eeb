"""Give the columns their roles: first the key, then the values."""

from collections.abc import Collection
from dataclasses import replace

from gof_tracker.common.options import Predicting, Purpose
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.roles.keys import find_key
from gof_tracker.reading.roles.pool import Pool
from gof_tracker.reading.roles.values import find_values
from gof_tracker.reading.table import Table


def assign_roles(table: Table, options: Predicting, purpose: Purpose, inputs: Collection[str]) -> Roles:
    """`inputs` are the columns that an equation reads."""
    pool = Pool(table, options, inputs)
    roles = find_key(pool, set(Guess))
    find_values(pool, roles, purpose)
    roles.spare = [*(name for name in pool.free if name not in pool.not_values), *table.unread]
    if options.get("ignore_observed"):
        roles.observed, roles.remark = [], []
    return roles


def without_guesses(table: Table, options: Predicting, roles: Roles, unwanted: set[Guess]) -> Roles:
    """The same values, and the key that is found without these guesses."""
    pool = Pool(table, options, ())
    pool.take(roles.observed + roles.predicted + roles.remark)
    key = find_key(pool, roles.guesses - unwanted)
    let_go = [name for name in roles.id + roles.site + roles.time if name in pool.free and name not in pool.not_values]
    return replace(
        key,
        observed=roles.observed,
        predicted=roles.predicted,
        remark=roles.remark,
        site_columns=roles.site_columns,
        not_observed=roles.not_observed,
        spare=roles.spare + let_go,
    )
