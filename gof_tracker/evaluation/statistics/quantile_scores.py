"""The statistics of quantiles and intervals. Each is made for the levels that it needs."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from gof_tracker.evaluation.statistics.formulas import PerGroup
from gof_tracker.evaluation.statistics.statistic import Levels, Loss, Statistic

if TYPE_CHECKING:
    from gof_tracker.evaluation.statistics.scores import GroupedPairs

_INTERVAL = re.compile(r"(within|width)_(\d\d?(?:\.\d{1,4})?)")


def rounded_level(level: float) -> float:
    """So that the 0.1 of an 80% interval is the 0.1 of another file."""
    return round(level, 6)


def interval_levels(percent: float) -> tuple[float, float]:
    return rounded_level(0.5 - percent / 200), rounded_level(0.5 + percent / 200)


def pinball(levels: Levels = ()) -> Statistic:
    definition = "mean over the pairs and levels τ of (1[observed ≤ quantile] − τ) × (quantile − observed)"
    return _mean_pinball("pinball", "Pinball loss", definition, 1, levels)


def wis(levels: Levels = ()) -> Statistic:
    return _mean_pinball("wis", "Weighted interval score", "2 × pinball; with many levels, near the CRPS", 2, levels)


OF_ALL_LEVELS = {"pinball": pinball, "wis": wis}


def interval_statistic(name: str) -> Statistic | None:
    """Such as within_80 or width_95."""
    if not (found := _INTERVAL.fullmatch(name)) or not (percent := float(found[2])):
        return None
    name, about = f"{found[1]}_{percent:g}", f"the central {percent:g}% interval"
    levels = interval_levels(percent)
    made = partial(Statistic, name, from_moments=False, is_mean=True, levels=levels)
    if found[1] == "within":
        definition = f"share of the observed values inside {about}, ends included"
        return made(f"Within {percent:g}%", definition, "nearest", partial(_share_within, levels), target=percent / 100)
    # A width is negative where the quantiles cross, so it is no loss to test.
    return made(f"Width of {percent:g}%", f"mean width of {about}", "lowest", partial(_mean_width, levels), "{}")


def all_of(levels: Levels) -> list[Statistic]:
    """Every statistic that quantiles at these levels allow."""
    percents = [
        f"{100 - 200 * level:g}" for level in reversed(levels) if level < 0.5 and rounded_level(1 - level) in levels
    ]
    intervals = (interval_statistic(f"{kind}_{percent}") for percent in percents for kind in ("within", "width"))
    return [pinball(levels), wis(levels), *filter(None, intervals)] if levels else []


def at_levels(statistic: Statistic, levels: Levels) -> Statistic:
    """Those that take all levels take these."""
    return OF_ALL_LEVELS[statistic.name](levels) if statistic.from_level_sums else statistic


def usual_levels(of_versions: Iterable[Levels]) -> Levels:
    """Those that most versions have, and the larger set on a tie."""
    counts = Counter(filter(None, of_versions))
    return max(counts, key=lambda levels: (counts[levels], len(levels)), default=())


def levels_in_words(levels: Levels) -> str:
    if len(levels) > 5:
        return f"the {len(levels)} levels from {levels[0]:g} to {levels[-1]:g}"
    return ", ".join(f"{level:g}" for level in levels)


def _mean_pinball(name: str, title: str, definition: str, factor: int, levels: Levels) -> Statistic:
    return Statistic(
        name,
        title,
        definition,
        "lowest",
        lambda pairs: factor * pairs.mean_pinball(levels),
        "{}",
        loss=Loss(lambda pairs: factor * pairs.pinball_losses(levels)),
        from_moments=False,
        is_mean=True,
        from_level_sums=True,
        levels=levels,
    )


def _share_within(levels: Levels, pairs: "GroupedPairs") -> PerGroup:
    low, high = pairs.quantiles(levels).T
    return pairs.groups.mean(1.0 * ((low <= pairs.observed) & (pairs.observed <= high)))


def _mean_width(levels: Levels, pairs: "GroupedPairs") -> PerGroup:
    low, high = pairs.quantiles(levels).T
    return pairs.groups.mean(high - low)
