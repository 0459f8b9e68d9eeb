"""Order, search and combine columns of integers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gof_tracker.common.clock import DAY, MINUTE

_Ints = NDArray[np.int64]


def as_one(majors: Sequence[_Ints], minors: Sequence[_Ints]) -> list[_Ints]:
    """Two integers as one, equal and ordered across all the parts as the two are."""
    if _range(majors)[1] * _range(minors)[1] >= 2**63:
        majors, minors = _in_steps(majors), _in_steps(minors)
    if _range(majors)[1] * _range(minors)[1] >= 2**63:
        minors = _ranks(minors)
    if _range(majors)[1] * _range(minors)[1] >= 2**63:
        majors = _ranks(majors)
    (low_major, _), (low_minor, width) = _range(majors), _range(minors)
    return [(major - low_major) * width + (minor - low_minor) for major, minor in zip(majors, minors, strict=True)]


def ascending_together(major: _Ints, minor: _Ints) -> bool:
    return bool(((major[1:] > major[:-1]) | ((major[1:] == major[:-1]) & (minor[1:] > minor[:-1]))).all())


def _range(parts: Sequence[NDArray[Any]]) -> tuple[int, int]:
    """The lowest value, and how many there are from it to the highest."""
    filled = [part for part in parts if len(part)]
    low = min((int(part.min()) for part in filled), default=0)
    return low, max((int(part.max()) for part in filled), default=0) - low + 1


def _in_steps(parts: Sequence[_Ints]) -> Sequence[_Ints]:
    """Times are mostly whole days or minutes, and dividing is far quicker than ranking."""
    for step in (DAY, MINUTE):
        quotients = [part // step for part in parts]
        if all(np.array_equal(each * step, part) for each, part in zip(quotients, parts, strict=True)):
            return quotients
    return parts


def _ranks(parts: Sequence[_Ints]) -> list[_Ints]:
    values = np.unique(np.concatenate(parts))
    return [values.searchsorted(part) for part in parts]
