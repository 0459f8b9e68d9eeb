"""Line up delivered samples with stored ones. A key's replicates are compared as a whole, in any order."""

import numpy as np

from gof_tracker.evaluation.arrays import Ints, Keys, Mask, Samples, ascending, comparable, find, run_starts


def look_up(wanted: Keys, stored: Keys) -> tuple[Mask, Ints]:
    """Which wanted keys are stored, and a row of each. The stored keys may be in any order."""
    needles, keys = comparable(wanted, stored)
    if ascending(keys):
        return find(needles, keys)
    order = np.argsort(keys)
    found, at = find(needles, keys[order])
    return found, order[at]


def is_among(wanted: Keys, stored: Keys) -> Mask:
    found, _ = look_up(wanted, stored)
    return found


def counterparts(delivered: Samples, stored: Samples) -> tuple[Mask, Ints]:
    """Which delivered samples have a stored counterpart, and its row."""
    delivered_keys, stored_keys = comparable(delivered, stored)
    return look_up(_as_replicates(delivered, delivered_keys), _as_replicates(stored, stored_keys))


def _as_replicates(samples: Samples, key: Ints) -> Keys:
    """Number each key's samples by their values."""
    replicate = np.zeros(len(key), np.int64)
    if not ascending(key) and not ascending(np.sort(key)):
        order = np.lexsort((samples.observed, samples.censored, key))
        starts = run_starts(key[order])
        replicate[order] = np.arange(len(key)) - np.flatnonzero(starts)[np.cumsum(starts) - 1]
    return Keys(replicate, key)
