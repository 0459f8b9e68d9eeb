"""Reading, writing, matching and the confidence set, beside the libraries that do each."""

import hashlib
import math
from pathlib import Path

import modelskill
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from arch.bootstrap import MCS

from benchmarks import simulated
from benchmarks.measuring import RATIO_HEADER, ratio_row, side_by_side, table
from gof_tracker import Tracker
from gof_tracker.common.clock import MINUTE, NO_TIME
from gof_tracker.evaluation.arrays import Predictions, Samples
from gof_tracker.evaluation.judging.confidence_set import membership_p_values
from gof_tracker.evaluation.judging.significance import design_of
from gof_tracker.evaluation.pairing.pair import pair
from gof_tracker.evaluation.settings import Settings
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.output.destination import Destination
from gof_tracker.reading.steps import read


def reading():
    y = simulated.observed(1_000_000)
    pd.DataFrame({"id": simulated.text_ids(len(y)), "observed": y, "predicted": simulated.predicted(y, 0)}).to_csv(
        "clean.csv", index=False
    )

    def bare(_):
        columns = pa.csv.read_csv("clean.csv")
        return columns["id"].combine_chunks(), columns["observed"].to_numpy(), columns["predicted"].to_numpy()

    def with_hash(turn):
        return bare(turn), hashlib.sha256(Path("clean.csv").read_bytes())

    ours, *theirs = side_by_side(
        lambda _: read("clean.csv", {}, "run").ids, bare, with_hash, lambda _: pd.read_csv("clean.csv"), repeats=15
    )
    job = "read, check and hash a clean CSV of 1M rows"
    yield ratio_row(job, "`pyarrow.csv.read_csv` to arrays, and SHA-256", ours, theirs[1], round(1 / 1.2, 2))
    yield ratio_row("the same", "`pyarrow.csv.read_csv` to arrays alone", ours, theirs[0])
    yield ratio_row("the same", "`pandas.read_csv`", ours, theirs[2])


def matching():
    times = pd.date_range(
        "2000-01-01", periods=700_000, freq="15min", unit="ns"
    )  # the only unit that ModelSkill pairs right
    sensor = pd.Series(simulated.observed(len(times)), times, name="sensor")
    rows = np.sort(np.random.default_rng(0).choice(len(times) - 1, 2_000, replace=False))
    lab = pd.Series(simulated.predicted(sensor.to_numpy()[rows], 0), times[rows] + pd.Timedelta("7min"), name="lab")

    micros = times.as_unit("us").asi8

    def ours(_):
        at, zeros = lab.index.as_unit("us").asi8, np.zeros(len(lab), np.int64)
        samples = Samples(zeros, at, np.arange(len(lab)), lab.to_numpy(), zeros, zeros, at, zeros)
        predictions = Predictions(np.zeros(len(times), np.int64), micros, sensor.to_numpy())
        pairs = pair(samples, predictions, Settings("linear", 15 * MINUTE))
        return GroupedPairs(samples.observed[pairs.row], pairs.predicted).statistics()[0]

    def theirs(_):
        return (
            modelskill.match(modelskill.PointObservation(lab), modelskill.PointModelResult(sensor))
            .skill()
            .to_dataframe()
        )

    assert math.isclose(ours(0)["rmse"], theirs(0)["rmse"].iloc[0], rel_tol=1e-4)
    with Tracker() as tracker:
        tracker.add_samples("d", lab, match="linear", tolerance="15min")
        paired, stored, peer = side_by_side(ours, lambda turn: tracker.record("d", sensor, model=f"m{turn}"), theirs)
    yield ratio_row("pair and score 2,000 samples against 700,000 predictions", "ModelSkill", paired, peer, 1)
    yield ratio_row(
        "the same as a whole `record`, which also stores them", "ModelSkill, which stores nothing", stored, peer, 1
    )


def writing_pairs():
    keys, y = simulated.site_and_time(300_000), simulated.observed(300_000)
    with Tracker() as tracker:
        tracker.record("pairs", keys | {"observed": y, "predicted": simulated.predicted(y, 0)}, model="m")
        pairs = tracker.pairs("pairs", "m")
    ours, bare = Destination(None, Path("ours.csv")), pa.Table.from_pandas(pairs.to_pandas())
    times = side_by_side(lambda _: ours.rows(pairs), lambda _: pa.csv.write_csv(bare, "theirs.csv"))
    yield ratio_row("write 300,000 pairs as CSV", "`pyarrow.csv.write_csv`", *times, round(1 / 3, 2))


def confidence_set():
    losses = (np.random.default_rng(0).normal(size=(20, 100_000)) * np.linspace(1, 1.02, 20)[:, None]) ** 2
    for label, time, block in (
        ("with times", np.arange(100_000), 200),
        ("without times", np.full(100_000, NO_TIME), 1),
    ):
        times = side_by_side(
            lambda _, time=time: membership_p_values(
                losses.__getitem__, 20, design_of(np.zeros(len(time), int), time), 1_000
            ),
            lambda _, block=block: MCS(losses.T, 0.05, 1_000, block, bootstrap="circular", seed=0).compute(),
            repeats=1,
        )
        yield ratio_row(f"confidence set of 20 versions, 100,000 samples {label}, 1,000 resamples", "`arch`", *times, 5)


def run():
    table(RATIO_HEADER, (row for job in (reading, writing_pairs, matching, confidence_set) for row in job()))
