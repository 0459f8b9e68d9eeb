"""What Arrow lacks a function for."""

import pyarrow as pa
import pyarrow.compute as pc


def joined(items: pa.Array, separator: str | bytes) -> pa.Scalar:
    """As `separator.join(items)`, with no Python object for each."""
    return pc.binary_join(pa.ListArray.from_arrays([0, len(items)], items), separator)[0]
