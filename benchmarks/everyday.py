"""How the everyday jobs grow with ten times the work, and what a prediction takes to store, on both databases."""

import itertools
import re
import statistics
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import simulated
from benchmarks.measuring import once, shown, side_by_side, table
from gof_tracker import Tracker
from tests import postgres_server
from tests.helpers import directly

RECIPES = re.findall(r"(?ms)^```sql\n(.*?)^```", (Path(__file__).parents[1] / "docs" / "sql.md").read_text("utf-8"))
SELF_JOIN = next(recipe for recipe in RECIPES if "JOIN pairs b" in recipe)
BY_VERSION = "SELECT model, version, sqrt(avg(error * error)) FROM pairs WHERE dataset = 'd' GROUP BY model, version"
_names = itertools.count()


def repeated(job):
    return side_by_side(lambda _: job(), repeats=3)[0]


def second_wide_file(tracker, versions):
    y, times = simulated.observed(400), []
    for dataset in "abc":
        models = {f"m{seed}": simulated.predicted(y, seed) for seed in range(versions)}
        frame = pd.DataFrame({"id": range(len(y)), "observed": y} | models)
        tracker.record_many(dataset, frame[:200])
        times.append(once(lambda dataset=dataset, frame=frame: tracker.record_many(dataset, frame[200:])))
    return {"a second `--wide` file extends every version": statistics.median(times)}


def daily_runs(tracker, days, miss):
    """Each day, each of 8 versions predicts 5 sites, with the observed values in the file."""
    random, sites = np.random.default_rng(0), list("abcde")
    for day, y in zip(pd.date_range("2020", periods=days), simulated.observed(5 * days).reshape(-1, 5), strict=True):
        for model in range(8):
            if random.random() >= miss:
                predicted = y + random.normal(0, 2 + model / 20, 5)
                tracker.record("d", predicted, observed=y, sites=sites, times=[day] * 5, model=f"m{model}")


def daily_loop(tracker, days):
    return {
        "a daily loop of 8 versions, 3% of runs missed": once(lambda: daily_runs(tracker, days, 0.03)),
        "`timeline --metric mae` on that": repeated(lambda: tracker.timeline("d", metric="mae")),
        "`verify` on that": repeated(tracker.verify),
        "`delete` on that": once(lambda: tracker.delete("d", "m3@1", yes=True)),
    }


def by_site(tracker, sites):
    keys, y = simulated.site_and_time(100 * sites, sites), simulated.observed(100 * sites)
    predicted = np.where(np.random.default_rng(0).random(len(y)) < 0.03, np.nan, simulated.predicted(y, 0))
    tracker.record("d", keys | {"observed": y, "predicted": predicted}, model="m")
    return {"`show --by site`, with gaps": repeated(lambda: tracker.show("d", "m", by="site"))}


def self_join(tracker, samples):
    y, ids = simulated.observed(samples), simulated.text_ids(samples)
    for seed in range(2):
        tracker.record("houses", simulated.predicted(y, seed), ids=ids, observed=y, model="ridge")
    return {"the recipe that joins `pairs` with itself": repeated(lambda: tracker.sql(SELF_JOIN))}


def weekly_versions(tracker, weeks):
    for week, y in enumerate(simulated.observed(168 * weeks).reshape(weeks, -1)):
        hours = pd.date_range("2020", periods=168, freq="h") + pd.Timedelta(weeks=week)
        tracker.record("d", simulated.predicted(y, week), observed=y, times=hours, model="m", version=week + 1)
    return {"RMSE by version from `pairs`": repeated(lambda: tracker.sql(BY_VERSION))}


JOBS = [
    (second_wide_file, 40, "versions"),
    (daily_loop, 30, "days"),
    (by_site, 300, "sites"),
    (self_join, 300, "samples"),
    (weekly_versions, 20, "weekly versions"),
]


@contextmanager
def new_database(server):
    with ExitStack() as stack:
        db = stack.enter_context(postgres_server.new_database(server.url)) if server else f"{next(_names)}.db"
        tracker = stack.enter_context(Tracker(db))
        tracker.add_samples("warm", [1.0])
        yield db, tracker


def growth_rows(server):
    for job, size, unit in JOBS:
        times = []
        for n in (size, 10 * size):
            with new_database(server) as (_, tracker):
                times.append(job(tracker, n))
        small, large = times
        for name in small:
            sizes = f"{size:,} to {10 * size:,} {unit}"
            yield [name, sizes, shown(small[name]), shown(large[name]), f"{large[name] / small[name]:.1f}"]


def bytes_for_each_pair(db):
    """In the tables that hold predictions and pairs, with their indexes, once free space is given back."""
    tables = "('gof_prediction_chunk', 'gof_pair_array')"
    size = f"SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name IN {tables}"
    if db.startswith("postgresql"):
        directly(db, "VACUUM FULL")
        size = f"SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname IN {tables}"
    ((total, n),) = directly(db, f"SELECT ({size}), count(*) FROM pairs")
    return f"{total / n:.1f}"


def size_rows(server):
    y = simulated.observed(1_000_000)
    jobs = {
        "one run of 1M": lambda tracker: tracker.record("d", simulated.predicted(y, 0), observed=y, model="m"),
        "a year of daily deliveries of five": lambda tracker: daily_runs(tracker, 365, 0),
    }
    for name, job in jobs.items():
        with new_database(server) as (db, tracker):
            job(tracker)
            yield [name, bytes_for_each_pair(db)]


def run():
    with ExitStack() as stack:
        servers = {"SQLite": None}
        if postgres_server.programs():
            servers["PostgreSQL"] = stack.enter_context(postgres_server.running(durable=True))
        for kind, server in servers.items():
            table([kind, "sizes", "small", "large", "growth"], growth_rows(server))
            print()
            table([kind, "bytes for each paired prediction"], size_rows(server))
            print()
