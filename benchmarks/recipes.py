"""Every recipe of docs/sql.md, each on a dataset of 1,000,000 pairs: 250,000 samples and 4 versions or leads."""

import re
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import simulated
from benchmarks.measuring import once, shown, table
from gof_tracker import Tracker
from tests import postgres_server

PAGE = Path(__file__).parents[1] / "docs" / "sql.md"
N_SAMPLES, N_EACH = 250_000, 4
MONTH = {"SQLite": "strftime('%Y-%m', time)", "PostgreSQL": "to_char(time AT TIME ZONE 'UTC', 'YYYY-MM')"}


def recipes(kind):
    """By the first words of the paragraph before each."""
    found = re.findall(r"\n\n([^\n.,:]+)[.,:](?:.+\n|\n)(?:.+\n)*\n```sql\n([^`]*)```", PAGE.read_text("utf-8"))
    return {title: query.replace(MONTH["SQLite"], MONTH[kind]) for title, query in found}


def fill(tracker):
    y = simulated.observed(N_SAMPLES)
    gauges, houses = (
        pd.DataFrame(simulated.site_and_time(N_SAMPLES)),
        pd.DataFrame({"id": simulated.text_ids(N_SAMPLES)}),
    )
    tracker.add_samples("river", gauges.assign(observed=y))
    tracker.add_samples("houses", houses.assign(observed=y, segment=np.arange(N_SAMPLES) % 12), keep="segment")
    tracker.add_samples("demand", gauges.assign(observed=y))
    for step in range(1, N_EACH + 1):
        predicted = simulated.predicted(y, step)
        tracker.record("river", gauges.assign(predicted=predicted), model="power")
        tracker.record("houses", houses.assign(predicted=predicted), model="ridge", params={"alpha": step})
        tracker.record("demand", gauges.assign(lead=step, predicted=predicted), model="ets")


def measured(kind):
    with ExitStack() as stack:
        server = None if kind == "SQLite" else stack.enter_context(postgres_server.running(durable=True))
        db = stack.enter_context(postgres_server.new_database(server.url)) if server else "recipes.db"
        tracker = stack.enter_context(Tracker(db))
        fill(tracker)
        return {title: shown(once(lambda query=query: tracker.sql(query))) for title, query in recipes(kind).items()}


def run():
    columns = {kind: measured(kind) for kind in MONTH if kind == "SQLite" or postgres_server.programs()}
    table(["recipe", *columns], [[title, *(each[title] for each in columns.values())] for title in columns["SQLite"]])
