"""A small simulated database that uses every table, and its frozen dump for each schema version.

`python -m tests.frozen` dumps the newest. Never write a released version's dump again. The `.rows` files
are further databases that the release of schema 0001 wrote, and `eventful.json` is what it answered.
"""

from pathlib import Path

FROZEN = Path(__file__).parent

NEW_VIEWS = ("winners", "sample_attributes", "version_tags", "dataset_settings")  # from schema 0002 on


def fill(tracker):
    keys = {"site": ["01"] * 4, "time": [f"2023-0{month}-01 10:10" for month in range(1, 5)]}
    lab = keys | {"observed": ["10", "20", "31", "<2"], "flow": ["base", "storm", "base", "base"]}
    sensor = {
        "site": keys["site"],
        "time": [time.replace(":10", ":00") for time in keys["time"]],
        "turb": [10, 20, 30, 1],
    }
    tracker.add_samples("river", lab, keep="flow", tolerance="30min", tz="America/Chicago", unit="mg/L")
    tracker.record("river", sensor, model="linear", equation="turb + 3", note="first fit", at="2024-01-01")
    tracker.promote("river", "linear", at="2024-02-01")
    tracker.record("river", sensor, model="power", equation="turb**1 - 1", at="2024-03-01")
    tracker.add_samples("river", lab | {"observed": ["10", "20", "30", "<2"]}, replace=True, at="2024-04-01")
    houses = {"id": ["a", "7"], "observed": [1, 2], "predicted": [2, 1]}
    tracker.record("houses", houses, model="ridge", params={"alpha": 0.5, "solver": "svd"}, at="2024-01-01")
    tracker.archive("houses", "ridge@1", at="2024-02-01")
    tracker.restore("houses", "ridge@1", at="2024-03-01")


def add_forecasts(tracker):
    """From schema 0002 on."""
    rows = {"date": ["2024-01-01", "2024-01-02", "2024-01-02"], "issued": ["2023-12-31", "2023-12-31", "2024-01-01"]}
    rows |= {"observed": [1, 2, 2], "predicted": [1, 4, 3], "q0.1": [0, 1, 1], "q0.9": [2, 6, 4]}
    tracker.record("demand", rows, model="ets", trained_until="2024-01-01", tags="team=planning", at="2024-02-01")
