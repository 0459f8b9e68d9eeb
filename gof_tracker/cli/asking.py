"""The commands that ask questions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from gof_tracker.cli import options as o
from gof_tracker.cli.registry import command
from gof_tracker.common.notices import logger
from gof_tracker.evaluation.statistics import statistic
from gof_tracker.output import details, rankings
from gof_tracker.output.destination import Destination
from gof_tracker.output.page import Grid
from gof_tracker.results.rows import Rows
from gof_tracker.tracker import Tracker

PANEL = "Ask"
Log = Annotated[bool, Option("--log", help="Logarithmic axes for observed and predicted values.")]


@command(PANEL, "gof best ssc --by year", o.RANKING, o.SCHEDULER)
def best(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """The version with the lowest RMSE."""
    found = tracker.best(dataset, **options)
    if isinstance(found, Rows):
        out.rows(found, rankings.winners_page(found))
    else:
        out.one(found, rankings.best_page(found))


@command(PANEL, "gof leaderboard houses --top 5 --columns rmse,mae,alpha", o.RANKING, o.SCHEDULER)
def leaderboard(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    top: Annotated[int | None, Option(metavar="N", help="Only the first N.")] = None,
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="The statistics and params to show.")] = None,
    ties: Annotated[bool, Option("--ties", help="Say which versions are in the 95% model confidence set.")] = False,
    full: Annotated[bool, Option("--full", help="The goodness-of-fit table, with the acceptable ranges.")] = False,
    **options: Any,
) -> None:
    """All versions, ranked on the same samples."""
    standings = tracker.leaderboard(dataset, top=top, ties=ties, full=full, columns=columns, **options)
    if full and out.format in ("csv", "xlsx"):
        table = rankings.full_table(list(standings), standings.unit)
        out.stream(table.header, table.rows, [])
        out.tell(standings.notes)
    elif full:
        out.rows(standings, rankings.full_page(standings, out.width))
    else:
        out.rows(
            standings,
            rankings.leaderboard_page(standings, statistic(options.get("metric", "rmse")).name, bool(columns)),
        )


@command(PANEL, "gof history houses --model ridge", o.MODEL, o.PER, o.AS_OF)
def history(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """Every snapshot, oldest first."""
    snapshots = tracker.history(dataset, **options)
    out.rows(snapshots, rankings.history_page(snapshots))


@command(PANEL, "gof timeline ssc", o.RANKING)
def timeline(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """Each change of winner, with its cause."""
    leads = tracker.timeline(dataset, **options)
    out.rows(leads, rankings.timeline_page(leads))


@command(PANEL, "gof show ssc @best", o.SELECTING)
def show(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.VersionArgument, **options: Any
) -> None:
    """One version: its statistics, params and runs, and why samples are unpaired."""
    found = tracker.show(dataset, version, **options)
    if isinstance(found, Rows):
        out.rows(found, details.show_page(found))
    else:
        out.one(found, details.show_page([found]))


@command(PANEL, "gof compare houses ridge@3 @production --format markdown", o.SELECTING)
def compare(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    a: Annotated[str, Argument(metavar="A", help="A version.")],
    b: Annotated[str, Argument(metavar="B", help="The version to compare it with.")],
    **options: Any,
) -> None:
    """Test whether one version is really better than another."""
    found = tracker.compare(dataset, a, b, **options)
    if isinstance(found, Rows):
        out.rows(found, details.comparisons_page(found))
    else:
        out.one(found, details.compare_page(found))


@command(PANEL, "gof check houses ridge --against @production --max-worse 2%", o.SELECTING, o.COVERAGE)
def check(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    version: o.VersionArgument,
    require: Annotated[
        list[str] | None,
        Option(metavar="RULE", help='Such as "rmse<=5" or "abs(pbias_pct)<=15", in place of the ranges.'),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="VERSION", help="The RMSE must be no higher than this version's.")
    ] = None,
    max_worse: Annotated[
        str | None, Option(metavar="AMOUNT", help="How much higher it may be: 2%, or an amount.")
    ] = None,
    **options: Any,
) -> None:
    """Pass or fail, for CI: exit status 1 if a criterion fails."""
    checks = tracker.check(dataset, version, require=require, against=against, max_worse=max_worse, **options)
    out.rows(checks, details.check_page(checks))
    raise Exit(0 if checks.passed else 1)


@command(PANEL, "gof pairs ssc @best -o pairs.xlsx", o.SELECTING)
def pairs(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.VersionArgument, **options: Any
) -> None:
    """A version's pairs, with their errors."""
    found = tracker.pairs(dataset, version, **options)
    out.rows(found, details.pairs_page(found))


@command(PANEL, "gof datasets", o.PER, o.AS_OF)
def datasets(tracker: Tracker, out: Destination, **options: Any) -> None:
    """The datasets, with their winners."""
    found = tracker.datasets(**options)
    names = [name for name in found.names if name != "n_censored"]
    out.rows(found, [Grid([name.removeprefix("n_") for name in names], found.tuples(names))])


@command(PANEL, 'gof sql "SELECT model, version, rmse FROM leaderboard ORDER BY rmse"')
def sql(
    tracker: Tracker, out: Destination, query: Annotated[str, Argument(metavar="QUERY", help="One SELECT.")]
) -> None:
    """Run one read-only statement on the views."""
    with tracker.stream_sql(query) as (names, rows):
        out.stream(names, rows, [Grid(names, rows, details.sql_cell)])


@command("Draw", "gof report ssc -o report.html --log", o.RANKING)
def report(
    tracker: Tracker,
    dataset: o.DatasetArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .html file.")] = Path("report.html"),
    log: Log = False,
    **options: Any,
) -> None:
    """Write one HTML page that opens offline."""
    tracker.report(dataset, output, log=log, **options)
    logger.info(f"Wrote {output}.")


@command("Draw", "gof plot ssc scatter -o scatter.pdf --log", o.RANKING)
def plot(
    tracker: Tracker,
    dataset: o.DatasetArgument,
    kind: Annotated[str, Argument(metavar="KIND", help="history, scatter, series, residuals, qq or groups.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf file.")],
    version: Annotated[str, Option("--version", metavar="VERSION", help="The version to draw.")] = "@best",
    log: Log = False,
    **options: Any,
) -> None:
    """Draw one chart."""
    tracker.plot(dataset, kind, output, version=version, log=log, **options)
    logger.info(f"Wrote {output}.")
