"""Arrays and tables in Python give the right answer or a GofError, never a wrong number."""

from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gof_tracker import score
from tests.helpers import column, refused

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "unsigned": lambda values: np.array(values, np.uint8),
    "big-endian": lambda values: np.array(values, ">i4"),
    "float16": lambda values: np.array(values, np.float16),
    "column vector": lambda values: np.array(values).reshape(-1, 1),
    "nested list": lambda values: [[value] for value in values],
    "objects": lambda values: np.array(values, object),
    "decimals": lambda values: list(map(Decimal, values)),
    "series": pd.Series,
    "nullable": lambda values: pd.Series(values, dtype="UInt16"),
    "categorical": lambda values: pd.Series(values, dtype="category"),
    "one-column frame": lambda values: pd.DataFrame({"x": values}),
    "polars": pl.Series,
    "arrow": lambda values: pa.chunked_array([values[:1], values[1:]]),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(container):
    make = CONTAINERS[container]
    found = score(observed=make([200, 3, 5]), predicted=make([1, 3, 9]))
    assert (found.n, found.mean_error, found.max_error) == (3, -65, 199)


@pytest.mark.parametrize(
    "observed",
    [
        np.ma.array([1, 99, 3], mask=[0, 1, 0]),
        pd.array([1, None, 3]),
        [1, None, 3],
        pl.Series([1, None, 3]),
        pd.Series([1, pd.NA, 3]),
    ],
)
def test_masked_and_nullable_values_are_missing(observed):
    found = score(observed=observed, predicted=[2, 2, 4])
    assert (found.n, found.rmse) == (2, 1)


@pytest.mark.parametrize(
    "predicted",
    [
        [1, 2],
        np.ones((3, 2)),
        [1, 2, np.inf],
        3.0,
        [1j, 2j, 3j],
        np.array([True] * 3),
        pd.date_range("2024", periods=3),
        {1, 2, 3},
    ],
)
def test_what_is_not_one_number_a_row_is_refused(predicted):
    with refused("predicted"):
        score(observed=[1, 2, 3], predicted=predicted)


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pa.table, dict, lambda data: pd.DataFrame(data).to_dict("records")]
)
def test_tables(local, frame):
    times = [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (1, 2)]
    local.add_samples("d", frame({"site": ["a", "b"], "time": times, "observed": [1, 10]}))
    run = local.record("d", frame({"time": times[::-1], "site": ["b", "a"], "y_hat": [13.0, 5.0]}), model="m")
    assert run.mse == 12.5
    assert column(local.pairs("d", "m"), "time") == times


def test_series_pair_by_label_and_arrays_by_position(local):
    y_test = pd.Series([10.0, 20.0, 30.0], index=[7, 0, 4])
    local.add_samples("d", y_test)
    assert local.record("d", y_test.sort_index(), model="by label").rmse == 0
    run = local.record("d", y_test.to_numpy(), model="by position")
    assert run.rmse == 0
    assert "position, unchecked" in run.notes[-1]
    assert score(observed=y_test, predicted=y_test.sort_index()).rmse == 0


def test_an_index_that_only_counts_rows_is_refused_where_it_matters(local):
    y_test = pd.Series([10.0, 20.0, 30.0], index=[2, 0, 1])
    local.add_samples("d", y_test)
    with refused("by label and by position"):
        local.record("d", pd.Series(y_test.to_numpy()), model="m")
    with refused("by label and by position"):
        score(observed=y_test, predicted=pd.Series(y_test.to_numpy()))
    assert local.record("d", pd.Series(y_test.to_numpy()), model="m", id="none").rmse == 0


def test_labels_from_another_numbering_are_refused(local):
    local.add_samples("d", [10.0, 20.0, 30.0])
    with refused("--id"):
        local.record("d", pd.Series([10.0, 20.0, 30.0], index=[2, 9, 0]), model="m")
    with refused("--id"):
        local.record("d", {"id": [1, 2, 3], "predicted": [10, 20, 30]}, model="m")


def test_folds_extend_one_version(local):
    y = np.arange(6.0)
    for rows in (np.array([4, 0, 2]), np.array([1, 5, 3])):
        run = local.record("cv", y[rows] + 1, model="ridge", ids=rows, observed=y[rows])
    assert (run.version, run.n, run.rmse) == ("1", 6, 1)
    assert local.record("cv", y, model="text ids", ids=list("012345")).rmse == 0
    assert local.record("cv", y, model="float ids", ids=y).rmse == 0


def test_an_index_of_dates_is_the_time(local):
    index = pd.MultiIndex.from_product([["a", "b"], pd.period_range("2024-01", periods=2, freq="M")])
    observed = pd.Series([1.0, 2.0, 3.0, 4.0], index)
    local.add_samples("d", observed)
    local.record("d", observed[::-1] + 1, model="m")
    assert [(best.group, best.rmse) for best in local.best("d", by="site")] == [("a", 1), ("b", 1)]


def test_a_saved_index_is_the_id(local):
    frame = pd.DataFrame({"observed": [1.0, 2.0, 3.0]}, index=[10, 11, 12])
    frame.to_parquet("a.parquet")
    frame[::-1].rename(columns={"observed": "predicted"}).to_csv("p.csv")
    local.add_samples("d", "a.parquet")
    assert local.record("d", "p.csv", model="m").rmse == 0


def test_a_mistyped_keyword_is_refused(local):
    with refused("'tolerance'"):
        local.add_samples("d", [1.0], tolerence="1h")


def test_results_display_and_convert(local):
    local.record("d", [1.0, 3.0], observed=[1.0, 2.0], model="<b>m</b>")
    history = local.history("d")
    assert history.to_pandas()["rmse"].tolist() == [history[-1].rmse] == [0.5**0.5]
    assert local.pairs("d", "@best").to_pandas()["error"].tolist() == [0, 1]
    for result in (history, local.best("d"), local.show("d", "@best"), local.pairs("d", "@best")):
        assert "&lt;b&gt;m" in result._repr_html_()
        assert "<b>m" in repr(result)
