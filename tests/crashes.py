"""Stop a writer at a random moment, and see that each run is wholly there or wholly absent.

`python -m tests.crashes` runs 200 kills on each database, and 20 crashes of the PostgreSQL server.
"""

import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections import Counter

import numpy as np

from gof_tracker import GofError, Tracker
from tests import postgres_server

ROWS = 3_000


def write(tracker, step):
    """Each step adds samples, a version, its predictions and snapshots, all in one transaction."""
    ids = np.arange(ROWS + step)
    return tracker.record(f"d{step // 10}", ids + step, ids=ids, observed=ids, model="m", version=step)


def keep_writing(db, step, acknowledge):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with Tracker(db) as tracker:
            acknowledge.send(step - 1)
            while True:
                write(tracker, step)
                acknowledge.send(step)
                step += 1
    except (KeyboardInterrupt, GofError):
        pass


def processes():
    """Fresh processes that start quickly, as the slow imports are done once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["gof_tracker.ingest.record", "scipy.special", "alembic.command", "psycopg", "pytest"]
    )
    return context


def rounds(db, stops, seed=0):
    """Each stop is a function of the writer's process. Counts what became of the runs that were under way."""
    chance, outcomes, step = random.Random(seed), Counter(), 0
    context = processes()
    for stop in stops:
        heard, acknowledge = context.Pipe(duplex=False)
        writer = context.Process(target=keep_writing, args=(db, step, acknowledge))
        writer.start()
        last = heard.recv()
        time.sleep(chance.uniform(0, 0.25))
        stop(writer)
        writer.join(30)
        if writer.is_alive():  # Python drops a Ctrl-C that arrives within a finaliser
            writer.kill()
            writer.join()
        while heard.poll():
            last = heard.recv()
        outcomes["left a journal"] += os.path.exists(f"{db}-journal")
        with Tracker(db) as tracker:
            repeated = write(tracker, last + 1)
            outcomes[{"new": "absent", "unchanged": "whole"}[repeated.outcome]] += 1
            found = tracker.sql(f"SELECT version, n_predictions FROM runs WHERE CAST(version AS INTEGER) >= {step}")
            assert sorted((int(version), n) for version, n in found.tuples()) == [
                (n, ROWS + n) for n in range(step, last + 2)
            ]
            assert (repeated.n, repeated.rmse) == (ROWS + last + 1, last + 1)
        step = last + 2
    with Tracker(db) as tracker:
        assert not tracker.verify()
        assert len(tracker.sql("SELECT * FROM runs")) == step
    return outcomes + Counter(runs=step)


def kill(writer):
    writer.kill()


def interrupt(writer):
    os.kill(writer.pid, signal.SIGINT)


def restart(server):
    def stop(writer):
        server.crash()
        server.start()
        writer.kill()

    return stop


if __name__ == "__main__":
    from tests import crashes  # so that the writers' processes can import what they run

    with tempfile.TemporaryDirectory() as folder, postgres_server.running(durable=True) as own:
        print("SQLite, 200 kills:", dict(crashes.rounds(f"{folder}/gof.db", [kill] * 200)))
        for label, stops in (("200 kills", [kill] * 200), ("20 server crashes", [restart(own)] * 20)):
            with postgres_server.new_database(own.url) as url:
                print(f"PostgreSQL, {label}:", dict(crashes.rounds(url, stops)))
