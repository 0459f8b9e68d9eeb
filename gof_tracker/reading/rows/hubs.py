"""The files of forecast hubs: each row has a type of output, and a file may hold several targets."""

import re
import shlex

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import Predicting, Purpose
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Mask
from gof_tracker.reading.cells.columns import MISSING, all_match, distinct, first, glance, rows_where
from gof_tracker.reading.cells.numbers import looks_numeric
from gof_tracker.reading.names import forecast_role_of, plain
from gof_tracker.reading.options import named_by
from gof_tracker.reading.rows.where import chosen_by
from gof_tracker.reading.table import NoRows, Table

_SCORED = ("mean", "point", "median", "quantile")
_OBSERVED = (*_SCORED, "sample", *MISSING)
_AHEAD = re.compile(r"^-?\d+ \w+ ahead ")  # older hubs put the lead in the target's name


def type_column(table: Table, options: Predicting) -> str | None:
    """None where this is no hub's file, or the user has chosen its sample paths as the predictions."""
    names = {plain(name): name for name in table.columns}
    if (options.get("quantile") or "").lower() == "none":
        return None
    if (name := names.get("outputtype")) and names.keys() & {"outputtypeid", "oraclevalue"}:
        is_chosen = name in chosen_by(table, options.get("where"))
        return None if is_chosen and distinct(table.columns[name])[0] == ["sample"] else name
    if names.keys() >= {"type", "quantile", "value"}:
        return names["type"] if all_match(glance(table.columns[names["type"]]), "(?i)point|quantile") else None
    return None


def rows_of_type(table: Table, column: str, *types: str) -> Mask:
    return rows_where(table.columns[column], lambda text: text.lower() in types)


def scored_rows(table: Table, options: Predicting, purpose: Purpose) -> Table:
    """The oracle's value is the observed one for sample paths too, but not for a pmf or a cdf."""
    if (column := type_column(table, options)) is None:
        if "oraclevalue" in map(plain, table.columns):
            require_one_target(table, options)
        return table
    wanted = rows_of_type(table, column, *(_OBSERVED if purpose == "samples" else _SCORED))
    if wanted.all():
        require_one_target(table, options)
        return table
    types = listing(distinct(table.columns[column].filter(~wanted))[0])
    if not wanted.any():
        raise NoRows(f"{table.name} has only the output types {types}. Give mean, median or quantile rows.")
    require_one_target(table, options, example_row=first(wanted))
    logger.info(
        f"Left out {counted(int((~wanted).sum()), 'row')} of {table.name} with the output type {types}:"
        " only means, medians and quantiles are scored."
    )
    return table.filtered(wanted)


def require_one_target(table: Table, options: Predicting, example_row: int = 0) -> None:
    """Unless the user has chosen several, or made the target a part of the key."""
    keys = named_by(options, "id", "site")
    chosen = chosen_by(table, options.get("where"))
    for name, column in table.columns.items():
        if forecast_role_of(name) != "target" or name in chosen or name.casefold() in keys:
            continue
        if looks_numeric(glance(column)):  # observed values
            continue
        present, which = distinct(column)
        kinds = {text: _AHEAD.sub("", text) for text in present if text.lower() not in MISSING}
        if len(targets := dict.fromkeys(kinds.values())) > 1:
            example = kinds.get(present[which[example_row]], next(iter(targets)))
            choices = [f"--where {shlex.quote(f'{name}={text}')}" for text in kinds if kinds[text] == example]
            raise GofError(
                f"{table.name} mixes targets: {name} is {listing(targets)}. Keep one with {' '.join(choices)}."
            )
