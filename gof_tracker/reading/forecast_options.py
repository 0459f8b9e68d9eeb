"""The options that describe a forecast: which go together, and one issue time for all rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting
from gof_tracker.reading.cells.columns import cell_text
from gof_tracker.reading.cells.time_spellings import holds_dates, holds_dates_in_digits
from gof_tracker.reading.roles.found import ISSUED
from gof_tracker.reading.table import Table

OF_FORECAST_COLUMNS = ("model_column", "quantile", "quantiles", "level")


def flag(option: str) -> str:
    return "quantiles=" if option == "quantiles" else f"--{option.replace('_', '-')}"


def check(options: Predicting, model_given: bool) -> None:
    given = [name for name in OF_FORECAST_COLUMNS if not _is_off(options.get(name))]
    if given and options.get("equation") is not None:
        raise GofError(f"--equation makes one prediction for each row, so it cannot go with {flag(given[0])}.")
    if "model_column" in given and model_given:
        raise GofError("--model-column names the models, so it cannot go with --model. Leave one out.")
    if "quantile" in given and (others := [name for name in given if name in ("quantiles", "level")]):
        raise GofError(f"--quantile gives each row's level, so it cannot go with {flag(others[0])}.")
    for name in ("lead", "repeat", "quantile", "model_column"):
        if not isinstance(options.get(name), str | None):
            plural = f" Give an array as {name}s=." if name in ("lead", "repeat") else ""
            raise GofError(f"{name}= is the name of one column.{plural}")


def _is_off(given: object) -> bool:
    return given is None or (isinstance(given, str) and given.lower() == "none")


def with_issue_time(table: Table, options: Predicting) -> tuple[Table, Predicting]:
    """Where --issued is a time and no column, it becomes one."""
    given = options.get("issued")
    if _is_off(given):
        return table, options
    text = cell_text(given.astype("M8[us]").item() if isinstance(given, np.datetime64) else given).strip()
    if text.casefold() in map(str.casefold, table.columns) or (not text[:1].isdigit() and not _is_time(text)):
        return table, options
    if not _is_time(text):
        raise GofError(f"--issued {text!r} is neither a column nor a time. Write a time like 2024-03-31 14:00.")
    return replace(table, columns=table.columns | {ISSUED: pa.repeat(text, len(table))}), options | {"issued": ISSUED}


def _is_time(text: str) -> bool:
    return holds_dates(pa.array([text])) or holds_dates_in_digits(pa.array([text]))
