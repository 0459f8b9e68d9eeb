"""The commands that ask questions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from gof_tracker.cli import options as o
from gof_tracker.cli.registry import command
from gof_tracker.common.notices import logger
from gof_tracker.common.options import names
from gof_tracker.evaluation.statistics.table import statistic
from gof_tracker.output import checks, comparisons, details, fit_tables, rankings
from gof_tracker.output.destination import Destination
from gof_tracker.output.history import history_page, timeline_page
from gof_tracker.output.page import Grid, Page
from gof_tracker.results.records import OverallStanding
from gof_tracker.results.rows import Rows
from gof_tracker.tracker import Tracker

SECTION = "Ask"
PLOT_KINDS = "scatter, series, residuals, qq, history, ranking, groups, cdf, rolling, lead or calibration."
Log = Annotated[bool, Option("--log", help="Logarithmic axes for observed and predicted values.")]


@command(SECTION, o.RANKING, o.SCHEDULER, everyday="--metric --by --since --until --as-of --format --output --db")
def best(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """The version with the lowest RMSE.

    gof best houses
    gof best ssc --by year --metric mae
    """
    found = tracker.best(dataset, **options)
    if isinstance(found, Rows):
        out.rows(found, rankings.winners_page(found))
    else:
        out.one(found, rankings.best_page(found))


@command(SECTION, o.RANKING, o.SCHEDULER, everyday="--top --columns --ties --full --metric --by --format --output --db")
def leaderboard(
    tracker: Tracker,
    out: Destination,
    datasets: Annotated[list[str], Argument(metavar="DATASET", help="Several are ranked together, by mean rank.")],
    top: Annotated[int | None, Option(metavar="N", help="Only the first N.")] = None,
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="The statistics and params to show.")] = None,
    ties: Annotated[bool, Option("--ties", help="Say which versions are in the 95% model confidence set.")] = False,
    full: Annotated[bool, Option("--full", help="The goodness-of-fit table, with the acceptable ranges.")] = False,
    **options: Any,
) -> None:
    """All versions, ranked on the same samples.

    gof leaderboard houses
    gof leaderboard houses --top 5 --columns rmse,mae,alpha
    """
    standings = tracker.leaderboard(datasets, top=top, ties=ties, full=full, columns=columns, **options)
    if standings.record is OverallStanding:
        out.rows(standings, rankings.overall_page(standings, list(dict.fromkeys(map(str.strip, datasets)))))
    elif full:
        table = fit_tables.full_table(list(standings), standings.unit)
        _fit_table(out, standings, table, fit_tables.full_page(standings, out.width))
    else:
        metric = statistic(options.get("metric", "rmse")).name
        out.rows(standings, rankings.leaderboard_page(standings, metric, bool(columns)))


def _fit_table(out: Destination, rows: Rows[Any], table: Grid, page: Page) -> None:
    """A spreadsheet gets the table as it is laid out for a report, and other data the rows."""
    if out.format in ("csv", "xlsx"):
        table = fit_tables.for_a_sheet(table, list(rows))
        out.stream(table.header, table.rows, [])
        out.tell(rows.notes)
    else:
        out.rows(rows, page)


@command(SECTION, o.MODEL, o.PER, o.AS_OF)
def history(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """Every snapshot, oldest first.

    gof history houses
    gof history houses --model ridge
    """
    snapshots = tracker.history(dataset, **options)
    out.rows(snapshots, history_page(snapshots))


@command(SECTION, o.RANKING, everyday="--metric --by --since --until --format --output --db")
def timeline(tracker: Tracker, out: Destination, dataset: o.DatasetArgument, **options: Any) -> None:
    """Each change of winner, with its cause.

    gof timeline ssc
    """
    changes = tracker.timeline(dataset, **options)
    out.rows(changes, timeline_page(changes))


@command(SECTION, o.JUDGING, o.COLUMNS, everyday="--columns --by --since --until --format --output --db")
def show(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.VersionArgument, **options: Any
) -> None:
    """One version's statistics, params and runs. It says why samples are unpaired.

    gof show ssc @best
    gof show ssc power@2 --by site
    """
    found = tracker.show(dataset, version, **options)
    chosen = o.chosen_statistics(options)
    if isinstance(found, Rows):
        out.rows(found, details.show_page(list(found), chosen, names(options["by"], "--by")))
    else:
        out.one(found, details.show_page([found], chosen))


@command(SECTION, o.JUDGING, everyday="--metric --by --since --until --format --output --db")
def compare(
    tracker: Tracker,
    out: Destination,
    dataset: o.DatasetArgument,
    a: Annotated[str, Argument(metavar="A", help="A version.")],
    b: Annotated[str, Argument(metavar="B", help="The version to compare it with.")],
    **options: Any,
) -> None:
    """Test whether one version is really better than another.

    gof compare houses forest ridge
    gof compare houses ridge@3 @production --format markdown
    """
    found = tracker.compare(dataset, a, b, **options)
    if isinstance(found, Rows):
        out.rows(found, comparisons.comparisons_page(found))
    else:
        out.one(found, comparisons.compare_page(found))


@command(
    SECTION,
    o.JUDGING,
    o.COVERAGE,
    everyday="--require --against --max-worse --allow-first --last --by --format --output --db",
)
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
        str | None,
        Option(metavar="VERSION", help="Be no worse than this version or, with `earlier`, than itself before."),
    ] = None,
    max_worse: Annotated[
        str | None, Option(metavar="AMOUNT", help="How much worse it may be: 2%, or an amount.")
    ] = None,
    allow_first: Annotated[
        bool, Option("--allow-first", help="Leave out --against @production while no version has been promoted.")
    ] = False,
    **options: Any,
) -> None:
    """Pass or fail, for CI: exit status 1 if a criterion fails.

    gof check houses ridge
    gof check houses ridge --require "rmse<=5"
    gof check houses ridge --against @production --max-worse 2%
    """
    options |= {"require": require, "against": against, "max_worse": max_worse, "allow_first": allow_first}
    criteria = tracker.check(dataset, version, **options)
    out.rows(criteria, checks.check_comment(criteria) if out.format == "markdown" else checks.check_page(criteria))
    raise Exit(0 if criteria.passed else 1)


@command(SECTION, o.SELECTING, everyday="--since --until --site --format --output --db")
def pairs(
    tracker: Tracker, out: Destination, dataset: o.DatasetArgument, version: o.VersionArgument, **options: Any
) -> None:
    """A version's pairs, with their errors.

    gof pairs ssc @best
    gof pairs ssc @best -o pairs.xlsx
    """
    found = tracker.pairs(dataset, version, **options)
    out.rows(found, details.pairs_page(found))


@command(SECTION, o.RANKING, o.COLUMNS, everyday="--full --format --output --db")
def datasets(
    tracker: Tracker,
    out: Destination,
    chosen: Annotated[list[str] | None, Argument(metavar="DATASET", help="Else all.")] = None,
    full: Annotated[
        bool, Option("--full", help="The goodness-of-fit table, with each dataset's winner as a column.")
    ] = False,
    **options: Any,
) -> None:
    """The datasets, with their winners.

    gof datasets
    gof datasets ssc nitrate --full -o table.xlsx
    """
    found = tracker.datasets(chosen, full=full, **options)
    if full:
        _fit_table(out, found, fit_tables.winners_table(list(found)), fit_tables.full_datasets_page(found, out.width))
    else:
        out.rows(found, rankings.datasets_page(found))


@command(SECTION)
def sql(
    tracker: Tracker, out: Destination, query: Annotated[str, Argument(metavar="QUERY", help="One SELECT.")]
) -> None:
    """Run one read-only statement on the views.

    gof sql "SELECT model, version, rmse FROM leaderboard ORDER BY rmse"
    """
    with tracker.stream_sql(query) as (header, rows):
        out.stream(header, rows, details.sql_page(header, rows))


@command("Draw", o.RANKING, everyday="--output --log --metric --since --until --db")
def report(
    tracker: Tracker,
    dataset: o.DatasetArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .html file. Else report.html.")] = Path(
        "report.html"
    ),
    log: Log = False,
    **options: Any,
) -> None:
    """Write one HTML page that opens offline.

    gof report ssc
    gof report ssc -o 2024.html --since 2024 --log
    """
    tracker.report(dataset, output, log=log, **options)
    logger.info(f"Wrote {output}.")


@command("Draw", o.RANKING, everyday="--output --version --log --window --metric --since --until --db")
def plot(
    tracker: Tracker,
    dataset: o.DatasetArgument,
    kind: Annotated[str, Argument(metavar="KIND", help=PLOT_KINDS)],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf file.")],
    version: Annotated[str, Option("--version", metavar="VERSION", help="The version to draw. Else @best.")] = "@best",
    log: Log = False,
    window: Annotated[str | None, Option(metavar="LENGTH", help="For rolling, such as 30d.")] = None,
    **options: Any,
) -> None:
    """Draw one chart.

    gof plot ssc series -o series.png
    gof plot ssc scatter -o scatter.pdf --log
    """
    tracker.plot(dataset, kind, output, version=version, log=log, window=window, **options)
    logger.info(f"Wrote {output}.")
