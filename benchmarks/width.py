"""Every command on both databases: time in Python / time of the whole `gof` process."""

import shlex
from contextlib import ExitStack
from uuid import uuid4

import numpy as np
import pandas as pd

from benchmarks import simulated
from benchmarks.measuring import GOF, once, process, shown, table
from gof_tracker import Tracker
from tests import postgres_server

# Samples, versions, whether the keys are text ids, and the share of predictions that each version lacks.
SHAPES = {
    "small: 1,000 text ids, 20 complete versions": (1_000, 20, True, 0),
    "large: 300,000 text ids, 4 complete versions": (300_000, 4, True, 0),
    "small: 1,000 times, 300 ragged versions": (1_000, 300, False, 0.03),
    "large: 300,000 times, 4 ragged versions": (300_000, 4, False, 0.03),
}


def jobs(tracker, timed):
    """Each as a call and as a command line. The two halves of a write do the same to different data."""
    by = "season" if timed else "kind"
    return {
        "record": (lambda: tracker.record("d", "run-0.csv", model="m"), "record d run-1.csv --model m"),
        "add-samples, late": (
            lambda: tracker.add_samples("d", "late-0.csv", keep="kind"),
            "add-samples d late-1.csv --keep kind",
        ),
        "configure": (lambda: tracker.configure("d", censored="half"), "configure d --censored limit"),
        "best": (lambda: tracker.best("d"), "best d"),
        "best --by": (lambda: tracker.best("d", by=by), f"best d --by {by}"),
        "leaderboard": (lambda: tracker.leaderboard("d"), "leaderboard d"),
        "leaderboard --ties": (lambda: tracker.leaderboard("d", ties=True), "leaderboard d --ties"),
        "history": (lambda: tracker.history("d"), "history d"),
        "timeline": (lambda: tracker.timeline("d"), "timeline d"),
        "show": (lambda: tracker.show("d", "m"), "show d m"),
        "compare": (lambda: tracker.compare("d", "m@1", "m@2"), "compare d m@1 m@2"),
        "check": (lambda: tracker.check("d", "m"), "check d m"),
        "pairs": (lambda: tracker.pairs("d", "m").to_pandas(), "pairs d m --format csv"),
        "sql, on a version's pairs": (lambda: tracker.sql(QUERY), f"sql {shlex.quote(QUERY)}"),
        "plot": (lambda: tracker.plot("d", "scatter", "a.png"), "plot d scatter -o a.png"),
        "report": (lambda: tracker.report("d"), "report d"),
        "promote": (lambda: tracker.promote("d", "m@1"), "promote d m@2"),
        "archive": (lambda: tracker.archive("d", "m@3"), "archive d m@4"),
        "verify": (tracker.verify, "verify"),
        "copy": (lambda: tracker.copy(f"{uuid4()}.db"), f"copy {uuid4()}.db"),
        "delete": (lambda: tracker.delete("d", "m@3", yes=True), "delete d m@4 --yes"),
    }


QUERY = "SELECT avg(abs(error)) FROM pairs WHERE dataset = 'd' AND model = 'm' AND version = '1'"


def measured(tracker, db, n, versions, text_ids, gaps):
    y = simulated.observed(n)
    frame = pd.DataFrame({"id": simulated.text_ids(n)} if text_ids else simulated.site_and_time(n))
    samples = frame.assign(observed=y, kind=np.arange(n) % 3)
    tracker.add_samples("d", samples[:-100], keep="kind")
    for seed in range(versions + 2):
        run = frame.assign(predicted=simulated.predicted(y, seed)).sample(frac=1 - gaps, random_state=seed)
        if seed < 2:
            run.to_csv(f"run-{seed}.csv", index=False)
            samples[n - 100 + 50 * seed :][:50].to_csv(f"late-{seed}.csv", index=False)
        else:
            tracker.record("d", run, model="m")

    def both(call, line):
        command = [GOF, *shlex.split(line), "--db", db]
        return f"{shown(once(call))} / {shown(once(lambda: process(*command, allowed=(0, 1))))}"

    return {name: both(*job) for name, job in jobs(tracker, not text_ids).items()}


def run():
    for kind in ["SQLite", "PostgreSQL"] if postgres_server.programs() else ["SQLite"]:
        with ExitStack() as stack:
            server = None if kind == "SQLite" else stack.enter_context(postgres_server.running(durable=True))
            columns = []
            for position, shape in enumerate(SHAPES.values()):
                db = stack.enter_context(postgres_server.new_database(server.url)) if server else f"{position}.db"
                columns.append(measured(stack.enter_context(Tracker(db)), db, *shape))
        table([kind, *SHAPES], [[name, *(column[name] for column in columns)] for name in columns[0]])
        print()
