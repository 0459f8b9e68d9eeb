"""Each command at a usual size and at ten times that: the time in Python, and that of the whole `gof` process."""

import shlex
import time
from contextlib import ExitStack
from uuid import uuid4

import mlflow

from benchmarks.measuring import GOF, once, process, shown, table
from benchmarks.shapes import DAY, SHAPES, TODAY, daily_forecasts, days_before_today, samples
from gof_tracker import GofError, Tracker
from tests import postgres_server

# Each command line, without the dataset, also gives the call.
QUESTIONS = """
best
best --by site
best --last 14d
best --per model
best --metric kge_2009 --across site
best --metric smape_pct --across site --summary mean
best --transform sqrt --average month
best --weight area --where area=1
best --baseline b
leaderboard --columns all
leaderboard --by month --per model
leaderboard --per model --top 10 --ties
leaderboard --per model --pairwise
history
history --per model
timeline
timeline --metric mae
timeline --per model
timeline --last 14d
timeline --across site
show a --by site
compare a b --per model
compare a b --per model --across site
check a --per model --last 14d --against earlier
pairs a --per model
plot rolling --per model
report --per model
""".strip().splitlines()
OF_FORECASTS = """
best --metric wis
leaderboard --by lead --columns within_80
timeline --lead 1
timeline --metric wis
plot lead
plot calibration
""".strip().splitlines()
# Weekly retrains have no winning version, and a thousand columns are too many for --pairwise.
REFUSALS = ("can win", "past the limit")
QUERY = "SELECT avg(abs(error)) FROM pairs WHERE dataset = 'd' AND model = 'a'"


def call_of(tracker, line):
    positional, *options = line.split(" --")
    command, *arguments = positional.split()
    keywords = {name: value or True for name, _, value in (option.partition(" ") for option in options)}
    keywords |= {name: int(keywords[name]) for name in ("top", "lead") if name in keywords}
    keywords |= {"output": "a.svg"} if command == "plot" else {}
    return lambda: getattr(tracker, command)("d", *arguments, **keywords)


def questions(tracker, has_leads):
    """Each as a call and as a command line."""
    for line in QUESTIONS + (OF_FORECASTS if has_leads else []):
        command, _, rest = line.partition(" ")
        output = {"plot": "-o a.svg", "pairs": "--format csv"}.get(command, "")
        yield line, call_of(tracker, line), f"{command} d {rest} {output}"
    yield "sql, on a model's pairs", lambda: tracker.sql(QUERY), f"sql {shlex.quote(QUERY)}"
    yield "datasets --full", lambda: tracker.datasets(full=True), "datasets --full"
    yield "verify", tracker.verify, "verify"
    yield "copy", lambda: tracker.copy(f"{uuid4()}.db"), f"copy {uuid4()}.db"


def writes(tracker, later):
    """The call and the command line do the same to different data."""
    for turn in range(2):
        observed, run = later(TODAY + turn * DAY)
        observed.to_csv(f"samples-{turn}.csv", index=False)
        observed[:1].assign(observed=1000).to_csv(f"typo-{turn}.csv", index=False)
        run.to_csv(f"run-{turn}.csv", index=False)
    yield (
        "add-samples, a day",
        lambda: tracker.add_samples("d", "samples-0.csv", keep="area"),
        "add-samples d samples-1.csv --keep area",
    )
    yield "record, a day", lambda: tracker.record_many("d", "run-0.csv"), "record d run-1.csv --wide"
    yield (
        "add-samples, one correction",
        lambda: tracker.add_samples("d", "typo-0.csv", keep="area", replace=True),
        "add-samples d typo-1.csv --keep area --replace",
    )
    yield "tag", lambda: tracker.tag("d", "a", {"note": "x"}), "tag d a note=y"
    yield "configure", lambda: tracker.configure("d", censored="half"), "configure d --censored limit"
    yield "archive, restore", lambda: tracker.archive("d", "b@1"), "restore d b@1"
    yield "delete", lambda: tracker.delete("d", "b@1", yes=True), "delete d a@1 --yes"


def of_shape(fill):
    def jobs(tracker, size):
        later = fill(tracker, size)
        yield from questions(tracker, has_leads="issued" in later(TODAY)[1])
        yield from writes(tracker, later)

    return jobs


def imports(tracker, n_runs):
    """Each run has a Parquet file of 1,000 predictions."""
    store, observed = f"sqlite:///{uuid4()}.db", samples(5, days_before_today(200))
    client = mlflow.MlflowClient(store)
    experiment = client.create_experiment("e")
    for number in range(n_runs):
        observed[["site", "time"]].assign(predicted=observed["observed"] + number).to_parquet("run.parquet")
        run_id = client.create_run(experiment, run_name="a").info.run_id
        client.log_artifact(run_id, "run.parquet")
        client.set_terminated(run_id)
    for dataset in "de":
        tracker.add_samples(dataset, observed)
    yield (
        "import-mlflow",
        lambda: tracker.import_mlflow("d", store, experiment="e", artifact="run.parquet"),
        f"import-mlflow e {store} --experiment e --artifact run.parquet",
    )


def both_ways(call, line, db):
    """The seconds of the call and of the command, and whether they were refused."""
    allowed, start = (0, 1), time.perf_counter()
    try:
        call()
    except GofError as error:
        if not any(words in str(error) for words in REFUSALS):
            raise
        allowed = (2,)
    in_python = time.perf_counter() - start
    return in_python, once(lambda: process(GOF, *shlex.split(line), "--db", db, allowed=allowed)), 2 in allowed


def measured(server, jobs, size):
    with ExitStack() as stack:
        db = stack.enter_context(postgres_server.new_database(server.url)) if server else f"{uuid4()}.db"
        tracker = stack.enter_context(Tracker(db))
        return {name: both_ways(call, line, db) for name, call, line in jobs(tracker, size)}


def row(name, small, large):
    def cell(in_python, as_process, refused):
        return f"{shown(in_python)} / {shown(as_process)}{', refused' if refused else ''}"

    return [f"`{name}`", cell(*small), cell(*large), f"{large[0] / small[0]:.1f}"]


def warm_up():
    """So that no call pays for an import."""
    for jobs, size in ((of_shape(daily_forecasts), 40), (imports, 1)):
        with Tracker(f"{uuid4()}.db") as tracker:
            for _, call, _ in jobs(tracker, size):
                call()


def run():
    warm_up()
    sizes = {unit: (of_shape(fill), usual) for unit, (fill, usual) in SHAPES.items()} | {"MLflow runs": (imports, 20)}
    with ExitStack() as stack:
        servers = {"SQLite": None}
        if postgres_server.programs():
            servers["PostgreSQL"] = stack.enter_context(postgres_server.running(durable=True))
        for kind, server in servers.items():
            for unit, (jobs, usual) in sizes.items():
                small, large = (measured(server, jobs, size) for size in (usual, 10 * usual))
                rows = [row(name, small[name], large[name]) for name in small]
                table([kind, f"{usual:,} {unit}", f"{10 * usual:,} {unit}", "growth in Python"], rows)
                print()
