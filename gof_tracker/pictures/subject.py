"""The version that is drawn: its pairs, and the samples and predictions around them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import printable
from gof_tracker.evaluation.arrays import Floats, Ints, Samples
from gof_tracker.evaluation.calendar import clock_readings
from gof_tracker.evaluation.entrant import Version
from gof_tracker.evaluation.scores import GroupedPairs
from gof_tracker.evaluation.scoring import Scoring
from gof_tracker.query.pairs import SampleNames
from gof_tracker.query.question import Question
from gof_tracker.storage.predictions import joined_predictions


@dataclass
class Subject:
    question: Question
    version: Version
    log: bool

    @cached_property
    def samples(self) -> Samples:
        """Those that are paired. A mean goes under its first sample."""
        return self.question.scope.samples[self._scored.rows]

    @property
    def observed(self) -> Floats:
        return self._scored.observed

    @property
    def predicted(self) -> Floats:
        return self._scored.predicted

    @property
    def shows_own_values(self) -> bool:
        """Else they are averaged or transformed."""
        scoring = self.question.selection.scoring
        return not scoring.average and not scoring.transform

    @property
    def noun(self) -> str:
        return "mean" if self.question.selection.scoring.average else "pair"

    @cached_property
    def error(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip(self.predicted - self.observed, -1e300, 1e300)

    @cached_property
    def _names(self) -> SampleNames:
        return SampleNames(self.question)

    @cached_property
    def _scored(self) -> GroupedPairs:
        return self.question.scope.scorer.pooled(self.question.scope.pairs(self.version.members))

    @property
    def has_times(self) -> bool:
        return bool((self.samples.time != NO_TIME).any())

    @property
    def label(self) -> str:
        scoring = self.question.selection.scoring
        words = Scoring(transform=scoring.transform, average=scoring.average).in_words()
        return printable(", ".join([self.version.label, *words]))

    def titled(self, quantity: str) -> str:
        unit = self.question.unit
        return f"{quantity} ({printable(unit)})" if unit else quantity

    @property
    def time_title(self) -> str:
        state = self.question.state
        return "Time" if state.revision.times == "clock" else f"Time ({state.settings.tz or 'UTC'})"

    def on_axis(self, times: Ints) -> Floats:
        """Milliseconds on the dataset's clock. Drawn as UTC, they ignore the reader's own zone."""
        return clock_readings(times, self.question.state.settings.tz) / 1000

    def names(self, samples: Samples) -> list[str]:
        """What a tooltip calls each sample."""
        about = {name: column.to_pylist() for name, column in self._names.of(samples).items()}
        if self.question.state.revision.keyed_by_time:
            del about["sample_id"]
        about["time"] = [time and f"{time:%Y-%m-%d %H:%M}" for time in about["time"]]
        return [printable(", ".join(filter(None, parts)))[:80] for parts in zip(*about.values(), strict=True)]

    def points(self, rows: Ints, counts: Ints) -> pd.DataFrame:
        """Some of the pairs, each standing for `counts` of them."""
        values = {"observed": self.observed, "predicted": self.predicted, "error": self.error}
        return pd.DataFrame(
            {name: column[rows] for name, column in values.items()}
            | {"sample": self.names(self.samples[rows]), "pairs": counts}
        )

    def predictions(self, site: int, samples: Samples) -> tuple[Ints, Floats]:
        """A site's predictions in time order, over the span of its samples."""
        question = self.question
        if not question.state.revision.keyed_by_time or not self.shows_own_values:
            rows = np.flatnonzero((self.samples.site == site) & (self.samples.time != NO_TIME))
            rows = rows[np.argsort(self.samples.time[rows], kind="stable")]
            return self.samples.time[rows], self.predicted[rows]
        span = samples.span()
        around = span.widened(max((span.last - span.first) // 50, question.state.settings.tolerance or 0))
        held = joined_predictions(question.session, question.state, self.version.members, around)
        return held.time_or_id[held.key_site == site], held.value[held.key_site == site]
