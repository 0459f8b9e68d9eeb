"""`gof demo`: the main commands on a simulated example."""

import shlex
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gof_tracker.cli.registry import application, command
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import one_of
from gof_tracker.storage.database import Database


@command("Learn", "gof demo")
def demo(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where its files go.")] = Path("gof-demo"),
    example: Annotated[str, Option(metavar="NAME", help="river, sites (a study with many) or forecasts.")] = "river",
    db: Annotated[str | None, Option(metavar="PATH_OR_URL", help="Else gof.db in that folder.")] = None,
) -> None:
    """Build a database of simulated data, and show the main commands on it."""
    chosen = import_module(f"gof_tracker.cli.examples.{one_of(example, ('river', 'sites', 'forecasts'), '--example')}")
    database, files = Database(db or folder / "gof.db"), chosen.files()
    try:
        folder.mkdir(exist_ok=True)
        earlier = any((folder / name).exists() and (folder / name).read_text() == text for name, text in files.items())
        if any(folder.iterdir()) and not earlier:
            raise GofError(f"{folder} holds other files. Name a new or empty folder.")
        for name, text in files.items():
            (folder / name).write_text(text)
    except OSError as error:
        raise GofError(f"Cannot write to {folder}: {error.strerror}. Name another folder.") from None
    print(f"{chosen.INTRODUCTION}\n\n$ cd {shlex.quote(str(folder))}")
    with chdir(folder):
        for line in chosen.STORY.strip().splitlines():
            print(f"\n$ gof {line}", flush=True)
            arguments = [*shlex.split(line), "--db", database.backend.location]
            application(only=arguments[0])(arguments, prog_name="gof", standalone_mode=False)
    print(f"\nOpen {folder / 'report.html'}, or go on in {folder} with `gof show {arguments[1]} @best`.")
