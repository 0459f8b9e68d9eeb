"""MASE's scale: the error of the naive forecast at each site, before any version's first pair there."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Mask, Samples
from gof_tracker.evaluation.scoring.grouping import combined, dense, sample_periods
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.scoring.scorer import means, transformed
from gof_tracker.evaluation.statistics.groups import Groups

if TYPE_CHECKING:
    import pyarrow as pa


@np.errstate(all="ignore")
def site_scales(samples: Samples, observed: Floats, paired: Mask, scoring: Scoring, tz: str | None) -> Floats:
    """By the site's code, and NaN where it has too few samples. Those without times count in the order they came."""
    order = np.lexsort((samples.number, samples.time, samples.site))
    sites, n_so_far = Groups.of(samples.site[order]), np.cumsum(paired[order])
    history = order[n_so_far == sites.for_each((n_so_far - paired[order])[sites.starts])]
    if scoring.average:
        history = history[~np.isnan(observed[history])]
    site, values = samples.site[history], observed[history]
    if scoring.average:
        periods = Groups.of(combined([site, dense(sample_periods(samples[history], scoring.average, tz))[1]]))
        site, values = site[periods.starts], means(values, periods, None)
    values, lag = transformed(values, scoring.transform), min(scoring.season, len(values) + 1)
    steps, site_after = np.abs(values[lag:] - values[:-lag]), site[lag:]
    counts = (site_after == site[:-lag]) & ~np.isnan(steps)
    n_sites = int(samples.site.max(initial=0)) + 1
    return np.bincount(site_after[counts], steps[counts], n_sites) / np.bincount(site_after[counts], None, n_sites)


def in_steps(samples: Samples, ids: "pa.Array") -> Samples:
    """Samples without times whose ids all end in a step, as H1|12 does, count in the order of their steps."""
    import pyarrow.compute as pc

    steps = pc.struct_field(pc.extract_regex(ids, r"\|(?P<step>\d{1,18})$"), "step")
    return samples if steps.null_count else replace(samples, time=steps.cast("int64").to_numpy())
