"""Leads, issue times, repeats and quantiles in columns. The data is simulated."""

import json
import logging
import os
import subprocess
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from gof_tracker.common.clock import micros
from gof_tracker.reading.roles.found import Guess
from gof_tracker.reading.steps import read
from tests.helpers import refused


@pytest.fixture
def run(file, caplog):
    caplog.set_level(logging.INFO, "gof_tracker")
    return lambda text, purpose="run", **options: read(file(text), options, purpose)


def levels(delivery):
    """The first row's quantiles."""
    return {name: {at: values[0] for at, values in found.items()} for name, found in delivery.quantiles.items()}


BOTH = "issued,date,horizon,observed,a,b\n2024-05-13,2024-05-14,1,5,6,7\n2024-05-12,2024-05-14,2,5,8,9\n"


@pytest.mark.parametrize(
    ("options", "axis"),
    [
        ({}, "lead"),
        ({"lead": "none"}, "issued"),
        ({"lead": "none", "issued": "none"}, None),
        ({"issued": "ISSUED"}, "issued"),
        ({"issued": "2024-05-01"}, "issued"),
        ({"repeat": "horizon"}, "repeat"),
        ({"where": "horizon=1"}, "issued"),
        ({"keep": ["horizon", "issued"]}, None),
        ({"id": ["date", "horizon", "issued"]}, None),
    ],
)
def test_the_axis_is_named_or_recognised_and_never_a_model(run, options, axis):
    delivery = run(BOTH, wide=True, **options)
    assert (delivery.axis, list(delivery.predicted)) == (axis, ["a", "b"])


def test_a_recognised_axis_is_a_guess(run):
    delivery = run(BOTH, wide=True)
    assert "'horizon' as the lead" in delivery.in_words()
    assert delivery.leads.tolist() == [1, 2]
    dated = delivery.along("issued")
    assert (dated.axis, dated.issued.micros[1]) == ("issued", micros(datetime(2024, 5, 12)))
    assert "'issued' as the issue time" in dated.in_words()
    assert delivery.along("repeat") is delivery
    plain = delivery.without({Guess.AXIS})
    assert (plain.axis, plain.leads) == (None, None)
    assert (plain.roles.time, plain.roles.spare) == (["date"], ["horizon", "issued"])
    assert run(BOTH, wide=True, lead="horizon").without({Guess.AXIS}).axis == "lead"


@pytest.mark.parametrize(
    ("text", "purpose", "options"),
    [
        ("date,lead\n2024-01-01,3\n", "samples", {}),
        ("date,lead,observed,predicted\n2024-01-01,0.37,1,2\n", "run", {}),
        ("date,lead,observed\n2024-01-01,3,1\n", "run", {"equation": "2 * lead"}),
        ("id,horizon,observed,predicted\n1,A,1,2\n", "run", {}),
        ("id,cutoff,observed,predicted\n1,0.5,1,2\n", "run", {}),
        ("id,issued,observed,predicted\n1,2024-01-01,1,2\n", "run", {}),
        ("id,repeat,observed,predicted\n1,0,1,2\n2,1,1,2\n", "run", {}),
        ("id,repeat,observed,predicted\n1,1,1,2\n1,2,1,3\n", "run", {"duplicates": "mean"}),
        ("id,repeat,observed\n1,1,1\n1,2,3\n", "samples", {"duplicates": "keep"}),
        ("lead,observed,predicted\n1,1,2\n", "run", {}),
        ("id,quantile,observed,predicted\n1,0.3,1,2\n2,0.7,1,2\n", "run", {}),
        ("id,quantile,observed,predicted\n1,0.3,1,2\n1,0.7,1,3\n", "run", {"where": "quantile=0.7"}),
        ("date,observed,model\n2024-01-01,1,2\n", "run", {}),
        ("id,model,observed,ridge\n1,van,1,2\n2,coupe,1,2\n", "run", {"predicted": "ridge"}),
        ("id,observed,predicted,q1,q2,q10,q11\n1,1,2,3,4,5,6\n", "run", {}),
        ("id,observed,predicted,Q95\n1,1,2,3\n", "run", {}),
    ],
)
def test_names_with_other_meanings_are_left_alone(run, text, purpose, options):
    delivery = run(text, purpose, **options)
    assert (delivery.axis, dict(delivery.quantiles), delivery.names_models) == (None, {}, False)
    assert delivery.observed is not None


