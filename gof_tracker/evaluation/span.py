"""A stretch of times, or of ids."""

from typing import TYPE_CHECKING, NamedTuple

from gof_tracker.common.clock import BEGINNING, END

if TYPE_CHECKING:
    from gof_tracker.evaluation.arrays import Ints, Mask


class Span(NamedTuple):
    """Both ends are included. It is empty if the first lies after the last."""

    first: int
    last: int

    def widened(self, margin: int) -> "Span":
        return Span(self.first - margin, self.last + margin)

    def within(self, other: "Span") -> "Span":
        return Span(max(self.first, other.first), min(self.last, other.last))

    def holds(self, values: "Ints") -> "Mask":
        return (values >= self.first) & (values <= self.last)


EVERYTHING = Span(BEGINNING, END)
