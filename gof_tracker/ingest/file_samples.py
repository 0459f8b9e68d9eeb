"""A delivery's rows as samples of their own, with no dataset to code their sites and columns."""

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Samples
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.grouping import Grouping
from gof_tracker.ingest.repeats import RowIndex, time_keys
from gof_tracker.reading.cells.columns import distinct
from gof_tracker.reading.cells.labels import read_labels
from gof_tracker.reading.delivery import Delivery


def file_samples(delivery: Delivery, rows: RowIndex, observed: Floats, tz: str | None) -> Samples:
    """A sample's number is its row."""
    nothing, number = np.broadcast_to(np.int64(0), len(observed)), np.arange(len(delivery))[rows]
    site = nothing if delivery.sites is None else distinct(delivery.sites)[1][rows]
    time = time_keys(delivery, tz).time_or_id[rows] if delivery.times else np.broadcast_to(NO_TIME, len(observed))
    return Samples(nothing, nothing, number, observed, nothing, site, time, nothing)


def file_labels(delivery: Delivery, grouping: str, samples: Samples) -> Grouping:
    names, of_row = distinct(delivery.sites if grouping == "site" else read_labels(delivery.table, grouping[1:]))
    return Grouping(names, of_row[samples.number])


def file_grouping(delivery: Delivery, given: str, option: str) -> str:
    name = given.casefold().replace("_", "-")
    if option != "--weight" and (delivery.roles.time if name in PERIODS else name == "site" and delivery.roles.site):
        return name
    if option == "--average":
        raise GofError(f"{delivery.name} has no times for --average {given}. Name their column with --time.")
    return f"={delivery.table.find(given, option)}"