def test_models_may_be_named_by_numbers(run):
    assert list(run("id,observed,0.1,1,10\na,1,2,3,4\n", wide=True).predicted) == ["0.1", "1", "10"]
    assert list(run("id,observed,0.1,0.5\na,1,2,3\n", wide=True, quantile="none").predicted) == ["0.1", "0.5"]


@pytest.mark.parametrize(
    ("header", "options", "point", "expected"),
    [
        ("ets,ets-lo-80,ets-hi-80", {}, 1, {"ets": {0.1: 2, 0.9: 3}}),
        ("a,a-lo-99.5,b,b-hi-50", {"wide": True}, 1, {"a": {0.0025: 2}, "b": {0.75: 4}}),
        ("a,a-lo-90,b,b-hi-50", {"predicted": "b"}, 3, {"b": {0.75: 4}}),
        ("N-median,N-lo-90,N-hi-90", {"wide": True}, 1, {"N-median": {0.05: 2, 0.95: 3}}),
        ("N,N-median,N-lo-90", {"wide": True}, 1, {"N": {0.05: 3}}),
        ("a_q10,a_q50,b_q10,b_q50", {"wide": True}, 2, {"a": {0.1: 1, 0.5: 2}, "b": {0.1: 3, 0.5: 4}}),
        ("mean,0.9,0.1", {}, 1, {"mean": {0.1: 3, 0.9: 2}}),
        ("median,mean,q0.1", {"wide": True}, 2, {"mean": {0.1: 3}}),
        ("q025,q50,q97.5", {}, 2, {"predicted": {0.025: 1, 0.5: 2, 0.975: 3}}),
        ("q5,q95", {}, np.nan, {"predicted": {0.05: 1, 0.95: 2}}),
        ("0.1,0.5,0.9", {"predicted": "0.9"}, 3, {"0.9": {0.1: 1, 0.5: 2, 0.9: 3}}),
        ("feature,q10,q50", {"predicted": "none"}, 3, {"predicted": {0.1: 2, 0.5: 3}}),
        ("pred,lower,upper", {"level": 80}, 1, {"pred": {0.1: 2, 0.9: 3}}),
        ("lower,upper", {"level": 0.5}, np.nan, {"predicted": {0.25: 1, 0.75: 2}}),
        ("mean,1E-01,9.0e-1", {}, 1, {"mean": {0.1: 2, 0.9: 3}}),
        ("fit,lwr,upr", {"level": "95%"}, 1, {"fit": {0.025: 2, 0.975: 3}}),
        ("pred,lower_50,upper_50", {}, 1, {"pred": {0.25: 2, 0.75: 3}}),
        ("pred,low,high", {"quantiles": {0.2: "low", 0.8: "high"}}, 1, {"pred": {0.2: 2, 0.8: 3}}),
    ],
)
@pytest.mark.parametrize("form", ["csv", "parquet", "frame"])
def test_quantiles_in_columns(form, header, options, point, expected):
    frame = pd.DataFrame(
        {"date": ["2024-01-01"], "y": 0.5} | {n: float(at) for at, n in enumerate(header.split(","), 1)}
    )
    if form != "frame":
        getattr(frame, f"to_{form}")("a", index=False)
    delivery = read(frame if form == "frame" else "a", options, "run")
    assert levels(delivery) == expected
    assert [list(found) for found in delivery.quantiles.values()] == [sorted(found) for found in expected.values()]
    assert list(delivery.predicted) == list(expected)
    assert next(iter(delivery.predicted.values()))[0] == pytest.approx(point, nan_ok=True)


