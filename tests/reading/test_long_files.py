"""Files with a row for each model or quantile level. The data is simulated."""

import logging
import shlex
import tracemalloc
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gof_tracker import GofError
from gof_tracker.reading.steps import read
from tests.helpers import refused


@pytest.fixture
def run(file, caplog):
    caplog.set_level(logging.INFO, "gof_tracker")
    return lambda text, purpose="run", **options: read(file(text), options, purpose)


def filled(delivery):
    """Each value by its model, lead and level. A point has the level None."""
    leads = np.zeros(len(delivery)) if delivery.leads is None else delivery.leads
    return {
        (model, lead, level): value
        for model, points in delivery.predicted.items()
        for level, values in {None: points, **delivery.quantiles.get(model, {})}.items()
        for lead, value in zip(leads, values, strict=True)
        if not np.isnan(value)
    }


CELLS = st.tuples(st.sampled_from(["a", "b", "007"]), st.integers(-1, 3), st.sampled_from([None, 0.025, 0.5, 0.9]))


@given(st.dictionaries(CELLS, st.integers(0, 99), min_size=1), st.sampled_from(["csv", "parquet", "frame", "several"]))
def test_every_value_finds_its_place_in_any_order(cells, form):
    frame = pd.DataFrame([(*cell, value) for cell, value in cells.items()], columns=["m", "h", "level", "predicted"])
    frame = frame.astype({"level": "float32" if form == "parquet" else float}).assign(date="2024-01-01", observed=1.5)
    data = frame
    if form == "several":
        data = [Path(f"{model}.csv") for model in frame.m.unique()]
        for path in data:
            frame[frame.m == path.stem].to_csv(path, index=False)
    elif form != "frame":
        getattr(frame, f"to_{form}")(data := "a", index=False)
    delivery = read(data, {"model_column": "m", "lead": "h", "quantile": "level"}, "run")
    medians = {(model, lead, None): value for (model, lead, level), value in cells.items() if level == 0.5}
    assert filled(delivery) == medians | cells
    assert delivery.names_models
    assert len(delivery) == len({cell[:2] if form == "several" else cell[1] for cell in cells})
    assert delivery.observed.tolist() == [1.5] * len(delivery)


SCORINGUTILS = """location,target_end_date,target_type,observed,forecast_date,quantile_level,predicted,model,horizon
DE,2021-01-02,Deaths,40,,,,,
DE,2021-01-09,Deaths,,2021-01-04,0.25,45,a,1.0
DE,2021-01-09,Deaths,50,2021-01-04,0.5,48,a,1.0
DE,2021-01-09,Deaths,50,2020-12-28,0.5,60,b,2.0
"""


@pytest.mark.parametrize("options", [{}, {"wide": True}, {"predicted": "predicted"}])
def test_scoringutils(run, options):
    delivery = run(SCORINGUTILS, **options)
    assert filled(delivery) == {
        ("a", 1, None): 48,
        ("a", 1, 0.25): 45,
        ("a", 1, 0.5): 48,
        ("b", 2, None): 60,
        ("b", 2, 0.5): 60,
    }
    assert delivery.observed.tolist() == run(SCORINGUTILS, "samples").observed.tolist() == [40, 50, 50]
    assert [delivery.table.row_number(row) for row in range(3)] == ["2", "4", "5"]
    assert "'horizon' as the lead; 'model' as the model; 'quantile_level' as the quantile level" in delivery.in_words()


HUB = "model_id,reference_date,target,horizon,location,target_end_date,output_type,output_type_id,value\n" + "".join(
    f"{model},2022-11-19,{target},{lead},01,2022-11-26,{rest}\n"
    for model, target, lead, rest in [
        ("a", "wk change", 1, "pmf,large,0.2"),
        ("a", "wk cases", 1, "median,NA,5"),
        ("a", "wk cases", 1, "mean,,6"),
        ("a", "wk cases", 1, "quantile,0.5,4"),
        ("a", "wk cases", 1, "sample,2101,9"),
        ("b", "wk cases", 1, "quantile,0.50,7"),
        ("b", "wk cases", 1, "median,,8"),
    ]
)


