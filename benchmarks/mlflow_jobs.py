"""The everyday jobs, beside MLflow on the same kind of database with full durability."""

import math
import os
import sys
import time
from pathlib import Path

import hydroeval
import mlflow
import numpy as np
import pandas as pd
from mlflow.entities import Metric, Param
from scipy import stats
from sklearn import metrics

from benchmarks import mlflow_record, simulated
from benchmarks.measuring import GOF, RATIO_HEADER, process, ratio_row, side_by_side, table
from gof_tracker import Tracker, score
from tests import postgres_server

STORE = "sqlite:///mlflow.db"
BEST_SCRIPT = f"""
import mlflow
mlflow.set_tracking_uri({STORE!r})
print(mlflow.search_runs(experiment_names=["many"], order_by=["metrics.rmse ASC"], max_results=1))
"""


def usual_metrics(observed, predicted):
    return {
        "rmse": metrics.root_mean_squared_error(observed, predicted),
        "mae": metrics.mean_absolute_error(observed, predicted),
        "mape": metrics.mean_absolute_percentage_error(observed, predicted),
        "nse": metrics.r2_score(observed, predicted),
    }


def scoring():
    y = simulated.observed(1_000_000)
    y_hat = simulated.predicted(y, 0)

    def peer(_):
        signs = stats.binomtest(int((y_hat > y).sum()), len(y)).pvalue
        return (
            usual_metrics(y, y_hat),
            stats.pearsonr(y, y_hat).statistic,
            signs,
            hydroeval.evaluator(hydroeval.kge, y_hat, y),
        )

    times = side_by_side(lambda _: score(observed=y, predicted=y_hat), peer, repeats=15)
    yield ratio_row("`score`, 1M pairs", "scikit-learn + SciPy + hydroeval, 7 statistics", *times, 4)


def recording(tracker, n, repeats, goal, where=""):
    y = simulated.observed(n)
    runs = [simulated.predicted(y, turn) for turn in range(repeats + 1)]
    tracker.add_samples(f"arrays-{n}", y)
    mlflow.set_experiment(f"arrays-{n}")
    ours, theirs = [], []
    times = side_by_side(
        lambda turn: ours.append(tracker.record(f"arrays-{n}", runs[turn], model="m", params={"alpha": 1}).rmse),
        lambda turn: theirs.append(mlflow_record.log_run(pd.DataFrame({"observed": y, "predicted": runs[turn]}))),
        repeats=repeats,
    )
    assert np.allclose(ours, theirs)
    yield ratio_row(
        f"`record` in Python, {n:,} predictions{where}", "`mlflow.models.evaluate` and a Parquet artifact", *times, goal
    )


def recording_files(n, goal, db="gof.db", store=STORE, where=""):
    y, ids = simulated.observed(n), simulated.text_ids(n)
    pd.DataFrame({"id": ids, "observed": y}).to_csv("samples.csv", index=False)
    for turn in range(4):
        frame = pd.DataFrame({"id": ids, "predicted": simulated.predicted(y, turn)})
        frame.sample(frac=1, random_state=turn).to_csv(f"run-{turn}.csv", index=False)
    process(GOF, "add-samples", f"files-{n}", "samples.csv", "--db", db)
    times = side_by_side(
        lambda turn: process(
            GOF, "record", f"files-{n}", f"run-{turn}.csv", "--model", "m", "--param", "alpha=1", "--db", db
        ),
        lambda turn: process(sys.executable, mlflow_record.__file__, store, "samples.csv", f"run-{turn}.csv"),
        repeats=3,
    )
    yield ratio_row(
        f"`gof record`, whole process, {n:,} CSV rows with shuffled text ids{where}",
        "a script: merge, evaluate, artifact",
        *times,
        goal,
    )


def log_metrics(client, run_id, values, params=()):
    now = int(time.time() * 1000)
    client.log_batch(run_id, [Metric(name, value, now, 0) for name, value in values.items()], params)


