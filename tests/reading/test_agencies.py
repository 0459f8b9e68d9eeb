"""Downloads of the USGS and the Water Quality Portal. The files are simulated, with the agencies' names and codes."""

from datetime import UTC, datetime

import pytest

from tests.helpers import refused, samples


def block(site, series, *rows, formats="5s\t15s\t20d"):
    described = {"00060": "Discharge, cubic feet per second (Mean)", "00010": "Temperature, water, degrees Celsius"}
    comments = "".join(f"#    {name.replace('_', '   ')}   {described[name.split('_')[1]]}\n" for name in series)
    header = "agency_cd\tsite_no\tdatetime" + "".join(f"\t{name}\t{name}_cd" for name in series)
    body = "".join(f"USGS\t{site}\t2020-02-{day}\t{row}\n" for day, row in enumerate(rows, 14))
    return (
        f"#\n# Data provided for site {site}\n{comments}#\n{header}\n{formats}"
        + "\t14n\t10s" * len(series)
        + f"\n{body}"
    )


TWO_SITES = (
    block("01", ["11_00010_00003", "12_00060_00003"], "7.1\tA\t480\tA", "7.2\tA\tIce\tA")
    + block("02", ["21_00060_00003"], "212\tA:<:e")
    + block("03", ["31_00060_00003"])
)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_site_is_read_under_its_own_header(tracker, file, ending):
    path = file(TWO_SITES.replace("\n", ending))
    tracker.add_samples("heat", path, observed="11_00010_00003")
    assert samples(tracker, "site", "observed", dataset="heat") == [("01", 7.1), ("01", 7.2)]
    for name in ("12_00060_00003", "21_00060_00003"):
        tracker.add_samples("d", path, observed=name)
        assert samples(tracker, "site", "observed", "censored") == [("01", 480, None), ("02", 212, "<")]
    assert [tracker.configure(name).unit for name in ("heat", "d")] == ["°C", "ft3/s"]


def test_a_fault_in_a_later_block_has_its_line(local, file):
    text = TWO_SITES.replace("212", "oops")
    with refused(f"row {text[: text.index('oops')].count(chr(10)) + 1},", "oops"):
        local.add_samples("d", file(text), observed="12_00060_00003")


def test_two_sensors_at_one_site_stay_apart(local, file):
    path = file(block("01", ["11_00010", "12_00010"], "7\tA\t9\tA") + block("02", ["21_00010"], "5\tA"))
    local.add_samples("d", path, observed="12_00010")
    assert samples(local, "site", "observed") == [("01", 9)]


def test_the_unit_in_the_comments(local, file):
    path = file(block("01", ["12_00060_00003"], "480\tA"))
    with refused("ft3/s", "m3/s"):
        local.add_samples("d", path, unit="m3/s")
    for unit in ("cfs", "ft^3/s", "cubic feet a second"):
        assert local.add_samples(unit, path, unit=unit).n_samples == 1


@pytest.mark.parametrize("formats", ["5S\t15S\t20D", "5s\t15s\t", "5s\t15x\t20d", "5s 15s\t20d"])
def test_a_flawed_row_of_formats_is_no_data(local, file, formats):
    added = local.add_samples("d", file(block("01", ["12_00060_00003"], "480\tA", "Ice\tA", formats=formats)))
    assert (added.n_samples, added.n_skipped) == (1, 1)


WATER_DATA = (
    "x,y,id,time_series_id,monitoring_location_id,parameter_code,statistic_id,time,value,unit_of_measure,qualifier,"
    "last_modified\n"
    "-89.3,43.2,{id}1,77,USGS-01,00060,00003,2025-12-26,20,ft^3/s,,2026-01-05 10:00:00+00:00\n"
    "-89.3,43.2,{id}2,77,USGS-01,00060,{statistic},2025-12-27,27,ft^3/s,\"['ESTIMATED', 'LESSTHAN']\",2026-01-05\n"
)


def test_water_data_is_keyed_by_site_and_time(tracker, file):
    for download in "ab":
        tracker.add_samples("d", file(WATER_DATA.format(id=download, statistic="00003")))
    assert samples(tracker, "site", "observed", "censored") == [("01", 20, None), ("01", 27, "<")]
    with refused("mixes statistics", "--where 'statistic_id=00003'"):
        tracker.add_samples("e", file(WATER_DATA.format(id="a", statistic="00001")))
    assert tracker.add_samples("e", "a.csv", where="statistic_id=00003").n_samples == 1


