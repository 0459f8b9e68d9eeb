"""What a chart of scores draws: the metric, or what --baseline or --pairwise make of it."""

from typing import Any, NamedTuple

from gof_tracker.common.words import printable
from gof_tracker.output.wording import scoring_notes, spoken, unit_of
from gof_tracker.query.question import Question


class Measure(NamedTuple):
    name: str  # in a result
    title: str
    unit: str = ""

    @property
    def axis_title(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


def measure_of(question: Question) -> Measure:
    rank_by = question.rank_by
    metric, title = rank_by.metric.name, printable(spoken(rank_by.metric.name))
    if rank_by.pairwise:
        return Measure("relative", f"Relative {title}")
    if rank_by.baseline:
        return Measure("skill", "Skill")
    return Measure(metric, title, printable(unit_of(metric, question.unit)))


def shortfalls(question: Question, values: Any) -> Any:
    """Of the measure. Lower is better."""
    return -values if measure_of(question).name == "skill" else question.rank_by.metric.shortfall(values)


def notes_on_scoring(question: Question) -> list[str]:
    return list(map(printable, scoring_notes([question.scoring])))
