"""Workbooks, Parquet, NetCDF and typed arrays mean what the same values mean as text."""

import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest
import xarray as xr
import xlsxwriter

from gof_tracker import score
from gof_tracker.reading.cells import labels
from tests.helpers import GOF, refused, samples


def with_openpyxl(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("a.xlsx")
    return "a.xlsx"


def with_xlsxwriter(rows, result=0):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            for position, cell in enumerate(row):
                if str(cell).startswith("="):
                    sheet.write_formula(at, position, cell, None, result)
                else:
                    sheet.write(at, position, cell)
    return "a.xlsx"


@pytest.mark.parametrize("write", [with_openpyxl, with_xlsxwriter])
def test_a_formula_that_was_never_calculated_is_refused(write):
    with refused("row 3", "'model'", "never calculated"):
        score(write([["observed", "model"], [1, 2], [2, "=A3*2"]]))
    assert score(write([["observed", "predicted", "error"], [1, 2, "=B2-A2"]])).rmse == 1
    days = [["date", "observed", "predicted"], ["2021-06-14", 1, 2], ["2021-06-15", 1, 2]]
    assert score(write([*days, ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)"]])).n == 2


def test_a_calculated_formula_is_its_result():
    assert score(with_xlsxwriter([["observed", "predicted"], [2, "=A2*2"]], result=4)).rmse == 2


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_merged_keys_hold_for_each_of_their_rows(local):
    rows = [["site", "date", "observed"], [7, date(2021, 6, 14), 1], [None, date(2021, 6, 15), 2], [8, None, 3]]
    local.add_samples("d", with_openpyxl([*rows, [8, date(2021, 6, 16), None]], ["A2:A3", "B3:B4", "C4:C5"]))
    expected = [("7", "2021-06-14 00:00", 1), ("7", "2021-06-15 00:00", 2), ("8", "2021-06-15 00:00", 3)]
    assert samples(local, "site", "time", "observed") == expected


def in_each_form(frame):
    frame.to_parquet("a.parquet")
    return [frame, "a.parquet", pa.table(frame)]


@pytest.mark.parametrize("clock", [pd.to_timedelta([600], unit="s"), [timedelta(minutes=10)], [time(0, 10)]])
def test_a_duration_as_the_clock_time(local, clock):
    frame = pd.DataFrame({"date": [date(2021, 6, 14)], "time": clock, "observed": [1.0]})
    workbook = with_openpyxl([list(frame), [date(2021, 6, 14), timedelta(minutes=10), 1]])
    for data in [*in_each_form(frame), frame.to_dict("list"), pl.from_pandas(frame), workbook]:
        local.add_samples("d", data)
        assert samples(local, "time") == [("2021-06-14 00:10",)]


@pytest.mark.parametrize(
    "index",
    [pd.period_range("2021-06", periods=2, freq="M"), pd.interval_range(pd.Timestamp("2021-06"), periods=2, freq="MS")],
)
def test_a_span_of_time_is_its_start(local, index, gof):
    for data in in_each_form(pd.DataFrame({"observed": [1.0, 2.0]}, index)):
        local.add_samples("d", data)
    # A new process has not yet told Arrow of pandas' types.
    subprocess.run([*GOF, "add-samples", "d", "a.parquet"], check=True, capture_output=True)
    assert samples(local, "time", "observed") == [("2021-06-01 00:00", 1), ("2021-07-01 00:00", 2)]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([UUID(int=1), UUID(int=2)], [str(UUID(int=1)), str(UUID(int=2))]),
        (["é".encode(), b"\xff"], ["é", "\\xff"]),
        ([Decimal("1"), Decimal("2.50")], ["1", "2.5"]),
        (pd.interval_range(0, 2), ["(0, 1]", "(1, 2]"]),
        (pd.to_timedelta([1, 25], unit="h"), ["01:00:00", "25:00:00"]),
    ],
)
def test_ids_of_any_type(local, ids, expected):
    frame = pd.DataFrame({"id": ids, "observed": [1.0, 2.0]})
    for data in [*in_each_form(frame), frame.set_index("id"), frame.to_dict("list")]:
        local.add_samples("d", data)
        assert samples(local, "observed", "sample_id") == list(zip([1, 2], expected, strict=True))


def test_decimals_are_the_numbers_that_they_spell(local):
    values = [Decimal(whole).scaleb(-3) for whole in range(8_506_200, 8_506_300)]
    for data in in_each_form(pd.DataFrame({"observed": values})):
        assert score(data, predicted="observed2", set={"observed2": 0}).max_error == 8506.299
        local.add_samples("d", data)
    assert samples(local, "observed") == [(float(value),) for value in values]
    by_arrow = pa.array(values).cast(pa.float64())
    assert by_arrow.to_pylist() != list(map(float, values))
    assert local.add_samples("d", by_arrow).n_unchanged == 100


def test_float32_codes_in_parquet():
    pd.DataFrame({"observed": [1, -9999.9], "predicted": [2, 2]}, dtype="float32").to_parquet("a.parquet")
    assert score("a.parquet", missing="-9999.9").n == 1


@pytest.mark.parametrize(
    ("moment", "spellings"),
    [
        (datetime(2021, 6, 14), ["2021-06-14", "2021-06-14T00:00:00.000"]),
        (datetime(2021, 6, 14, 9, 30), ["2021-06-14T09:30", "2021-06-14 09:30:00"]),
        (datetime(2021, 6, 14, 9, 30, tzinfo=UTC), ["2021-06-14T09:30Z", "2021-06-14 11:30:00+02:00"]),
    ],
)
def test_a_time_in_an_id_is_one_id(local, file, moment, spellings):
    columns = {"shop": ["a"], "day": [moment], "observed": [1.0]}
    files = [file(f"shop,day,observed\na,{text},1\n", f"{n}.csv") for n, text in enumerate(spellings)]
    for data in [*files, *in_each_form(pd.DataFrame(columns)), pl.DataFrame(columns), columns]:
        assert local.add_samples("d", data, id=["shop", "day"]).n_samples == 1


def test_a_stored_id_keeps_its_spelling(tracker, monkeypatch):
    frame = pd.DataFrame({"shop": ["a"], "day": [datetime(2021, 6, 14)], "observed": [1.0]})
    with monkeypatch.context() as patch:  # ids as release 0.1.0 stored them
        patch.setattr(labels, "with_times_alike", lambda ids: ids)
        tracker.add_samples("d", frame, id=["shop", "day"])
    assert tracker.add_samples("d", frame, id=["shop", "day"]).n_unchanged == 1
    assert tracker.record("d", {"id": ["a|2021-06-14"], "predicted": [3]}, model="m").rmse == 2
    assert samples(tracker, "sample_id")[0][0].startswith("a|2021-06-14 00:00:00.0")


def test_structured_arrays_and_arrow_readers():
    array = np.array([(b"a", 1, 3)], [("id", "S1"), ("observed", "f4"), ("predicted", "i4")])
    table = pa.table({"observed": [1], "predicted": [3]})
    pyarrow.feather.write_feather(table, "a.arrow")
    for data in (array, array.view(np.recarray), table.to_reader(), pa.ipc.open_file("a.arrow")):
        assert score(data).rmse == 2


def test_unused_parquet_columns_still_forbid_pairing_by_position(local):
    pd.DataFrame({"predicted": [1.0], "feature": [0.5]}).to_parquet("a.parquet")
    local.add_samples("d", [1.0])
    with refused("'feature'", "--id"):
        local.record("d", "a.parquet", model="m")
    assert score("a.parquet", observed="predicted", equation="4 * feature").rmse == 1
    assert [run.model for run in local.record_many("e", "a.parquet", observed="feature")] == ["predicted"]


TIMES = pd.date_range("2021-06-14", periods=2)
FLOW = xr.DataArray([[1.0, 2.0], [3.0, np.nan]], {"station": ["a", "b"], "time": TIMES}, attrs={"units": "m3 s-1"})
STORED = [("a", "2021-06-14 00:00", 1), ("a", "2021-06-15 00:00", 2), ("b", "2021-06-14 00:00", 3)]


def test_xarray_objects_pair_by_their_coordinates(local):
    local.add_samples("d", FLOW)
    assert samples(local, "site", "time", "observed") == STORED
    turned = (FLOW + 1).T[::-1].expand_dims(depth=[0])
    assert local.record("d", turned, model="array").rmse == 1
    assert local.record("d", xr.Dataset({"sim": turned}), model="dataset").rmse == 1
    assert score(observed=FLOW, predicted=turned).rmse == 1


def test_an_xarray_series_still_pairs_with_bare_values(local):
    local.add_samples("d", [1.0, 2.0])
    for data in (FLOW[0], FLOW[0].to_dataset(name="sim").drop_vars("station"), xr.DataArray([1.0, 2.0])):
        assert local.record("d", data, model="m").rmse == 0


@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_netcdf(local, format):
    dataset = xr.Dataset(
        {
            "flow": (("nstations", "time"), FLOW.to_numpy().astype("f4"), FLOW.attrs),
            "station_id": ("nstations", [b"a", b"b"]),
            "lat": ("nstations", [40.0, 41.0]),
            "bounds": (("time", "nv"), np.column_stack([TIMES, TIMES])),
            "crs": 4326,
        },
        {"time": TIMES},
    )
    dataset.to_netcdf("a.nc", format=format, encoding={"flow": {"_FillValue": -9999.9}})
    local.add_samples("d", "a.nc")
    assert samples(local, "site", "time", "observed") == STORED
    assert local.configure("d").unit == "m3/s"


def test_netcdf_that_cannot_be_read(file, monkeypatch):
    with refused("NetCDF", "Write it again"):
        score(file(b"\x89HDF\r\n\x1a\n cut short"))
    monkeypatch.setitem(sys.modules, "netCDF4", None)
    with refused("the extra `netcdf`"):
        score("a.csv")
