"""`import-mlflow`, and `record` inside a run, against real MLflow: a SQLite store, a folder and a server."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import urlopen

import pytest

from gof_tracker.ingest.mlflow.tags import without_credentials
from tests.helpers import by_id, column, everything, refused

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
PRICES = {"experiment": "prices", "artifact": "eval/table.json"}


@pytest.fixture(scope="module")
def mlflow():
    return pytest.importorskip("mlflow")


def add_run(client, experiment, name, day, error=None, status="FINISHED", observed=10):
    found = client.get_experiment_by_name(experiment)
    started = int(datetime(2024, 1, day, tzinfo=UTC).timestamp() * 1000)
    tags = {"mlflow.user": "trainer", "mlflow.source.git.commit": "c0ffee" + str(day), "mlflow.note.content": "a trial"}
    run = client.create_run(found.experiment_id, start_time=started, tags=tags, run_name=name).info.run_id
    client.log_param(run, "alpha", day)
    if error is not None:
        table = {"id": ["a", "b"], "observed": [observed, 20], "predicted": [10 + error, 20 - error]}
        client.log_table(run, table, PRICES["artifact"])
    client.set_terminated(run, status)
    return run


@pytest.fixture(scope="module")
def made(mlflow, tmp_path_factory):
    """Making a store takes seconds, so the tests get copies of one. Its runs were not made in the order of time."""
    folder = tmp_path_factory.mktemp("mlflow")
    client = mlflow.MlflowClient(f"sqlite:///{folder}/mlflow.db")
    client.create_experiment("prices", str(folder / "artifacts"))
    runs = {
        "better": add_run(client, "prices", "forest", 5, error=1),
        "first": add_run(client, "prices", "ridge", 1, error=2),
        "failed": add_run(client, "prices", "ridge", 2, error=0, status="FAILED"),
        "bare": add_run(client, "prices", "sweep", 3),
        "other samples": add_run(client, "prices", "ridge", 4, error=0, observed=11),
    }
    client.delete_run(add_run(client, "prices", "deleted", 6, error=0))
    return folder / "mlflow.db", runs


@pytest.fixture
def store(made, tmp_path):
    return f"sqlite:///{shutil.copy(made[0], tmp_path)}"


@pytest.fixture
def runs(made):
    return made[1]


@pytest.mark.no_schema
def test_finished_runs_become_versions_oldest_first(tracker, store, runs):
    untouched = Path("mlflow.db").read_bytes()
    rows = tracker.import_mlflow("d", store, **PRICES)
    assert column(rows, "run_id") == [runs[name] for name in ("first", "failed", "bare", "other samples", "better")]
    assert column(rows, "outcome") == ["imported", "left out", "left out", "left out", "imported"]
    for row, words in zip(rows[1:4], ("FAILED", "no eval/table.json", "--ignore-observed"), strict=True):
        assert words in row.note
    assert [
        (each.since.day, each.since.year, each.model, each.version, each.rmse) for each in tracker.timeline("d")
    ] == [
        (1, 2024, "ridge", runs["first"][:8], 2),
        (5, 2024, "forest", runs["better"][:8], 1),
    ]
    best = tracker.show("d", "@best", as_of="2024-01-05")
    (run,) = best.runs
    assert (best.params, run.recorded_by, run.git_commit) == ({"alpha": "5"}, "trainer", "c0ffee5")
    assert (run.note, run.file_name, best.tags["mlflow.run_id"]) == ("a trial", "table.json", runs["better"])
    assert Path(best.tags["mlflow.artifact_uri"], PRICES["artifact"]).exists()
    assert (Path("mlflow.db").read_bytes() == untouched, list(tracker.verify())) == (True, [])


def test_a_repeat_adds_only_what_is_new(local, mlflow, store, runs):
    local.import_mlflow("d", "mlflow.db", **PRICES)
    before, client = everything(local), mlflow.MlflowClient(store)
    client.update_run(runs["first"], name="renamed")
    assert column(local.import_mlflow("d", store, **PRICES), "outcome").count("already there") == 2
    assert everything(local) == before
    late = add_run(client, "prices", "late", 2, error=3)
    (new,) = (row for row in local.import_mlflow("d", store, **PRICES) if row.outcome == "imported")
    assert (new.run_id, "Dated now" in new.note, local.show("d", "late").recorded_at.year > 2024) == (late, True, True)


def test_the_command_takes_a_model_and_reading_options(local, gof, store, runs):
    local.add_samples("d", by_id("observed", a=10, b=20))
    line = f"import-mlflow d {store} --experiment prices --artifact eval/table.json --model m"
    ran = gof(f"{line} --where id=a --ignore-observed")
    assert "Imported 3 runs; 0 already there, 2 left out." in ran.out
    assert ran.err.count("Took 'id'") == 1
    best = local.best("d")
    assert (best.label, best.n, best.recorded_at.year) == (f"m@{runs['other samples'][:8]}", 1, 2024)


@pytest.mark.parametrize(
    ("uri", "options", "words"),
    [
        ("mlflow.db", {"experiment": "prize"}, "Did you mean 'prices'"),
        ("mlflow.db", {"experiment": "Default"}, "no runs"),
        ("mlflow.db", {"artifact": "eval/tabel.json"}, "only 'eval/table.json'"),
        ("mlflow.db", {"artifact": "../table.json"}, "--artifact"),
        ("mlflow.db", {"predicted": "guess"}, "'guess' in eval/table.json"),
        ("mlflow.db", {"predicted": ["a", "b"]}, "--model"),
        ("sqlite:///typo/mlflow.db", {}, "no MLflow store"),
        ("empty.db", {}, "no MLflow experiments"),
        ("a.csv", {}, "not a database"),
        (".", {}, "no MLflow experiments"),
        ("me:s3cret@store", {}, "login in the URI"),
        ("http://127.0.0.1:s3/cret@store", {}, "login in the URI"),
        ("postgresql:///mlflow", {}, "tracking server"),
    ],
)
@pytest.mark.no_schema
def test_a_refused_import_makes_no_file(local, store, file, uri, options, words):
    file("", "empty.db")
    file("observed,predicted\n1,2\n")
    before = os.listdir(), dict(os.environ)
    with refused(words):
        local.import_mlflow("d", uri, **PRICES | options)
    assert (os.listdir(), dict(os.environ)) == before


def test_a_database_that_cannot_be_written_stops_the_import(gof, store, file):
    ran = gof(f"import-mlflow d {store} --experiment prices --artifact eval/table.json --db {file('no database')}")
    assert (ran.status, "a.csv" in ran.err, "Run " in ran.err) == (2, True, False)


def test_a_folder_of_runs(local, mlflow, monkeypatch):
    with monkeypatch.context() as older:
        older.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
        client = mlflow.MlflowClient(str(Path("mlruns").absolute()))
        client.create_experiment("prices")
        add_run(client, "prices", "ridge", 1, error=2)
    assert column(local.import_mlflow("d", Path("mlruns"), **PRICES), "rmse") == [2]


def test_a_record_inside_a_run_is_tagged_and_not_imported_again(local, mlflow, store, monkeypatch):
    mlflow.set_tracking_uri(store)
    try:
        signed = mlflow.create_experiment("signed", f"file://me:s3cret@localhost{Path.cwd()}")
        with mlflow.start_run(experiment_id=signed) as run:
            local.record("d", by_id("predicted", a=1, b=2), model="live", tags="team=flow")
    finally:
        mlflow.set_tracking_uri(None)
    links = {"mlflow.run_id": run.info.run_id, "mlflow.artifact_uri": run.info.artifact_uri.replace("me:s3cret@", "")}
    assert local.show("d", "live").tags == links | {"team": "flow"}
    local.record("d", by_id("predicted", a=1), model="after")
    assert local.show("d", "after").tags == {}
    (known,) = local.import_mlflow("d", store, experiment="signed", artifact="a.csv")
    assert (known.model, known.outcome, "s3cret" in run.info.artifact_uri) == ("live", "already there", True)
    monkeypatch.setenv("MLFLOW_RUN_ID", "abc")
    local.record("d", by_id("predicted", a=1), model="project")
    assert local.show("d", "project").tags == {"mlflow.run_id": "abc"}


@pytest.fixture
def server(store, own_port):
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store, "--workers", "1"]
    command += ["--host", "127.0.0.1", "--port", str(own_port)]
    with Path("server.log").open("w") as log:
        without_jobs = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        process = subprocess.Popen(command, env=without_jobs, stdout=log, stderr=log, start_new_session=True)
    try:
        while process.poll() is None:
            with suppress(OSError), urlopen(f"http://127.0.0.1:{own_port}/health"):
                break
            time.sleep(0.2)
        assert process.poll() is None, Path("server.log").read_text()
        yield f"127.0.0.1:{own_port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_server_and_its_login(local, gof, mlflow, server):
    client = mlflow.MlflowClient(f"http://{server}")
    client.create_experiment("served")
    add_run(client, "served", "served", 1, error=1)
    ran = gof(f"import-mlflow d http://t0ken:s3cret@{server} --experiment served --artifact eval/table.json")
    said = ran.out + ran.err
    assert list(local.leaderboard("d").tuples(["model", "rmse"])) == [("served", 1)], said
    assert local.show("d", "served").tags["mlflow.artifact_uri"].startswith("mlflow-artifacts:/")
    ran = gof(f"import-mlflow d http://t0ken:s3cret@{server}/wrong --experiment served --artifact a.csv")
    assert (ran.status, f"Cannot read MLflow at http://{server}/wrong" in ran.err) == (2, True)
    for secret in ("t0ken", "s3cret"):
        assert (secret in said + ran.err, secret.encode() in Path("gof.db").read_bytes()) == (False, False)


def test_a_server_that_is_down(gof, mlflow, own_port, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    ran = gof(f"import-mlflow d http://t0ken@127.0.0.1:{own_port} --experiment prices --artifact a.csv")
    assert (ran.status, "Cannot read MLflow" in ran.err, "t0ken" in ran.err) == (2, True, False)


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("sftp://me:p@ss/word@host/runs", "sftp://host/runs"),
        ("https://host/runs?sv=1&sig=abc", "https://host/runs"),
        ("wasbs://container@account.example/runs?sig=abc", "wasbs://container@account.example/runs"),
        ("s3://bucket/me@example.org/runs", "s3://bucket/me@example.org/runs"),
        ("file:///home/me@example.org/runs", "file:///home/me@example.org/runs"),
    ],
)
def test_an_address_keeps_all_but_its_credentials(address, kept):
    assert without_credentials(address) == kept
