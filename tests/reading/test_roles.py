"""Which column is taken for what. The files are simulated."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker import GofError, score
from gof_tracker.common.clock import micros
from gof_tracker.reading.steps import read
from tests.helpers import refused, samples


def test_every_write_says_what_it_took(gof, file):
    file("Station,Day,Clock,flow,flow_cd\nA,2021-06-14,10:00,1,A\n")
    said = "Took 'Station' as the site; 'Day', 'Clock' as the time; 'flow' as observed; 'flow_cd' as the remark.\n"
    assert gof("add-samples d a.csv").err == said
    file("obs,sim\n1,2\n")
    assert "Took 'obs' as observed; 'sim' as predicted. Rows pair by position." in gof("record e a.csv --model m").err


def test_only_record_suggests_wide(gof, file):
    for header in ("observed,a,b", "observed,pred,sim"):
        file(f"{header}\n1,2,3\n")
        assert "--predicted" in gof("score a.csv").err
        assert "--wide" not in gof("score a.csv").err
        assert "--wide in place of --model" in gof("record d a.csv --model m").err


@pytest.mark.parametrize(
    ("text", "observed"),
    [
        ("y,m,d,q,sim\n2019,4,17,3,4\n", "q"),
        ("y,m,d,sim\n2.5,4,17,4\n", "y"),
        ("y,month,day,sim\n12,4,17,4\n", "y"),
        ("y,doy,sim\n2000,17,4\n", "y"),
        ("x,y,y_pred\n1,2,3\n", "y"),
        ("x,y,obs,sim\n1,2,3,4\n", "obs"),
        ("x,y,value,sim\n1,2,3,4\n", "value"),
        ("target,value,forecast\nwk inc flu,3,4\n", "value"),
        ("simulation,obs,q\nbase,3,4\n", "obs"),
        ("RECORD,lat,lon,basin_id,q,sim\n1,40,-70,7,3,4\n2,40,-70,7,3,4\n", "q"),
        ("date,year,month,q,sim\n2019-04-17,2019,4,3,4\n", "q"),
    ],
)
def test_the_observed_column(file, text, observed):
    assert read(file(text), {}, "score").roles.observed == [observed]


def test_what_may_be_the_wrong_column_is_refused(file, gof):
    with refused("'x'", "'y'", "--observed"):
        score(file("x,y,weight,sim\n1,2,3,4\n"))
    assert score("a.csv", observed="y").rmse == 2
    with refused("'observed'", "not a number"):
        score(file("observed,flow,sim\npending,2,3\n"))
    file("id,x,y,sim\na,1,2,4\n")
    assert "'y' seems to be a coordinate" in gof("record d a.csv --model m").err


@pytest.mark.parametrize(
    ("text", "time", "expected"),
    [
        ("Year,Month,Day,Hour,Minute,Second\n2019,4,17,9,5,7", None, "2019-04-17 09:05:07"),
        ("Minute,Hour,Day,Month,Year\n5,9,17,4,2019", "Minute Hour Day Month Year", "2019-04-17 09:05"),
        ("a,b,c,d,e\n2019,4,17,9,5", "a b c d e", "2019-04-17 09:05"),
        ("a,b,c\n17,4,2019", "a b c", "2019-04-17"),
        ("YY,MM,DD,hh,mm\n98,4,17,9,5", None, "1998-04-17 09:05"),
        ("year,month,day,time\n2019,4,17,09:05", None, "2019-04-17 09:05"),
        ("year,month\n2019,Apr", None, "2019-04-01"),
        ("year,yday\n2020.0,60.0", None, "2020-02-29"),
        ("Year,DoY,Hour\n2019,32,0.5", None, "2019-02-01 00:30"),
        ("year,day,when\n2019,32,15\n2019,32,100", "year day when", "2019-02-01 00:15"),
        ("date,hour\n2019-04-17,24", None, "2019-04-18"),
        ("date,hour,minute\n2019-04-17,9,5", None, "2019-04-17 09:05"),
        ("date,time\n2019-04-17,5\n2019-04-17,1000", None, "2019-04-17 00:05"),
        ("Datum,Uhrzeit\n17.04.2019,09:05", None, "2019-04-17 09:05"),
        ("Jour,Heure\n17/04/2019,9h05", None, "2019-04-17 09:05"),
        ("date,time\n2019-04-17,09:00 - 10:00", None, "2019-04-17 09:00"),
        ("date,time\n2019-04-17,09:00-10:00\n2019-04-17,22:00-23:00", None, "2019-04-17 09:00"),
        ("date,sunrise\n2019-04-17,06:12", None, "2019-04-17"),
        ("date,time\n2019-04-17,100\n2019-04-18,101\n2019-04-19,102", None, "2019-04-17"),
        ("time,date,hour\n0,2019-04-17,09:00\n0.04,2019-04-17,10:00", None, "2019-04-17 09:00"),
        ("MESS_DATUM,x\n2019041709,a", None, "2019-04-17 09:00"),
        ("TIMESTAMP_START,TIMESTAMP_END\n201904170930,201904171000", None, "2019-04-17 09:30"),
        ("timestamp,x\n1801011210,a", None, "2027-01-27 00:53:30"),
        ("issued,for\n2019-04-10,2019-04-17", None, "2019-04-17"),
        ("reference_time,value_time\n2019-04-10,2019-04-17", None, "2019-04-17"),
        ("span,x\n17.04.2019 09:00 - 17.04.2019 10:00,a", None, "2019-04-17 09:00"),
        ("span,x\n2019-04-17/2019-04-18,a", None, "2019-04-17"),
        ("Date UTC+05:30,x\n2019-04-17 09:00,a", None, "2019-04-17 03:30"),
        ("Time (CET/CEST),x\n17.04.2019 09:00,a", None, "2019-04-17 07:00"),
    ],
)
def test_times(file, text, time, expected):
    header, *rows = text.split("\n")
    path = file(f"{header},observed\n" + "".join(f"{row},1.5\n" for row in rows))
    times = read(path, {"time": time and time.split()}, "samples").times
    assert times.micros[0] == micros(datetime.fromisoformat(expected))


@given(st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), min_size=1, max_size=3), st.data())
def test_a_time_in_parts_in_any_order(moments, data):
    calendar = data.draw(st.sampled_from([{"month": "%m", "day": "%d"}, {"doy": "%j"}]))
    parts = {"year": "%Y", **calendar, "hour": "%H", "minute": "%M", "second": "%S", "observed": "1"}
    names = data.draw(st.permutations(list(parts)))
    rows = [",".join(str(int(moment.strftime(parts[name]))) for name in names) for moment in moments]
    Path("a.csv").write_text("\n".join([",".join(names), *rows]))
    expected = [micros(moment.replace(microsecond=0)) for moment in moments]
    assert read("a.csv", {}, "samples").times.micros.tolist() == expected


@pytest.mark.parametrize(
    ("text", "time", "words"),
    [
        ("year,doy,obs\n2019,366,1\n", None, ["row 2", "366"]),
        ("year,month,day,obs\n2019,2,30,1\n", None, ["row 2", "2019-2-30"]),
        ("year,week,obs\n2019,7,1\n", ["year", "week"], ["do not make a time"]),
        ("date,hour,minute,obs\n2019-04-17,9,75,1\n", ["date", "hour", "minute"], ["row 2", "'minute'"]),
        ("start,stop,obs\n2019-04-17,2019-04-18,1\n", None, ["'start'", "'stop'", "--time none"]),
        ("Time (CET/CEST),obs\n31.10.2021 02:00,1\n", None, ["row 2", "repeated"]),
    ],
)
def test_times_that_are_refused(local, file, text, time, words):
    with refused(*words):
        local.add_samples("d", file(text), time=time)


def test_a_table_of_every_hour_crosses_the_clock_changes(local, file):
    rows = "28.03.2021 02:00,\n31.10.2021 02:00,1\n31.10.2021 02:00,2\n"
    local.add_samples("d", file("Time (CET/CEST),obs\n" + rows))
    assert samples(local, "time", "observed") == [("2021-10-31 00:00", 1), ("2021-10-31 01:00", 2)]


def test_a_two_digit_year_is_at_most_five_years_ahead(local, file):
    year = date.today().year + 5
    local.add_samples("d", file(f"date,obs\n12/30/{year % 100:02},1\n12/30/{(year + 1) % 100:02},2\n"))
    assert samples(local, "time") == [(f"{year - 99}-12-30 00:00",), (f"{year}-12-30 00:00",)]


def test_second_choice_names(local, file):
    local.add_samples("d", file("location,target_end_date,value\n01,2022-10-22,8\n02,2022-10-22,9\n"))
    assert samples(local, "site", "observed") == [("01", 8), ("02", 9)]
    assert read(file("site,location,date,obs\nA,left bank,2022-10-22,8\n"), {}, "samples").roles.site == ["site"]
    assert read(file("location,date,obs\nA,2022-10-22,8\n"), {"keep": "location"}, "samples").roles.site == []


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("location,date,obs,sim\nA,2021-06-14,1,2\nB,2021-06-15,2,3\n", {"site": "none"}),
        ("when,obs,sim\n2021-06-14,1,2\n2021-06-15,2,3\n", {"time": "none"}),
        ("year,month,day,hour,obs,sim\n2021,6,14,9,1,2\n2021,6,14,10,2,3\n", {"time": "none"}),
        (",when,obs,sim\n7,2021-06-14,1,2\n3,2021-06-15,2,3\n", {"time": "none"}),
        ("id,location,sold,obs,sim\na,x,01/02/2021,1,2\nb,X,03/04/2021,2,3\n", {"time": "none", "site": "none"}),
        ("id,date,hour,obs,sim\na,2021-06-14,9,1,2\nb,2021-06-14,10,2,3\n", {"time": "date"}),
        ("date,hour,obs,sim\n2021-06-14,9,1,2\n2021-06-15,10,2,3\n", {"time": "date"}),
        (
            "id,monitoring_location_id,parameter_code,time,value,sim\na,S,1,2021-06-14,1,2\nb,S,1,2021-06-15,2,3\n",
            {"id": "id"},
        ),
    ],
)
def test_a_dataset_keeps_its_key(tracker, file, text, first):
    tracker.add_samples("d", file(text), **first)
    again = tracker.add_samples("d", "a.csv")
    assert (again.n_unchanged, again.revision) == (2, 1)
    run = tracker.record("d", "a.csv", model="m")
    assert (run.n, run.n_samples, run.rmse) == (2, 2, 1)


def test_the_first_samples_are_described_whatever_came_before(local, file):
    local.record("d", file("id,sim\na,2\n"), model="m")
    local.add_samples("d", file("id,location,sold,obs\na,x,2021-06-14,1\n"))
    assert samples(local, "site", "time") == [("x", "2021-06-14 00:00")]


def test_clock_readings_stay_clock_readings(local, file):
    local.add_samples("d", file("time,obs\n2021-06-14 10:00,1\n"))
    assert local.add_samples("d", file("T GMT-05:00,obs\n2021-06-14 10:00,1\n"), time="T GMT-05:00").n_unchanged == 1
    with refused("have a zone"):
        local.add_samples("d", "a.csv")


def test_dates_that_repeat_do_not_key_pairs(local, file, gof):
    file("sold,obs,sim\n2021-06-14,1,2\n2021-06-14,1,2\n2021-06-14,5,9\n")
    assert score("a.csv").n == local.record("d", "a.csv", model="m").n == 3
    assert local.record("e", "a.csv", model="m", duplicates="mean").n == 1
    ran = gof("add-samples f a.csv")
    assert (ran.status, "--time none" in ran.err) == (2, True)
    assert local.add_samples("f", "a.csv", time="none").n_samples == 3
    assert score(file("sold,obs,sim\n01/02/2021,1,2\n03/04/2021,1,2\n")).n == 2
    assert score(file("sold,obs,sim\n2021-06-14,1,2\n,1,2\n")).n == 2


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize(
    "code", [-99, -99.9, -777, -999.9, -9999.9, -1.2345, -28316.8, 9.96921e36, 1e20, -3.4028235e38]
)
def test_the_remedy_for_a_code_works(code, kind):
    observed = np.array([3, code, 5], kind)
    with pytest.raises(GofError, match="looks like a code") as caught:
        score(observed=observed, predicted=[4, 4, 6])
    advised = str(caught.value).partition("--missing=")[2].partition(",")[0]
    for missing in (advised, code):
        found = score(observed=observed, predicted=[4, 4, 6], missing=missing)
        assert (found.n, found.rmse) == (2, 1)
    assert score(observed=observed, predicted=[4, 4, 6], missing="none").n == 3


def test_negative_values_that_are_no_codes():
    for values in ([3, -1, -1], [-99, -50, 3], [0, 0, -5], [-400, -300, 1]):
        assert score(observed=values, predicted=values).n == 3
    assert score(observed=[1, 2], predicted=[1, -5000]).n == 2
    for values in ([-9999.9, -12, 3], [-99, -777, 300]):
        with refused("--missing"):
            score(observed=[1, 2, 3], predicted=values)
