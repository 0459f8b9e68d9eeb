"""A table with a column for each site, turned into one with a row for each site and time."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.cells.units import unit_in
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.names import bracketed, plain, remarked_on, without_brackets
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.table import Table
from gof_tracker.reading.values.censoring import read_observed
from gof_tracker.reading.values.stated_unit import unit_of

_SITE, _VALUE = "(site)", "(value)"


def read_site_columns(table: Table, roles: Roles, options: Predicting, purpose: Purpose) -> Delivery:
    _require_only_a_time(table, roles)
    names = roles.site_columns
    limits.at_most(
        len(table) * len(names), limits.ROWS, f"The number of values in {table.name}", "Deliver it in parts."
    )
    numbers = Numbers(table, options, names)
    censored = None
    if purpose == "samples":
        remarks = _remarks(roles)
        read = [read_observed(numbers, name, remarks.get(name, []), []) for name in names]
        values, censored = map(np.concatenate, zip(*read, strict=True))
    else:
        values = np.concatenate([numbers.plain(name) for name in names])
    rows = np.tile(np.arange(len(table)), len(names))
    sites = pa.array(map(_site_name, names)).take(np.repeat(np.arange(len(names)), len(table)))
    long = table.only([*roles.time, *roles.zone, *roles.keep, *roles.axes.values()]).take(rows)
    long = replace(long.with_columns({_SITE: sites, _VALUE: pa.array(values)}), index=())
    unit, is_described = unit_of(table, names, np.ones(len(table), bool), None)
    # The time is all that these rows have to pair by, so it is no guess to give up.
    roles = replace(roles, site=[_SITE], site_was_named=True, guesses=roles.guesses & {Guess.AXIS})
    if purpose == "samples":
        delivery = Delivery(long, replace(roles, observed=[_VALUE]), options, values, censored, {})
    else:
        delivery = Delivery(long, replace(roles, predicted=[_VALUE]), options, None, None, {_VALUE: values})
    return replace(delivery, unit=unit, unit_is_described=is_described)


def _require_only_a_time(table: Table, roles: Roles) -> None:
    if not roles.time:
        raise GofError(f"--site-columns pairs by site and time, and {table.name} has no time. Name it with --time.")
    for role, names in (("site", roles.site), ("id", roles.id)):
        if names:
            raise GofError(
                f"--site-columns pairs by site and time, and {table.name} has the {role} {names[0]!r}."
                f" Leave that out with --{role} none."
            )


def _remarks(roles: Roles) -> dict[str, list[str]]:
    """Each site's own remark columns, such as 202_cd for 202."""
    sites = {plain(name): name for name in roles.site_columns}
    found: dict[str, list[str]] = {}
    for remark in roles.spare:
        for value in remarked_on(remark) & sites.keys():
            found.setdefault(sites[value], []).append(remark)
    return found


def _site_name(column: str) -> str:
    return without_brackets(column) if unit_in(bracketed(column)) else column
