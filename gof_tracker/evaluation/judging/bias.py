"""The sign test on a regular series or on repeats, whose errors hang together and so seem biased when they are not."""

import numpy as np
from scipy.special import stdtr

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, Pairs
from gof_tracker.evaluation.judging.significance import LEAST_TIMES, degrees_of_freedom, design_of, standard_error
from gof_tracker.evaluation.scoring.scorer import Scorer
from gof_tracker.evaluation.statistics.table import STORED

_STEP_SLACK = 0.05  # months and quarters differ a little in length, and a logger's clock wanders
_LEAST_TERMS = 3  # in simulations, fewer miss more bias and raise no fewer false alarms


def is_regular(site: Ints, time: Ints) -> bool:
    """Whether most steps from one of a site's times to its next are equal."""
    if (time == NO_TIME).any():
        return False
    order = np.lexsort((time, site))
    steps = np.diff(time[order])[np.diff(site[order]) == 0]
    steps = steps[steps > 0]
    if not len(steps):
        return False
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - usual) <= _STEP_SLACK * usual) > 0.5)


def serial_sign_p(
    observed: Floats, predicted: Floats, site: Ints, time: Ints, sample: Ints | None = None
) -> float | None:
    """Whether the errors' signs have a mean of 0, by the paired test's variance. None where the plain test will do."""
    has_repeats = sample is not None and len(np.unique(sample)) < len(sample)
    if not (has_repeats or is_regular(site, time)) or (design := design_of(site, time, sample)).n_units < LEAST_TIMES:
        return None
    signs = np.select([predicted > observed, predicted < observed], [1.0, -1.0])
    mean = float(signs.mean())
    centred = design.sums(signs - mean)
    freedom = max(_LEAST_TERMS, degrees_of_freedom(centred, design))
    error = standard_error(centred, design, freedom)
    if not error:
        return 0.0 if mean else 1.0
    return 2 * float(stdtr(freedom, -abs(mean) / error))


def serial_p_of(scorer: Scorer, pairs: Pairs) -> float | None:
    """Of one group's pairs, as the options score them. Across parts it is the summary of the parts' own."""
    scored = scorer.by_part(pairs)
    columns = (scored.observed, scored.predicted, *scorer.whereabouts(scored))
    by_part = zip(*(np.split(column, scored.groups.starts[1:]) for column in columns), strict=True)
    serial = [serial_sign_p(*part) for part in by_part]
    if all(p is None for p in serial):
        return None
    each = [plain if p is None else p for p, plain in zip(serial, scored.values(STORED["sign_p"]), strict=True)]
    return float(np.median(each) if scorer.scoring.summary == "median" else np.mean(each))
