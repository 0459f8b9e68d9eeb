"""Simulated samples and predictions."""

import numpy as np
import pandas as pd


def observed(n):
    return np.random.default_rng(0).lognormal(3, 0.5, n)


def predicted(truth, seed):
    random = np.random.default_rng([1, seed])
    return truth + random.normal(0, random.uniform(1, 3), len(truth))


def text_ids(n):
    return np.char.add("house-", np.random.default_rng(2).permutation(n).astype(str))


def site_and_time(n, sites=4):
    times = pd.date_range("2000-01-01", periods=n // sites, freq="15min", tz="UTC")
    return {
        "site": np.repeat([f"gauge-{site}" for site in range(sites)], len(times)),
        "time": times.append([times] * (sites - 1)),
    }
