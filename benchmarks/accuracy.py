"""How often the tests call two versions different, or one biased, in seeded simulations."""

import numpy as np
from scipy import stats
from scipy.signal import lfilter

from benchmarks.measuring import table
from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.judging.bias import serial_sign_p
from gof_tracker.evaluation.judging.confidence_set import membership_p_values
from gof_tracker.evaluation.judging.requirements import ACCEPTABLE
from gof_tracker.evaluation.judging.significance import LEVEL, design_of, paired_test
from gof_tracker.evaluation.statistics.scores import GroupedPairs

TRIALS = 4000


def autoregressive(random, n, carry, series=1):
    """Stationary AR(1) errors with variance 1."""
    shocks = random.normal(size=(series, n)) * np.sqrt(1 - carry**2)
    shocks[:, 0] /= np.sqrt(1 - carry**2)
    return lfilter([1], [1, -carry], shocks)


def independent(n):
    return np.zeros(n, int), np.full(n, NO_TIME), lambda random: random.normal(size=n)


def serial(n, carry):
    return np.zeros(n, int), np.arange(n), lambda random: autoregressive(random, n, carry)[0]


def shared_across_sites(n, sites, carry):
    def errors(random):
        return (0.8 * autoregressive(random, n, carry) + 0.6 * autoregressive(random, n, carry, sites)).ravel()

    return np.repeat(np.arange(sites), n), np.tile(np.arange(n), sites), errors


def site_effects(sizes):
    site = np.repeat(np.arange(len(sizes)), sizes)
    return (
        site,
        np.full(len(site), NO_TIME),
        lambda random: random.normal(size=len(sizes))[site] + random.normal(size=len(site)),
    )


def overlapping(days, leads, carry):
    """Each day's forecast errs by the sum of the shocks since it was made, so those for one time share theirs."""
    issued, lead = np.repeat(np.arange(days), leads), np.tile(np.arange(1, leads + 1), days)

    def errors(random):
        walk = autoregressive(random, days + leads, carry)[0].cumsum()
        return walk[issued + lead] - walk[issued]

    return np.zeros(len(lead), int), issued + lead, errors, issued + lead


def repeated(n, repeats):
    sample = np.repeat(np.arange(n), repeats)

    def errors(random):
        return random.normal(size=n)[sample] + random.normal(0, 0.1, len(sample))

    return np.zeros(len(sample), int), np.full(len(sample), NO_TIME), errors, sample


# The scenario, and how much larger the second version's errors are.
CASES = {
    "independent, n = 30": (independent(30), 1),
    "independent, with times, n = 30": (serial(30, 0), 1),
    "AR(1) 0.8, n = 200": (serial(200, 0.8), 1),
    "AR(1) 0.95, n = 200": (serial(200, 0.95), 1),
    "AR(1) 0.99, n = 365": (serial(365, 0.99), 1),
    "shared across 10 sites, 100 times": (shared_across_sites(100, 10, 0), 1),
    "shared across 10 sites, AR(1) 0.8, 200 times": (shared_across_sites(200, 10, 0.8), 1),
    "site effects, no times, 12 sites of 20": (site_effects([20] * 12), 1),
    "site effects, no times, 12 sites of 2 to 120": (site_effects([2, 3, 4, 5, 6, 8, 10, 12, 15, 25, 40, 120]), 1),
    "daily 7-day forecasts, 60 days": (overlapping(60, 7, 0), 1),
    "daily 7-day forecasts, 365 days": (overlapping(365, 7, 0), 1),
    "daily 7-day forecasts, AR(1) 0.5 shocks, 365 days": (overlapping(365, 7, 0.5), 1),
    "100 samples in ten near-identical repeats": (repeated(100, 10), 1),
    "1.5 times the error, AR(1) 0.8, n = 300": (serial(300, 0.8), 1.5),
    "1.5 times the error, daily 7-day forecasts, 60 days": (overlapping(60, 7, 0), 1.5),
    "1.5 times the error, daily 7-day forecasts, 365 days": (overlapping(365, 7, 0), 1.5),
    "1.5 times the error, 100 samples in ten repeats": (repeated(100, 10), 1.5),
}


def shares(scenario, ratio, trials):
    """Of the trials: called different by compare, no verdict, ruled out by --ties, and by a plain t test."""
    site, time, errors, *sample = scenario
    random, design, counts = np.random.default_rng(2010), design_of(site, time, *sample), np.zeros(4)
    for _ in range(trials):
        a, b = errors(random), ratio * errors(random)
        test = paired_test(a, b, design)
        p_values = membership_p_values(sorted([a**2, b**2], key=np.mean).__getitem__, 2, design)
        counts += [
            test.verdict == "a_better" if ratio > 1 else test.verdict != "no_clear_difference",
            test.p_value is None,
            p_values is not None and p_values.min() < LEVEL,
            stats.ttest_rel(a**2, b**2).pvalue < LEVEL,
        ]
    return counts / trials


SIGN_CASES = {
    "independent, n = 100": serial(100, 0),
    "AR(1) 0.8, n = 365": serial(365, 0.8),
    "AR(1) 0.95, n = 200": serial(200, 0.95),
    "AR(1) 0.95, n = 365": serial(365, 0.95),
    "AR(1) 0.95, n = 720": serial(720, 0.95),
    "AR(1) 0.95, n = 1,500": serial(1500, 0.95),
    "AR(1) 0.95, n = 8,760": serial(8760, 0.95),
    "shared across 10 sites, AR(1) 0.95, 720 times": shared_across_sites(720, 10, 0.95),
}


def sign_failures(scenario, bias, trials):
    """Of the trials: those that fail a sign row of `check`, and those that the plain sign test would fail."""
    site, time, errors = scenario
    random, observed, counts = np.random.default_rng(5008), np.zeros(len(time)), np.zeros(2)
    rules = [ACCEPTABLE["sign_p"], ACCEPTABLE["sign_z"]]
    for _ in range(trials):
        predicted = errors(random) + bias
        (values,), p = GroupedPairs(observed, predicted).statistics(), serial_sign_p(observed, predicted, site, time)
        counts += [not all(rule.met_by(values[rule.name], serial) for rule in rules) for serial in (p, None)]
    return counts / trials


def sign_rows():
    for name, scenario in SIGN_CASES.items():
        (unbiased, plain), (biased, _) = (sign_failures(scenario, bias, TRIALS) for bias in (0, 1))
        yield [name, *(f"{share:.1%}" for share in (unbiased, biased, plain))]


def run():
    table(["errors", "unbiased, and fails", "biased by 1 SD, and fails", "unbiased, plain sign test"], sign_rows())
    print()
    rows = [[name, *(f"{share:.1%}" for share in shares(*case, TRIALS))] for name, case in CASES.items()]
    table(
        ["errors", "`compare` finds a difference", "`compare` gives no p", "`--ties` rules one out", "plain t test"],
        rows,
    )
