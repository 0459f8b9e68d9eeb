"""The columns that tell a sample's predictions apart: lead, issue time or repeat; model; quantile level."""

from collections.abc import Collection

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Purpose
from gof_tracker.reading.cells.columns import Column, all_match, distinct, glance
from gof_tracker.reading.cells.forecast_numbers import number_in
from gof_tracker.reading.cells.grouping import row_groups
from gof_tracker.reading.cells.numbers import looks_numeric
from gof_tracker.reading.cells.time_spellings import holds_dates
from gof_tracker.reading.names import forecast_columns, plain, role_of
from gof_tracker.reading.roles.found import AXES, Guess, Roles
from gof_tracker.reading.roles.pool import Pool
from gof_tracker.reading.rows.hubs import type_column

_FIRST_ROWS = 10_000
_DURATION = r"(?i)-?\d+ ?(d|days?|h|hours?|min|w|wk|weeks?|months?)\b.*|\d+:\d\d:\d\d"


def set_aside(pool: Pool, barred: Collection[str]) -> dict[str, str]:
    """The likeliest column for each role. None whose name and content fit is then a key or, by a guess, a value."""
    found: dict[str, str] = {}
    for role in (*AXES, "quantile", "model"):
        for name in forecast_columns(role, pool.free):
            if name not in barred and name not in pool.kept and _fits(role, name, pool[name]):
                pool.last_resort += pool.take([name])
                if name not in pool.inputs and not (role in AXES and name in pool.filters):
                    found.setdefault(role, name)
    return found


def _fits(role: str, name: str, column: Column) -> bool:
    """`lead` is also a metal, `horizon` a layer of soil, and `model` a column of predictions."""
    cells = glance(column)
    if role == "issued":
        return holds_dates(cells, in_digits_too=True)
    if role == "model":
        return len(cells) > 0 and (plain(name) != "model" or not looks_numeric(cells))
    if role == "repeat" and len(cells) and cells[0].as_py().lower().startswith("rep"):
        return True
    if role == "lead" and all_match(cells, _DURATION):  # a lead all the same, which reading refuses
        return True
    numbers = [number for cell in cells.to_pylist() if (number := number_in(cell)) is not None]
    are_steps = role == "quantile" or all((4 * number).is_integer() for number in numbers)
    return bool(numbers) and are_steps


def find_axis(pool: Pool, roles: Roles, candidates: dict[str, str], purpose: Purpose) -> None:
    named = {axis: names for axis in AXES if (names := pool.named[axis])}
    if "repeat" in named and len(named) > 1:
        raise GofError("--repeat cannot go with --lead or --issued: one of them tells predictions apart. Give one.")
    if named:
        roles.axes = {axis: names[0] for axis, names in named.items()}
        return
    found = {axis: candidates[axis] for axis in AXES if axis in candidates and pool.named[axis] is None}
    # --duplicates says what repeated samples are, and repeated predictions where they are no forecasts.
    if pool.options.get("duplicates") is not None:
        found = {} if purpose == "samples" else {axis: name for axis, name in found.items() if axis != "repeat"}
    if "repeat" in found and _is_attribute(pool, roles, found["repeat"]):
        del found["repeat"]
    roles.guess_axes(found)


def find_levels(pool: Pool, roles: Roles, candidates: dict[str, str]) -> None:
    """The column of a file with one row for each level."""
    if output_type := type_column(pool.table, pool.options):
        roles.output_type = pool.take([output_type])
        usual = [name for name in pool.table.columns if plain(name) in ("outputtypeid", "quantile")]
        roles.level = pool.take(pool.named["quantile"] or usual[:1])
    elif pool.named["quantile"] is not None:
        roles.level = pool.named["quantile"]
    elif name := candidates.get("quantile"):
        is_one_chosen = name in pool.filters and len(distinct(pool[name])[0]) == 1
        roles.level = [] if is_one_chosen or _is_attribute(pool, roles, name) else [name]
    if roles.is_long:
        pool.take(name for name in forecast_columns("target", pool.free) if not looks_numeric(glance(pool[name])))


def names_models(pool: Pool, roles: Roles, column: str) -> bool:
    """Whether the column, which has a model's usual name, says whose the one prediction of each row is."""
    if len(roles.entries) != 1:
        return False
    asks_for_columns = pool.options.get("wide") or pool.named["predicted"]
    is_a_model = asks_for_columns and not _is_anonymous(roles.entries[0])
    return not (is_a_model and _is_attribute(pool, roles, column))


def is_plainly_long(pool: Pool, roles: Roles, column: str) -> bool:
    """Models share keys and one column of predictions, so --wide is not to take other numbers for more models."""
    has_one_prediction = len(list(filter(_is_anonymous, pool.free))) == 1 and not pool.named["predicted"]
    return has_one_prediction and len(distinct(pool[column])[0]) > 1 and _keys_repeat(pool, roles)


def _is_anonymous(name: str) -> bool:
    return role_of(name) == "predicted" or plain(name) in ("value", "mean")


def _is_attribute(pool: Pool, roles: Roles, name: str) -> bool:
    """It varies, and there are no rows with one key for it to tell apart: a car's model, or a flow's quantile."""
    return not _keys_repeat(pool, roles) and len(distinct(pool[name])[0]) > 1


def _keys_repeat(pool: Pool, roles: Roles) -> bool:
    def repeats_within(n_rows: int) -> bool:
        return row_groups([pool[column][:n_rows] for column in key], n_rows)[1] < n_rows

    key, n_rows = [*roles.key, *roles.axes.values()], len(pool.table)
    return bool(roles.key) and (repeats_within(min(n_rows, _FIRST_ROWS)) or repeats_within(n_rows))


def give_up_values(roles: Roles) -> None:
    """A column that had to be taken for the values is no lead."""
    if Guess.AXIS in roles.guesses:
        values = roles.observed + roles.predicted
        roles.guess_axes({axis: name for axis, name in roles.axes.items() if name not in values})