def asking(tracker):
    y, client = simulated.observed(100), mlflow.MlflowClient()
    experiment = client.create_experiment("many")
    tracker.add_samples("many", y)
    for seed in range(2_000):
        run = tracker.record("many", simulated.predicted(y, seed), model="m", params={"seed": seed})
        run_id = client.create_run(experiment).info.run_id
        kept = {name: getattr(run, name) for name in ("n", "mean_error", "mare_pct", "mse", "rmse", "r2", "nse", "mae")}
        log_metrics(client, run_id, kept, [Param("seed", str(seed))])

    def their_best(_):
        return client.search_runs([experiment], order_by=["metrics.rmse ASC"], max_results=1)[0]

    assert math.isclose(their_best(0).data.metrics["rmse"], tracker.best("many").rmse)
    times = side_by_side(lambda _: tracker.best("many"), their_best, repeats=21)
    yield ratio_row("`best` of 2,000 versions, in Python", "`search_runs` ordered by RMSE, one result", *times, 300)
    times = side_by_side(
        lambda _: tracker.history("many").to_pandas(), lambda _: mlflow.search_runs([experiment]), repeats=7
    )
    yield ratio_row("`history` of 2,000 versions as a DataFrame", "`mlflow.search_runs`", *times, 40)
    times = side_by_side(lambda _: process(GOF, "best", "many"), lambda _: process(sys.executable, "-c", BEST_SCRIPT))
    yield ratio_row("`gof best`, whole process", "a script with `search_runs`", *times, 7)


def rescoring(tracker, where="", goal=30):
    y, ids, client = simulated.observed(10_000), simulated.text_ids(10_000), mlflow.MlflowClient()
    samples = pd.DataFrame({"id": ids, "observed": y}).sample(frac=1, random_state=0)
    experiment, early = client.create_experiment("late"), 9_600
    tracker.add_samples("late", samples[:early])
    for seed in range(200):
        frame = pd.DataFrame({"id": ids, "predicted": simulated.predicted(y, seed)})
        tracker.record("late", frame, model="m")
        frame.to_parquet("predictions.parquet")
        client.log_artifact(client.create_run(experiment).info.run_id, "predictions.parquet")

    def peer(turn):
        known = samples[: early + 100 * (turn + 1)]
        for run in client.search_runs([experiment]):
            pairs = known.merge(
                pd.read_parquet(Path(run.info.artifact_uri.removeprefix("file://"), "predictions.parquet")), on="id"
            )
            log_metrics(client, run.info.run_id, usual_metrics(pairs["observed"], pairs["predicted"]))

    times = side_by_side(lambda turn: tracker.add_samples("late", samples[early + 100 * turn :][:100]), peer, repeats=3)
    theirs = client.search_runs([experiment], order_by=["metrics.rmse ASC"], max_results=1)[0]
    assert math.isclose(theirs.data.metrics["rmse"], tracker.best("late").rmse)
    job = f"100 late samples re-score 200 versions of 10,000 predictions{where}"
    yield ratio_row(job, "reload Parquet, merge, scikit-learn, `log_batch`", *times, goal)


def on_sqlite():
    mlflow.set_tracking_uri(STORE)
    with Tracker() as tracker:
        yield from scoring()
        yield from recording(tracker, 1_000, 40, 7)
        yield from recording(tracker, 1_000_000, 5, 5)
        yield from recording_files(1_000, 5)
        yield from recording_files(1_000_000, 4.5)
        yield from asking(tracker)
        yield from rescoring(tracker)


def on_postgres():
    where = ", PostgreSQL"
    with (
        postgres_server.running(durable=True) as server,
        postgres_server.new_database(server.url) as theirs,
        Tracker(server.url) as tracker,
    ):
        store = theirs.replace("postgresql:", "postgresql+psycopg:")
        mlflow.set_tracking_uri(store)
        yield from recording(tracker, 1_000, 40, 2, where)
        yield from recording(tracker, 1_000_000, 3, 5, where)
        yield from recording_files(1_000_000, 4, server.url, store, where)
        yield from rescoring(tracker, where, 2)


def run():
    print(f"MLflow {mlflow.__version__}\n")
    table(RATIO_HEADER, on_sqlite())
    if postgres_server.programs():
        print()
        os.environ.pop("MLFLOW_EXPERIMENT_ID", None)
        table(RATIO_HEADER, on_postgres())
