"""A delivery's rows, as keys of a dataset."""

from dataclasses import dataclass

from gof_tracker.evaluation.arrays import Ints, Keys, Mask
from gof_tracker.storage.state import Revision


@dataclass(frozen=True)
class KeyedRows:
    keys: Keys
    has_key: Mask
    revision: Revision  # with what the delivery shows about the dataset's keys and times
    note: str | None = None
    axis: Ints | None = None  # of a run's rows, where the dataset has one
