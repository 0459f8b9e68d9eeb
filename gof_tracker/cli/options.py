"""The options that several commands share, in groups."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gof_tracker.evaluation.statistics.table import statistics_named

OptionGroup = dict[str, Any]  # parameter names, and their annotations


def _group(section: str | None, *options: tuple[Any, str, str | None, str]) -> OptionGroup:
    """Each option is its type, its flags, the word for its value, and its help. --help lists it under `section`."""
    group = {}
    for kind, flags, metavar, help in options:
        first_flag = flags.replace("/", " ").split()[0]
        option = typer.Option(*flags.split(), metavar=metavar, help=help, rich_help_panel=section)
        group[first_flag.removeprefix("--").replace("-", "_")] = Annotated[kind | None, option]
    return group


def chosen_statistics(options: dict[str, Any]) -> list[str]:
    return [each.name for each in statistics_named(options.get("columns"))]


DatasetArgument = Annotated[str, typer.Argument(metavar="DATASET", help="The dataset's name.")]
_FORMATS = "CSV, TSV, RDB, Excel, Parquet, NetCDF or JSON; a folder of Parquet parts; - for standard input."
FileArgument = Annotated[str, typer.Argument(metavar="FILE", help=_FORMATS)]
Files = Annotated[list[str], typer.Argument(metavar="FILE", help=f"{_FORMATS} Several are one write.")]
VersionArgument = Annotated[
    str, typer.Argument(metavar="VERSION", help="ridge@3, ridge (its newest), @best, or an alias such as @production.")
]
ExactVersionArgument = Annotated[str, typer.Argument(metavar="VERSION", help="Spelled out as model@version.")]

# fmt: off
DATABASE = _group(None, (str, "--db", "PATH_OR_URL", "A file or postgresql:// URL. Else GOF_DB, else ./gof.db."))
OUTPUT = _group(
    None,
    (str, "--format", "FORMAT", "table (default), json, csv or markdown."),
    (Path, "--output -o", "FILE", "A .json, .csv, .md, .txt, .parquet or .xlsx file."),
)
SCHEDULER = _group(None, (str, "--scheduler", "ADDRESS", "Spread the work over a Dask cluster (PostgreSQL only)."))
AT = _group(None, (str, "--at", "TIME", "Back-fill history: when this happened. UTC, unless it has an offset."))
READING = _group(
    "Reading",
    (list[str], "--id", "COL", "The id column; repeat it for a compound id. `none` switches a role off."),
    (str, "--site", "COL", "The site column."),
    (list[str], "--time", "COL", "The time column; repeat it for a date and a clock time, or other parts."),
    (str, "--observed", "COL", "The column of observed values."),
    (str, "--remark", "COL", "The column that marks censored values."),
    (str, "--lead", "COL", "The column of steps ahead, where a sample has several forecasts."),
    (str, "--issued", "COL_OR_TIME", "When each forecast was made: a column, or one time for all."),
    (str, "--repeat", "COL", "The column that numbers repeated cross-validations or seeds."),
    (str, "--quantile", "COL", "The column of levels, in a file with one row for each quantile."),
    (list[str], "--where", "COL=VALUE", "Keep only matching rows; COL!=VALUE leaves them out."),
    (list[str], "--set", "COL=VALUE", "Supply a column, such as site=04024000."),
    (list[str], "--missing", "VALUE", "A code for a missing value; `none` if -999 and the like are real."),
    (str, "--duplicates", "HOW", "For repeated keys: mean, or for samples keep (replicates)."),
    (bool, "--day-first/--month-first", None, "How to read a date such as 01/02/2024."),
    (str, "--decimal", "MARK", "The decimal mark, . or , where a value such as 1,234 could be either."),
    (str, "--names", "A,B,C", "The columns' names, for a file that has no header."),
    (int, "--skip", "N", "Drop the first N lines."),
    (str, "--sheet", "NAME", "The worksheet of an Excel file."),
    (str, "--encoding", "NAME", "The text encoding, if not UTF-8."),
)
STORING = _group(
    "Reading",
    (list[str], "--keep", "COL", "Store a column with the samples, for --by, --where or --weight."),
    (bool, "--site-columns", None, "Each numeric column holds the values of one site, and has its name."),
    (list[str], "--exclude", "GLOB", "Columns that --site-columns or --wide leaves out."),
)
PREDICTING = _group(
    "Predictions",
    (list[str], "--predicted", "COL", "The column of predictions; in `record`, repeat it for several models."),
    (str, "--equation", "TEXT", "Predict from columns, as in \"10**(0.3 + log10(turb))\"."),
    (str, "--level", "PERCENT", "The level of an interval in columns such as lower and upper: 80 or 95."),
    (str, "--tz", "ZONE", "The zone of this file's times, where they have none."),
)
WIDE = _group(
    "Predictions",
    (bool, "--wide", None, "Take every other numeric column as a model."),
    (str, "--model-column", "COL", "The column that names the model, in a file with one row for each."),
)
IGNORE_OBSERVED = _group(
    "Predictions",
    (bool, "--ignore-observed", None, "Do not add or check samples from the file's observed column."),
)
CENSORED = _group("Settings", (str, "--censored", "HOW", "Censored samples: exclude (default), limit or half."))
SETTINGS = _group(
    "Settings",
    (str, "--match", "HOW", "How times pair: exact (default), nearest, linear, daily or monthly."),
    (str, "--tolerance", "LENGTH", "The furthest a prediction may lie, such as 30min. Implies nearest."),
    (str, "--min-coverage", "SHARE", "The least share of the basis to rank on: 0.8 with times, else 1."),
    (str, "--tz", "ZONE", "The zone of times that have none, and of calendar days."),
    (str, "--unit", "TEXT", "The unit of the values, such as mg/L."),
) | CENSORED
AS_OF = _group("Selection", (str, "--as-of", "TIME", "Answer as things stood then. A date means its end (UTC)."))
PER = _group("Selection", (str, "--per", "WHAT", "version (default), or model: each model's versions joined."))
BY = _group(
    "Selection",
    (list[str], "--by", "GROUP", "Within each site, lead, repeat, kept column's value, day, week, month, quarter,"
                                 " year, water-year or season. Repeat it for each combination."),
)
SELECTING = AS_OF | PER | _group(
    "Selection",
    (str, "--since", "TIME", "Only samples from this time, day, month or year on."),
    (str, "--until", "TIME", "Only samples up to this time, or the end of this day, month or year."),
    (str, "--last", "LENGTH", "Only the samples of the last 30d, 12h or so, up to the newest that can be scored."),
    (list[str], "--site", "SITE", "Only samples at this site. Repeat it for several."),
    (list[str], "--lead", "N", "Only the forecasts that are N steps ahead. Repeat it for several."),
    (list[str], "--where", "COL=VALUE", "Only samples with this value in a kept column; COL!=VALUE leaves them out."),
) | BY
SCORING = _group(
    "Scoring",
    (list[str], "--across", "GROUP", "Score each site, or other group as for --by, and take the median."),
    (str, "--summary", "HOW", "What --across takes: median (default) or mean."),
    (str, "--transform", "HOW", "Score the log10, ln, log1p or sqrt of the values."),
    (str, "--average", "PERIOD", "Score the means of each site's pairs in each day, week, month or year."),
    (str, "--weight", "COL", "Weigh the pairs by a kept column."),
    (int, "--season", "N", "For mase: its scale compares each sample with the one N before."),
)
METRIC = _group(
    "Metric",
    (str, "--metric", "NAME", "In place of rmse: mae, nse, kge, mase or another."),
    (str, "--baseline", "VERSION", "Add skill: 1 - the score over this version's."),
    (bool, "--pairwise", None, "For many gaps: go by the score relative to each rival's, where both predict."),
)
JUDGING = SELECTING | SCORING | METRIC
COLUMNS = _group(None, (list[str], "--columns", "A,B", "The statistics to give, such as kge_np,mase; or all."))
MODEL = _group("Ranking", (list[str], "--model", "MODEL", "Only versions of this model."))
COVERAGE = _group("Ranking", (str, "--min-coverage", "SHARE", "In place of the dataset's setting."))
RANKING = JUDGING | MODEL | COVERAGE | _group(
    "Ranking",
    (bool, "--common", None, "Rank all versions on the samples that all cover."),
)
# fmt: on
