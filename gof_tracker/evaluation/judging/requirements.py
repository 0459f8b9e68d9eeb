"""Requirements such as `rmse<=5`, `abs(pbias_pct)<=15` and `-25<=pbias_pct<=25`."""

import operator
import re
from statistics import NormalDist
from typing import NamedTuple

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import rounded
from gof_tracker.evaluation.statistics.statistic import Statistic, Statistics
from gof_tracker.evaluation.statistics.table import STORED, statistic

_RELATIONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
_MIRRORED = str.maketrans("<>", "><")
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"
_LIMIT = rf"{_NUMBER}|[+-]?inf"
_RULE = re.compile(
    rf"""\s* (?: (?P<first_limit>{_LIMIT}) \s* (?P<first_relation>[<>]=?) \s* )?
    (?: abs\( \s* (?P<absolute>[\w.]+) \s* \) | (?P<name>[\w.]+) )
    (?: \s* (?P<relation>[<>]=?|==?) \s* (?P<limit>{_LIMIT}) )? \s*""",
    re.VERBOSE | re.IGNORECASE,
)
# What a result holds beside the statistics, each with the option that gives it.
COMPARATIVE = {"skill": "--baseline", "relative": "--pairwise", "n_groups": "--across"}
_FINDS_NO_BIAS = {"sign_p": ">", "sign_z": "<"}


class Bound(NamedTuple):
    relation: str
    limit: float

    def __str__(self) -> str:
        return f"{self.relation} {self.limit:.12g}"

    def holds(self, value: float) -> bool:
        """As in a ranking, values that agree to 12 significant digits are equal."""
        return bool(_RELATIONS[self.relation](float(f"{value:.11e}"), float(f"{self.limit:.11e}")))


class Requirement(NamedTuple):
    name: str  # as it was typed
    bounds: tuple[Bound, ...]
    absolute: bool = False

    def __str__(self) -> str:
        return f"{'abs ' if self.absolute else ''}{' and '.join(map(str, self.bounds))}"

    @property
    def metric(self) -> Statistic | None:
        return None if self.name in COMPARATIVE else statistic(self.name)

    @property
    def subject(self) -> str:
        """The name under which a result holds its value."""
        return self.metric.name if self.metric else self.name

    @property
    def is_sign_test(self) -> bool:
        return all(bound.relation[0] == _FINDS_NO_BIAS.get(self.name) for bound in self.bounds)

    def met_by(self, value: float | None, sign_p_serial: float | None = None) -> bool:
        """An undefined value fails. The sign test fails only if its form for a regular series does too."""
        if value is None:
            return False
        if all(bound.holds(abs(value) if self.absolute else value) for bound in self.bounds):
            return True
        return self.met_by(self.serial_value(sign_p_serial))

    def serial_value(self, sign_p_serial: float | None) -> float | None:
        """The sign test's p or z, allowing for serial correlation."""
        if sign_p_serial is None or not self.is_sign_test:
            return None
        return sign_p_serial if self.name == "sign_p" else abs(NormalDist().inv_cdf(max(sign_p_serial, 1e-300) / 2))


def requirement(text: str) -> Requirement:
    found = _RULE.fullmatch(text.replace("≤", "<=").replace("≥", ">=").replace("−", "-"))
    if not found or not (found["limit"] or found["first_limit"]):
        raise GofError(
            f'--require {text!r} cannot be read. Write it like "rmse<=5", "abs(pbias_pct)<=15" or'
            ' "-25<=pbias_pct<=25", in quotes.'
        )
    bounds = []
    if found["first_limit"]:
        bounds.append(Bound(found["first_relation"].translate(_MIRRORED), float(found["first_limit"])))
    if found["limit"]:
        bounds.append(Bound("==" if found["relation"] == "=" else found["relation"], float(found["limit"])))
    if (name := (found["absolute"] or found["name"]).lower()) not in COMPARATIVE:
        statistic(name)  # a mistyped name is refused before any work
    return Requirement(name, tuple(bounds), absolute=bool(found["absolute"]))


def require_one_meaning(rule: Requirement, statistics: Statistics) -> None:
    """Refuse a rule that can be meant in two ways, where the two give different verdicts."""
    readings = {meaning: requirement(text) for meaning, text in _readings(rule).items()}
    values = {meaning: statistics[reading.subject] for meaning, reading in readings.items()}
    passes = {meaning: reading.met_by(values[meaning]) for meaning, reading in readings.items()}
    if len(set(passes.values())) > 1:
        ways = [
            f'"{text}" for {meaning} ({rounded(values[meaning])}, which {"passes" if passes[meaning] else "fails"})'
            for meaning, text in _readings(rule).items()
        ]
        raise GofError(f'--require "{_spelled(rule)}" can be meant in two ways. Write {" or ".join(ways)}.')


def _readings(rule: Requirement) -> dict[str, str]:
    """What a rule may mean, each with a spelling that means only that."""
    if rule.name == "r2":
        return {
            "the squared correlation": _spelled(rule._replace(name="pearson_r2")),
            "scikit-learn's R², which is nse": _spelled(rule._replace(name="r2_score")),
        }
    (relation, limit), *others = rule.bounds
    holds_zero = (relation[0] == "<" and limit > 0) or (relation[0] == ">" and limit < 0)
    is_signed = rule.metric and rule.metric.best == "nearest" and not rule.metric.target
    if not is_signed or rule.absolute or others or not holds_zero:
        return {}
    at_most = relation.replace(">", "<")
    one_side = f"-inf<{rule.name}{relation}{limit:.12g}" if limit > 0 else f"{limit:.12g}{at_most}{rule.name}<inf"
    return {"a limit on both sides of zero": f"abs({rule.name}){at_most}{abs(limit):.12g}", "one side alone": one_side}


def _spelled(rule: Requirement) -> str:
    *first, last = rule.bounds
    before = "".join(f"{bound.limit:.12g}{bound.relation.translate(_MIRRORED)}" for bound in first)
    return f"{before}{f'abs({rule.name})' if rule.absolute else rule.name}{last.relation}{last.limit:.12g}"


def no_worse_than(metric: Statistic, rival: float, max_worse: str | float) -> Requirement:
    """`max_worse` is an amount, or a share such as 2%: of the rival's score, or of its distance from the best."""
    found = re.fullmatch(rf"\s*(?P<number>{_NUMBER})\s*(?P<percent>%?)\s*", str(max_worse))
    if not found:
        raise GofError(f"--max-worse {max_worse!r} cannot be read. Give a share such as 2%, or an amount.")
    number, shortfall = float(found["number"]), metric.shortfall(rival)
    allowed = shortfall + (abs(shortfall) * number / 100 if found["percent"] else number)
    if metric.best == "nearest":
        return Requirement(metric.name, (Bound(">=", metric.target - allowed), Bound("<=", metric.target + allowed)))
    return Requirement(metric.name, (Bound("<=", allowed) if metric.best == "lowest" else Bound(">=", -allowed),))


ACCEPTABLE = {
    name: requirement(name + entry.acceptable)
    for name, entry in STORED.items()
    if entry.acceptable.startswith(("<", ">"))
}


def fails_sign_test(sign_p: float | None, sign_z: float | None) -> bool:
    return sign_p is not None and not (ACCEPTABLE["sign_p"].met_by(sign_p) and ACCEPTABLE["sign_z"].met_by(sign_z))
