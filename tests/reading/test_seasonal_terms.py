"""`pi` and `day_of_year` in equations. The data is simulated."""

import numpy as np
import pandas as pd
import pytest

from gof_tracker.reading.steps import read
from tests.helpers import refused


def computed(data, equation, **options):
    return read(data, {"equation": equation, **options}, "run").predicted["equation"].tolist()


def test_a_seasonal_model_is_recorded(tracker):
    dates = pd.date_range("2023-12-01", periods=400)
    angle = 2 * np.pi * dates.day_of_year.to_numpy() / 365.25
    frame = pd.DataFrame({"date": dates, "flow": 3.0, "observed": 3 + np.sin(angle) - 2 * np.cos(angle)})
    equation = "flow + sin(2*pi*day_of_year/365.25) - 2*cos(2*PI*day_of_year/365.25)"
    run = tracker.record("d", frame, model="m", equation=equation)
    assert (run.n, run.rmse) == (400, pytest.approx(0, abs=1e-12))


@pytest.mark.parametrize(
    ("text", "tz", "day"),
    [
        ("date\n2024-12-31", None, 366),
        ("date\n1969-02-01 10:00", None, 32),
        ("date\n31.12.2023 23:30", "Asia/Tokyo", 365),
        ("year,month,day\n2024,3,1", None, 61),
        ("date\n2024-01-01T23:30-05:00", None, 1),
        ("date\n1/31/2024 11:30 PM -05:00", None, 31),
        ("date,time,tz\n2024-01-01,23:30,CST", None, 1),
        ("date\n2024-01-02T03:00Z", None, 2),
        ("date\n2024-01-02T03:00Z", "America/Chicago", 1),
        ("date,Day_Of_Year\n2024-01-01,7.5", None, 7.5),
    ],
)
def test_the_day_is_the_one_that_the_row_shows(file, text, tz, day):
    assert computed(file(f"{text}\n"), "day_of_year", tz=tz) == [day]


def test_a_typed_time_has_the_day_of_its_own_zone_and_no_time_has_none():
    times = pd.DatetimeIndex(["2024-01-01 23:30", None], tz="America/Chicago")
    assert computed(pd.DataFrame({"time": times}), "day_of_year") == pytest.approx([1, np.nan], nan_ok=True)


def test_a_column_named_pi_goes_first():
    assert computed({"PI": [3.0]}, "2 * pi") == [6]


def test_the_day_needs_a_time():
    with refused("day_of_year", "--time"):
        computed({"flow": [3.0]}, "flow * day_of_year")
