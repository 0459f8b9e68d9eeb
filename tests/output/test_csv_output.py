"""The quick writer of Arrow's columns gives the same text as the writer of rows."""

import io
from datetime import datetime

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker.output.csv_columns import write_csv_columns
from gof_tracker.output.data import write_csv
from gof_tracker.results.rows import Rows

TIMES = st.datetimes(datetime(1800, 1, 1), datetime(2200, 1, 1))
CELLS = {
    "number": st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**11), 10**11).map(float),
    "count": st.integers(-(2**63), 2**63 - 1),
    "time": TIMES | TIMES.map(lambda time: time.replace(microsecond=0)),
}


@given(
    rows=st.lists(st.fixed_dictionaries({name: cells | st.none() for name, cells in CELLS.items()}), max_size=8),
    text=st.sampled_from(["river", "é 1", "a-b", "", None, "=1", "-a", "@a", "\ta", "a,b", 'a"', "a\rb", "a\nb"]),
    zone=st.sampled_from([None, "UTC", "America/Chicago", "Europe/London", "+05:30"]),
)
def test_columns_are_written_as_their_rows_would_be(rows, text, zone):
    types = {"number": pa.float64(), "count": pa.int64(), "time": pa.timestamp("us", zone)}
    columns = {name: pa.array([row[name] for row in rows], kind) for name, kind in types.items()}
    result = Rows(dict, columns | {"text": pa.array([text] * len(rows), pa.string())})
    quick, plain = io.StringIO(), io.StringIO()
    write_csv_columns(result, quick)
    write_csv(result.names, result.tuples(), plain)
    assert quick.getvalue() == plain.getvalue()
