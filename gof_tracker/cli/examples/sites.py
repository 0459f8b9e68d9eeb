"""Twelve simulated gauges. One model was calibrated on the main stem, and the other on them all."""

import numpy as np
import pandas as pd

INTRODUCTION = "Simulated daily flow at twelve gauges, of which one is far larger than the others, and three models."
STORY = """
record flow gauges.csv --wide --keep split
best flow
leaderboard flow --across site --metric nse --ties
report flow -o report.html --across site --metric nse
"""


def files() -> dict[str, str]:
    random, days, gauges = np.random.default_rng(12), pd.date_range("2022-01-01", "2023-12-31"), []
    season = 1 + 0.6 * np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 100) / 365)

    def off_by(spread: float) -> np.ndarray:
        return np.exp(np.convolve(random.normal(0, spread / 3, len(days)), np.ones(9), "same"))

    for number, size in enumerate([900, *np.geomspace(60, 3, 11)], 1):
        storms = (random.random(len(days)) < 0.06) * random.exponential(1.5, len(days))
        flow = size * (season + np.convolve(storms, np.exp(-np.arange(30) / 4))[: len(days)])
        columns = {"site": f"G{number:02}", "date": days, "split": np.where(days.year == 2022, "validation", "test")}
        models = {
            "mainstem": flow * off_by(0.08 if number == 1 else 0.25),
            "regional": flow * off_by(0.13),
            "climatology": size * (season + 0.4),
        }
        gauges.append(pd.DataFrame({**columns, "observed": flow, **models}))
    return {"gauges.csv": pd.concat(gauges).to_csv(index=False, lineterminator="\n", float_format="%.2f")}
