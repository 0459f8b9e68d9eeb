"""Where a run came from: the file, the git commit of the working folder, and the user."""

import getpass
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gof_tracker.common.notices import logger
from gof_tracker.common.words import printable, without_passwords
from gof_tracker.reading.table import Table
from gof_tracker.storage.runs import Origin

_STATUS = "git --no-optional-locks -c core.fsmonitor=false status --porcelain=v2 --branch --untracked-files=no"
_PATIENCE = 10  # seconds


class Checkout(NamedTuple):
    commit: str | None = None
    dirty: bool | None = None
    problem: str | None = None  # why a repository gave no commit


@contextmanager
def asking_git() -> Iterator[Callable[[], Checkout]]:
    """Git is asked for every run, as a commit can come at any moment. It works while we do; this gives its answer."""
    folder = Path.cwd()
    top = next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)
    if top is None:
        yield Checkout
        return
    try:
        git = subprocess.Popen(
            _STATUS.split(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        yield partial(Checkout, problem=f"git cannot be run: {error.strerror}.")
        return
    with git:
        try:
            yield partial(_answer, git, top)
        finally:
            git.kill()


def origin_of(table: Table, checkout: Checkout, note: str | None) -> Origin:
    if checkout.problem:
        logger.warning(f"The run is stored without its commit, as {checkout.problem}")
    return Origin(
        note=note,
        file_name=file_name(table),
        file_hash=table.file_hash,
        git_commit=checkout.commit,
        git_dirty=checkout.dirty,
        recorded_by=_user(),
    )


def file_name(table: Table) -> str | None:
    return printable(without_passwords(Path(table.name).name)) if table.file_hash else None


def _answer(git: subprocess.Popen[bytes], top: Path) -> Checkout:
    try:
        status, complaint = git.communicate(timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        return Checkout(problem=f"git gave no answer in {_PATIENCE} seconds.")
    if git.returncode:
        return Checkout(problem=_refusal(complaint.decode(errors="replace"), top))
    lines = status.splitlines()
    commit = lines[0].split()[-1].decode()
    return Checkout() if commit == "(initial)" else Checkout(commit, any(not line.startswith(b"#") for line in lines))


def _refusal(said: str, top: Path) -> str:
    if "safe.directory" in said:
        remedy = f"git config --global --add safe.directory {shlex.quote(str(top))}"
        return f"git refuses a repository that another user owns. If you trust it, run: {remedy}"
    return f"git failed: {said.strip().partition(os.linesep)[0]}"


def _user() -> str | None:
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return None
