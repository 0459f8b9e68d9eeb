"""The jobs that Dask can spread, on PostgreSQL: in one process, and on two workers of one thread each."""

import dask
import pandas as pd
from distributed import Client, LocalCluster

from benchmarks import simulated
from benchmarks.measuring import shown, side_by_side, table
from gof_tracker import Tracker
from tests import postgres_server

N_VERSIONS = 40


def jobs(tracker, keys, shift):
    """`shift` keeps the two sides from making the same correction."""
    return {
        "`verify`": lambda _: tracker.verify(),
        "`leaderboard --by month`": lambda _: tracker.leaderboard("d", by="month"),
        "correct one sample": lambda turn: tracker.add_samples("d", keys[:1].assign(y=turn + shift), replace=True),
    }


def rows(server, client, n):
    keys, y = pd.DataFrame(simulated.site_and_time(n)), simulated.observed(n)
    with (
        postgres_server.new_database(server.url) as db,
        Tracker(db) as alone,
        Tracker(db, scheduler=client) as spread,
    ):
        alone.add_samples("d", keys.assign(y=y))
        for seed in range(N_VERSIONS):
            alone.record("d", keys.assign(predicted=simulated.predicted(y, seed)), model="m")
        for (name, here), there in zip(jobs(alone, keys, 0).items(), jobs(spread, keys, 0.5).values(), strict=True):
            one, two = side_by_side(here, there, repeats=3)
            yield [name, f"{n:,}", shown(one), shown(two), f"{one / two:.2f}x"]


def run():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}),  # as --no-nanny has it
        postgres_server.running(durable=True) as server,
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        measured = sorted(row for n in (10_000, 300_000) for row in rows(server, client, n))
    table(["job", f"pairs in each of {N_VERSIONS} versions", "one process", "two workers", "gain"], measured)
