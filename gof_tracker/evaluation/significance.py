"""Is one version's squared error really lower than another's on the same samples?"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.special import stdtr, stdtrit

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, several_sites

LEVEL = 0.05
LEAST_TIMES = 5
_TERMS_PER_STRETCH = 0.3  # cosine terms for each independent stretch of a persistent series


@dataclass(frozen=True)
class Design:
    """Which samples hang together: those at one time, else those at one site, else none."""

    method: str
    unit: Ints  # each sample's time, site or self, numbered in order
    n_units: int
    serial: bool

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.unit, values, self.n_units).astype(np.float64, copy=False)


def design_of(site: Ints, time: Ints) -> Design:
    if len(time) and (time != NO_TIME).all():
        times, unit = np.unique(time, return_inverse=True)
        return Design("Diebold-Mariano test", unit, len(times), serial=True)
    if several_sites(site):
        sites, unit = np.unique(site, return_inverse=True)
        return Design("paired t test, clustered by site", unit, len(sites), serial=False)
    return Design("paired t test", np.arange(len(site)), len(site), serial=False)


@dataclass(frozen=True)
class Test:
    """The interval is for the difference of the RMSEs, a minus b."""

    statistic: float | None = None
    p_value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    reason: str | None = None

    @property
    def verdict(self) -> str:
        if self.p_value is None or self.ci_low is None or self.p_value >= LEVEL:
            return "no_clear_difference"
        return "b_better" if self.ci_low > 0 else "a_better"


def paired_test(error_a: Floats, error_b: Floats, design: Design) -> Test:
    scale = float(max(np.abs(error_a).max(), np.abs(error_b).max()))
    if not math.isfinite(scale):
        return Test(reason="the errors are so large that they overflow")
    if (np.abs(error_a) == np.abs(error_b)).all():
        return Test(0.0, 1.0, 0.0, 0.0)
    loss_a, loss_b = (error_a / scale) ** 2, (error_b / scale) ** 2
    difference = loss_a - loss_b
    mean = float(difference.mean())
    centred = design.sums(difference - mean)
    freedom = degrees_of_freedom(centred, design)
    if freedom < 1:
        return Test(reason=too_little(design))
    error = standard_error(centred, design, freedom)
    # A difference of RMSEs is the difference of the MSEs over the sum of the RMSEs.
    to_rmse = scale / (math.sqrt(loss_a.mean()) + math.sqrt(loss_b.mean()))
    if max(abs(mean), error) <= 1e-12 * float(loss_a.mean()):  # a tie in the ranking too
        return Test(0.0, 1.0, 0.0, 0.0)
    if error <= 1e-14 * abs(mean):
        return Test(
            None, 0.0, mean * to_rmse, mean * to_rmse, "the difference is constant, so the statistic is infinite"
        )
    statistic = mean / error
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Test(
        statistic, 2 * float(stdtr(freedom, -abs(statistic))), (mean - reach) * to_rmse, (mean + reach) * to_rmse
    )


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
