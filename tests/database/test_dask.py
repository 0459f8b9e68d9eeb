"""A real scheduler and two worker processes on loopback, against PostgreSQL."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from gof_tracker import Tracker
from tests.helpers import directly, refused

TIMES = pd.date_range("2024-01-01", periods=90, freq="D")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as connected:
        yield connected


class DiesOnce(WorkerPlugin):
    """The first worker to start on a batch is killed."""

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if finish == "executing" and "run_batch" in str(key):
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def work(tracker):
    random = np.random.default_rng(0)
    observed = random.normal(size=len(TIMES))
    tracker.add_samples("d", observed[:60], times=TIMES[:60])
    models = {f"m{n}": np.where(random.random(90) < 0.03, np.nan, observed + random.normal(size=90)) for n in range(12)}
    tracker.record_many("d", {"time": TIMES} | models, at="2025-01-01")
    rescored = [
        tracker.add_samples("d", observed[60:], times=TIMES[60:], at="2025-02-01").n_rescored,
        tracker.add_samples("d", observed[:3] + 1, times=TIMES[:3], replace=True, at="2025-03-01").n_rescored,
        tracker.configure("d", tolerance="1d", tz="Europe/Berlin", at="2025-04-01").n_rescored,
        tracker.configure("d", match="linear", at="2025-05-01").n_rescored,
    ]
    return (rescored, list(tracker.history("d")), list(tracker.leaderboard("d", by="month")), list(tracker.verify()))


@pytest.mark.parametrize("a_worker_dies", [False, True])
def test_results_equal_the_local_ones(client, postgres, local, tmp_path, a_worker_dies):
    marker = tmp_path / "died"
    if a_worker_dies:
        client.register_plugin(DiesOnce(marker), name="dies")
    with Tracker(postgres, scheduler=client) as spread:
        assert work(spread) == work(local)
    assert marker.exists() == a_worker_dies
    if a_worker_dies:
        client.unregister_worker_plugin("dies")
    assert any(
        "run_batch" in name
        for name in client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
    )


def test_the_command_line_takes_an_address(client, postgres, gof):
    with Tracker(postgres) as tracker:
        tracker.record_many("d", {"observed": [1.0], "a": [1], "b": [2]})
    line = f"verify --db {postgres} --scheduler {client.scheduler.address}"
    assert gof(line).status == 0
    directly(postgres, "UPDATE gof_snapshot SET mae = 9")
    assert gof(line).status == 1


class WritesMeanwhile(WorkerPlugin):
    """Once `verify` has begun, and before the worker reads, another process corrects a sample and deletes a version."""

    def __init__(self, db, marker):
        self.db, self.marker = db, marker

    def transition(self, key, start, finish, **_):
        if finish == "executing" and "unwrap" in str(key) and not self.marker.exists():
            self.marker.touch()
            with Tracker(self.db) as tracker:
                tracker.add_samples("d", [5.0, 6.0], ids=["x", "y"], replace=True)
                tracker.delete("d", "b@1", yes=True)


def test_verify_sees_one_state_during_a_write(client, postgres, tmp_path):
    with Tracker(postgres, scheduler=client) as tracker:
        tracker.record_many("d", {"id": ["x", "y"], "observed": [1.0, None], "a": [1, 2], "b": [2, 3]})
        client.register_plugin(WritesMeanwhile(postgres, tmp_path / "wrote"), name="writes")
        try:
            assert list(tracker.verify()) == []
        finally:
            client.unregister_worker_plugin("writes")
        assert list(tracker.leaderboard("d").tuples(["model", "n"])) == [("a", 2)]


def claim_to_have(folder, claims):
    from distributed import versions

    sys.path.insert(0, folder) if claims else sys.path.remove(folder)
    versions._version_cached.cache_clear()


@pytest.mark.parametrize(("package", "words"), [("distributed", "Dask 9"), ("gof_tracker", "gof-tracker 9")])
def test_workers_of_another_release_are_refused_before_they_get_work(client, postgres, gof, package, words):
    """The workers are real, but only their packages' metadata is of another release."""
    installed = Path(f"other/{package}-9.dist-info").absolute()
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text(f"Name: {package}\nVersion: 9\n")
    with Tracker(postgres) as tracker:
        tracker.record("d", [1], observed=[1], model="m")
    client.run(claim_to_have, str(installed.parent), True)
    try:
        ran = gof(f"verify --db {postgres} --scheduler {client.scheduler.address}")
    finally:
        client.run(claim_to_have, str(installed.parent), False)
    assert (ran.status, f"A worker has {words}, and this program" in ran.err) == (2, True)


def test_it_says_what_is_missing(client, local, monkeypatch):
    local.add_samples("d", [1])
    with refused("PostgreSQL"):
        Tracker(scheduler=client).verify()
    monkeypatch.setitem(sys.modules, "distributed", None)
    with refused('pip install ".[dask]"'):
        Tracker(scheduler=client).verify()
