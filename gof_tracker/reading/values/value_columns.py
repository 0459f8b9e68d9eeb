"""The usual table: a column of observed values, and one for each prediction or quantile."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.options import Predicting
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.roles.found import Roles
from gof_tracker.reading.rows.laboratory import require_one_kind
from gof_tracker.reading.table import Table
from gof_tracker.reading.values.censoring import limit_columns, read_observed
from gof_tracker.reading.values.equation import Equation
from gof_tracker.reading.values.equation_inputs import input_values
from gof_tracker.reading.values.quantiles import first_given
from gof_tracker.reading.values.stated_unit import unit_of


def read_values(
    table: Table, roles: Roles, options: Predicting, inputs: dict[str, str], equation: Equation | None
) -> Delivery:
    values = roles.observed + roles.predicted + roles.bounds
    if values:
        require_one_kind(table, values[0], options)
    numbers = Numbers(table, options, [*values, *inputs.values()])
    observed = censored = None
    if roles.observed:
        observed, censored = read_observed(numbers, roles.observed[0], roles.remark, limit_columns(table, values))
    predicted = {name: numbers.plain(name) for name in roles.predicted}
    quantiles = {
        entry: {level: numbers.plain(name) for level, name in sorted(columns.items())}
        for entry, columns in roles.quantiles.items()
    }
    for entry, levels in quantiles.items():
        predicted[entry] = first_given(len(table), predicted.get(entry), levels.get(0.5))
    text = equation.text if equation else None
    delivery = Delivery(table, roles, options, observed, censored, predicted, text, quantiles=quantiles)
    if equation:
        predicted["equation"] = equation.evaluate(input_values(equation, inputs, numbers, delivery), len(table))
    if not values:  # an equation's inputs have units of their own
        return delivery
    used = ~np.isnan(next(iter(predicted.values())) if observed is None else observed)
    unit, is_described = unit_of(table, values, used, censored)
    return replace(delivery, unit=unit, unit_is_described=is_described)