def portal(**cells):
    """A routine result, and a day later one with these cells."""
    routine = {
        "MonitoringLocationIdentifier": "USGS-01",
        "ActivityStartDate": "2020-01-13",
        "ActivityTypeCode": "Sample-Routine",
        "ActivityMediaName": "Water",
        "ResultMeasureValue": "0.2",
        "MeasureQualifierCode": "",
        "ResultStatusIdentifier": "Accepted",
        "ResultDetectionConditionText": "",
        "StatisticalBaseCode": "",
        "DetectionQuantitationLimitMeasure/MeasureValue": "0.05",
    }
    routine = dict.fromkeys(cells, "") | routine
    return [routine, routine | {"ActivityStartDate": "2020-01-14"} | cells]


@pytest.mark.parametrize(
    "cells",
    [
        {"ActivityTypeCode": "Quality Control Sample-Field Blank", "ActivityMediaName": "Other"},
        {"ActivityTypeCode": "Quality Control Sample-Lab Matrix Spike Duplicate", "ResultMeasureValue": "98%"},
        {"ActivityTypeCode": "Quality Control Sample-Reference Sample"},
        {"ActivityTypeCode": "Sample-Positive Control"},
        {"Activity_TypeCode": "Quality Control Field Calibration Check"},
        {"ResultStatusIdentifier": "Rejected", "ResultDetectionConditionText": "Not Detected"},
        {"MeasureQualifierCode": "H;R"},
        {"samp_type_cd": "2"},
        {"medium_cd": "OAQ"},
        {"dqi_cd": "Q"},
    ],
    ids=str,
)
def test_controls_and_rejected_results_are_left_out(local, cells, caplog):
    caplog.set_level("INFO", "gof_tracker")
    added = local.add_samples("d", portal(**cells))
    assert (added.n_samples, added.n_skipped) == (1, 1)
    assert "Left out 1 row" in caplog.text


@pytest.mark.parametrize("key", [None, "ActivityIdentifier"])
def test_a_result_that_is_rejected_later_can_be_withdrawn(local, key):
    local.add_samples("d", portal(ActivityIdentifier="a"), id=key)
    rejected = portal(ActivityIdentifier="a", ResultStatusIdentifier="Rejected")
    assert local.add_samples("d", rejected, id=key, replace=True).n_withdrawn == 1


def test_controls_can_be_asked_for(local):
    blank = "Quality Control Sample-Field Blank"
    assert local.add_samples("d", portal(ActivityTypeCode=blank), where={"ActivityTypeCode": blank}).n_samples == 1


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"ActivityTypeCode": "Quality Control Sample-Field Replicate"}, (0.2, None)),
        ({"MeasureQualifierCode": "J-R"}, (0.2, None)),
        ({"MeasureQualifierCode": "U"}, (0.2, "<")),
        ({"MeasureQualifierCode": "J;U"}, (0.2, "<")),
        ({"MeasureQualifierCode": "BRL", "ResultMeasureValue": ""}, (0.05, "<")),
        ({"MeasureQualifierCode": "GT"}, (0.2, ">")),
        ({"ResultMeasureValue": "ND"}, (0.05, "<")),
        ({"ResultMeasureValue": "*Non-detect"}, (0.05, "<")),
        ({"ResultMeasureValue": "0", "ResultDetectionConditionText": "Not Detected"}, (0.05, "<")),
        ({"ResultMeasureValue": "", "ResultDetectionConditionText": "Trace"}, (0.05, "<")),
        ({"ResultDetectionConditionText": "Between Inst Detect and Quant Limit"}, (0.2, "<")),
        ({"ResultDetectionConditionText": "Present Above Quantification Limit"}, (0.2, ">")),
    ],
    ids=str,
)
def test_censoring_in_the_portal(local, cells, expected):
    local.add_samples("d", portal(**cells))
    assert samples(local, "time", "observed", "censored")[1] == ("2020-01-14 00:00", *expected)


@pytest.mark.parametrize(
    ("remark", "sign"),
    [
        ("A:<:e", "<"),
        ("A, <", "<"),
        ("P >", ">"),
        ("GREATERTHAN", ">"),
        ("A:e", None),
        ("E", None),
        ("depth < 1 m", None),
    ],
)
def test_joined_qualifiers(local, remark, sign):
    local.add_samples("d", {"id": ["a"], "observed": [1], "remark": [remark]})
    assert samples(local, "censored") == [(sign,)]


