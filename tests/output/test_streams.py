"""The exit status tells the truth, whatever becomes of the output."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from tests.helpers import GOF

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
FAILING = ["check", "d", "m", "--require", "rmse<1"]


@pytest.fixture(autouse=True)
def a_run(local, file, monkeypatch):
    local.record("d", [3], observed=[1], model="m")
    file("predicted\n2")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@contextmanager
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        yield pipe


def full_disk():
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    return open("/dev/full", "w")


def into(sink, *arguments, notes_too=False):
    with sink() as stream:
        return subprocess.run([*GOF, *arguments], stdout=stream, stderr=stream if notes_too else subprocess.PIPE)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_failed_check_fails_though_nobody_reads_it(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    ran = into(closed_pipe, *FAILING)
    assert (ran.returncode, ran.stderr) == (1, b"")


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["--version"], 0), (["best", "e"], 2)])
def test_a_closed_pipe_changes_no_status(arguments, status):
    assert into(closed_pipe, *arguments, notes_too=True).returncode == status


def test_closed_streams_change_no_status():
    assert subprocess.run(["sh", "-c", '"$@" >&- 2>&-', "-", *GOF, *FAILING]).returncode == 1


def test_head_ends_an_endless_query_without_an_error():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*GOF, "sql", ENDLESS, "--format", "csv"], **pipes) as process:
        assert process.stdout.readline() == b"i\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_answer_that_cannot_be_written_is_an_error():
    ran = into(full_disk, "best", "d")
    assert (ran.returncode, ran.stderr.count(b"\n"), b"No space left" in ran.stderr) == (2, 1, True)


@pytest.mark.parametrize(("sink", "notes_too"), [(full_disk, False), (full_disk, True), (closed_pipe, True)])
def test_a_stored_run_is_a_success_though_its_result_is_lost(local, sink, notes_too):
    ran = into(sink, "record", "d", "a.csv", "--model", "new", notes_too=notes_too)
    assert (ran.returncode, local.best("d").model) == (0, "new")
    assert notes_too or b"The write is stored, but its result is lost" in ran.stderr


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_result_file_on_a_full_disk_is_absent(local, name):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000,) * 2)

    local.record("big", np.random.default_rng(0).normal(size=500), observed=np.zeros(500), model="m")
    ran = subprocess.run([*GOF, "pairs", "big", "m", "-o", name], preexec_fn=fill_the_disk, capture_output=True)
    assert (ran.returncode, ran.stderr.count(b"\n"), sorted(os.listdir())) == (2, 1, ["a.csv", "gof.db"]), ran.stderr
    assert f"Cannot write {name}".encode() in ran.stderr
