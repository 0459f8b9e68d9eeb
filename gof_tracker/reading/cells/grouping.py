"""Groups of rows that have the same cells."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import Column, distinct


def numbered(codes: Ints) -> tuple[Ints, int]:
    """The codes as 0, 1, 2 in the order in which they first appear, and how many there are."""
    encoded = pa.array(codes).dictionary_encode()
    return encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)


def row_groups(columns: Iterable[Column], n_rows: int) -> tuple[Ints, int]:
    """Each row's number among the different combinations of cells, and how many there are."""
    groups, n_groups = np.zeros(n_rows, np.int64), 1
    for column in columns:
        values, which = distinct(column)
        if n_groups * len(values) >= 2**63:
            groups, n_groups = numbered(groups)
        groups, n_groups = groups * len(values) + which, n_groups * len(values)
    return numbered(groups)


def first_rows(groups: Ints, n_groups: int, rows: Ints) -> Ints:
    """The first of these rows in each group, or the number of rows where it has none."""
    found = np.full(n_groups, len(groups))
    np.minimum.at(found, groups[rows], rows)
    return found
