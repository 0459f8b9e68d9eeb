"""The commands that take files and settings in."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gof_tracker import tracker as api
from gof_tracker.cli import options as o
from gof_tracker.cli.registry import command
from gof_tracker.common.errors import GofError
from gof_tracker.output import details, receipts
from gof_tracker.output.destination import Destination
from gof_tracker.results.records import Recorded, Score
from gof_tracker.results.rows import Rows
from gof_tracker.tracker import Tracker

SECTION = "Record"


@command(
    SECTION,
    o.READING,
    o.PREDICTING,
    o.CENSORED,
    o.BY,
    o.SCORING,
    o.COLUMNS,
    everyday="--observed --predicted --by --columns --format --output",
)
def score(
    out: Destination,
    file: o.FileArgument,
    db: Annotated[str | None, Option(hidden=True)] = None,  # a script may pass --db to every command
    **options: Any,
) -> None:
    """Statistics of a file's observed and predicted columns. Uses no database.

    gof score results.csv
    gof score results.csv --observed y --predicted y_hat
    """
    found = api.score(file, **options)
    scores = found if isinstance(found, Rows) else Rows.of(Score, [found])
    out.rows(scores, details.score_page(list(scores), o.chosen_statistics(options)))


@command(
    SECTION,
    o.READING,
    o.STORING,
    o.SETTINGS,
    o.AT,
    o.SCHEDULER,
    everyday="--observed --id --time --site --tolerance --unit --replace --db",
)
def add_samples(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    files: o.Files,
    replace: Annotated[
        bool, Option("--replace", help="Let new values replace stored ones, and empty ones withdraw them.")
    ] = False,
    **options: Any,
) -> None:
    """Add samples, and re-score the versions whose pairs change.

    gof add-samples houses sales.csv
    gof add-samples ssc lab.csv --tolerance 30min --unit mg/L
    """
    added = tracker.add_samples(dataset, _paths(files), replace=replace, **options)
    out.one(added, receipts.added_page(added))


@command(
    SECTION,
    o.READING,
    o.STORING,
    o.PREDICTING,
    o.WIDE,
    o.IGNORE_OBSERVED,
    o.AT,
    o.SCHEDULER,
    everyday="--model --param --wide --predicted --observed --id --time --equation --db",
)
def record(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    files: o.Files,
    model: Annotated[
        str | None, Option("--model", metavar="NAME", help="The model. Else a model column, or each predicted one.")
    ] = None,
    version: Annotated[
        str | None, Option("--version", metavar="TEXT", help="Else the newest if the run fits it, or the next number.")
    ] = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A parameter of the version.")] = None,
    tag: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A link or remark, which never starts a version.")
    ] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="A note on the run.")] = None,
    replace: Annotated[
        bool, Option("--replace", help="Let this run change the predictions or params of --version.")
    ] = False,
    trained_until: Annotated[
        str | None, Option(metavar="TIME", help="The end of the training period. The version is scored only after it.")
    ] = None,
    **options: Any,
) -> None:
    """Store a run of predictions and its snapshot. An observed column adds samples too.

    gof record houses predictions.csv --model ridge --param alpha=1
    gof record houses results.csv --wide
    gof record ssc sensor.csv --model linear --equation "1.9*turbidity - 4"
    """
    options |= {"version": version, "params": param, "tags": tag, "note": note}
    options |= {"replace": replace, "trained_until": trained_until}
    if model is None:
        options.setdefault("wide", False)
        runs = tracker.record_many(dataset, _paths(files), **options)
    else:
        runs = Rows.of(Recorded, [tracker.record(dataset, _paths(files), model=model, **options)])
    out.rows(runs, receipts.recorded_page(runs))


@command(
    SECTION,
    o.READING,
    o.STORING,
    o.PREDICTING,
    o.IGNORE_OBSERVED,
    everyday="--experiment --artifact --model --predicted --observed --id --db",
)
def import_mlflow(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    uri: Annotated[str, Argument(metavar="URI", help="A tracking server, a SQLite store or an mlruns folder.")],
    experiment: Annotated[str, Option(metavar="NAME", help="The experiment whose runs to import.")],
    artifact: Annotated[str, Option(metavar="PATH", help="The file of predictions among each run's artifacts.")],
    model: Annotated[str | None, Option("--model", metavar="NAME", help="The model. Else each run's name.")] = None,
    **options: Any,
) -> None:
    """Import an MLflow experiment. Each finished run that has the artifact becomes a version.

    gof import-mlflow houses mlruns --experiment prices --artifact eval.json
    """
    runs = tracker.import_mlflow(dataset, uri, experiment=experiment, artifact=artifact, model=model, **options)
    out.rows(runs, receipts.imported_page(runs))


@command(SECTION, o.AT)
def tag(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    version: o.VersionArgument,
    tags: Annotated[list[str], Argument(metavar="NAME=VALUE", help="One or more. An empty value removes the tag.")],
    **options: Any,
) -> None:
    """Set tags of a version, and list all that it has.

    gof tag houses ridge@3 model_uri=models/ridge-3.pkl
    """
    held = tracker.tag(dataset, version, tags, **options)
    out.rows(held, receipts.tags_page(held))


@command(SECTION, o.SETTINGS, o.AS_OF, o.AT, o.SCHEDULER)
def configure(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """Show a dataset's settings, or change some and re-score.

    gof configure ssc
    gof configure ssc --match linear --tolerance 1h
    """
    found = tracker.configure(dataset, **options)
    out.one(found, receipts.configuration_page(found))


def _paths(files: list[str]) -> list[Path]:
    """To the API, a list of texts such as 2023 and 2024 would be values."""
    if not all(files):
        raise GofError("A file's name is empty. Check the command.")
    return list(map(Path, files))