PROPHET = (
    ",ds,trend,yhat_lower,yhat_upper,trend_lower,trend_upper,additive_terms,additive_terms_lower,additive_terms_upper,"
    "weekly,weekly_lower,weekly_upper,multiplicative_terms,multiplicative_terms_lower,multiplicative_terms_upper,yhat\n"
    "0,2024-01-01,8,7,11,8,8,1,1,1,1,1,1,0,0,0,9\n"
)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("text", [PROPHET, "ds,yhat,yhat_lower,yhat_upper,y,cutoff\n2024-01-01,9,7,11,8,2023-12-30\n"])
def test_prophet(run, caplog, text, wide):
    assert levels(run(text, level=80, wide=wide)) == {"yhat": {0.1: 7, 0.9: 11}}
    assert not caplog.text
    delivery = run(text, wide=wide)
    assert (list(delivery.predicted), levels(delivery)) == (["yhat"], {})
    assert "'yhat_lower', 'yhat_upper'. To keep it, give its level, such as --level 80" in caplog.text


def test_autogluon_has_its_key_in_the_index():
    index = pd.MultiIndex.from_product(
        [["A", "B"], pd.date_range("2024-01-01", periods=2)], names=["item_id", "timestamp"]
    )
    frame = pd.DataFrame({"mean": 5.0, "0.1": np.float32(1), "0.5": 4.0, "0.9": 9.0}, index)
    frame.to_parquet("a.parquet")
    for data in (frame, "a.parquet"):
        delivery = read(data, {"issued": pd.Timestamp("2023-12-31")}, "run", model_given=True)
        assert delivery.sites.to_pylist() == ["A", "A", "B", "B"]
        assert levels(delivery) == {"mean": {0.1: 1, 0.5: 4, 0.9: 9}}
        assert delivery.issued.micros.tolist() == [micros(datetime(2023, 12, 31))] * 4


def test_an_index_gives_the_axis_only_beside_a_key():
    frame = pd.DataFrame({"cutoff": pd.to_datetime(["2024-01-01"]), "ds": date(2024, 1, 2), "predicted": 1.0})
    delivery = read(frame.set_index(["cutoff", "ds"]), {}, "run")
    assert (delivery.axis, delivery.roles.key) == ("issued", ["ds"])
    delivery = read(frame.drop(columns="ds").set_index("cutoff"), {}, "run")
    assert (delivery.axis, delivery.roles.key) == (None, ["cutoff"])


def test_arrays():
    days = pd.date_range("2024-01-02", periods=2)
    delivery = read([5, None], {"times": days, "leads": [1, 2], "quantiles": {0.9: [7, 8], 1 - 0.5: [4, 6]}}, "run")
    assert (delivery.axis, delivery.leads.tolist()) == ("lead", [1, 2])
    assert (delivery.predicted["predicted"].tolist(), levels(delivery)) == ([5, 6], {"predicted": {0.5: 4, 0.9: 7}})
    assert levels(read(None, {"quantiles": {1 - 0.9: np.ones(2)}}, "run")) == {"predicted": {0.1: 1}}
    assert read([1, 2], {"ids": [7, 7], "repeats": ["Repeat01", "Repeat02"]}, "run").repeats.tolist() == [1, 2]
    first = micros(datetime(2024, 1, 2))
    for issued in (days, list(days), date(2024, 1, 2), np.datetime64("2024-01-02", "ns"), "2 Jan 2024", "20240102"):
        assert read([1, 2], {"times": days, "issued": issued}, "run").issued.micros[0] == first


def test_site_columns_keep_their_axis(run):
    delivery = run("date,lead,a,b\n2024-01-02,1,5,6\n2024-01-02,2,7,8\n", site_columns=True)
    assert (delivery.sites.to_pylist(), delivery.leads.tolist()) == (["a", "a", "b", "b"], [1, 2, 1, 2])
    assert delivery.without({Guess.AXIS}).sites.to_pylist() == ["a", "a", "b", "b"]


