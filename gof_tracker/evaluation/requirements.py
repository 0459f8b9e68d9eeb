"""Requirements such as `rmse<=5`."""

import operator
import re
from typing import NamedTuple

from gof_tracker.errors import GofError
from gof_tracker.evaluation.statistics import STATISTICS, Statistic, statistic

_RELATIONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"


class Requirement(NamedTuple):
    metric: Statistic
    relation: str
    limit: float

    def __str__(self) -> str:
        return f"{self.relation} {self.limit:.12g}"

    def met_by(self, value: float | None) -> bool:
        """As in a ranking, values that agree to 12 significant digits are equal. An undefined one fails."""
        return value is not None and _RELATIONS[self.relation](float(f"{value:.11e}"), float(f"{self.limit:.11e}"))


def requirement(text: str) -> Requirement:
    found = re.fullmatch(rf"\s*(\w+)\s*(<=|>=|<|>|==?)\s*({_NUMBER})\s*", text.replace("≤", "<=").replace("≥", ">="))
    if not found:
        raise GofError(f'--require {text!r} cannot be read. Write it like "rmse<=5", in quotes.')
    return Requirement(statistic(found[1]), "==" if found[2] == "=" else found[2], float(found[3]))


def allowance(max_worse: str | float) -> tuple[float, float]:
    """How much worse an RMSE may be: as a share of the other one, and in its unit."""
    found = re.fullmatch(rf"\s*({_NUMBER})\s*(%?)\s*", str(max_worse))
    if not found:
        raise GofError(f"--max-worse {max_worse!r} cannot be read. Give a share such as 2%, or an amount of RMSE.")
    return (float(found[1]) / 100, 0.0) if found[2] else (0.0, float(found[1]))


ACCEPTABLE = {
    name: requirement(name + entry.acceptable)
    for name, entry in STATISTICS.items()
    if entry.acceptable.startswith(("<", ">"))
}
