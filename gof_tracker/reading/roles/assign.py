"""Give the columns their roles: first the key, then what tells its predictions apart, then the values."""

from collections.abc import Collection
from dataclasses import replace

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting, Purpose
from gof_tracker.common.words import listing
from gof_tracker.reading.roles import forecasts
from gof_tracker.reading.roles.found import Guess, Roles
from gof_tracker.reading.roles.keys import find_key
from gof_tracker.reading.roles.pool import Pool
from gof_tracker.reading.roles.values import find_values
from gof_tracker.reading.table import Table


def assign_roles(
    table: Table, options: Predicting, purpose: Purpose, inputs: Collection[str], model_given: bool
) -> Roles:
    """`inputs` are the columns that an equation reads."""
    pool = Pool(table, options, inputs)
    roles, model = _find_rows(pool, purpose, model_given, barred=())
    used = [*roles.axes.values(), *roles.level, model if roles.key else None]
    if unused := [name for name in pool.last_resort if name in table.index and name not in used]:
        pool = Pool(table, options, inputs)  # these levels of an index are part of the key after all
        roles, model = _find_rows(pool, purpose, model_given, barred=unused)
    _find_values_and_model(pool, roles, purpose, model)
    unused = [name for name in pool.last_resort if name not in (*roles.beside_the_key, *roles.axes.values())]
    roles.spare = [*(name for name in [*pool.free, *unused] if name not in pool.not_values), *table.unread]
    if options.get("ignore_observed"):
        roles.observed, roles.remark = [], []
    return roles


def _find_rows(pool: Pool, purpose: Purpose, model_given: bool, barred: Collection[str]) -> tuple[Roles, str | None]:
    """The roles that say what a row is about, and the column that may turn out to name its model."""
    candidates = forecasts.set_aside(pool, barred)
    roles = find_key(pool, set(Guess))
    forecasts.find_axis(pool, roles, candidates, purpose)
    if pool.options.get("equation") or pool.options.get("site_columns"):
        return roles, None
    roles.model = pool.named["model_column"] or []
    forecasts.find_levels(pool, roles, candidates)
    seeks_model = purpose == "run" and not model_given and pool.named["model_column"] is None
    return roles, candidates.get("model") if seeks_model else None


def _find_values_and_model(pool: Pool, roles: Roles, purpose: Purpose, model: str | None) -> None:
    if model and pool.options.get("wide") and forecasts.is_plainly_long(pool, roles, model):
        roles.model = [model]
    find_values(pool, roles, purpose)
    forecasts.give_up_values(roles)
    if model and forecasts.names_models(pool, roles, model):
        roles.model = [model]
    if roles.model and len(roles.entries) > 1:
        raise GofError(
            f"{roles.model[0]!r} names the models, and so would the columns {listing(roles.entries)}."
            " Name one with --predicted."
        )


def without_guesses(table: Table, options: Predicting, roles: Roles, unwanted: set[Guess]) -> Roles:
    """The same values, and the key that is found without these guesses."""
    axes = {} if Guess.AXIS in unwanted & roles.guesses else roles.axes
    if roles.site_columns:  # the axis is its only guess
        return replace(roles, axes=axes, guesses=set())
    pool = Pool(table, options, ())
    pool.take([*roles.beside_the_key, *axes.values()])
    key = find_key(pool, roles.guesses - unwanted)
    if Guess.AXIS in roles.guesses:
        key.guess_axes(axes)
    else:
        key.axes = axes
    former = [*roles.id, *roles.site, *roles.time, *roles.axes.values()]
    return replace(
        key,
        observed=roles.observed,
        predicted=roles.predicted,
        remark=roles.remark,
        quantiles=roles.quantiles,
        model=roles.model,
        level=roles.level,
        output_type=roles.output_type,
        not_observed=roles.not_observed,
        spare=roles.spare + [name for name in former if name in pool.free and name not in pool.not_values],
    )
