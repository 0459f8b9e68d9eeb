"""The version that is drawn: its pairs, and how they are named."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import printable
from gof_tracker.evaluation.arrays import Floats, Ints, Samples
from gof_tracker.evaluation.calendar import clock_readings
from gof_tracker.evaluation.quantile_table import NO_QUANTILES, QuantileTable
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.query.pairs import SampleNames
from gof_tracker.query.question import Question

ALL_SITES = -1


class Drawn(NamedTuple):
    """The rows of a chart, and what it must say about them at each site."""

    rows: pd.DataFrame
    notes: dict[int, list[str]]

    @staticmethod
    def together(parts: list["Drawn"]) -> "Drawn":
        notes: dict[int, list[str]] = defaultdict(list)
        for part in parts:
            for site, said in part.notes.items():
                notes[site] += said
        return Drawn(pd.concat([part.rows for part in parts]), notes)


def time_title(question: Question) -> str:
    state = question.state
    return "Time" if state.revision.times == "clock" else f"Time ({state.settings.tz or 'UTC'})"


def on_axis(question: Question, times: Ints) -> Floats:
    """Milliseconds on the dataset's clock. Drawn as UTC, they ignore the reader's own zone."""
    known = times != NO_TIME
    return np.where(known, clock_readings(np.where(known, times, 0), question.state.settings.tz) // 1000, np.nan)


def site_names(question: Question) -> list[str]:
    """By code."""
    return ["", *map(printable, question.scope.labels.sites)]


@dataclass
class Subject:
    question: Question
    version: Version
    log: bool

    @cached_property
    def samples(self) -> Samples:
        """Those that are paired. A mean goes under its first sample."""
        samples, rows = self.question.scope.samples, self._scored.rows
        return samples if len(rows) == len(samples) else samples[rows]

    @property
    def observed(self) -> Floats:
        return self._scored.observed

    @property
    def predicted(self) -> Floats:
        return self._scored.predicted

    @property
    def quantiles(self) -> QuantileTable:
        """Of the pairs, and not yet transformed. A mean has none."""
        scope = self.question.scope
        return NO_QUANTILES if scope.scoring.average else scope.pairs(self.version.members).table

    @cached_property
    def error(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip(self.predicted - self.observed, -1e300, 1e300)

    @cached_property
    def time(self) -> Floats:
        return np.where(self.samples.time == NO_TIME, np.nan, self.samples.time)

    @property
    def shows_own_values(self) -> bool:
        """Else they are averaged or transformed."""
        scoring = self.question.selection.scoring
        return not scoring.average and not scoring.transform

    @property
    def noun(self) -> str:
        return "mean" if self.question.selection.scoring.average else "pair"

    @cached_property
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

    def rows_at(self, sites: Ints) -> Ints:
        """Of the pairs, those of one site side by side."""
        rows = np.flatnonzero(np.isin(self.samples.site, sites))
        return rows[np.argsort(self.samples.site[rows], kind="stable")]

    def points(self, rows: Ints) -> pd.DataFrame:
        """Some of the pairs, with what tells them apart. The site is its code."""
        samples = self.samples[rows]
        columns: dict[str, Any] = {"site": samples.site}
        if not self.question.state.revision.keyed_by_time and not self.question.selection.scoring.average:
            ids = self._names.of(samples)["sample_id"].to_pylist()
            columns["sample"] = [printable(id[:80]) for id in ids]
        if self.has_times:
            columns["time"] = on_axis(self.question, samples.time)
        along = self._names.along_axis(samples)
        columns |= {name: along[name].to_numpy(zero_copy_only=False) for name in ("lead", "repeat") if name in along}
        values = {"observed": self.observed, "predicted": self.predicted, "error": self.error}
        return pd.DataFrame(columns | {name: column[rows] for name, column in values.items()})

    def with_site_names(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.question.state.revision.sole_site:
            return rows.drop(columns="site")
        return rows.assign(site=np.array(site_names(self.question), object)[rows["site"].to_numpy()])

    @cached_property
    def _names(self) -> SampleNames:
        return SampleNames(self.question)

    @cached_property
    def _scored(self) -> GroupedPairs:
        return self.question.scope.scorer.pooled(self.question.scope.pairs(self.version.members))
