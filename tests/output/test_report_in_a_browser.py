import re
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from gof_tracker import Tracker
from tests.output.report_page import FLAWS, forecasts

HOSTILE = "</script><i>x"
UNBROKEN = "w" * 100
SITES = [f"Little Creek below the upper dam, gauge {n}" for n in range(11)] + [HOSTILE]
MODELS = [f"gradient_boosting_with_lagged_weather_depth_{n:02}" for n in range(29)]
STORM = pd.Timestamp("2024-03-10 12:00")
DESKTOP = {"viewport": {"width": 1100, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def river(tracker):
    """Hourly predictions at two sites, daily samples, and a storm that every model misses."""
    random, hours = np.random.default_rng(0), pd.date_range("2024-01-01", periods=3000, freq="h", tz="UTC")
    frame = pd.DataFrame({"site": np.repeat(["up", "down"], 3000), "time": np.tile(hours, 2)})
    level = np.exp(1.5 + np.sin(np.arange(6000) / 150))
    observed = np.where((frame["time"] == STORM.tz_localize("UTC")) & (frame["site"] == "down"), 90, level)
    samples = frame.assign(observed=[f"{value:.1f}" if value > 2 else "<2" for value in observed])
    tracker.add_samples("river", samples[12::24], unit='mg/L "\\')
    for month, (model, spread) in enumerate({"rough": 0.6, "b": 0.3, HOSTILE: 0.1}.items(), 1):
        run = frame.assign(predicted=level * random.lognormal(0, spread, 6000))
        tracker.record("river", run, model=model, note=HOSTILE, at=f"2025-0{month}-01")


def crowd(tracker):
    """30 long names at 12 sites, with values around a million."""
    random, days = np.random.default_rng(1), pd.date_range("2023-01-01", periods=40, freq="12D")
    frame = pd.DataFrame({"site": np.repeat(SITES, 40), "time": np.tile(days, 12)})
    frame["observed"] = random.uniform(2e5, 2e6, 480)
    spreads = dict(zip([UNBROKEN, *MODELS], np.linspace(5e4, 3e5, 30), strict=True))
    predicted = {model: frame["observed"] + random.normal(0, spread, 480) for model, spread in spreads.items()}
    tracker.record_many("crowd", frame.assign(**predicted), predicted=list(spreads))


def hub(tracker):
    """Intervals at three leads, and a version without any."""
    frame = forecasts()
    tracker.record_many("hub", frame, predicted=["narrow", "wide"])
    tracker.record("hub", frame[["site", "time", "lead"]].assign(predicted=frame["wide"] + 3), model="points")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    with Tracker(folder / "gof.db") as tracker:
        for dataset in (river, crowd, hub):
            dataset(tracker)
            tracker.report(dataset.__name__, folder / f"{dataset.__name__}.html", log=dataset is river)
    return folder


@pytest.fixture(scope="module")
def opened(folder):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

    @contextmanager
    def report(name, device):
        """No report may log a problem or ask for anything but itself."""
        address, problems, requests = (folder / f"{name}.html").as_uri(), [], []
        page = browser.new_page(timezone_id="Asia/Tokyo", **device)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield drawn(page)
        assert page.locator("i").count() == 0
        page.close()
        assert (problems, [each for each in requests if not each.startswith("blob:")]) == ([], [address])

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield report


def drawn(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def view(page, title):
    return drawn(page).locator("#views figure", has=page.locator("h3", has_text=title))


def labels(figure, axis):
    shown = figure.locator(".role-axis-label").nth("xy".index(axis)).locator("text[opacity='1']")
    return list(filter(None, shown.all_text_contents()))


def times_in_view(page):
    found = re.search(r"Zoomed in from (.*?) to (.*?)\.", view(page, "Predictions and samples").first.inner_text())
    return found and (pd.Timestamp(found[1]), pd.Timestamp(found[2]))


def across_the_middle(page):
    """Two points on the series, with the storm between them."""
    chart = view(page, "Predictions and samples").first.locator("svg")
    chart.evaluate("(svg) => svg.scrollIntoView({block: 'center'})")
    box = chart.bounding_box()
    return [{"x": box["x"] + share * box["width"], "y": box["y"] + 60} for share in (0.5, 0.72)]


def test_reading_and_choosing(opened):
    with opened("river", DESKTOP) as page:
        assert page.locator(".lead").inner_text().startswith(f"{HOSTILE}@1 has the lowest RMSE")
        assert page.locator("svg text", has_text="below this limit").count() == 1

        def order():
            return page.locator("#leaderboard tbody td:nth-child(2)").all_inner_texts()

        assert order() == [f"{HOSTILE}@1", "b@1", "rough@1"]
        page.get_by_role("button", name="nse").click()
        assert order() == ["rough@1", "b@1", f"{HOSTILE}@1"]
        page.get_by_role("button", name="nse").click()
        assert order()[0] == f"{HOSTILE}@1"
        page.locator("figure .mark-symbol.role-mark path").nth(2).hover(force=True)
        tooltip = page.locator("#vg-tooltip-element").inner_text()
        assert (HOSTILE in tooltip, "2025-03-01 00:00" in tooltip) == (True, True)  # not the reader's zone

        page.select_option("#version", "3. rough@1")
        page.select_option("#site", "up")
        for title in ("Predictions and samples", "Residuals over time", "Predicted against observed"):
            winner, chosen = view(page, f"{title} at up").all()
            assert (HOSTILE in winner.inner_text(), "rough@1" in chosen.inner_text()) == (True, True)
            assert [labels(winner, axis) for axis in "xy"] == [labels(chosen, axis) for axis in "xy"]
        assert winner.bounding_box()["y"] == chosen.bounding_box()["y"]
        assert "Feb 2024" in " ".join(labels(view(page, "Residuals over time").first, "x"))
        assert page.evaluate(FLAWS) == []


def test_the_worst_samples_and_the_dots_are_those_of_the_choice(opened, folder):
    with Tracker(folder / "gof.db") as tracker:
        pairs = tracker.pairs("river", "b", site="down").to_pandas()
    worst = pairs.loc[pairs["error"].abs().nlargest(10).index]
    with opened("river", DESKTOP) as page:
        page.select_option("#version", "2. b@1")
        page.select_option("#site", "down")
        assert view(page, "Predicted against observed").last.locator(".mark-symbol path").count() == len(pairs)
        assert page.locator("#worst time").all_inner_texts() == list(worst["time"].dt.strftime("%Y-%m-%d %H:%M"))
        assert page.locator("#worst td:last-child").all_inner_texts() == [f"{error:.2f}" for error in worst["error"]]


def test_into_a_storm_and_back_by_mouse_and_by_keyboard(opened):
    with opened("river", DESKTOP) as page:
        start, end = across_the_middle(page)
        page.mouse.click(**start)
        assert not times_in_view(page)
        page.mouse.down()
        page.mouse.move(**end, steps=3)
        page.mouse.up()
        first, last = times_in_view(page)
        assert first < STORM < last < first + pd.Timedelta("35D")
        assert labels(view(page, "Residuals over time"), "x") == labels(view(page, "Predictions and samples"), "x")
        page.get_by_role("button", name="All times").click()
        assert not times_in_view(page)

        page.get_by_role("button", name="Show").first.press("Enter")
        first, last = times_in_view(page)
        assert (first + (last - first) / 2).round("h") == STORM
        assert page.locator("#site option:checked").inner_text() == "down"
        page.keyboard.press("Enter")  # the focus has moved to "Zoom in"
        closer = times_in_view(page)
        assert first < closer[0] < STORM < closer[1] < last
        assert all("Mar 2024" in label for label in labels(view(page, "Predictions and samples"), "x"))
        page.get_by_role("button", name="Later").press("Enter")
        assert times_in_view(page)[0].round("h") == STORM
        assert page.evaluate(FLAWS) == []


def test_into_a_storm_and_back_by_touch(opened):
    with opened("river", PHONE) as page:
        start, end = across_the_middle(page)
        screen = page.context.new_cdp_session(page)
        middle = start | {"x": (start["x"] + end["x"]) / 2}
        for kind, points in (("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", [])):
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
            page.wait_for_timeout(150)  # after a flick, the browser would take the next tap to stop it
        page.get_by_text("Zoomed in from").first.wait_for()
        first, last = times_in_view(page)
        assert first < STORM < last
        assert page.evaluate(FLAWS) == []
        page.get_by_role("button", name="All times").tap()
        page.get_by_text("Zoomed in from").first.wait_for(state="detached")
        drawn(page).get_by_role("button", name="Show").first.tap()
        page.get_by_text("Zoomed in from").first.wait_for()
        assert times_in_view(page)[0] < STORM
        assert page.get_by_text("Scroll sideways").first.is_visible()
        assert page.locator("#worst").bounding_box()["width"] <= 328  # the errors need no scrolling
        assert page.locator("#fit .range", has_text="<= 50").is_visible()


def test_forecasts_on_a_phone(opened):
    with opened("hub", PHONE) as page:
        page.select_option("#version", "3. points@1")
        winner, chosen = view(page, "Predictions and samples").all()
        assert [each.locator(".mark-area path[d]").count() for each in (winner, chosen)] == [2, 0]
        assert "Lead 1" in chosen.inner_text()
        assert re.search(r"[AB], 2024-\d\d-\d\d.*, lead \d", page.locator("#worst td").first.inner_text())
        assert page.evaluate(FLAWS) == []


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_long_names_are_whole_on_screen_and_on_paper(opened, device):
    with opened("crowd", device) as page:
        page.select_option("#version", "1")
        page.select_option("#site", SITES[3])
        assert drawn(page).evaluate(FLAWS) == []
        by_site = page.locator("figure", has=page.get_by_role("heading", name="RMSE by site", exact=True))
        assert {each.replace(" ", "") for each in labels(by_site, "y")} == {each.replace(" ", "") for each in SITES}
        assert f"{UNBROKEN}@1" in by_site.locator(".legend").inner_text()
        assert not [label for label in page.locator("svg text").all_text_contents() if re.search(r"\de\+", label)]
        score = page.locator("#leaderboard tbody td:nth-child(3)").first.bounding_box()
        assert score["x"] + score["width"] < device["viewport"]["width"] - 50

        page.emulate_media(media="print")
        page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
        assert page.evaluate(FLAWS) == []
        assert page.locator("#worst tbody tr:visible").count() == 10
        assert page.locator("#explorer button:visible").count() == 0
        assert page.pdf(format="A4").startswith(b"%PDF")
