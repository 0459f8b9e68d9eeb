"""A simulated backtest of three-day forecasts of demand. The sharper model misses a rise in the last weeks."""

import numpy as np
import pandas as pd

INTRODUCTION = "Simulated forecasts of daily demand, made each day for the next three, with 80% intervals."
STORY = """
record demand backtest.csv --wide --at 2024-04-01
best demand --by lead
leaderboard demand --metric wis --columns wis,within_80,width_80
report demand -o report.html
"""
_LEADS = (1, 2, 3)
_HALF_OF_80 = 1.2816  # standard deviations


def files() -> dict[str, str]:
    random, days = np.random.default_rng(3), pd.date_range("2024-01-01", "2024-04-25")
    demand = pd.Series(100 + 8 * np.sin(np.arange(len(days)) / 9) + random.normal(0, 1, len(days)), days).round(1)
    rows = [(day + pd.Timedelta(days=lead), day, lead) for day in days[:-3] for lead in _LEADS]
    frame = pd.DataFrame(rows, columns=["ds", "cutoff", "lead"])
    lead, frame["y"] = frame.pop("lead"), frame["ds"].map(demand)
    for model, spread in (("ets", 1.5 * np.sqrt(lead)), ("naive", 2.5 * np.sqrt(lead))):
        missed = 5 * (frame["ds"] > "2024-04-11") * (model == "ets")
        frame[model] = frame["y"] + random.normal(0, spread) - missed
        frame[f"{model}-lo-80"] = frame[model] - _HALF_OF_80 * spread
        frame[f"{model}-hi-80"] = frame[model] + _HALF_OF_80 * spread
    live = frame["cutoff"] >= "2024-03-29"
    tables = {
        "backtest.csv": frame[~live],
        "april.csv": frame[live].drop(columns="y"),
        "actuals.csv": demand["2024-04":].rename_axis("ds").reset_index(name="y"),
    }
    return {name: table.to_csv(index=False, lineterminator="\n", float_format="%.1f") for name, table in tables.items()}
