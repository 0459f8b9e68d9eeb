"""The groups that --by makes of the samples."""

import json
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Ints, Samples
from gof_tracker.evaluation.calendar import PERIODS, period_numbers
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

NO_GROUP = "(none)"


class Grouping(NamedTuple):
    names: list[str]  # in order; some may have no sample
    of_sample: Ints  # each sample's position among them


def grouping(session: Session, state: State, samples: Samples, by: str) -> Grouping:
    if by in PERIODS:
        return _by_period(samples, by, state.settings.tz)
    from gof_tracker.storage.labels import ATTRIBUTES, SITES

    if by == "site":
        return _by_label(SITES.texts(session, state.dataset_id).to_pylist(), samples.site)
    kept = map(json.loads, ATTRIBUTES.texts(session, state.dataset_id).to_pylist())
    return _by_label([attributes.get(by.removeprefix("="), NO_GROUP) for attributes in kept], samples.attributes)


def _by_period(samples: Samples, period: str, tz: str | None) -> Grouping:
    timed = samples.time != NO_TIME
    numbers, found = np.unique(period_numbers(samples.time[timed], period, tz), return_inverse=True)
    of_sample = np.full(len(samples), len(numbers))
    of_sample[timed] = found
    return Grouping([*map(PERIODS[period].name_of, numbers.tolist()), NO_GROUP], of_sample)


def _by_label(labels: list[str], codes: Ints) -> Grouping:
    """The labels are those of the codes from 1 on. Whole numbers sort as numbers."""
    labels = [NO_GROUP, *labels]
    names = sorted(set(labels), key=lambda name: (name == NO_GROUP, name.zfill(20) if name.isdigit() else name, name))
    position = {name: at for at, name in enumerate(names)}
    return Grouping(names, np.array([position[label] for label in labels])[codes])
