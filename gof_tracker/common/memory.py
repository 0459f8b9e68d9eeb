"""Memory that Arrow holds."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

_WORTH_IT = 2_000_000  # rows


def release_after(rows: int) -> None:
    """Arrow keeps what it has freed, which NumPy and the database driver then cannot use."""
    if rows > _WORTH_IT:
        pa.default_memory_pool().release_unused()


@contextmanager
def lent(data: bytes | memoryview) -> Iterator[memoryview]:
    """Bytes for one of Arrow's readers. Its threads let go a moment after it returns, and abort the
    process if Python has begun to exit by then, so wait for them."""
    view = memoryview(data)
    try:
        yield view
    finally:
        for _ in range(1000):
            try:
                view.release()
                break
            except BufferError:
                time.sleep(0.001)