def test_nd_beside_a_limit_in_any_file(local, file):
    local.add_samples("d", file("id,observed,MDL\na,ND,0.05\nb,2,\n"))
    assert samples(local, "observed", "censored") == [(0.05, "<"), (2, None)]


@pytest.mark.parametrize(("column", "value"), [("ActivityMediaName", "Sediment"), ("StatisticalBaseCode", "Maximum")])
def test_mixed_media_and_statistics_are_refused(local, column, value):
    usual = portal()[0][column]
    with refused("mixes", f"--where '{column}={usual}'"):
        local.add_samples("d", portal(**{column: value}))
    assert local.add_samples("d", portal(**{column: value}), where=f"{column}={usual}").n_samples == 1
    assert local.add_samples("d", portal(**{column: value}), where={column: [usual, value]}).n_samples == 2


RDB = (
    "# A simulated download\n#\n"
    "agency_cd\tsite_no\tsample_dt\tsample_tm\tsample_start_time_datum_cd\tr00530\tp00530\n"
    "5s\t15s\t10d\t5d\t3s\t1s\t12s\n"
    "USGS\t04024000\t2020-01-15\t09:30\tCST\t<\t2\n"
    "USGS\t04024000\t2020-07-15\t09:30\tCDT\t\t> 900\n"
    "USGS\t04024000\t2020-08-15\t09:30\tCDT\tE\t12\n"
    "USGS\t04024000\t2020-09-15\t\t\t\t7\n"
    "USGS\t04024000\t2020-12-15\t09:30\tCST\t\tIce\n"
)
PORTAL = (
    "MonitoringLocationIdentifier,ActivityStartDate,ActivityStartTime/Time,ActivityStartTime/TimeZoneCode,"
    "CharacteristicName,ResultDetectionConditionText,ResultMeasureValue,ResultMeasure/MeasureUnitCode,"
    "DetectionQuantitationLimitMeasure/MeasureValue\n"
    "USGS-04024000,2020-01-15,09:30:00,CST,Nitrate,Not Detected,,,0.04\n"
    "USGS-04024000,2020-07-15,09:30:00,CDT,Nitrate,,0.3,mg/L,0.04\n"
    "USGS-04024000,2020-08-15,09:30:00,CDT,Chloride,,12,mg/L,\n"
)


def test_usgs_downloads(local, file):
    assert local.add_samples("d", file(RDB, "a.rdb")).n_skipped == 2
    assert list(local.sql("SELECT site, time, observed, censored FROM samples ORDER BY time").tuples()) == [
        ("04024000", datetime(2020, 1, 15, 15, 30, tzinfo=UTC), 2, "<"),
        ("04024000", datetime(2020, 7, 15, 14, 30, tzinfo=UTC), 900, ">"),
        ("04024000", datetime(2020, 8, 15, 14, 30, tzinfo=UTC), 12, None),
    ]


def test_portal_downloads(local, file):
    with refused("--where", "Chloride"):
        local.add_samples("d", file(PORTAL))
    local.add_samples("d", file(PORTAL), where="CharacteristicName=nitrate")
    assert list(local.sql("SELECT site, observed, censored FROM samples ORDER BY time").tuples()) == [
        ("04024000", 0.04, "<"),
        ("04024000", 0.3, None),
    ]
    assert local.configure("d").unit == "mg/L"
    with refused("ug/L", "mg/L", "--where"):
        local.add_samples("d", file(PORTAL.replace("mg/L", "ug/L")), where="CharacteristicName=Nitrate")


def test_signs_in_a_column_of_any_name_are_not_overlooked(local, file):
    assert local.add_samples("a", file("date,tss,lt\n2020-01-01,1,<\n2020-01-02,5,\nNote: made up\n")).n_censored == 1
    assert local.add_samples("b", file("date,turb,turb_cd\n2020-01-01,900,A:>\n2020-01-02,5,A\n")).n_censored == 1
    with refused("--remark"):
        local.add_samples("c", file("date,tss,tp,lt\n2020-01-01,1,2,<\n"), observed="tss")


def test_each_value_has_its_own_remark_column(local, file):
    egret = file("date;remarkCode;a;remarkCode2;b\n2020-01-01;<;1;;2\n")
    assert [local.add_samples(name, egret, observed=name).n_censored for name in "ab"] == [1, 0]
    suffixed = file("date,c,c_rmk,d,d_rmk\n2020-01-01,1,,2,<\n")
    assert [local.add_samples(name, suffixed, observed=name).n_censored for name in "cd"] == [0, 1]
