"""Files as users save them give the result of a clean one, or a message that names the cause."""

import gzip
import json
import subprocess
import threading
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest
import xlwt

from gof_tracker import score
from gof_tracker.common.memory import lent
from tests.helpers import GOF, column, refused

CLEAN = "id,observed,predicted\n007,1200.5,1201.5\nNA,-2,1\n7,3,3\n"
ROWS = [["id", "observed", "predicted"], ["007", 1200.5, 1201.5], ["NA", -2, 1], ["7", 3, 3]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
PAIRS = [tuple(row) for row in ROWS[1:]]


def pairs_of(tracker, path, **options):
    tracker.record("d", path, model="m", **options)
    return sorted(
        tracker.pairs("d", "m").tuples(["sample_id", "observed", "predicted"]),
        key=lambda pair: ["007", "NA", "7"].index(pair[0]),
    )


SPELLINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Results, spring 2024\n\nExported,2024-05-01\n\n" + CLEAN,
    "comments": "# a, b, c\n#\n" + CLEAN,
    "header as a comment": "# " + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("NA", "\n  \n,,\nNA") + "\n,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "other names": CLEAN.replace("id,observed,predicted", " Sample ID ,Y_TRUE,Prediction (mg/L)"),
    "units row": CLEAN.replace("007", ",mg/L,mg/L\n007"),
    "units row with dashes": CLEAN.replace("007", ",-,[kg]\n007"),
    "group row": "key,values,values\n" + CLEAN,
    "total row": CLEAN + "Total,1201.5,1205.5\n",
    "footnotes": CLEAN + "\nSource: the laboratory\n* provisional\n",
    "quoted thousands": CLEAN.replace("1200.5,1201.5", '"1,200.5", "1,201.5"'),
    "decimal comma": "id;observed;predicted\n007;1.200,5;1\xa0201,5\nNA;\u22122;1\n7;3;3,0\n",
    "missing values": CLEAN + "x,#N/A,\ny,NaN,na\n,1,1\n",
    "json": json.dumps(FRAME.to_dict("records")),
    "json in a wrapper": json.dumps({"made": "today", "rows": FRAME.to_dict("records")}, indent=2),
    "json columns": json.dumps(FRAME.to_dict("list")),
    "an inch mark": CLEAN.replace("predicted", "predicted,note").replace("1201.5", '1201.5,5" pipe'),
    "json of mlflow": FRAME.to_json(orient="split", index=False),
    "json split with an index": FRAME.to_json(orient="split"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_table(local, file, spelling):
    assert pairs_of(local, file(SPELLINGS[spelling])) == PAIRS


def test_parquet_and_workbooks(local):
    FRAME.to_parquet("a.parquet")
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"Notes": ["Read me first"]}).to_excel(book, sheet_name="About", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    old = xlwt.Workbook()
    sheet = old.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for position, cell in enumerate(cells):
            sheet.write(row, position, cell)
    old.save("a.xls")
    for path in ("a.parquet", "a.xlsx", "a.xls"):
        assert pairs_of(local, path) == PAIRS
    assert len(local.history("d")) == 1


def test_two_sheets_of_data_need_a_choice():
    with pd.ExcelWriter("a.xlsx") as book:
        FRAME.to_excel(book, sheet_name="2023", index=False)
        FRAME[:1].to_excel(book, sheet_name="2024", index=False)
    with refused("--sheet", "2023", "2024"):
        score("a.xlsx")
    assert score("a.xlsx", sheet="2024").n == 1


def test_typed_numbers_do_not_decide_how_text_beside_them_is_read():
    pd.DataFrame({"observed": [0.5, "<1,250"], "predicted": [1, 1]}).to_excel("a.xlsx", index=False)
    with refused("--decimal"):
        score("a.xlsx")
    assert score("a.xlsx", decimal=",", censored="limit").mean_error == 0.125


def test_a_typed_number_is_never_thousands(file):
    records = [{"observed": 1.234, "predicted": "2,5"}, {"observed": "NA", "predicted": "1"}]
    assert score(file(json.dumps(records))).mean_error == pytest.approx(1.266)
    assert score(file('id,observed,predicted\n"1,2",1.234,2.234\n')).mean_error == pytest.approx(1)


def test_lent_bytes_are_waited_for():
    with lent(b"1,2") as view:
        held = [pa.py_buffer(view)]
        threading.Timer(0.05, held.clear).start()
    assert not held


def test_standard_input():
    done = subprocess.run(
        [*GOF, "score", "-", "--format", "json"], input=CLEAN, capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout)[0]["mae"] == pytest.approx(4 / 3)


def test_another_encoding_must_be_named(local, file):
    path = file("id,observed,predicted\nKöln,1,2\n".encode("cp1252"))
    with refused("--encoding"):
        score(path)
    local.record("d", path, model="m", encoding="cp1252")
    assert local.pairs("d", "m")[0].sample_id == "Köln"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["a.csv", "empty"]),
        ("id,observed,predicted\n", ["no rows"]),
        ("1,2\n3,4\n", ["no header"]),
        ("Title\n\nid,observed,predicted\na,1,2\n\nb,about 3,4\n", ["a.csv, row 6, column 'observed'", "about 3"]),
        ("id,observed,predicted\na,oops,2\nb,1,2\n", ["row 2", "oops"]),
        ("observed,predicted\n1,2\n3,inf\n", ["row 3", "predicted"]),
        ("observed,predicted\n1,1e999\n", ["infinite"]),
        ("observed,predicted\n1,<2\n", ["censored"]),
        ("observed,predicted\n1,-9999\n", ["--missing=-9999", "--missing none"]),
        ("observed,predicted\n1,2\n1,5,2,5\n", ["row 3", "4 fields"]),
        ("observed;predicted\n1,234;2\n", ["--decimal"]),
        ("observed;predicted\n1,5;2\n1.5;2\n", ["decimal mark"]),
        ("obs,actual,predicted\n1,2,3\n", ["'obs'", "'actual'", "--observed"]),
        ("observed,observed,predicted\n1,2,3\n", ["--observed"]),
        ("flow,nitrate,predicted\n5,ND,1\n6,ND,1\n7,0.4,1\n", ["'flow'", "'nitrate'"]),
        ("observed,a,b\n1,2,3\n", ["'a'", "'b'", "--predicted"]),
        ("date,observed,predicted\n01/02/2024,1,2\n", ["--day-first"]),
        ("date,observed,predicted\n13/02/2024,1,2\n02/14/2024,1,2\n", ["row 3", "day first"]),
        ("date,observed,predicted\n45306,1,2\n", ["serial"]),
        ("time,observed,predicted\n0,1,2\n1,1,2\n", ["--id 'time'"]),
        ("time,observed,predicted\n2024-01-01T00:00Z,1,2\n2024-01-01T01:00,1,2\n", ["row 3", "--tz"]),
        ("id,date,observed,predicted\na,2024-01-01,1,2\na,2024-01-02,1,2\n", ["--site"]),
        ("date,depth,observed,predicted\n2024-01-01,1,5,6\n2024-01-01,2,5,7\n", ["--where depth=1"]),
        ("observed,predicted,unit\n1,2,mg/L\n1,2,ug/L\n", ["--where", "ug/L"]),
        ('observed,predicted,note\n1,2,"open\n3,4,\n', ["quotes"]),
        ('observed,predicted,tags\n1.234,2.345,"1,2"\n', ["--decimal"]),
        ('[{"observed": 1,}]', ["JSON"]),
        ('{"columns": ["observed", "predicted"], "data": [[1, 2], [3]]}', ["row 2", "2 columns"]),
        ('{"columns": ["observed", "predicted"], "data": []}', ["no rows"]),
        ('[{"observed": true, "predicted": 1}]', ["not a number"]),
        (b"PAR1 cut short", ["Parquet"]),
        (b"PK\x03\x04 cut short", ["workbook"]),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], ["Cannot read"]),
    ],
)
def test_a_refusal_names_its_cause(file, text, words):
    with refused(*words):
        score(file(text))


