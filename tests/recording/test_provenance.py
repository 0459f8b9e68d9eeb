"""What a run keeps of where it came from: its file, its note and the git commit."""

import hashlib
import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import column


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


@pytest.fixture
def committed(file):
    path = file("id,observed,turb\na,4,2\n")
    for arguments in (["init", "-q"], ["add", path], ["commit", "-qm", "Add data"]):
        git(*arguments)
    return path


def test_a_run_keeps_its_provenance(tracker, file, committed):
    file("id,observed,turb\na,4,3\n")
    tracker.record("d", committed, model="m", equation="2*turb", note="see postgresql://me:hunter2@host/db")
    (run,) = tracker.sql("SELECT * FROM runs")
    assert run["git_commit"] == git("rev-parse", "HEAD")
    assert run["file_hash"] == hashlib.sha256(Path(committed).read_bytes()).hexdigest()
    assert (run["git_dirty"], run["file_name"], run["note"]) == (True, committed, "see postgresql://me:***@host/db")
    assert tracker.show("d", "m").equation == "2*turb"
    assert tracker.record("d", committed, model="m", equation="turb + 3").version == "2"


def test_each_run_has_the_commit_of_its_moment(local, file, committed):
    expected = []
    for step in range(6):
        if step % 2:
            git("commit", "-qam", f"Step {step}")
        else:
            file(f"edit {step}")
        local.record("d", [1.0], ids=[step], model="m")
        expected.append((git("rev-parse", "HEAD"), step % 2 == 0))
    assert list(local.show("d", "m").runs.tuples(["git_commit", "git_dirty"])) == expected


def test_a_repository_of_another_user_is_named_and_the_remedy_works(gof, local, committed, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    if os.geteuid() == 0:
        os.chown(tmp_path, 65534, -1)
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    (said,) = (line for line in gof("record d a.csv --model m --equation turb").err.splitlines() if "commit" in line)
    assert "another user owns" in said
    subprocess.run(said.partition("run: ")[2], shell=True, check=True)
    assert "commit" not in gof("record d a.csv --model m --equation turb+1").err
    commits = [column(local.show("d", version).runs, "git_commit") for version in ("m@1", "m@2")]
    assert commits == [[None], [git("rev-parse", "HEAD")]]
