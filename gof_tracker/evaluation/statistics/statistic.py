"""What a statistic is, and the sums from which the stored ones follow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gof_tracker.evaluation.statistics.formulas import PerGroup

if TYPE_CHECKING:
    from gof_tracker.evaluation.arrays import Floats
    from gof_tracker.evaluation.statistics.scores import GroupedPairs

Levels = tuple[float, ...]  # of quantiles, ascending
Statistics = dict[str, Any]  # those of some pairs, by name; None where undefined


class Moments(NamedTuple):
    """Sums over a set of pairs, from which every stored statistic follows. Those of disjoint sets merge.

    A mean is held as an origin and an offset from it, so that values near 1e9 keep their small
    differences and constant values have a spread of exactly 0.
    """

    n: PerGroup = 0
    n_negative: PerGroup = 0
    n_positive: PerGroup = 0
    n_zero_observed: PerGroup = 0
    observed_origin: PerGroup = 0.0
    observed_offset: PerGroup = 0.0
    observed_squares: PerGroup = 0.0
    predicted_origin: PerGroup = 0.0
    predicted_offset: PerGroup = 0.0
    predicted_squares: PerGroup = 0.0
    products: PerGroup = 0.0
    errors: PerGroup = 0.0
    squared_errors: PerGroup = 0.0
    absolute_errors: PerGroup = 0.0
    relative_errors: PerGroup = 0.0
    max_error: PerGroup = 0.0


class Loss(NamedTuple):
    """A statistic as a mean over the pairs, which can be tested: that of abs(`errors`) to the `power`, or its root.

    One that is best when highest is 1 less that mean.
    """

    errors: Callable[["GroupedPairs"], "Floats"]
    power: int = 1
    root: bool = False


@dataclass(frozen=True)
class Statistic:
    name: str
    title: str
    definition: str
    best: Literal["lowest", "highest", "nearest"]
    formula: Callable[["GroupedPairs"], PerGroup]
    unit: str = ""  # "{}" stands for the dataset's unit
    acceptable: str = ""  # starts with < or > where a check can test it
    target: float = 0  # what it should be nearest to
    loss: Loss | None = None
    takes_weights: bool = True
    from_moments: bool = True  # else it reads the pairs themselves, and no snapshot can spare them
    is_mean: bool = False  # of a value for each pair, so that its totals add up
    from_level_sums: bool = False  # a snapshot's sums of the pinball loss do spare them
    levels: Levels | None = None  # of the quantiles that it needs
    needs_history: bool = False  # it depends on more than the pairs

    @property
    def is_count(self) -> bool:
        return self.name == "n" or self.name.startswith("n_")

    @property
    def from_snapshots(self) -> bool:
        return self.from_moments or self.from_level_sums

    @property
    def is_best_at_zero(self) -> bool:
        """Only then does the ratio of two scores mean something."""
        return self.best != "highest" and not self.target and not self.is_count

    @property
    def best_in_words(self) -> str:
        return f"nearest to {f'{self.target:g}' if self.target else 'zero'}" if self.best == "nearest" else self.best

    def shortfall(self, value: PerGroup) -> PerGroup:
        """Lower is better."""
        return abs(value - self.target) if self.best == "nearest" else -value if self.best == "highest" else value

    def sort_key(self, value: float) -> float:
        """Scores that agree to 12 significant digits are equal."""
        return float(f"{self.shortfall(value):.11e}")

    def unit_in(self, dataset_unit: str | None) -> str:
        return self.unit.format(dataset_unit) if dataset_unit or "{}" not in self.unit else ""
