"""A prediction's point and quantiles, held only for the rows that have them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

import numpy as np

from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Floats

T = TypeVar("T")
Quantiles = dict[float, Floats]  # by ascending level


class OnDemand(Mapping[str, T]):
    """Makes each model's arrays when they are asked for. Those of all at once can be many times the file's size."""

    def __init__(self, names: Iterable[str], make: Callable[[str], T]) -> None:
        self._names, self._make = dict.fromkeys(names), lru_cache(maxsize=1)(make)

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise KeyError(name)
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def first_given(n_rows: int, *choices: Floats | None) -> Floats:
    """In each row, the first of these that has a value."""
    values = np.full(n_rows, np.nan)
    for choice in choices:
        if choice is not None:
            values = np.where(np.isnan(values), choice, values)
    return values


def note_crossings(source: str, quantiles: Mapping[str, Quantiles]) -> None:
    crossings = {name: n for name, levels in quantiles.items() if (n := _count_crossings(levels))}
    if crossings:
        logger.info(
            f"Quantiles cross in {counted(sum(crossings.values()), 'prediction')} of {listing(crossings)} in {source}."
            " They are scored as given."
        )


def _count_crossings(levels: Quantiles) -> int:
    highest, *others = levels.values()
    crosses = np.zeros(len(highest), bool)
    for values in others:
        crosses |= values < highest
        highest = np.fmax(highest, values)
    return int(crosses.sum())
