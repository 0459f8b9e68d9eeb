"""Arrow keeps the memory that it has freed, which NumPy and the database driver then cannot use."""

import pyarrow as pa

_WORTH_IT = 2_000_000  # rows


def release_after(rows: int) -> None:
    if rows > _WORTH_IT:
        pa.default_memory_pool().release_unused()