def test_a_fault_deep_in_a_file_has_its_row(file):
    with refused("row 5002", "oops"):
        score(file("observed,predicted\n" + "1.5,2\n" * 5000 + "oops,2\n"))


def test_options_settle_what_is_ambiguous(file):
    assert score(file("observed;predicted\n1,234;2\n"), decimal=".").mean_error == -1232
    assert score(file("observed;predicted\n1.234;1236,5\n")).mean_error == 2.5
    assert score(file("observed,predicted\n-999,1\n1,ND\n2,4\n"), missing=[-999, "ND"]).n == 1
    assert score(file("observed,predicted\n-999,1\n"), missing="none").mean_error == 1000
    assert score(file("code,observed,predicted\n00608,1,2\n00610,1,9\n"), where={"CODE": 608}).rmse == 1
    assert score(file("date,observed,predicted\nsoon,1,2\n"), time="none").n == 1


def test_compound_ids_cannot_run_together(local, file):
    local.add_samples("d", file("a,b,observed\nx|y,z,1\nx,y|z,2\n"), id=["a", "b"])
    assert local.record("d", file("b,a,predicted\ny|z,x,2\nz,x|y,1\n"), model="m", id=["a", "b"]).rmse == 0


def test_wide_files(local, file):
    path = file("unique_id,ds,y,arima,arima-lo-90,ets\nA,2024-01-01,1,2,0,4\n")
    runs = local.record_many("d", path, exclude="*-lo-*")
    assert [(run.model, run.rmse) for run in runs] == [("arima", 1), ("ets", 3)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Date,Time", "2024-01-31,14:05"),
        ("sample_date,sample_time", "1/31/2024,2:05 PM"),
        ("date,time", "31.01.2024,1405"),
        ("date,time", "2024-01-31 00:00:00,14:05:00"),
        ("", "2024-01-31 14:05"),
    ],
)
def test_date_and_clock_columns(local, file, header, cells):
    local.record("d", file(f"{header},observed,predicted\n{cells},1,2\n"), model="m")
    assert column(local.pairs("d", "m"), "time") == [datetime(2024, 1, 31, 14, 5)]


def test_a_blank_in_a_lone_column_keeps_its_position(local, file):
    local.add_samples("d", file("observed\n1\n\n3\n4\n"))
    run = local.record("d", file("predicted\n1\n2\n\n4\n"), model="m")
    assert (run.n, run.rmse) == (2, 0)
