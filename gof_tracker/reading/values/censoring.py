"""Observed values, and what a laboratory says beside them: that one is censored, and at which limit."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import BELOW, Floats, Ints, Mask
from gof_tracker.reading.agencies import NON_DETECT, sign_of
from gof_tracker.reading.cells.columns import Column, distinct, is_text, rows_where
from gof_tracker.reading.cells.numbers import Numbers, declared_missing, looks_numeric
from gof_tracker.reading.names import second_choices, usual_columns
from gof_tracker.reading.table import Table


def limit_columns(table: Table, value_columns: Collection[str]) -> list[str]:
    found = usual_columns("limit", table.columns) + second_choices("limit", list(table.columns))
    return [name for name in found if name not in value_columns]


def read_observed(numbers: Numbers, name: str, remarks: list[str], limits: list[str]) -> tuple[Floats, Ints]:
    """The values, with the limit in place of a censored one, and the signs."""
    table = numbers.table
    in_words = np.zeros(len(table), bool)
    if limits and is_text(table.columns[name]):
        in_words = _non_detects_in_words(table.columns[name], declared_missing(numbers.options))
        numbers = replace(numbers, table=table.emptied([name], in_words))
    values, signs = numbers.with_censoring(name)
    if signs is None and not remarks and not limits:
        return values, np.broadcast_to(np.int64(0), len(values))  # takes no memory
    censored = np.zeros(len(values), np.int64) if signs is None else signs
    censored[in_words] = BELOW
    for remark in remarks:
        said, which = distinct(table.columns[remark])
        censored = np.where(censored == 0, np.array([sign_of(text, remark) for text in said])[which], censored)
    for limit in limits:
        # Some laboratories write 0 for a non-detect.
        lacking = (censored != 0) & (np.isnan(values) | (values == 0))
        if lacking.any() and looks_numeric(table.columns[limit]):
            stated = replace(numbers, table=table.emptied([limit], ~lacking)).plain(limit)
            values = np.where(np.isnan(stated), values, stated)
    if unknown := int(np.isnan(values[censored != 0]).sum()):
        logger.info(f"Left out {counted(unknown, 'censored result')} of {table.name} with no limit.")
    return values, censored


def _non_detects_in_words(column: Column, missing: list[str]) -> Mask:
    return rows_where(column, lambda cell: re.fullmatch(NON_DETECT, cell.lower()) and cell.lower() not in missing)
