"""Encode the next pieces of a large write while the database takes this one."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = 2  # Arrow's encoders let go of the interpreter's lock
_AHEAD = 8


def ahead(encode: Callable[[T], R], pieces: Sequence[T]) -> Iterator[R]:
    """Like `map`. Only a few results are held at a time."""
    if len(pieces) <= _THREADS:
        yield from map(encode, pieces)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[R]] = deque()
        for piece in pieces:
            waiting.append(pool.submit(encode, piece))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
