"""Fingerprints of sets of pairs. Versions with the same digest cover the same samples, at the same leads."""

import numpy as np
from numpy.typing import NDArray

from gof_tracker.evaluation.arrays import Ints

_BLOCK = 40_000  # stays in the processor's cache
_MODULUS = 2**63


def pair_numbers(sample_numbers: Ints, axis: Ints | None) -> Ints:
    """What stands for each pair in a digest: its sample's number, moved far off by its lead, issue time or repeat."""
    return sample_numbers if axis is None else sample_numbers + _mixed(axis).view(np.int64)


def digest_of(sample_numbers: Ints, start: int = 0) -> int:
    """The same in any order. With `start`, of that set and these together."""
    blocks = (sample_numbers[at : at + _BLOCK] for at in range(0, len(sample_numbers), _BLOCK))
    return sum((int(_mixed(block).sum()) for block in blocks), start) % _MODULUS


def digest_of_both(a: int, b: int) -> int:
    """From those of two disjoint sets."""
    return (a + b) % _MODULUS


def digests_by_group(sample_numbers: Ints, sizes: Ints) -> list[int]:
    if len(sizes) == 1:
        return [digest_of(sample_numbers)]
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(_mixed(sample_numbers))])
    ends = np.cumsum(sizes)
    digests: list[int] = ((running[ends] - running[ends - sizes]) % np.uint64(_MODULUS)).tolist()
    return digests


def _mixed(numbers: Ints) -> NDArray[np.uint64]:
    """SplitMix64."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed
