"""Is one version's loss really lower than another's on the same samples?"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.special import stdtr, stdtrit

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, ascending, several_sites

LEVEL = 0.05
LEAST_TIMES = 5
LEAST_GROUPS = 6  # with fewer, winning in all of them gives no p below the level
_TERMS_PER_STRETCH = 0.3  # cosine terms for each independent stretch of a persistent series


@dataclass(frozen=True)
class Design:
    """Which pairs hang together: those at one time, else those at one site, else those of one sample."""

    method: str
    unit: Ints  # each pair's time, site or sample, numbered in order
    n_units: int
    serial: bool

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.unit, values, self.n_units).astype(np.float64, copy=False)


def design_of(site: Ints, time: Ints, sample: Ints | None = None) -> Design:
    """`sample` numbers each pair's, where some may have several."""
    if len(time) and (time != NO_TIME).all():
        times, unit = np.unique(time, return_inverse=True)
        return Design("Diebold-Mariano test", unit, len(times), serial=True)
    if several_sites(site):
        sites, unit = np.unique(site, return_inverse=True)
        return Design("paired t test, clustered by site", unit, len(sites), serial=False)
    if sample is not None and not ascending(sample):
        samples, unit = np.unique(sample, return_inverse=True)
        by_sample = ", clustered by sample" if len(samples) < len(sample) else ""
        return Design(f"paired t test{by_sample}", unit, len(samples), serial=False)
    return Design("paired t test", np.arange(len(site)), len(site), serial=False)


@dataclass(frozen=True)
class Test:
    """The interval is for the difference of the mean losses, or of their roots: a minus b."""

    statistic: float | None = None
    p_value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    reason: str | None = None
    a_loses_more: bool = False

    @property
    def verdict(self) -> str:
        if self.p_value is None or self.p_value >= LEVEL:
            return "no_clear_difference"
        return "b_better" if self.a_loses_more else "a_better"


def paired_test(error_a: Floats, error_b: Floats, design: Design, power: int = 2, root: bool = True) -> Test:
    """Of the errors' sizes to that power. By default, of the RMSEs."""
    scale = float(np.maximum(np.abs(error_a).max(), np.abs(error_b).max()))
    if not math.isfinite(scale if root else math.prod([scale] * power)):
        return Test(reason="the errors are so large that they overflow")
    if (np.abs(error_a) == np.abs(error_b)).all():
        return Test(0.0, 1.0, 0.0, 0.0)
    loss_a, loss_b = np.abs(error_a / scale) ** power, np.abs(error_b / scale) ** power
    difference = loss_a - loss_b
    mean = float(difference.mean())
    centred = design.sums(difference - mean)
    freedom = degrees_of_freedom(centred, design)
    if freedom < 1:
        return Test(reason=too_little(design))
    error = standard_error(centred, design, freedom)
    # A difference of RMSEs is the difference of the MSEs over the sum of the RMSEs.
    unit = scale / (math.sqrt(loss_a.mean()) + math.sqrt(loss_b.mean())) if root else scale**power
    if max(abs(mean), error) <= 1e-12 * float(loss_a.mean()):  # a tie in the ranking too
        return Test(0.0, 1.0, 0.0, 0.0)
    if error <= 1e-14 * abs(mean):
        constant = "the difference is constant, so the statistic is infinite"
        return Test(None, 0.0, mean * unit, mean * unit, constant, a_loses_more=mean > 0)
    statistic = mean / error
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p_value = 2 * float(stdtr(freedom, -abs(statistic)))
    return Test(statistic, p_value, (mean - reach) * unit, (mean + reach) * unit, a_loses_more=mean > 0)


def signed_rank_test(differences: Floats) -> Test:
    """Wilcoxon's, of how much worse a is than b in each group. Its statistic is the lesser sum of ranks."""
    from scipy.stats import rankdata, wilcoxon

    if len(differences := differences[~np.isnan(differences)]) < LEAST_GROUPS:
        return Test(reason=f"a test across groups needs {LEAST_GROUPS} or more of them")
    if not len(unequal := differences[differences != 0]):
        return Test(0.0, 1.0)
    signed_ranks = np.sign(unequal) * rankdata(np.abs(unequal))
    result = wilcoxon(signed_ranks)
    return Test(float(result.statistic), float(result.pvalue), a_loses_more=bool(signed_ranks.sum() > 0))


def too_little(design: Design) -> str:
    if not design.serial:
        return "one sample is too little to test"
    if design.n_units < LEAST_TIMES:
        return f"a test needs samples at {LEAST_TIMES} or more different times"
    return "the errors persist so long that the record holds too little independent information"


def degrees_of_freedom(centred: Floats, design: Design) -> int:
    """For a series, the number of cosine terms: the usual 0.4 T^(2/3), or fewer where it is persistent."""
    if not design.serial:
        return design.n_units - 1
    if design.n_units < LEAST_TIMES:
        return 0
    return int(min(round(0.4 * design.n_units ** (2 / 3)), _TERMS_PER_STRETCH * _independent_stretches(centred)))


def _independent_stretches(series: Floats) -> float:
    """The effective length of an AR(1) series. Noise can hide slow swings, so coarser sums are tried too."""
    least = math.inf
    while True:
        spread = float(series.dot(series))
        carried = float(series[1:].dot(series[:-1])) / spread if spread else 0.0
        if carried > 0.5:
            least = min(least, len(series) * (1 - carried) / (1 + carried))
        if len(series) < 64:
            return least
        series = series[: len(series) // 2 * 2].reshape(-1, 2).sum(axis=1)


def standard_error(centred: Floats, design: Design, freedom: int) -> float:
    n, units = len(design.unit), design.n_units
    if design.serial:  # the equal-weighted cosine estimate of the long-run variance
        terms = dct(centred, norm="ortho")[1 : freedom + 1]
        return math.sqrt(units * float((terms**2).mean())) / n
    # The jackknife over units: the plain t test for single samples, and safe for sites of unequal size.
    left_out = centred / (n - np.bincount(design.unit))
    return math.sqrt((units - 1) * float(left_out.var()))