def test_crossing_quantiles_are_kept_and_counted(run, caplog):
    delivery = run("id,q10,q50,q90\na,3,,2\nb,1,2,3\nc,2,2,2\nd,3,2,1\n")
    assert delivery.quantiles["predicted"][0.1].tolist() == [3, 1, 2, 3]
    assert "cross in 2 predictions" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("id,lead,pred\na,1,2\na,soon,3\n", {}, ["row 3", "'soon' is not a lead", "--lead none"]),
        ("id,horizon,pred\na,1 days,2\n", {}, ["row 2", "as a number"]),
        ("id,fold,pred\na,1.5,2\n", {"repeat": "fold"}, ["row 2", "whole number"]),
        ("date,made,pred\n2024-01-01,soon,2\n", {"issued": "made"}, ["row 2", "--issued none"]),
        ("date,pred\n2024-01-01,2\n", {"issued": "2024-13-01"}, ["neither a column nor a time"]),
        ("date,pred\n2024-01-01,2\n", {"issued": "made"}, ["no column 'made'"]),
        ("id,a,b,pred\na,1,1,2\n", {"lead": "a", "repeat": "b"}, ["--repeat cannot go with"]),
        ("id,pred\na,2\n", {"lead": [1]}, ["leads="]),
        ("id,pred\na,2\n", {"leads": [1]}, ["not an array"]),
        ("id,pred,low\na,2,1\n", {"quantiles": {10: "low"}}, ["10", "from 0 to 1"]),
        ("id,pred,q0.1,pred-lo-80\na,2,1,1\n", {}, ["both the 0.1 quantile"]),
        ("id,pred,q0.1\na,2,1\nb,2,x\n", {}, ["row 3", "not a number"]),
        ("id,pred,lower,upper\na,2,1,3\n", {"level": 100}, ["between 0 and 100"]),
        ("id,pred\na,2\n", {"level": 80}, ["has none"]),
        ("id,x,lower,upper\na,2,1,3\n", {"level": 80, "equation": "x"}, ["cannot go with --level"]),
    ],
)
def test_a_refusal_names_its_cause(run, text, options, words):
    with refused(*words):
        delivery = run(text, **options)
        _ = delivery.leads, delivery.issued, delivery.repeats  # these are read on first use


BACKTEST = """
import json
from statsforecast import StatsForecast
from statsforecast.models import Naive, SeasonalNaive
from statsforecast.utils import generate_series
from utilsforecast.losses import quantile_loss, rmse

models = StatsForecast([Naive(), SeasonalNaive(7)], freq="D")
found = models.cross_validation(h=3, df=generate_series(2, seed=1), n_windows=4, level=[80, 95])
found.to_csv("cv.csv")
found.to_parquet("cv.parquet")
pooled, names = found.assign(unique_id="all").drop(columns="cutoff"), ["Naive", "SeasonalNaive"]
scores = [rmse(pooled, names), quantile_loss(pooled, {name: f"{name}-lo-80" for name in names}, q=0.1)]
print(json.dumps({name: [each[name].item() for each in scores] for name in names}))
"""


def test_real_output_of_statsforecast():
    """It needs an older pandas, and so a Python of its own."""
    python = os.environ.get("GOF_TEST_STATSFORECAST")
    if not python:
        pytest.skip("set GOF_TEST_STATSFORECAST to a Python that has statsforecast")
    expected = json.loads(subprocess.run([python, "-c", BACKTEST], capture_output=True, text=True, check=True).stdout)
    for path in ("cv.csv", "cv.parquet"):
        delivery = read(path, {"wide": True}, "run")
        assert (len(delivery), delivery.axis, list(delivery.predicted)) == (24, "issued", list(expected))
        for name, scores in expected.items():
            assert list(delivery.quantiles[name]) == [0.025, 0.1, 0.9, 0.975]
            error = delivery.predicted[name] - delivery.observed
            excess = delivery.quantiles[name][0.1] - delivery.observed
            assert [np.mean(error**2) ** 0.5, np.mean(((excess >= 0) - 0.1) * excess)] == pytest.approx(scores)
