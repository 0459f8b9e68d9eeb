import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from gof_tracker.pictures.thinning import MOST_POINTS, thin_line, thin_points
from tests.helpers import refused
from tests.output.report_page import charts, choices, rows_of, words

HOSTILE = "</script><i>x"


@pytest.fixture
def river(local):
    random = np.random.default_rng(0)
    keys = {"site": ["up", "down"] * 60, "time": pd.date_range("2023-01-01", periods=120, freq="100h", tz="UTC")}
    observed = random.lognormal(2, 1, 120)
    local.add_samples(
        "d", keys | {"observed": [f"{value:.1f}" if value > 2 else "<2" for value in observed]}, unit='mg/L "\\'
    )
    for month, (model, spread) in enumerate({"rough": 0.6, "b": 0.3, HOSTILE: 0.1}.items(), 1):
        local.record(
            "d",
            keys | {"predicted": observed * random.lognormal(0, spread, 120)},
            model=model,
            note=HOSTILE,
            at=f"2025-0{month}-01",
        )
    return local


def drawn(picture, field="value"):
    return pd.DataFrame(rows_of(picture.specification(), field))


def texts(picture):
    """Those that are not hidden for lack of room."""
    found = ElementTree.fromstring(picture._repr_svg_()).findall(".//{*}text[@opacity='1']")
    return ["".join(each.itertext()) for each in found]


def test_the_report_follows_the_selection(river):
    page = river.report("d", as_of="2025-02-15", site="up", until="2023", min_coverage=0.5)
    for said in ("b@1 has the lowest RMSE", "site up", "76 samples: outside the selection", "minimum coverage 0.5"):
        assert said in words(page)
    assert "Nothing" not in words(page)
    assert ("RMSE by month" in charts(page), "RMSE by site" in charts(page)) == (True, False)
    line = rows_of(charts(page)["RMSE by version over time"], "stretch")
    assert line[-1]["value"] == pytest.approx(river.best("d", as_of="2025-02-15", site="up", until="2023").rmse)


@pytest.mark.parametrize(("metric", "sign"), [("rmse", -1), ("nse", 1)])
def test_the_margin_is_that_of_compare(river, metric, sign):
    found = river.compare("d", "@best", "b", metric=metric)
    low, high = sorted(sign * end for end in (found.ci_low, found.ci_high))
    said = re.search(
        r"Its \w+ is (\S+) .*?better than .*? b@1 .*? interval (\S+) to (\S+),", words(river.report("d", metric=metric))
    )
    assert list(map(float, said.groups())) == pytest.approx([sign * found.difference, low, high], rel=1e-3)


def test_a_margin_between_percentages_is_in_points(river):
    assert "percentage points better than" in words(river.report("d", metric="mare_pct"))


def test_the_answer_in_plain_words(local):
    local.record_many("d", {"observed": range(1, 21), "high": range(31, 51), "worse": range(41, 61)})
    said = words(local.report("d", metric="mean_error"))
    for part in (
        "Its mean_error is 10.00 better than that of the runner-up, worse@1 (no test, so no interval)",
        "too high more often than chance explains, with 20 predictions too high and 0 too low",
        "no better than always predicting the observed mean",
        "Coverage is the share",
    ):
        assert part in said


def test_one_sitting_gives_a_ranking_and_no_time_axis(local):
    for model, error in (("a", 2), ("b", 1), ("c", 3)):
        local.record("d", [10 + error, 20 + error], observed=[10, 20], model=model)
    title, first = next(iter(charts(local.report("d")).items()))
    assert title == "Ranking by RMSE"
    assert [(row["version"], row["value"]) for row in rows_of(first, "value")] == [("b@1", 1), ("a@1", 2), ("c@1", 3)]
    assert "Order of recording" in texts(local.plot("d", "history"))


def test_sparse_datasets_still_give_a_page(local):
    local.add_samples("bare", [1.0])
    assert "No version can be ranked" in local.report("bare")
    local.record("bare", [2.0], ids=["x"], model="stray")
    assert "has no pairs" in local.report("bare")
    local.record("bare", [-2.0], model="m")
    page = local.report("bare", log=True)
    assert "only ranked version" in page
    assert len(charts(page)) == 3
    for kind, word in (("series", "no times"), ("groups", "--by"), ("cdf", "--by"), ("rolling", "no times")):
        with refused(word):
            local.plot("bare", kind)


