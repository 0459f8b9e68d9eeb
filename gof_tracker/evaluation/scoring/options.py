"""The scoring options: what is done to the pairs before they are scored, and to the scores after."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import ScoringOptions, names, one_of
from gof_tracker.evaluation.statistics.statistic import Levels, Statistic

TRANSFORMS = ("log10", "ln", "log1p", "sqrt")
AVERAGES = {"day": "daily", "week": "weekly", "month": "monthly", "year": "yearly"}
SUMMARIES = ("median", "mean")
# The periods that would cut each mean into shorter ones.
_SHORTER = {"day": (), "week": ("day",), "month": ("day", "week"), "year": ("day", "week", "month", "quarter")}

# Gives the grouping that a name means, or refuses it for that option.
FindGrouping = Callable[[str, str], str]


@dataclass(frozen=True)
class Scoring:
    """A grouping is a period, "site", "lead", "repeat", or "=" and the name of a kept column."""

    across: tuple[str, ...] = ()
    summary: str = "median"
    transform: str | None = None
    average: str | None = None
    weight: str | None = None  # a kept column
    season: int = 1
    needed_levels: Levels = ()  # a prediction that lacks one counts as missing

    @property
    def changes_pairs(self) -> bool:
        """Whether it may leave out some pairs, or score other values than theirs."""
        return bool(self.transform or self.average or self.weight or self.needed_levels)

    @property
    def is_plain(self) -> bool:
        """Whether snapshots hold its scores."""
        return not self.across and not self.changes_pairs

    def cuts_means(self, grouping: str) -> bool:
        return self.average is not None and grouping in _SHORTER[self.average]

    def unit_of(self, unit: str | None) -> str | None:
        return f"{self.transform} {unit}" if unit and self.transform else unit

    def in_words(self) -> list[str]:
        words = [f"{AVERAGES[self.average]} means"] if self.average else []
        if self.transform:
            words.append(f"{self.transform} of the {'means' if self.average else 'values'}")
        if self.weight:
            words.append(f"weighted by {self.weight}")
        if self.season != 1:
            words.append(f"mase with a season of {self.season}")
        if self.across:
            words.append(f"the {self.summary} across {' and '.join(map(grouping_name, self.across))}")
        return words


def grouping_name(grouping: str) -> str:
    return grouping.removeprefix("=")


def groupings(given: object, option: str, find: FindGrouping) -> tuple[str, ...]:
    found = tuple(find(name, option) for name in names(given, option))
    if len(set(found)) < len(found):
        raise GofError(f"{option} names one group twice. Name each once.")
    return found


def scoring_of(options: ScoringOptions, by: tuple[str, ...], find: FindGrouping) -> Scoring:
    """Refuses a combination that has no meaning."""

    def chosen(name: str, choices: Iterable[str]) -> str | None:
        return None if (given := options.get(name)) is None else one_of(str(given), list(choices), f"--{name}")

    weights, season = names(options.get("weight"), "--weight"), options.get("season")
    if str(options.get("transform")).strip().lower() == "log":
        raise GofError("--transform log could be log10 or ln. Name one of them.")
    if len(weights) > 1:
        raise GofError("--weight takes one column. Name it alone.")
    if season is not None and (not isinstance(season, Integral) or season < 1):
        raise GofError(f"--season {season!r} is not a number of samples. Give a whole number from 1 up, such as 12.")
    scoring = Scoring(
        groupings(options.get("across"), "--across", find),
        chosen("summary", SUMMARIES) or "median",
        chosen("transform", TRANSFORMS),
        chosen("average", AVERAGES),
        grouping_name(find(weights[0], "--weight")) if weights else None,
        int(season or 1),
    )
    if scoring.average:
        find(scoring.average, "--average")
    if options.get("summary") is not None and not scoring.across:
        raise GofError("--summary sums up the scores of groups. Name them with --across, such as --across site.")
    for name in map(grouping_name, set(by) & set(scoring.across)):
        raise GofError(
            f"--by {name} leaves one {name} in each row, so --across {name} has nothing to sum up. Give one."
        )
    for period in filter(scoring.cuts_means, by + scoring.across):
        raise GofError(f"A {period} is shorter than the means of --average {scoring.average}. Use a longer group.")
    return scoring


def require_fit(options: ScoringOptions, needed: Iterable[Statistic], shown: Iterable[Statistic]) -> None:
    """Refuse an option that the `needed` statistics cannot follow, or that none of them all would use."""
    needed = list(needed)
    for each in needed if options.get("weight") else ():
        if not each.takes_weights:
            raise GofError(f"{each.name} has no weighted form. Leave out --weight, or use another statistic.")
    for each in needed if options.get("average") else ():
        if each.levels is not None:
            raise GofError(f"A mean of quantiles is no quantile of the mean, so {each.name} cannot go with --average.")
    if options.get("season") is not None and not any(each.needs_history for each in (*needed, *shown)):
        raise GofError("--season sets the scale of mase. Name mase with --metric, --columns or --require.")
