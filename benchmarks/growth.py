"""How time grows with ten times the size, the memory of a large run, and the cost of a large report."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import simulated
from benchmarks.measuring import GOF, once, process, shown, side_by_side, table
from gof_tracker import Tracker

# A child inherits its parent's maximum from getrusage, but not this one. Linux only.
PEAK = """
import sys
from gof_tracker.cli.run import run
assert run(sys.argv[1:]) == 0
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def growth_rows(small, large, sizes):
    for job in small:
        yield [job, sizes, shown(small[job]), shown(large[job]), f"{large[job] / small[job]:.1f}"]


def with_rows(n):
    y = simulated.observed(n)
    runs = [simulated.predicted(y, seed) for seed in range(3)]
    with Tracker(f"rows-{n}.db") as tracker:
        tracker.record("warm", y[:9], observed=y[:9], model="m")
        return {
            "`add-samples`": once(lambda: tracker.add_samples("d", y)),
            "`record`": side_by_side(lambda turn: tracker.record("d", runs[turn], model="m"), repeats=2)[0],
            "`compare`": side_by_side(lambda _: tracker.compare("d", "m@1", "m@2"), repeats=1)[0],
            "`verify`": once(tracker.verify),
        }


def with_versions(n):
    y = simulated.observed(100)
    with Tracker(f"versions-{n}.db") as tracker:
        tracker.add_samples("d", y)
        start = pd.Timestamp("2020-01-01")
        for seed in range(n):
            tracker.record("d", simulated.predicted(y, seed), model="m", at=start + pd.Timedelta(minutes=seed))
        jobs = {
            "`best`": lambda _: tracker.best("d"),
            "`best --as-of`": lambda _: tracker.best("d", as_of=start + pd.Timedelta(minutes=n - 2)),
            "`timeline`": lambda _: tracker.timeline("d"),
            "`timeline --metric mae`": lambda _: tracker.timeline("d", metric="mae"),
            "`leaderboard`": lambda _: tracker.leaderboard("d"),
            "`history`": lambda _: tracker.history("d").to_pandas(),
            "one more `record`": lambda turn: tracker.record("d", simulated.predicted(y, n + turn), model="m"),
        }
        return {name: side_by_side(job, repeats=7)[0] for name, job in jobs.items()}


def with_days(n):
    """Each day brings 96 predictions for one version, and a sample for the day before."""
    times = pd.date_range("2000-01-01", periods=96 * (n + 1), freq="15min", tz="UTC")
    y, costs = simulated.observed(len(times)), []
    with Tracker(f"days-{n}.db") as tracker:

        def one_day(day):
            tracker.add_samples("d", y[[96 * day + 40]] + 1, times=times[[96 * day + 40]], tolerance="30min")
            tracker.record("d", y[96 * day + 96 :][:96], times=times[96 * day + 96 :][:96], model="m")

        costs = [once(lambda day=day: one_day(day)) for day in range(n)]
    return {
        "daily runs and samples, all days": sum(costs[1:]),
        "the same, one of the last days": float(np.median(costs[-50:])),
    }


def with_files(n, peaks):
    """Whole processes on CSV files with shuffled text ids. Their peak memory goes into `peaks`."""
    y, ids = simulated.observed(n), pa.array(simulated.text_ids(n))
    order = np.random.default_rng(0).permutation(n)
    pa.csv.write_csv(pa.table({"id": ids, "observed": y}), "samples.csv")
    pa.csv.write_csv(pa.table({"id": ids, "predicted": simulated.predicted(y, 0)}).take(order), "run.csv")

    def timed(name, *arguments):
        command = [sys.executable, "-c", PEAK, name, "d", *arguments, "--db", f"files-{n}.db"]
        start = time.perf_counter()
        peaks[name] = int(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1]) * 1024 / 1e9
        return time.perf_counter() - start

    return {
        "`gof add-samples`, text ids": timed("add-samples", "samples.csv"),
        "`gof record`, text ids": timed("record", "run.csv", "--model", "m"),
    }


def report():
    keys, y = simulated.site_and_time(1_000_000), simulated.observed(1_000_000)
    with Tracker() as tracker:
        tracker.add_samples("d", keys | {"observed": y})
        for seed in range(3):
            pd.DataFrame(keys | {"predicted": simulated.predicted(y, seed)}).to_csv(f"run-{seed}.csv", index=False)
        (recording,) = side_by_side(
            lambda turn: process(GOF, "record", "d", f"run-{turn}.csv", "--model", "whole"), repeats=2
        )
        for seed in range(997):
            rows = slice(1000 * seed, 1000 * seed + 1000)
            tracker.record(
                "d",
                simulated.predicted(y[rows], seed),
                sites=keys["site"][rows],
                times=keys["time"][rows],
                model=f"part-{seed}",
            )
    (reporting,) = side_by_side(lambda _: process(GOF, "report", "d"), repeats=2)
    size = Path("report.html").stat().st_size / 1e6
    print(
        f"\n`gof report` of 1,000,000 pairs and 1,000 versions (3 whole, 997 of 1,000 pairs): {size:.1f} MB,", end=" "
    )
    print(f"{shown(reporting)}, {reporting / recording:.1f} times the {shown(recording)} of one whole `gof record`.")


def rows(peaks):
    yield from growth_rows(with_versions(1_000), with_versions(10_000), "1,000 to 10,000 versions")
    yield from growth_rows(with_days(365), with_days(3_650), "1 to 10 years")
    yield from growth_rows(with_rows(1_000_000), with_rows(10_000_000), "1M to 10M rows")
    yield from growth_rows(with_files(1_000_000, peaks), with_files(10_000_000, peaks), "1M to 10M rows")


def run():
    peaks = {}
    table(["job", "sizes", "small", "large", "growth"], rows(peaks))
    print("\nPeak memory on 10M text ids:", ", ".join(f"`gof {name}` {size:.2f} GB" for name, size in peaks.items()))
    report()