def test_a_large_report_stays_small_and_keeps_the_outlier(local, monkeypatch):
    monkeypatch.setattr("gof_tracker.pictures.explorer._MOST_BYTES", 300_000)
    random = np.random.default_rng(1)
    observed = random.normal(size=100_000)
    predicted = np.append(observed[:-1] + random.normal(size=99_999), 77.0)
    times = np.tile(pd.date_range("2020", periods=100, freq="15min"), 1000)
    local.record("d", predicted, observed=observed, sites=np.arange(100_000) // 100, times=times, model="m")
    page = local.report("d")
    assert len(page) < 1_400_000
    assert re.search(r"Of the 1,000 sites, this page has room to offer the \d+ ", words(page))
    (version,) = choices(page)["versions"]
    assert "stand for 100,000 pairs" in version["pooled"]["notes"]["scatter"]["-1"][0]
    assert sum(version["pooled"]["columns"]["scatter"]) == 100_000
    assert all(77 in version[table]["columns"]["predicted"] for table in ("pooled", "points"))


def test_a_series_fills_its_selection_and_shows_lone_predictions(local):
    hours = pd.date_range("2024-01-01", "2024-03-31", freq="h")
    local.add_samples("d", {"time": pd.to_datetime(["2024-02-10", "2024-02-12"]), "observed": [1, 2]}, match="exact")
    local.record("d", np.ones(len(hours)), times=hours, model="hourly")
    rows = drawn(local.plot("d", "series", since="2024-02", until="2024-02"))
    ends = pd.to_datetime(rows["time"].agg(["min", "max"]), unit="ms")
    assert list(ends.astype(str)) == ["2024-02-01 00:00:00", "2024-02-29 23:00:00"]
    gappy = hours[:400].append(hours[960::240])
    local.record("d", np.ones(len(gappy)), times=gappy, model="gappy")
    rows = drawn(local.plot("d", "series", version="gappy", since="2024", until="2024")).query("kind == 'predicted'")
    assert list(rows["stretch"] == 0) == [False] * 400 + [True] * (len(gappy) - 400)


def test_axes_have_dates_and_one_kind_of_number(local):
    days, steps = pd.date_range("2024-01-01", periods=100), np.linspace(0, 1, 100)
    for name, values in (("large", 2e6 * steps), ("close", 1234.5 + steps / 1000), ("tiny", 1e-9 * steps)):
        local.record(name, values, observed=values[::-1], times=days, model="m")
        labels = [text for text in texts(local.plot(name, "scatter")) if re.fullmatch(r"[\d.,e+−-]{2,}", text)]
        assert max(Counter(labels).values()) <= 2 <= len(set(labels))  # once on each axis
        assert {"e" in label for label in labels} == {name == "tiny"}
    assert "Feb 2024" in texts(local.plot("large", "residuals"))


def test_groups_has_every_site_and_the_model_that_wins_most(local):
    sites = np.repeat([f"site {n}" for n in range(30)], 2)
    errors = {f"steady {n}": np.full(60, 1 + n / 10) for n in range(9)} | {"local": np.r_[np.zeros(56), np.full(4, 50)]}
    local.record_many("d", {"id": range(60), "site": sites, "observed": np.zeros(60)} | errors, predicted=list(errors))
    assert {*sites, "local@1 (best in 28)", "steady 0@1 (best in 2)"} <= set(texts(local.plot("d", "groups")))
    assert "local@1" in [version["label"] for version in choices(local.report("d"))["versions"]]


SCORINGS = [
    ({}, "rmse"),
    ({"metric": "kge", "transform": "ln"}, "kge_2009"),
    ({"metric": "mae", "average": "month", "baseline": "rough"}, "skill"),
    ({"across": "year", "summary": "mean"}, "rmse"),
    ({"pairwise": True, "baseline": "b"}, "relative"),
]


@pytest.mark.parametrize(("options", "measure"), SCORINGS)
def test_scores_in_pictures_are_those_of_the_leaderboard(river, options, measure):
    some = river.pairs("d", "b")[4:].to_pandas()  # a version with a gap
    river.record("d", some["observed"] * 1.01, sites=some["site"], times=some["time"], model="late", at="2025-05-01")
    fixed = options if "pairwise" in options else options | {"common": True}

    def on_the_board(**selection):
        return {
            (line.label, line.group): getattr(line, measure) for line in river.leaderboard("d", **fixed, **selection)
        }

    for kind in ("cdf", "groups"):
        rows = drawn(river.plot("d", kind, by="site", **fixed)).set_index(["version", "group"])
        assert rows["value"].to_dict() == pytest.approx(on_the_board(by="site"))
    rows = drawn(river.plot("d", "rolling", window="200d", **fixed))
    for end in rows["time"].unique()[[0, 20, -1]]:
        until = pd.Timestamp(end, unit="ms")
        expected = on_the_board(since=until - pd.Timedelta("200D") + pd.Timedelta("1s"), until=until)
        found = {(row.version, None): row.value for row in rows[rows["time"] == end].itertuples()}
        assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("rolling --window soon", "not a duration"),
        ("rolling --window 0d", "holds no sample"),
        ("rolling --window 900d", "cannot move"),
        ("rolling --window 7d --average month", "shorter than the means"),
        ("rolling --by site", "--by goes with"),
        ("scatter --window 7d", "--window goes with"),
    ],
)
def test_what_a_plot_cannot_follow_is_refused(river, gof, options, why):
    ran = gof(f"plot d {options} -o a.svg")
    assert (ran.status, why in ran.err, Path("a.svg").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "kind", ["history", "ranking", "scatter", "series", "residuals", "qq", "groups", "cdf", "rolling"]
)
def test_each_plot(river, gof, kind):
    assert gof(f"plot d {kind} -o a.svg --log --since 2023-02").status == 0
    assert "mg/L" in Path("a.svg").read_text()
    assert "<i>" not in river.plot("d", kind)._repr_svg_()


def test_file_formats(river):
    for name, start in (("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")):
        river.plot("d", "scatter", name, version="rough")
        assert Path(name).read_bytes().startswith(start)
    with refused(".png"):
        river.plot("d", "scatter", "a.jpg")


def test_thinning_keeps_every_lone_point_and_every_extreme():
    x, y = np.random.default_rng(3).standard_t(3, size=(2, 50_000))
    rows, counts = thin_points(x, y)
    assert (len(rows) <= MOST_POINTS, counts.sum()) == (True, 50_000)
    nearest = np.hypot((x[:, None] - x[rows]) / np.ptp(x), (y[:, None] - y[rows]) / np.ptp(y)).min(axis=1)
    assert nearest.max() < 0.01
    line = thin_line(np.arange(50_000), y)
    assert len(line) <= MOST_POINTS
    assert {y.argmin(), y.argmax()} <= set(line)
    assert len(thin_points(*np.random.default_rng(4).random((2, 200_000)))[0]) <= MOST_POINTS


def test_thinning_makes_no_stripes():
    x, y = np.arange(200_000.0), np.random.default_rng(5).normal(size=200_000)
    rows, _ = thin_points(x, y)
    assert np.histogram(x[rows], 200)[0].min() > 0
