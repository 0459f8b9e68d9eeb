import numpy as np
import pandas as pd
import pytest

from tests.helpers import refused
from tests.output.report_page import charts, forecasts, rows_of, words

FRAME = forecasts()


@pytest.fixture
def hub(tracker):
    tracker.record_many("d", FRAME, predicted=["narrow", "wide"], keep="w")
    return tracker


def drawn(picture, field):
    return pd.DataFrame(rows_of(picture.specification(), field))


def subtitle(picture):
    return " ".join(picture.specification()["title"]["subtitle"])


def test_scores_by_lead_and_over_a_window(hub):
    rows = drawn(hub.plot("d", "lead", metric="wis", across="site"), "lead")
    board = hub.leaderboard("d", metric="wis", across="site", by="lead")
    expected = {(line.label, float(line.group)): line.wis for line in board}
    assert rows.set_index(["version", "lead"])["value"].to_dict() == pytest.approx(expected)
    newest = drawn(hub.plot("d", "rolling", window="2w", lead=3), "time").groupby("version")["value"].last()
    assert newest.to_dict() == pytest.approx(
        {line.label: line.rmse for line in hub.leaderboard("d", last="2w", lead=3)}
    )


def test_calibration_is_the_share_within_each_interval(hub):
    rows = drawn(hub.plot("d", "calibration", weight="w"), "nominal")
    assert len(rows) == 4
    for row in rows.itertuples():
        low, high = (FRAME[f"{row.version[:-2]}-{end}-{100 * row.nominal:g}"] for end in ("lo", "hi"))
        assert row.value == pytest.approx(np.average(FRAME["observed"].between(low, high), weights=FRAME["w"]))


@pytest.mark.parametrize(("options", "lead", "shown"), [({}, 1, float), ({"lead": 3, "transform": "ln"}, 3, np.log)])
def test_a_series_has_one_lead_and_its_bands(hub, options, lead, shown):
    picture = hub.plot("d", "series", site="B", version="wide", **options)
    assert f"Lead {lead}" in subtitle(picture)
    assert "central 50% and 90% intervals" in subtitle(picture)
    rows, expected = drawn(picture, "kind"), FRAME.query("site == 'B' and lead == @lead")
    for field, column in {"value": "wide", "low": "wide-lo-90", "inner_high": "wide-hi-50"}.items():
        assert list(rows.query("kind == 'predicted'")[field]) == pytest.approx(list(map(shown, expected[column])))
    assert list(rows.query("kind == 'sample'")["value"]) == pytest.approx(list(map(shown, expected["observed"])))


def test_a_series_of_windows_that_do_not_overlap_or_of_repeats(local):
    days = pd.date_range("2024-01-01", periods=12)
    frame = pd.DataFrame({"time": days, "observed": np.arange(12.0), "predicted": np.arange(12.0) + 1})
    local.record("backtest", frame.assign(cutoff=np.repeat(days[::4], 4) - pd.Timedelta("1D")), model="m")
    twice = pd.concat([frame.assign(repeat=1), frame.assign(repeat=2, predicted=0.0)])
    local.record("repeats", twice, model="m")
    for name, said in (("backtest", "shortest lead"), ("repeats", "Repeat 1")):
        picture = local.plot(name, "series")
        assert said in subtitle(picture)
        assert list(drawn(picture, "kind").query("kind == 'predicted'")["value"]) == list(frame["predicted"])
    assert "RMSE by lead" in charts(local.report("backtest"))
    for kind, why in (("lead", "no leads"), ("calibration", "central interval")):
        with refused(why):
            local.plot("repeats", kind)


def test_the_report_has_what_the_data_and_the_options_allow(local):
    local.record_many("d", FRAME, predicted=["narrow", "wide"])
    page = local.report("d", metric="wis")
    assert {"wis by lead", "Calibration of the intervals", "wis over a moving window of 7d"} <= charts(page).keys()
    assert "The basis is the pairs" in words(page)
    assert (
        not {"RMSE by lead", "Calibration of the intervals"} & charts(local.report("d", lead=2, average="week")).keys()
    )
    for options, why in (({"average": "week"}, "--average"), ({"baseline": "wide"}, "changes nothing")):
        with refused(why):
            local.plot("d", "calibration", **options)


def test_a_series_says_where_the_training_ends(local):
    days = pd.date_range("2024", periods=3)
    local.record("d", [1, 2, 3], observed=[1, 2, 4], times=days, model="m", trained_until="2024-01-01")
    assert "trained until 2024-01-01," in subtitle(local.plot("d", "series"))
