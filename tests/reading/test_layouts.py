"""The header, the data below it, and inputs in several pieces. The files are simulated, in the layouts of real ones."""

from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker import score
from gof_tracker.reading.cells import numbers
from gof_tracker.reading.steps import read
from tests.helpers import everything, refused, samples

DAYS = [("2021-06-14 00:00", 1.5), ("2021-06-15 00:00", 2.5)]
HOURS = [("2021-06-14 10:00", 1.5), ("2021-06-14 11:00", 2.5)]
ROWS = "2021-06-14,1.5\n2021-06-15,2.5\n"
LAYOUTS = {
    "logger with three header rows": (
        '"TOA5","Pond","CR300"\n"TIMESTAMP","RECORD","v"\n"TS","RN","m"\n"","","Avg"\n'
        '"2021-06-14 10:00:00",7,1.5\n"2021-06-14 11:00:00",8,2.5\n',
        HOURS,
    ),
    "logger with events": (
        '"#","Date Time, GMT+02:00","v","Stopped"\n1,06/14/21 12:00:00 PM,1.5\n2,06/14/21 01:00:00 PM,2.5\n'
        "3,06/14/21 01:07:00 PM,,Logged\n",
        HOURS,
    ),
    "sonde with statistics above": (
        "Export,,,,\n,,MEAN VALUE:,2,20\n,,DEVIATION:,0.1,1\n,,SERIAL:,9A1,9A2\n"
        "Date (MM/DD/YYYY),Time (HH:mm:ss),Time (Fract. Sec),v,Row\n6/14/2021,10:00:00,0.0,1.5,1\n"
        "6/14/2021,11:00:00,0.0,2.5,2\n",
        HOURS,
    ),
    "buoy with header and units as comments": (
        "#YY MM DD hh mm v WAVE\n#yr mo dy hr mn m/s m\n2021 06 14 10 00 1.5 MM\n2021 06 14 11 00 2.5 MM\n",
        HOURS,
    ),
    "tabs and spaces": (" 46.8\n 353\nYear Mnth Day Hr\tv\n2021 06 14 10\t1.5\n2021 06 14 11\t2.5\n", HOURS),
    "a small table above": ("latitude,longitude,timezone\n52.5,13.4,GMT\n\ntime,v\n" + ROWS, DAYS),
    "labels above": ("Station,Mill Creek\nUnits:,cfs\nWhen,v\n" + ROWS, DAYS),
    "numbers above": ("Latitude,43.2\nLongitude,5.1\nWhen,v\n" + ROWS, DAYS),
    "a title with a usual name in it": ("Flow at the site\nwhen v\n" + ROWS.replace(",", " "), DAYS),
    "words below": ("when,v\nday of sampling,mean of two readings\n-----,-----\n" + ROWS, DAYS),
    "the unit 1": ("time,latitude,v\nUTC,degrees_north,1\n2021-06-14,40,1.5\n2021-06-15,40,2.5\n", DAYS),
    "a usual name among the data": ("when,kind,v\n2021-06-14,Actual,1.5\n2021-06-15,site,2.5\n", DAYS),
    "a legend below": ("time,v\n" + ROWS + "\nv(i): the value (m)\n\nMade by the office, 2001-2023\n", DAYS),
    "no clock time": ("# DATA\nYYYY-MM-DD;hh:mm; v\n2021-06-14;--:--; 1.5\n2021-06-15;--:--; 2.5\n", DAYS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_need_no_option(local, file, layout):
    text, expected = LAYOUTS[layout]
    local.add_samples("d", file(text))
    assert samples(local, "time", "observed") == expected


TITLES = ["", "Results 2024\n\n", "Project:|X\n", "Station|Mill\nExported|2024-05-01\n\n", "# made by a logger\n"]
WORDS = ["", "day|mg/L\n", "day|mg/L\n|Avg\n", "\n"]
CELLS = st.one_of(st.integers(0, 99).map(str), st.sampled_from(["NA", "<2", "2.25"]))


@given(
    st.sampled_from(TITLES),
    st.sampled_from(["date|observed", "when|flow", "When|Na", "date|101"]),
    st.sampled_from(WORDS),
    st.lists(CELLS, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_no_row_of_data_is_lost_to_the_header(title, header, words, cells, separator):
    rows = [f"2021-06-{day:02}|{cell}\n" for day, cell in enumerate([*cells, "7"], 1)]
    Path("a.csv").write_text(f"{title}{header}\n{words}{''.join(rows)}".replace("|", separator))
    delivery = read("a.csv", {}, "samples")
    assert delivery.roles.time + delivery.roles.observed == header.split("|")
    expected = [cell.strip("<").replace("NA", "nan") for cell in cells]
    assert [f"{value:g}" for value in delivery.observed] == [*expected, "7"]


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "Flow data\n" + ROWS,
        "2021-06-13,Ice\n" + ROWS,
        "01000001 2021 06 14 1.5 A:e\n01000001 2021 06 15 2.5 A\n",
        "file,timestamp,2020-01-01T00:00\nstation,id,1\nstation,name,Mill\ndata,first,2021-06-14\n" + ROWS * 3,
    ],
)
def test_a_file_without_a_header_is_told_so(local, file, text):
    with refused("no header", "--names", "--skip"):
        local.add_samples("d", file(text))


def test_names_and_skip(local, file):
    local.add_samples("d", file("station,id,1\n\n" + ROWS), skip=1, names="date,observed")
    assert samples(local, "time", "observed") == DAYS
    assert local.add_samples("d", file("when,q\n" + ROWS), names=["date", "observed"]).n_unchanged == 2
    pd.DataFrame([["made", 3], ["2021-06-14", 1.5]]).to_excel("a.xlsx", header=False, index=False, startrow=1)
    assert local.add_samples("d", "a.xlsx", skip=2, names="date,observed").n_unchanged == 1
    with refused("row 3", "oops"):
        local.add_samples("d", file("made,3\n2021-06-14,1.5\n2021-06-15,oops\n"), skip=1, names="date,observed")
    with refused("3 names"):
        local.add_samples("d", file(ROWS), names="date,site,observed")
    with refused("empty", "--skip"):
        local.add_samples("d", file(ROWS), skip=10**12)
    with refused("--names", "neither"):
        local.add_samples("d", [1.0], names="observed")


def test_a_first_row_of_gaps_is_data(local, file):
    local.add_samples("d", file("observed\n1\n2\n3\n"))
    assert local.record("d", file("observed,predicted\nM,M\n2,2\n3,3\n"), model="m", missing="M").rmse == 0
    with refused("row 2", "ND"):
        score(file("id,observed,predicted\na,ND,ND\nb,1,2\n"))


def test_a_column_for_each_site(tracker, file):
    path = file("date,007,202,202_cd,rain\n2021-06-14,2,6,<,0\n2021-06-15,,7,,1\n")
    assert tracker.add_samples("d", path, site_columns=True, exclude="rain").n_skipped == 1
    assert samples(tracker, "site", "observed", "censored") == [("007", 2, None), ("202", 6, "<"), ("202", 7, None)]
    frame = pd.DataFrame({202: [0.0, 9.0], "007": [5.0, 0.0]}, pd.date_range("2021-06-14", periods=2))
    tracker.record("d", frame, model="m", site_columns=True)
    assert [(best.group, best.rmse) for best in tracker.best("d", by="site")] == [("007", 3), ("202", 2)]
    with refused("row 3", "'202'", "oops"):
        tracker.add_samples("d", file("date,202\n2021-06-14,1\n2021-06-15,oops\n2021-06-16,1\n"), site_columns=True)
    with refused("no time"):
        tracker.add_samples("d", file("a,b\n1,2\n"), site_columns=True)
    with refused("--observed"):
        tracker.add_samples("d", path, site_columns=True, observed="007")


def test_a_wide_file_is_searched_for_its_decimal_mark_once(monkeypatch):
    searched = Mock(wraps=numbers._marks_shown)
    monkeypatch.setattr(numbers, "_marks_shown", searched)
    sites = {f"gauge {n}": ["1.234"] for n in range(50)}
    delivery = read({"date": ["2024-01-13"]} | sites, {"site_columns": True}, "samples")
    assert delivery.observed.tolist() == [1.234] * len(sites)
    assert searched.call_count < 4 * len(sites)


def test_several_files_are_one_write(tracker, file, gof):
    file('"Date Time, GMT-05:00",obs,sim\n06/14/21 05:00,1.5,2\n', "2020")
    file("made today\npredicted;Observed;date;time (UTC)\n3,5;2,5;14.06.2021;11:00\n", "2021")
    file("time,observed,predicted\n", "empty.csv")
    assert gof("record d 2020 2021 empty.csv --model m").status == 0
    assert samples(tracker, "time", "observed") == HOURS
    assert [(entry.n, entry.mae) for entry in tracker.history("d")] == [(2, 0.75)]
    before = everything(tracker)
    for text, words in {
        "time,obs,sim\n2021-06-15T00:00Z,1,oops\n": ["b.csv, row 2"],
        "time,obs,sim\n2021-06-14T10:00Z,1.5,9\n": ["rows 2 of 2020 and 2 of b.csv"],
        "id,obs,sim\na,1,2\n": ["differ", "b.csv"],
        "time,obs,flow\n2021-06-15T00:00Z,1,2\n": ["differ", "'flow'"],
    }.items():
        with refused(*words):
            tracker.record("d", [Path("2020"), file(text, "b.csv")], model="x")
    assert everything(tracker) == before
    assert "overwrite" in gof("record d 2020 b.csv --model m -o b.csv").err


def test_several_files_keep_their_columns(local, file):
    paths = [file("id,kind,obs,sim\na,wet,1,2\n"), file("id,kind,obs,sim\nb,dry,1,4\nc,wet,1,2\n", "b.csv")]
    local.record("d", paths, model="m", keep="kind")
    assert [(best.group, best.rmse) for best in local.best("d", by="kind")] == [("dry", 3), ("wet", 1)]


def test_several_files_have_one_unit(local, file):
    with refused("mg/L", "ug/L"):
        local.add_samples("d", [file("id,v (mg/L)\na,1\n"), file("id,v (ug/L)\nb,1\n", "b.csv")])


def test_a_folder_of_parquet_parts(local):
    frame = pd.DataFrame(
        {"site": ["007", "007", "8"], "date": pd.date_range("2021-06-14", periods=3), "obs": [1, 2, 3]}
    )
    frame.to_parquet("parts", partition_cols=["site"])
    Path("parts/_SUCCESS").touch()
    local.add_samples("d", "parts", keep="site")
    assert samples(local, "site", "observed") == [("007", 1), ("007", 2), ("8", 3)]
    assert local.add_samples("e", Path("parts"), where="site=8").n_samples == 1


def test_parts_keep_their_order_and_their_index(local):
    frame = pd.DataFrame({"observed": range(12)}, dtype=float)
    Path("parts").mkdir()
    for part in range(12):
        frame[part : part + 1].to_parquet(f"parts/part.{part}.parquet")
    local.add_samples("d", "parts")
    assert local.record("d", frame["observed"].to_numpy(), model="m").rmse == 0
    assert local.record("d", frame["observed"][::-1], model="m").outcome == "unchanged"
    Path("nothing").mkdir()
    with refused("no Parquet files"):
        local.add_samples("d", "nothing")


def test_leaving_rows_out(file):
    path = file("kind,observed,predicted\nreal,1,2\nBlank,0,9\nspike,0,9\n,1,4\n")
    assert score(path, where=["kind!=blank", "kind != spike"]).mae == 2
    assert score(path, where=["kind!=", "predicted!=9"]).mae == 1
    with refused("leaves no row"):
        score(path, where=["kind=real", "kind!=real"])
