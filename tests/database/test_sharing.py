"""Many writers, and writers that are stopped."""

import multiprocessing
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest

from gof_tracker import GofError, Tracker
from gof_tracker.storage.database import Database
from tests import crashes, postgres_server
from tests.helpers import GOF, everything, on_a_small_disk

N = 200


def record(tracker, error):
    ids = np.arange(N)
    return tracker.record("d", ids + error, ids=ids, observed=ids, model="m").version


def act(db, role, start, results):
    start.wait()
    try:
        with Tracker(db) as tracker:
            if role == "samples":
                results.put(sum(tracker.add_samples("d", [n], ids=[f"late {n}"]).n_added for n in range(5)))
            elif role == "reader":
                results.put(read_until_all_are_there(tracker))
            else:
                results.put(record(tracker, role))
    except Exception as error:
        results.put(repr(error))


def read_until_all_are_there(tracker):
    query = """SELECT (SELECT count(*) FROM gof_version), (SELECT count(*) FROM gof_snapshot),
        (SELECT count(*) FROM leaderboard), (SELECT count(*) FROM pairs)"""
    versions = 0
    while versions < 16:
        try:
            ((versions, snapshots, ranked, predictions),) = tracker.sql(query).tuples()
        except GofError as error:
            assert "no database" in str(error) or "no gof data" in str(error)
        else:
            assert versions == snapshots == ranked == predictions / N
        threading.Event().wait(0.01)
    return "whole"


@pytest.mark.no_schema
def test_sixteen_processes_start_a_database_at_once(tracker, db):
    context = crashes.processes()
    roles = [*range(1, 17), "samples", "reader", "reader"]
    start, results = context.Barrier(len(roles)), context.Queue()
    for role in roles:
        context.Process(target=act, args=(db, role, start, results), daemon=True).start()
    outcomes = [results.get(timeout=120) for _ in roles]
    assert sorted(outcomes, key=repr) == sorted([*map(str, range(1, 17)), 5, "whole", "whole"], key=repr)
    assert tracker.best("d").rmse == 1
    assert not tracker.verify()


def test_one_tracker_serves_threads_and_worker_processes(tracker):
    with ThreadPoolExecutor(8) as pool:
        versions = list(pool.map(lambda error: record(tracker, error), range(8)))
    versions += joblib.Parallel(2)(joblib.delayed(record)(tracker, error) for error in range(8, 12))
    forked = multiprocessing.get_context("fork").Process(target=record, args=(tracker, 12))
    forked.start()
    forked.join()
    assert sorted(map(int, versions)) == list(range(1, 13))
    assert (forked.exitcode, len(tracker.leaderboard("d"))) == (0, 13)


def test_a_writer_that_must_wait_says_so(tracker, db, file):
    record(tracker, 1)
    other = Database(db)
    with other.write("d"):
        waiting = subprocess.Popen(
            [*GOF, "add-samples", "d", file("id,observed\nx,1\n")], stderr=subprocess.PIPE, text=True
        )
        assert "Waiting for another process" in waiting.stderr.readline()
        assert tracker.best("d").n_samples == N
    other.close()
    waiting.communicate(timeout=60)
    assert (waiting.returncode, tracker.best("d").n_samples) == (0, N + 1)


def test_a_killed_or_interrupted_writer_loses_nothing(db):
    outcomes = crashes.rounds(db, [crashes.kill, crashes.interrupt] * 4)
    assert outcomes["absent"] + outcomes["whole"] == 8


def test_a_server_that_crashes_mid_write_loses_nothing():
    if not postgres_server.programs():
        pytest.skip("install PostgreSQL: this test stops a server of its own")
    with postgres_server.running(durable=True) as server:
        assert crashes.rounds(server.url, [crashes.restart(server)] * 2)["runs"] >= 2


@pytest.mark.no_schema
def test_a_full_disk_loses_nothing_and_the_command_can_be_repeated(local, file):
    record(local, 1)
    before, size = everything(local), Path("gof.db").stat().st_size
    command = ["record", "d", file("id,predicted\n" + "".join(f"{n},0\n" for n in range(50_000))), "--model", "big"]
    failed = on_a_small_disk(size + 100_000, *command)
    assert (failed.returncode, "space" in failed.stderr) == (2, True)
    assert everything(local) == before
    subprocess.run([*GOF, *command], check=True, capture_output=True)
    assert local.show("d", "big").runs[0].n_predictions == 50_000
