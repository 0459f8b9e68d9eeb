"""The sums that large versions keep at each site give what their pairs give, whatever is written."""

import numpy as np
import pandas as pd
import pytest

from gof_tracker.evaluation.ranking import snapshot
from gof_tracker.ingest.snapshots import site_sums
from tests.helpers import column, directly, refused


@pytest.fixture(autouse=True)
def small_versions_keep_them(monkeypatch):
    monkeypatch.setattr(site_sums, "LEAST_PAIRS", 100)
    monkeypatch.setattr(snapshot, "LEAST_TO_CORRECT", 100)


def assert_kept_and_right(tracker, n_versions, metric="smape_pct"):
    current = "s.event = (SELECT max(event) FROM gof_snapshot WHERE version_id = s.version_id)"
    assert tracker.sql(f"SELECT count(*) AS n FROM gof_site_sums s WHERE {current}")[0]["n"] == n_versions
    from_sums = tracker.leaderboard("d", across="site", metric=metric)
    from_pairs = tracker.leaderboard("d", across="site", metric=metric, since="1900")
    for name in ("n", "rmse", "nse", "kge_2012", "sign_p", "max_error", "wins", metric):
        assert column(from_sums, name) == pytest.approx(column(from_pairs, name)), name
    assert not tracker.verify()


def test_they_follow_every_write(tracker):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"id": range(300), "site": random.choice([*"abc"], 300), "time": pd.date_range("2020", periods=300)}
    )
    frame.loc[280:, "site"] = "new"
    frame = frame.assign(observed=random.lognormal(size=300), a=random.normal(size=300), b=random.normal(size=300))
    samples = frame[["id", "site", "time", "observed"]]
    tracker.add_samples("d", samples[:90], at="2024-01-01")
    tracker.record_many("d", frame[["id", "a", "b"]][:250], at="2024-01-01")
    assert_kept_and_right(tracker, 0)
    tracker.add_samples("d", samples[90:200], at="2024-01-02")
    assert_kept_and_right(tracker, 2)
    then = list(tracker.leaderboard("d", across="site").tuples(["rmse", "n"]))
    writes = [
        lambda: tracker.add_samples("d", samples[200:]),
        lambda: tracker.record_many("d", frame[["id", "a", "b"]][250:]),
        lambda: tracker.add_samples("d", samples[:3].assign(observed=50), replace=True),
        lambda: tracker.add_samples("d", samples[20:24].assign(observed=0.5), replace=True),
        lambda: tracker.add_samples("d", samples[5:9].assign(site="new"), replace=True),
        lambda: tracker.record("d", [9], ids=[1], model="a", version=1, replace=True),
    ]
    for write in writes:
        write()
        assert_kept_and_right(tracker, 2)
    earlier = tracker.leaderboard("d", across="site", as_of="2024-01-02").tuples(["rmse", "n"])
    assert np.array(list(earlier)) == pytest.approx(np.array(then))
    tracker.delete("d", "a@1", yes=True)
    assert_kept_and_right(tracker, 1)


def test_they_hold_the_pinball_loss_while_all_pairs_have_the_same_levels(tracker):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"site": [*"abc"] * 80, "time": pd.date_range("2020", periods=240)})
    frame = frame.assign(observed=random.normal(size=240), predicted=0.0, **{"q0.1": -1.0, "q0.9": 2.0})
    for run in (frame[:150], frame[150:200], frame[200:].assign(**{"q0.25": -0.5})):
        tracker.record("d", run, model="m")
        assert_kept_and_right(tracker, 1, "wis")


def test_damage_is_found_and_mended(tracker, db):
    tracker.record("d", np.ones(120), observed=np.arange(120), ids=range(120), sites=np.arange(120) % 2, model="m")
    directly(db, "UPDATE gof_site_sums SET checksum = 0")
    with refused("--rebuild"):
        tracker.best("d", across="site")
    assert column(tracker.verify(), "subject") == ["cache of the sums at each site"]
    assert not tracker.verify(rebuild=True)
    assert tracker.best("d", across="site").n_groups == 2
