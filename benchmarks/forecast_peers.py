"""Many series and quantiles, beside utilsforecast on Polars. It reads Parquet, and gof its database."""

import math
import subprocess
import sys
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import mae, mqloss, rmse, smape

from benchmarks.measuring import GOF, RATIO_HEADER, once, ratio_row, shown, side_by_side, table
from gof_tracker import Tracker

MODELS = [f"model{number}" for number in range(5)]
INTERVALS = [20, 40, 60, 80]


def panel(n_series, length):
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=length)
    frame = pd.DataFrame(
        {"unique_id": np.repeat([f"s{n}" for n in range(n_series)], length), "ds": np.tile(days, n_series)}
    )
    frame["y"] = random.lognormal(3, 0.5, len(frame))
    return frame.assign(
        **{model: frame["y"] + random.normal(0, 1 + at / 9, len(frame)) for at, model in enumerate(MODELS)}
    )


def their_best(path, loss, since=None, **options):
    frame = pl.read_parquet(path)
    scores = evaluate(
        frame.filter(pl.col("ds") >= since) if since else frame, [loss], models=MODELS, agg_fn="mean", **options
    )
    return min(scores.select(MODELS).row(0))


def many_series(tracker):
    panel(10_000, 100).to_parquet("panel.parquet")
    tracker.record_many("panel", "panel.parquet")
    for metric, loss, factor in (("rmse", rmse, 1), ("mae", mae, 1), ("smape_pct", smape, 200)):
        ours = partial(tracker.leaderboard, "panel", metric=metric, across="site", summary="mean")
        theirs = partial(their_best, "panel.parquet", loss)
        assert math.isclose(getattr(ours()[0], metric), factor * theirs())
        times = side_by_side(lambda _, job=ours: job(), lambda _, job=theirs: job(), repeats=15)
        yield ratio_row(f"rank five models by the mean `{metric}` of 10,000 series of 100", "utilsforecast", *times, 2)
    since = datetime(2020, 2, 1)
    ours = partial(tracker.leaderboard, "panel", across="site", summary="mean", since=since)
    theirs = partial(their_best, "panel.parquet", rmse, since)
    assert math.isclose(ours()[0].rmse, theirs())
    times = side_by_side(lambda _: ours(), lambda _: theirs(), repeats=15)
    yield ratio_row("the same by `rmse`, without the first month", "utilsforecast", *times)


def quantiles(tracker):
    frame = panel(2_000, 100)
    sides = {"lo": -1 / 60, "hi": 1 / 60}
    bounds = {f"{m}-{side}-{n}": frame[m] + n * step for m in MODELS for n in INTERVALS for side, step in sides.items()}
    frame.assign(**bounds).to_parquet("quantiles.parquet")
    tracker.record_many("quantiles", "quantiles.parquet")
    theirs = partial(their_best, "quantiles.parquet", mqloss, level=INTERVALS)
    for job, options in (("", {}), (", as the mean of 2,000 series", {"across": "site", "summary": "mean"})):
        ours = partial(tracker.leaderboard, "quantiles", metric="pinball", **options)
        assert math.isclose(ours()[0].pinball, theirs())
        times = side_by_side(lambda _, job=ours: job(), lambda _: theirs(), repeats=15)
        yield ratio_row(
            f"rank five models by `pinball` on 200,000 pairs of eight quantiles{job}", "utilsforecast", *times, 2
        )


def daily_job(tracker, years):
    """Three models forecast a week ahead, and the day's actual comes."""
    dataset, days = f"daily{years}", pd.date_range("2010-01-01", periods=365 * years + 30)

    def forecasts(issued):
        frame = pd.DataFrame(
            [(day, day + pd.Timedelta(days=n)) for day in issued for n in range(1, 8)], columns=["cutoff", "ds"]
        )
        return frame.assign(**{model: np.arange(len(frame)) % (5 + at) for at, model in enumerate(MODELS[:3])})

    tracker.record_many(dataset, forecasts(days[:-30]))
    tracker.add_samples(dataset, np.arange(len(days) - 30) % 9, times=days[:-30])

    def day(turn):
        tracker.add_samples(dataset, [3], times=days[turn - 30 :][:1])
        tracker.record_many(dataset, forecasts(days[turn - 30 :][:1]))

    return day


def hub_season():
    """30 models, 50 places, 25 weeks and four horizons, with a row for each of 23 levels."""
    levels = [0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99]
    names = ["model_id", "location", "week", "horizon", "output_type_id"]
    frame = pd.MultiIndex.from_product(
        [[f"team{n}" for n in range(30)], range(50), range(25), range(4), levels], names=names
    ).to_frame(index=False)
    frame["target_end_date"] = pd.Timestamp("2024-01-06") + pd.to_timedelta(frame.pop("week") + frame["horizon"], "W")
    frame["output_type"] = "quantile"
    frame["value"] = 100 * frame["output_type_id"] + np.random.default_rng(0).uniform(0, 99, len(frame) // 23).repeat(
        23
    )
    pl.from_pandas(frame).write_csv("season.csv")
    truth = frame[["location", "target_end_date"]].drop_duplicates()
    with Tracker("hub.db") as tracker:
        tracker.add_samples("hub", truth.assign(observed=np.arange(len(truth)) % 200))
    # A fresh process starts it, as a child's peak memory begins at its parent's.
    peak = "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    script = f"import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); {peak}"
    command, kilobytes = [sys.executable, "-c", script, GOF, "record", "hub", "season.csv", "--db", "hub.db"], []
    seconds = once(lambda: kilobytes.append(int(subprocess.check_output(command))))
    return f"`gof record` of a hub's season, {len(frame):,} CSV rows: {shown(seconds)} and {kilobytes[0] / 1e6:.2f} GB."


def run():
    with Tracker() as tracker:
        table(RATIO_HEADER, (row for job in (many_series, quantiles) for row in job(tracker)))
        times = side_by_side(daily_job(tracker, 1), daily_job(tracker, 10), repeats=25)
    print(f"\nA day's actual and three 7-day forecasts: {shown(times[0])} after a year, {shown(times[1])} after ten.")
    print(hub_season())
