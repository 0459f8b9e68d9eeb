"""Each command at a usual size and at ten times that: the time in Python, and that of the whole `gof` process."""

import shlex
from contextlib import ExitStack
from uuid import uuid4

from benchmarks.measuring import GOF, once, process, shown, table
from benchmarks.shapes import DAY, SHAPES, TODAY
from gof_tracker import Tracker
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
    yield "verify", tracker.verify, "verify"
    yield "copy", lambda: tracker.copy(f"{uuid4()}.db"), f"copy {uuid4()}.db"


def writes(tracker, later):
    """The call and the command line do the same to different data."""
    for turn in range(2):
        samples, run = later(TODAY + turn * DAY)
        samples.to_csv(f"samples-{turn}.csv", index=False)
        samples[:1].assign(observed=1000).to_csv(f"typo-{turn}.csv", index=False)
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


def measured(server, fill, size):
    with ExitStack() as stack:
        db = stack.enter_context(postgres_server.new_database(server.url)) if server else f"{uuid4()}.db"
        tracker = stack.enter_context(Tracker(db))
        later = fill(tracker, size)
        has_leads = "issued" in later(TODAY)[1]
        return {
            name: (once(call), once(lambda line=line: process(GOF, *shlex.split(line), "--db", db, allowed=(0, 1))))
            for jobs in (questions(tracker, has_leads), writes(tracker, later))
            for name, call, line in jobs
        }


def row(name, small, large):
    return [f"`{name}`", *(" / ".join(map(shown, times)) for times in (small, large)), f"{large[0] / small[0]:.1f}"]


def run():
    with ExitStack() as stack:
        servers = {"SQLite": None}
        if postgres_server.programs():
            servers["PostgreSQL"] = stack.enter_context(postgres_server.running(durable=True))
        for kind, server in servers.items():
            for unit, (fill, usual) in SHAPES.items():
                small, large = (measured(server, fill, size) for size in (usual, 10 * usual))
                rows = [row(name, small[name], large[name]) for name in small]
                table([kind, f"{usual:,} {unit}", f"{10 * usual:,} {unit}", "growth in Python"], rows)
                print()
