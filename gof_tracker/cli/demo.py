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

_EXAMPLES = {"river": "a river", "sites": "a study with many sites", "forecasts": "forecasts with intervals"}


@command("Learn")
def demo(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where its files go. Else gof-demo.")] = Path("gof-demo"),
    example: Annotated[str, Option(metavar="NAME", help="river (default), sites or forecasts.")] = "river",
    db: Annotated[str | None, Option(metavar="PATH_OR_URL", help="Else gof.db in that folder.")] = None,
) -> None:
    """Show the main commands on simulated data. It builds a database to go on with.

    gof demo
    gof demo gof-sites --example sites
    gof demo gof-forecasts --example forecasts
    """
    example = one_of(example, list(_EXAMPLES), "--example")
    chosen = import_module(f"gof_tracker.cli.examples.{example}")
    database = Database(db or folder / "gof.db")
    _write_files(folder, chosen.files())
    print(f"{chosen.INTRODUCTION}\n\n$ cd {shlex.quote(str(folder))}")
    with chdir(folder):
        for line in chosen.STORY.strip().splitlines():
            print(f"\n$ gof {line}", flush=True)
            arguments = [*shlex.split(line), "--db", database.backend.location]
            application(only=arguments[0])(arguments, prog_name="gof", standalone_mode=False)
    print(f"\nOpen {folder / 'report.html'}, or go on in {folder} with `gof show {arguments[1]} @best`.")
    for other, about in _EXAMPLES.items():
        if other != example:
            print(f"For {about}: `gof demo gof-{other} --example {other}`.")


def _write_files(folder: Path, files: dict[str, str]) -> None:
    """Into a folder that is new, empty, or this example's own."""
    try:
        folder.mkdir(exist_ok=True)
        is_own = any((folder / name).exists() and (folder / name).read_text() == text for name, text in files.items())
        if any(folder.iterdir()) and not is_own:
            raise GofError(f"{folder} holds other files. Name a new or empty folder.")
        for name, text in files.items():
            (folder / name).write_text(text)
    except OSError as error:
        raise GofError(f"Cannot write to {folder}: {error.strerror}. Name another folder.") from None
