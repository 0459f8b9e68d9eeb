import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from gof_tracker.pictures.thinning import MOST_POINTS, thin_line, thin_points
from tests.helpers import refused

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


def test_the_report_in_a_browser(river):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium")
    river.report("d", "report.html", log=True)
    address, problems, requests = Path("report.html").absolute().as_uri(), [], []
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        figures = page.locator("figure").all()
        assert len(figures) == 10
        for figure in figures:
            figure.locator("svg .role-mark path").first.wait_for(state="attached")
        assert page.locator(".lead").inner_text().startswith(f"{HOSTILE}@1 has the lowest RMSE")
        assert page.locator("i").count() == 0
        assert page.locator("svg text", has_text="below this limit").count() == 2

        def order():
            return page.locator("#leaderboard tbody td:nth-child(2)").all_inner_texts()

        assert order() == [f"{HOSTILE}@1", "b@1", "rough@1"]
        page.get_by_role("button", name="nse").click()
        assert order() == ["rough@1", "b@1", f"{HOSTILE}@1"]
        page.get_by_role("button", name="nse").click()
        assert order()[0] == f"{HOSTILE}@1"
        figures[0].locator(".mark-symbol.role-mark path").last.hover(force=True)
        assert HOSTILE in page.locator("#vg-tooltip-element").inner_text()
        assert page.locator("i").count() == 0
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert (problems, requests) == ([], [address])


def titles(page):
    return re.findall(r'<figure [^>]*aria-label="([^"]*)"', page)


def test_the_report_follows_the_selection(river):
    page = river.report("d", as_of="2025-02-15", site="up", until="2023")
    assert "b@1 has the lowest RMSE" in page
    assert "site up" in page
    assert "RMSE by month" in titles(page)
    assert "RMSE by site" not in titles(page)


def test_sparse_datasets_still_give_a_page(local):
    local.add_samples("bare", [1.0])
    assert "No version can be ranked" in local.report("bare")
    local.record("bare", [2.0], ids=["x"], model="stray")
    assert "has no pairs" in local.report("bare")
    local.record("bare", [-2.0], model="m")
    page = local.report("bare", log=True)
    assert "only ranked version" in page
    assert len(titles(page)) == 5
    for kind, word in (("series", "no times"), ("groups", "--by")):
        with refused(word):
            local.plot("bare", kind)


def test_a_large_report_stays_small_and_keeps_the_outlier(local):
    observed = np.random.default_rng(1).normal(size=100_000)
    predicted = np.append(observed[:-1] + np.random.default_rng(2).normal(size=99_999), 77.0)
    local.record(
        "d", predicted, observed=observed, times=pd.date_range("2020", periods=100_000, freq="15min"), model="m"
    )
    page = local.report("d")
    assert len(page) < 3_500_000
    for chart in map(json.loads, re.findall(r'<script type="application/json">(.*?)</script>', page)):
        if chart["title"]["text"] == "Predicted against observed":
            assert "stand for 100,000 pairs" in " ".join(chart["title"]["subtitle"])
            assert any(point.get("predicted") == 77 for points in chart["datasets"].values() for point in points)
            break
    else:
        pytest.fail("no scatter plot")


@pytest.mark.parametrize("kind", ["history", "scatter", "series", "residuals", "qq", "groups"])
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