def test_hubverse_model_output(run, caplog):
    with refused("mixes targets", "--where 'target=wk cases'"):
        run(HUB)
    delivery = run(HUB, where="target=wk cases")
    assert filled(delivery) == {("a", 1, None): 6, ("a", 1, 0.5): 4, ("b", 1, None): 8, ("b", 1, 0.5): 7}
    assert delivery.sites.to_pylist() == ["01"]
    assert "1 row of a.csv with the output type 'sample'" in caplog.text
    with refused("only the output types 'pmf'"):
        run(HUB, where="target=wk change")
    with refused("no observed values"):
        run(HUB, "samples", where="target=wk cases")
    paths = run(HUB, where="output_type=sample", repeat="output_type_id")
    assert (paths.repeats.tolist(), paths.predicted["a"].tolist()) == ([2101], [9])


def test_hubverse_oracle_output(run):
    rows = ["cdf,0.25,1", "quantile,,8", "mean,NA,8", "pmf,low,0"]
    text = "location,target_end_date,target,output_type,output_type_id,oracle_value\n"
    text += "".join(f"25,2022-10-22,cases,{row}\n" for row in rows)
    assert run(text, "samples").observed.tolist() == [8]
    with refused("--where target=cases"):
        run(f"{text}25,2022-10-29,deaths,mean,,1\n", "samples")
    with refused("--where target=cases"):
        run("date,target,oracle_value\n2022-10-22,cases,8\n2022-10-29,deaths,1\n", "samples")


def test_the_older_hubs_have_the_lead_in_the_target(file):
    path = file(
        "forecast_date,target,target_end_date,location,type,quantile,value\n"
        "2021-01-04,1 wk ahead inc death,2021-01-09,US,point,NA,5\n"
        "2021-01-04,1 wk ahead inc death,2021-01-09,US,quantile,0.010,2\n"
        "2021-01-04,2 wk ahead inc death,2021-01-16,US,point,NA,6\n"
        "2021-01-04,1 wk ahead cum death,2021-01-09,US,point,NA,500\n"
    )
    with pytest.raises(GofError, match="'inc death', 'cum death'") as caught:
        read(path, {}, "run", model_given=True)
    remedy = shlex.split(str(caught.value).split("Keep one with ")[1].rstrip("."))
    delivery = read(path, {"where": remedy[1::2]}, "run", model_given=True)
    assert (delivery.axis, delivery.predicted["value"].tolist()) == ("issued", [5, 6])
    assert delivery.quantiles["value"][0.01][0] == 2


def test_a_model_column_with_bounds_and_other_numbers(run):
    text = "model,id,population,pred,lower,upper\na,x,900,2,1,3\nb,x,900,5,4,\nb,,900,1,1,1\nb,,900,2,2,2\n"
    expected = {("a", 0, None): 2, ("a", 0, 0.1): 1, ("a", 0, 0.9): 3, ("b", 0, None): 5, ("b", 0, 0.1): 4}
    assert filled(run(text, level=80)) == filled(run(text, level=80, wide=True)) == expected


def test_levels_in_rows_and_models_in_columns(run, caplog):
    delivery = run("id,quantile,a,b\nx,0.1,1,4\nx,0.9,2,3\n", wide=True)
    assert filled(delivery) == {("a", 0, 0.1): 1, ("a", 0, 0.9): 2, ("b", 0, 0.1): 4, ("b", 0, 0.9): 3}
    assert not delivery.names_models
    assert "cross in 1 prediction of 'b'" in caplog.text


def test_a_given_model_goes_before_the_column(file):
    path = file("model,id,pred\na,x,2\n")
    assert list(read(path, {}, "run").predicted) == ["a"]
    assert list(read(path, {}, "run", model_given=True).predicted) == ["pred"]
    assert list(read(path, {"model_column": "none"}, "run").predicted) == ["pred"]
    with refused("cannot go with --model"):
        read(path, {"model_column": "model"}, "run", model_given=True)


