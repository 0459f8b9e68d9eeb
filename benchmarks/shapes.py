"""Simulated datasets in the shapes that users have. Each is `d`, has the models `a` and `b`, and ends at TODAY."""

import numpy as np
import pandas as pd

TODAY = pd.Timestamp("2026-01-01")
DAY = pd.Timedelta(days=1)
MISSED = 0.03  # of the runs or the predictions


def days_before_today(n):
    return pd.date_range(end=TODAY - DAY, periods=n)


def grid(n_sites, times):
    sites = [f"s{number}" for number in range(n_sites)]
    return pd.MultiIndex.from_product([sites, times], names=["site", "time"]).to_frame(index=False)


def truth(frame):
    return 20 + 8 * np.sin(frame["time"].dt.dayofyear / 9) + frame["site"].str[1:].astype(int) % 7


def samples(n_sites, times):
    frame = grid(n_sites, times)
    return frame.assign(observed=truth(frame), area=1 + frame.index % 3)


def predicted(frame, models, random, missed=0.0):
    """A column for each model. The first is a little better than the last."""
    errors = random.normal(size=(len(frame), len(models))) * np.linspace(1, 1.1, len(models))
    errors[random.random(errors.shape) < missed] = np.nan
    return pd.concat([frame, pd.DataFrame(truth(frame).to_numpy()[:, None] + errors, frame.index, models)], axis=1)


def forecasts(n_sites, issued, n_leads, models, random, missed=0.0):
    once = grid(n_sites, issued).rename(columns={"time": "issued"})
    frame = pd.concat([once.assign(time=once["issued"] + lead * DAY) for lead in range(1, n_leads + 1)])
    frame = predicted(frame.reset_index(drop=True), models, random, missed)
    sides = {"lo": -1.3, "hi": 1.3}
    return frame.assign(**{f"{each}-{side}-80": frame[each] + by for each in models for side, by in sides.items()})


def daily_forecasts(tracker, n_days):
    """Each day brings the actuals of 20 sites, and three models' 7-day forecasts. Two of them miss some days."""
    random = np.random.default_rng(0)
    for day in days_before_today(n_days):
        tracker.add_samples("d", samples(20, [day]), keep="area", match="exact", at=day)
        models = ["a", *(model for model in "bc" if random.random() >= MISSED)]
        tracker.record_many("d", forecasts(20, [day], 7, models, random), at=day)
    return lambda day: (samples(20, [day]), forecasts(20, [day], 7, list("abc"), random))


def weekly_retrains(tracker, n_days):
    """Two models predict five sites each day, and start a version each week."""
    random = np.random.default_rng(0)
    for number, day in enumerate(days_before_today(n_days)):
        tracker.add_samples("d", samples(5, [day]), keep="area", match="exact", at=day)
        tracker.record_many("d", predicted(grid(5, [day]), list("ab"), random), version=number // 7 + 1, at=day)
    return lambda day: (samples(5, [day]), predicted(grid(5, [day]), list("ab"), random))


def _at_once(tracker, n_sites, n_days, run):
    tracker.add_samples("d", samples(n_sites, days_before_today(n_days)), keep="area", match="exact")
    tracker.record_many("d", run(days_before_today(n_days)))
    return lambda day: (samples(n_sites, [day]), run([day]).ffill().bfill().fillna(20))


def many_sites(tracker, n_sites):
    """Five models with gaps, over two years."""
    random = np.random.default_rng(0)
    return _at_once(tracker, n_sites, 730, lambda days: predicted(grid(n_sites, days), list("abcde"), random, MISSED))


def many_leads(tracker, n_leads):
    """Three models with gaps and intervals, at ten sites over two years."""
    random = np.random.default_rng(0)
    return _at_once(tracker, 10, 730, lambda days: forecasts(10, days, n_leads, list("abc"), random, MISSED))


def many_columns(tracker, n_models):
    """One file with a column for each model, and gaps, at five sites over 200 days."""
    random, models = np.random.default_rng(0), ["a", "b", *(f"m{number}" for number in range(n_models - 2))]
    return _at_once(tracker, 5, 200, lambda days: predicted(grid(5, days), models, random, MISSED))


# Each fills a tracker, and gives a function from a later day to its samples and its run. With the usual size.
SHAPES = {
    "days of forecasts": (daily_forecasts, 100),
    "days of weekly retrains": (weekly_retrains, 100),
    "sites": (many_sites, 50),
    "leads": (many_leads, 5),
    "columns": (many_columns, 100),
}
