"""A chart with its words. The report sets them as HTML, and a file has them in the picture."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gof_tracker.pictures.style import Chart

_WIDE, _NARROW = 720, 380


@dataclass(frozen=True)
class Figure:
    chart: Chart
    title: str
    notes: Sequence[str]
    wide: bool = False
    height: int | None = None
    legend: Sequence[str] = ()  # the names that `style.by_name` was given

    def about(self, subject: str, notes: Sequence[str]) -> "Figure":
        return replace(self, notes=[subject, *self.notes, *notes])

    def sized(self) -> Chart:
        usual_height = 260 if self.wide else 340
        return self.chart.properties(width=_WIDE if self.wide else _NARROW, height=self.height or usual_height)

    def titled(self) -> Chart:
        letters = 110 if self.wide else 60
        notes = textwrap.wrap(" ".join(self.notes), letters)
        title = {"text": textwrap.wrap(self.title, letters * 3 // 4), "subtitle": notes, "subtitleFontSize": 11}
        return self.sized().properties(title=title)
