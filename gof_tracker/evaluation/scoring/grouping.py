"""The groups that --by and --across make of the samples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Ints, Samples
from gof_tracker.evaluation.calendar import PERIODS, period_numbers
from gof_tracker.evaluation.leads import LEAD_SCALE, LeadSamples, lead_numbers

NO_GROUP = "(none)"


class Grouping(NamedTuple):
    names: list[str]  # some may have no sample, and "" is a sample's lack of one
    of_sample: Ints  # each sample's position among them


# Gives the samples' sites for "site", or their kept column for "=" and its name.
LabelsOf = Callable[[str, Samples], Grouping]


def grouping(samples: Samples, by: str, labels_of: LabelsOf, tz: str | None) -> Grouping:
    """With its names in order."""
    if by in PERIODS:
        return _by_number(sample_periods(samples, by, tz), PERIODS[by].name_of)
    if by == "lead" and isinstance(samples, LeadSamples):
        leads = np.where(np.isnan(samples.lead), NO_TIME, lead_numbers(samples))
        return _by_number(leads, lambda lead: f"{lead / LEAD_SCALE:.12g}")
    if by == "repeat" and isinstance(samples, LeadSamples):
        return _by_number(samples.axis, str)
    return _in_order(labels_of(by, samples))


def group_name(names: tuple[str, ...]) -> str:
    return " / ".join(names)


def sample_periods(samples: Samples, period: str, tz: str | None) -> Ints:
    """NO_TIME for a sample without one."""
    timed = samples.time != NO_TIME
    return np.where(timed, period_numbers(np.where(timed, samples.time, 0), period, tz), NO_TIME)


def dense(numbers: Ints) -> tuple[Ints, Ints]:
    """The different numbers in order, and each one's position among them."""
    if len(numbers) and (span := int(numbers.max()) - int(low := numbers.min())) < 4 * len(numbers):
        present = np.zeros(span + 1, bool)  # quicker than a sort
        present[numbers - low] = True
        return np.flatnonzero(present) + low, (np.cumsum(present) - 1)[numbers - low]
    return np.unique(numbers, return_inverse=True)


def combined(columns: Sequence[Ints]) -> Ints:
    """One number for each combination of these positions, in their order."""
    numbers = columns[0]
    for column in columns[1:]:
        _, numbers = dense(numbers * (column.max(initial=0) + 1) + column)
    return numbers


def _by_number(of_each: Ints, name_of: Callable[[int], str]) -> Grouping:
    """NO_TIME, the lowest number, is a sample's lack of one."""
    numbers, of_sample = dense(of_each)
    if not len(numbers) or numbers[0] != NO_TIME:
        return Grouping(list(map(name_of, numbers.tolist())), of_sample)
    return Grouping([*map(name_of, numbers[1:].tolist()), NO_GROUP], (of_sample - 1) % len(numbers))


def _in_order(labels: Grouping) -> Grouping:
    """Whole numbers sort as numbers."""
    spelled = [label or NO_GROUP for label in labels.names]
    names = sorted(set(spelled), key=lambda name: (name == NO_GROUP, name.zfill(20) if name.isdigit() else name, name))
    position = {name: at for at, name in enumerate(names)}
    return Grouping(names, np.array([position[label] for label in spelled], np.int64)[labels.of_sample])
