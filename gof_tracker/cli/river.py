"""The demo's simulated river. Sediment follows turbidity, and the second year has the larger storms."""

import numpy as np
import pandas as pd

_SAMPLES_A_YEAR = 60
_DETECTION_LIMIT = 3


def river_files() -> dict[str, str]:
    random = np.random.default_rng(7)
    hours = pd.date_range("2023-01-01", "2024-12-31 23:00", freq="h", tz="UTC")
    storms = (random.random(len(hours)) < 0.006) * random.exponential(np.where(hours.year == 2023, 500, 1100))
    runoff = np.convolve(storms, np.exp(-np.arange(400) / 55))[: len(hours)]
    flow = 130 + 60 * np.cos(2 * np.pi * (hours.day_of_year.to_numpy() - 100) / 365) + runoff
    turbidity = 0.025 * flow**1.08 * random.lognormal(0, 0.25, len(hours))
    sediment = 1.1 * turbidity**1.16 * random.lognormal(0, 0.16, len(hours)) - 2

    sensor = pd.DataFrame({"time": hours, "turbidity": turbidity.round(1), "flow": flow.round()})
    outage = (hours.year == 2024) & (hours.month == 2)
    files = {"sensor.csv": sensor[~outage].to_csv(index=False, lineterminator="\n")}
    for year in (2023, 2024):
        rows = np.sort(random.choice(np.flatnonzero(hours.year == year), _SAMPLES_A_YEAR, replace=False))
        taken = hours[rows] + pd.to_timedelta(random.integers(0, 25, len(rows)), "min")
        results = [
            f"{value:.1f}" if value >= _DETECTION_LIMIT else f"<{_DETECTION_LIMIT}"
            for value in sediment[rows]
        ]
        files[f"lab-{year}.csv"] = pd.DataFrame({"time": taken, "sediment": results}).to_csv(
            index=False, lineterminator="\n"
        )
    return files
