"""Lay samples out for the scorer, and find those that its options cannot score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples
from gof_tracker.evaluation.leads import LeadSamples, lead_numbers
from gof_tracker.evaluation.scoring.grouping import Grouping, LabelsOf, combined, dense, grouping, sample_periods
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.scoring.scorer import Scorer
from gof_tracker.evaluation.statistics.groups import Groups


@dataclass(frozen=True)
class Arrangement:
    scorer: Scorer
    names: list[tuple[str, ...]]  # each group's, in each grouping
    left_out: list[str]  # the samples that only the options keep from being scored
    order: Any  # where each sample came from

    def moved(self, pairs: Pairs) -> Pairs:
        """Pairs with the samples as they came, now with the samples as they lie."""
        if isinstance(self.order, slice):
            return pairs
        pairs = replace(pairs, row=np.argsort(self.order)[pairs.row])
        return pairs[np.argsort(pairs.row)]

    def left_out_in_words(self) -> list[str]:
        return [f"left out: {', '.join(self.left_out)}"] if self.left_out else []


def arrange(
    samples: Samples,
    observed: Floats,
    by: tuple[str, ...],
    scoring: Scoring,
    labels_of: LabelsOf,
    tz: str | None,
    site_scales: Callable[[], Floats],
) -> Arrangement:
    if not by and scoring.is_plain:
        whole = Scorer(scoring, samples, observed, np.array([0, len(samples)]), site_scales)
        return Arrangement(whole, [], [], slice(None))
    groupings = [grouping(samples, each, labels_of, tz) for each in by]
    group = combined([each.of_sample for each in groupings]) if by else np.zeros(len(samples), np.int64)
    part = combined([group, *(_positions(samples, each, labels_of, tz) for each in scoring.across)])
    period_times = sample_periods(samples, scoring.average, tz) if scoring.average else None
    period = part if period_times is None else _periods(samples, part, period_times)

    order: Any = slice(None) if (period[1:] >= period[:-1]).all() else np.argsort(period, kind="stable")
    starts = Groups.of(group[order]).starts if by else np.zeros(1, np.int64)
    scorer = Scorer(
        scoring,
        samples[order],
        observed[order],
        np.append(starts, len(samples)),
        site_scales,
        parts=part[order] if scoring.across else None,
        periods=None if period_times is None else period[order],
        period_times=None if period_times is None else period_times[order],
        weights=_weights(labels_of(f"={scoring.weight}", samples), scoring.weight)[order] if scoring.weight else None,
    )
    names = [[each.names[at] for at in each.of_sample[order][starts].tolist()] for each in groupings]
    scorer, left_out = _without_unscorable(scorer)
    return Arrangement(scorer, list(zip(*names, strict=True)), left_out, order)


def _periods(samples: Samples, part: Ints, period_times: Ints) -> Ints:
    """A mean over several leads or repeats would be an ensemble's, and better than any forecast that was made."""
    leads = [dense(lead_numbers(samples))[1]] if isinstance(samples, LeadSamples) else []
    return combined([part, samples.site, *leads, dense(period_times)[1]])


def _positions(samples: Samples, across: str, labels_of: LabelsOf, tz: str | None) -> Ints:
    """Parts have no names to read and sort, and there may be thousands of sites."""
    return samples.site if across == "site" else grouping(samples, across, labels_of, tz).of_sample


def _weights(labels: Grouping, column: str) -> Floats:
    """NaN for a sample without one."""
    import pandas as pd

    used, of_sample = dense(labels.of_sample)
    texts = pd.Series(labels.names, dtype=str).iloc[used]
    weights = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64)
    if (unfit := (texts != "").to_numpy() & ~((weights >= 0) & (weights < np.inf))).any():
        raise GofError(
            f"--weight {column}: {texts[unfit].iloc[0]!r} is no weight. Each must be a number from 0 up, with a"
            " decimal point; leave other samples out with --where."
        )
    return weights[of_sample]


def _without_unscorable(scorer: Scorer) -> tuple[Scorer, list[str]]:
    if not scorer.scoring.changes_pairs:
        return scorer, []
    observed, left_out, outside = scorer.observed.copy(), [], None

    def leave_out(unfit: Any, why: str) -> None:
        if n := len(np.unique(scorer.samples.number[unfit & ~np.isnan(observed)])):
            left_out.append(f"{counted(n, 'sample')} {why}")
            observed[unfit] = np.nan

    if scorer.weights is not None:
        leave_out(np.isnan(scorer.weights), f"without {scorer.scoring.weight}")
    if scorer.period_times is not None:
        leave_out(scorer.period_times == NO_TIME, "without a time")
    if scorer.scoring.transform:
        rows, outside = np.flatnonzero(~np.isnan(observed)), np.zeros(len(observed), bool)
        outside[rows] = ~scorer.in_domain(rows, observed[rows])
        leave_out(outside, f"outside the domain of {scorer.scoring.transform}")
    return replace(scorer, observed=observed, outside=outside), left_out