def test_repeated_rows_count_once_or_are_averaged(run):
    text = "id,quantile,pred\nx,0.1,1\nx,0.1,1\nx,0.9,3\n"
    assert filled(run(text)) == {("pred", 0, 0.1): 1, ("pred", 0, 0.9): 3}
    assert filled(run(f"{text}x,0.90,4\n", duplicates="mean")) == {("pred", 0, 0.1): 1, ("pred", 0, 0.9): 3.5}


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("id,quantile,pred\nx,0.1,1\nx,90,2\n", {}, ["row 3", "'90", "from 0 to 1"]),
        ("id,quantile,pred\nx,0.1,1\nx,0.9,2\nx,0.10,3\n", {}, ["rows 2 and 4", "quantile 0.1", "--duplicates mean"]),
        ("id,seed,quantile,pred\nx,1,0.1,1\nx,2,0.1,2\n", {}, ["--where seed=1"]),
        ("id,model,pred\nx,a,1\nx,b,2\nx,b,3\n", {}, ["rows 3 and 4", "model b"]),
        ("id,model,obs,pred\nx,a,1,1\nx,b,2,2\n", {}, ["rows 2 and 3", "different observed values"]),
        ("id,model,pred\nx,a,1\nx,,2\n", {}, ["row 3", "names no model"]),
        ("id,model,pred\nx,a,\n", {}, ["No row"]),
        ("model,obs,pred\na,1,1\nb,1,2\n", {}, ["no id or time", "--id"]),
        ("id,m,a,b\nx,p,1,2\n", {"model_column": "m", "predicted": ["a", "b"]}, ["Name one with --predicted"]),
        ("id,output_type,output_type_id,value\nx,quantile,,1\n", {}, ["row 2", "has no level"]),
        (SCORINGUTILS + "DE,2021-01-16,Cases,9,,,,,\n", {}, ["--where target_type=Deaths"]),
    ],
)
def test_a_refusal_names_its_cause(run, text, options, words):
    with refused(*words):
        run(text, **options)


def test_only_a_column_that_chooses_rows_is_recommended(run):
    with refused("--duplicates mean"):
        run("id,seconds,quantile,pred\nx,1.25,0.1,1\nx,3.5,0.1,2\n")
    made = pd.to_datetime(["2024-01-01 06:00", "2024-01-01 18:00"])
    frame = pd.DataFrame({"id": "x", "made": made, "quantile": 0.5, "pred": [1, 2]})
    with pytest.raises(GofError) as caught:
        read(frame, {"time": "none"}, "run")
    (condition,) = shlex.split(str(caught.value).partition("--where")[2].removesuffix("."))
    assert read(frame, {"time": "none", "where": condition}, "run").predicted["pred"].tolist() == [1]


@pytest.mark.parametrize("decimal", [pa.decimal32, pa.decimal64, pa.decimal128])
def test_leads_and_levels_may_be_decimals(decimal):
    lead, level = (pa.array([Decimal(text)], decimal(4, 2)) for text in ("2.00", "0.90"))
    table = pa.table({"id": ["x"], "lead": lead, "quantile": level, "pred": [5.0]})
    assert filled(read(table, {}, "run")) == {("pred", 2, 0.9): 5}


def test_several_files_agree_on_their_axis():
    Path("a.csv").write_text("date,cutoff,lead,pred,q10,q90\n2024-01-02,2024-01-01,1,5,4,6\n")
    Path("b.csv").write_text("date,issued,horizon,yhat\n2024-01-03,2024-01-01,2,7\n")
    Path("c.csv").write_text("date,pred\n2024-01-04,7\n")
    both = read(["a.csv", "b.csv"], {}, "run")
    assert filled(both) == {("pred", 1, None): 5, ("pred", 1, 0.1): 4, ("pred", 1, 0.9): 6, ("pred", 2, None): 7}
    assert both.along("issued").axis == "issued"
    assert len(set(both.along("issued").issued.micros)) == 1
    assert both.without({"axis"}).axis is None
    with refused("differ in their lead column"):
        read(["a.csv", "c.csv"], {}, "run")


def test_models_that_cover_different_keys_need_little_memory():
    rows = np.arange(200 * 50 * 10)
    frame = pd.DataFrame({"model_id": rows // 500, "id": rows // 10, "quantile": rows % 10 / 10, "value": rows / 2})
    tracemalloc.start()
    delivery = read(frame, {}, "run")
    n_values = sum(np.isfinite(values).sum() for found in delivery.quantiles.values() for values in found.values())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_values == len(rows)
    assert peak < 30e6  # every model's values for every key would take 160 MB
