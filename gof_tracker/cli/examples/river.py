"""A simulated river. Sediment follows turbidity, and the second year has the larger storms."""

import numpy as np
import pandas as pd

INTRODUCTION = "A simulated river: laboratory samples of sediment, and an hourly sensor."
STORY = """
add-samples river lab-2023.csv --tolerance 30min --unit mg/L
record river sensor.csv --model flow --equation "0.05*flow" --at 2024-01-10
record river sensor.csv --model linear --equation "1.9*turbidity - 4" --at 2024-03-01
record river sensor.csv --model power --equation "0.8*turbidity**1.25" --version 1 --at 2024-06-01
add-samples river lab-2024.csv --at 2025-01-15
record river sensor.csv --model power --equation "0.95*turbidity**1.18" --at 2025-02-01
best river
leaderboard river --ties
timeline river
best river --by year
compare river power linear
sql "SELECT model, version, rmse FROM leaderboard ORDER BY rmse"
report river -o report.html --log
"""
_SAMPLES_A_YEAR = 100
_DETECTION_LIMIT = 3


def files() -> dict[str, str]:
    random = np.random.default_rng(7)
    hours = pd.date_range("2023-01-01", "2024-12-31 23:00", freq="h", tz="UTC")
    storms = (random.random(len(hours)) < 0.01) * random.uniform(0, np.where(hours.year == 2023, 250, 420))
    runoff = np.convolve(storms, np.exp(-np.arange(600) / 90))[: len(hours)]
    flow = 130 + 60 * np.cos(2 * np.pi * (hours.day_of_year.to_numpy() - 100) / 365) + runoff
    supply = np.convolve(random.normal(0, 0.045, len(hours)), np.hanning(120), "same")  # what there is to wash in
    turbidity = 0.025 * flow**1.04 * np.exp(supply)
    sediment = 0.8 * turbidity**1.25 * random.lognormal(0, 0.12, len(hours))

    sensor = pd.DataFrame({"time": hours, "turbidity": turbidity.round(1), "flow": flow.round()})
    outage = (hours.year == 2024) & (hours.month == 2)
    texts = {"sensor.csv": sensor[~outage].to_csv(index=False, lineterminator="\n")}
    for year in (2023, 2024):
        rows = np.sort(random.choice(np.flatnonzero(hours.year == year), _SAMPLES_A_YEAR, replace=False))
        taken = hours[rows] + pd.to_timedelta(random.integers(0, 25, len(rows)), "min")
        results = [f"{value:.1f}" if value >= _DETECTION_LIMIT else f"<{_DETECTION_LIMIT}" for value in sediment[rows]]
        laboratory = pd.DataFrame({"time": taken, "sediment": results})
        texts[f"lab-{year}.csv"] = laboratory.to_csv(index=False, lineterminator="\n")
    return texts
