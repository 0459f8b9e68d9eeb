"""Where a run came from: the file, the git commit of the working folder, and the user."""

import getpass
import subprocess
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from gof_tracker.reading.table import Table
from gof_tracker.words import printable, without_passwords

_GIT_REUSED_FOR = 2  # seconds; asking git costs more than recording a small run


def provenance(table: Table) -> dict[str, Any]:
    commit, dirty = _git_state(Path.cwd(), int(time.monotonic() // _GIT_REUSED_FOR))
    return {
        "file_name": printable(without_passwords(Path(table.name).name)) if table.file_hash else None,
        "file_hash": table.file_hash,
        "git_commit": commit,
        "git_dirty": dirty,
        "recorded_by": _user(),
    }


@lru_cache(maxsize=1)
def _git_state(folder: Path, _period: int) -> tuple[str | None, bool | None]:
    if not any((parent / ".git").exists() for parent in (folder, *folder.parents)):
        return None, None
    command = "git --no-optional-locks -c core.fsmonitor=false status --porcelain=v2 --branch --untracked-files=no"
    try:
        lines = subprocess.run(command.split(), capture_output=True, check=True, timeout=10).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return None, None
    commit = lines[0].split()[-1].decode()
    return (None, None) if commit == "(initial)" else (commit, any(not line.startswith(b"#") for line in lines))


def _user() -> str | None:
    try:
        return printable(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return None
