"""Why samples are unpaired, and which setting would pair more."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import DAY, HOUR, MINUTE, duration_text
from gof_tracker.evaluation.arrays import Ints, Predictions, Samples, run_starts
from gof_tracker.evaluation.pairing.matchers import neighbours
from gof_tracker.evaluation.pairing.pair import held_out, pair, reach, scored_values
from gof_tracker.evaluation.settings import BY_PERIOD, Settings

_USUAL_TOLERANCES = [n * MINUTE for n in (1, 5, 10, 15, 30)] + [n * HOUR for n in (1, 2, 3, 6, 12, 24)]


def horizon(settings: Settings) -> int:
    """A sample with no prediction nearer than this has none, rather than one outside the tolerance."""
    return max(DAY, 2 * reach(settings))


def near_misses(
    samples: Samples,
    predictions: Predictions,
    paired: Ints,
    settings: Settings,
    whole_days: bool,
    trained_until: int | None,
) -> tuple[int, str | None]:
    """How many unpaired samples have a prediction close by in time, and the setting that would pair them.

    `paired` are the numbers of the samples that have a pair.
    """
    covered = np.isin(samples.number, paired)
    unpaired = ~np.isnan(scored_values(samples, settings)) & ~covered
    if trained_until is not None:
        unpaired &= held_out(samples, settings, trained_until)
        predictions = predictions[predictions.time_or_id > trained_until]
    if not unpaired.any() or settings.match in BY_PERIOD:
        return 0, None
    left = samples[unpaired]
    first, last = np.searchsorted(predictions.key_site, [samples.key_site.min(), samples.key_site.max() + 1])
    if not len(predictions := predictions[first:last]):  # those at the samples' sites, of what may be thousands
        return 0, None
    *_, gap_before, gap_after = neighbours(left, predictions)
    gaps = np.minimum(gap_before, gap_after)
    gaps = np.sort(gaps[gaps < horizon(settings)])
    if not len(gaps):
        return 0, None
    daily = replace(settings, match="daily")
    if whole_days and (gained := _n_paired(samples, predictions, daily, trained_until) - int(covered.sum())) > 0:
        return len(gaps), f"`gof configure` with --match daily would pair {gained:,} more"
    # The next step up where some samples pair already, and else enough for half of them.
    typical = int(gaps[0 if len(paired) else (len(gaps) - 1) // 2])
    wide_enough = [length for length in _USUAL_TOLERANCES if length >= max(typical, reach(settings))]
    tolerance = wide_enough[0] if wide_enough else horizon(settings)
    option = f"{'--match nearest ' if settings.match == 'linear' else ''}--tolerance {duration_text(tolerance)}"
    gained = _n_paired(left, predictions, replace(settings, match="nearest", tolerance=tolerance), trained_until)
    return len(gaps), f"`gof configure` with {option} would pair {gained:,} more"


def _n_paired(samples: Samples, predictions: Predictions, settings: Settings, trained_until: int | None) -> int:
    return int(np.count_nonzero(run_starts(pair(samples, predictions, settings, trained_until).row)))
