"""Seeded properties of the number, date and equation parsers."""

import math
from datetime import datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker import GofError, score
from gof_tracker.common.clock import micros
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.cells.times import read_times
from gof_tracker.reading.table import Table
from gof_tracker.reading.values.equation import Equation
from tests.helpers import refused


def table_of(cells):
    return Table("a.csv", {"x": pa.array(cells, pa.string())})


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=3), min_size=1, max_size=5),
    st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","), ("'", ".")]),
    st.integers(1, 3),
)
def test_a_number_is_read_right_or_refused(numbers, marks, places):
    cells = [f"{number:,.{places}f}".translate(dict(zip(map(ord, ",."), marks, strict=True))) for number in numbers]
    expected = [float(f"{number:.{places}f}") for number in numbers]
    assert Numbers(table_of(cells), {"decimal": marks[1], "missing": "none"}).plain("x").tolist() == expected
    try:
        assert Numbers(table_of(cells), {"missing": "none"}).plain("x").tolist() == expected
    except GofError as error:
        assert "--decimal" in str(error)
        assert places == 3


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_no_digit_is_lost(number):
    assert Numbers(table_of([repr(number)]), {"missing": "none"}).plain("x")[0] == number


DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y%m%d"]
CLOCKS = [" %H:%M:%S", "T%H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.000", " %H:%M:%S%z", " %H:%M:%S UTC"]
MOMENTS = st.datetimes(datetime(1970, 1, 1), datetime(2030, 1, 1)).map(lambda moment: moment.replace(microsecond=0))


@given(st.lists(MOMENTS, min_size=1, max_size=4), st.sampled_from(DATES), st.sampled_from(CLOCKS), st.integers(-24, 24))
def test_a_time_is_read_right_or_refused(moments, date, clock, half_hours):
    if "%z" in clock:
        moments = [moment.replace(tzinfo=timezone(timedelta(minutes=30 * half_hours))) for moment in moments]
    table, expected = (table_of([moment.strftime(date + clock) for moment in moments]), list(map(micros, moments)))
    told = read_times(table, ["x"], None, date.startswith("%d"))
    assert told.micros.tolist() == expected
    assert told.zoned.all() == clock.endswith(("%z", "UTC"))
    either_way = all(moment.day <= 12 for moment in moments) and any(moment.day != moment.month for moment in moments)
    if either_way and date in ("%d/%m/%Y", "%m/%d/%Y"):
        with refused("--day-first"):
            read_times(table, ["x"], None, None)
    else:
        assert read_times(table, ["x"], None, None).micros.tolist() == expected


@given(st.text("0123456789-/.:,T Z+eE<janPM", min_size=1, max_size=22))
def test_no_cell_crashes_a_parser(cell):
    for parse in (
        lambda table: Numbers(table, {}).with_censoring("x")[0],
        lambda table: read_times(table, ["x"], None, None).micros,
    ):
        try:
            assert len(parse(table_of([cell]))) == 1
        except GofError as error:
            assert "row 0" in str(error)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "2.0", "0.5", "1e1"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "/"]), inner),
        st.builds("({})**2.0".format, inner),
        st.builds("{}({})".format, st.sampled_from(["log10", "ln", "exp", "sqrt", "abs", "sin", "cos", "-"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
    ),
    max_leaves=8,
)


@given(EXPRESSIONS)
def test_an_equation_is_python_arithmetic(text):
    (found,) = Equation(text).evaluate({"a": np.array([1.5]), "b": np.array([-3.0])}, 1)
    try:
        expected = eval(text, vars(math) | {"a": 1.5, "b": -3.0, "ln": math.log})
    except (ValueError, ZeroDivisionError, OverflowError):
        assert not np.isinf(found)
    else:
        assert found == pytest.approx(
            expected if math.isfinite(expected) else math.nan, rel=1e-6, abs=1e-9, nan_ok=True
        )


@pytest.mark.parametrize(
    "text",
    [
        "open('f')",
        "a.b",
        "a[0]",
        "lambda: 1",
        "a if a else 1",
        "a < 1",
        "log(a)",
        "min(a)",
        "1 +",
        "`a",
        "a # b",
        "",
        "True",
        "1j",
        "(" * 900 + "1" + ")" * 900,
        "9" * 400,
        "-" * 1900 + "1",
        "1+" * 1500 + "1",
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused(text):
    with refused("equation"):
        Equation(text)


def test_a_row_without_a_finite_value_has_no_prediction():
    values = np.array([10.0, -1.0, np.nan])
    np.testing.assert_equal(
        Equation("log10(`x (FNU)`) + `x (FNU)`^0").evaluate({"x (FNU)": values}, 3), [2, np.nan, np.nan]
    )
    np.testing.assert_equal(Equation("x**0").evaluate({"x": values}, 3), [1, 1, np.nan])
    assert np.isnan(Equation("9**9**9**9").evaluate({}, 1)[0])


@pytest.mark.parametrize("loss", [-1e4, -1e5, -1e6])
def test_a_round_loss_is_no_code(loss):
    assert score(observed=[loss, 5e4], predicted=[0, 5e4]).max_error == -loss
