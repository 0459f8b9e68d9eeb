"""`gof demo`: the main commands on a simulated river."""

import shlex
from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gof_tracker.cli.registry import application, command
from gof_tracker.common.errors import GofError
from gof_tracker.storage.database import Database

_STORY = """
add-samples river lab-2023.csv --tolerance 30min --unit mg/L
record river sensor.csv --model flow --equation "0.05*flow" --at 2024-01-10
record river sensor.csv --model linear --equation "1.9*turbidity - 4" --at 2024-03-01
record river sensor.csv --model power --equation "0.8*turbidity**1.25" --version 1 --at 2024-06-01
add-samples river lab-2024.csv --at 2025-01-15
record river sensor.csv --model power --equation "0.95*turbidity**1.18" --at 2025-02-01
best river
leaderboard river --ties
timeline river
best river --by year
compare river power linear
sql "SELECT model, version, rmse FROM leaderboard ORDER BY rmse"
report river -o report.html --log
"""


@command("Learn", "gof demo")
def demo(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where its files go.")] = Path("gof-demo"),
    db: Annotated[str | None, Option(metavar="PATH_OR_URL", help="Else gof.db in that folder.")] = None,
) -> None:
    """Build an example database of a simulated river, and show the main commands on it."""
    from gof_tracker.cli.river import river_files

    database = Database(db or folder / "gof.db")
    files = river_files()
    try:
        folder.mkdir(exist_ok=True)
        earlier = (folder / "sensor.csv").exists() and (folder / "sensor.csv").read_text() == files["sensor.csv"]
        if any(folder.iterdir()) and not earlier:
            raise GofError(f"{folder} holds other files. Name a new or empty folder.")
        for name, text in files.items():
            (folder / name).write_text(text)
    except OSError as error:
        raise GofError(f"Cannot write to {folder}: {error.strerror}. Name another folder.") from None
    print(
        f"A simulated river: laboratory samples of sediment, and an hourly sensor.\n\n$ cd {shlex.quote(str(folder))}"
    )
    with chdir(folder):
        for line in _STORY.strip().splitlines():
            print(f"\n$ gof {line}", flush=True)
            arguments = [*shlex.split(line), "--db", database.backend.location]
            application(only=arguments[0])(arguments, prog_name="gof", standalone_mode=False)
    print(f"\nOpen {folder / 'report.html'}, or go on in {folder} with `gof show river @best`.")
