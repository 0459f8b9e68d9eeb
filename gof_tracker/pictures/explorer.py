"""The report's choice of version and site: the charts without rows, and the rows for every choice."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.evaluation.arrays import Ints
from gof_tracker.pictures import fit, series
from gof_tracker.pictures.embedding import fluid, packed
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.subject import ALL_SITES, Drawn, Subject, site_names
from gof_tracker.pictures.thinning import MOST_POINTS, crowded
from gof_tracker.pictures.tracks import ShownLead, predicted, samples_shown, shown_lead

_WORST = 10  # pairs in the table
_MOST_BYTES = 2_700_000
_FINENESS = (50_000, 20_000, 10_000, 5_000, 3_000, 2_000, 1_200, 800, 500)  # the most values in one line
_VALUES = ("observed", "predicted", "value", *chain(*series.BANDS))


@dataclass
class Explorer:
    subjects: list[Subject]  # the winner first

    def page(self) -> dict[str, Any]:
        """With fewer rows, if they take more room than usual."""
        room = _MOST_BYTES // self._usual_row_bytes()
        while True:
            sites, fineness = self._what_fits(room)
            tables = packed(self._tables(sites, fineness, _most_points(room // (4 * len(self.subjects)))))
            if len(tables) <= _MOST_BYTES or room < _FINENESS[-1]:
                break
            room = int(room * 0.85 * _MOST_BYTES / len(tables))
        return {
            "tables": tables,
            "figures": self._figures(),
            "versions": [subject.version.label for subject in self.subjects],
            "n_offered": len(sites),
            "n_sites": len(self._sites),
            "has_times": self._winner.has_times,
            "noun": self._winner.noun,
        }

    @property
    def _winner(self) -> Subject:
        return self.subjects[0]

    @property
    def _has_bands(self) -> bool:
        return any(subject.quantiles.levels for subject in self.subjects)

    @cached_property
    def _planes(self) -> dict[str, fit.Plane]:
        return fit.planes(self._winner)

    @cached_property
    def _lead(self) -> ShownLead | None:
        return shown_lead(self._winner)

    @cached_property
    def _sites(self) -> Ints:
        """First those with the winner's largest errors."""
        largest = pd.Series(np.abs(self._winner.error)).groupby(self._winner.samples.site).max()
        return largest.sort_values(ascending=False, kind="stable").index.to_numpy()

    def _usual_row_bytes(self) -> int:
        if not self._winner.has_times:
            return 8
        return 20 if self._has_bands else 14

    def _what_fits(self, room: int) -> tuple[Ints, int]:
        """All sites as finely as there is room for, or else as many as can be drawn coarsely."""
        winner, sites, n_versions = self._winner, self._sites, len(self.subjects)

        def at_each_site(codes: Ints) -> Ints:
            return np.bincount(codes, minlength=sites.max() + 1)[sites]

        pairs = at_each_site(winner.samples.site)
        predictions = samples = np.zeros_like(pairs)
        if winner.has_times:
            predictions = at_each_site(predicted(winner, sites, self._lead).site)
            samples = at_each_site(samples_shown(winner, self._lead).site)
        if len(sites) > 1:  # the choice of all sites comes first
            room -= n_versions * min(len(winner.observed), 2 * MOST_POINTS, room // (4 * n_versions))
        copies_of_samples = 1 if winner.shows_own_values else n_versions
        for fineness in _FINENESS:
            of_a_version = np.minimum(pairs, 2 * _most_points(fineness)) + np.minimum(predictions, fineness)
            rows = np.cumsum(n_versions * of_a_version + copies_of_samples * np.minimum(samples, fineness))
            if rows[-1] <= room:
                break
        return sites[: max(1, np.count_nonzero(rows <= room))], fineness

    def _tables(self, sites: Ints, fineness: int, most_of_all: int) -> dict[str, Any]:
        versions: list[dict[str, Any]] = []
        used = set(sites.tolist())
        for subject in self.subjects:
            rows = subject.rows_at(sites)
            tables = {"points": self._points(subject, rows, subject.samples.site[rows], _most_points(fineness))}
            if len(self._sites) > 1:
                rows = np.arange(len(subject.observed))
                tables["pooled"] = self._points(subject, rows, np.full(len(rows), ALL_SITES), most_of_all)
                used.update(tables["pooled"]["columns"]["site"])
            if self._winner.has_times:
                tables["predictions"] = self._table(series.predictions(subject, sites, self._lead, fineness))
                if subject is self._winner or not subject.shows_own_values:
                    tables["samples"] = self._table(series.samples(subject, sites, self._lead, fineness))
            if versions:
                _leave_out_shared_columns(tables, versions[0])
            versions.append({"label": subject.label, **tables})
        names = site_names(self._winner.question)
        return {
            "versions": versions,
            "sites": {site: names[site] for site in used},
            "offered": sorted(sites.tolist(), key=lambda site: _in_order(names[site])),
            "wholeDays": self._winner.question.state.revision.whole_days,
            "firstSite": int(sites[0]),
            "worst": _WORST,
        }

    def _points(self, subject: Subject, rows: Ints, sites: Ints, most: int) -> dict[str, Any]:
        """The pairs that some chart draws, with a column for each chart, and the worst ones."""
        thinned = {name: fit.thinned(subject, plane, rows, sites, most) for name, plane in self._planes.items()}
        kept = np.ones(len(rows), bool)
        for part in crowded(sites, most):
            kept[part] = np.any([counts[part] for counts, _ in thinned.values()], axis=0)
            kept[part.start + np.argpartition(-np.abs(subject.error[rows[part]]), _WORST)[:_WORST]] = True
        points = subject.points(rows[kept]).drop(columns="error")
        points = points.assign(**{name: counts[kept] for name, (counts, _) in thinned.items()})
        return self._table(Drawn(points, {})) | {
            "notes": {name: notes for name, (_, notes) in thinned.items()},
            "sizes": _sizes(sites),
        }

    def _table(self, drawn: Drawn) -> dict[str, Any]:
        columns = {name: self._listed(column) for name, column in drawn.rows.items()}
        return {"columns": columns, "notes": drawn.notes, "sizes": _sizes(drawn.rows["site"].to_numpy())}

    def _listed(self, column: "pd.Series[Any]") -> list[Any]:
        values = column.tolist()
        if column.name in _VALUES:
            return [float(f"{value:.{self._digits}g}") if math.isfinite(value) else None for value in values]
        if column.dtype.kind == "f":
            return [None if math.isnan(value) else int(value) if value.is_integer() else value for value in values]
        return values

    @cached_property
    def _digits(self) -> int:
        """Enough that a usual error, which the page works out, has five, and that no whole number is rounded."""
        winner = self._winner
        some = np.flatnonzero(winner.error)[:: len(winner.error) // 10_000 + 1]
        with np.errstate(over="ignore"):
            ratio = np.median(np.abs(winner.observed[some] / winner.error[some])) if len(some) else 1
        whole = np.log10(np.clip(np.abs(winner.observed).max(), 1, 1e12))
        return max(7 + int(np.log10(np.clip(ratio / 3, 1, 1e8))), int(whole) + 3)

    def _figures(self) -> dict[str, dict[str, Any]]:
        """The page fills in the rows, and gives the axes the range of the fields named here."""
        winner, nothing = self._winner, np.empty(0, np.int64)
        points = winner.with_site_names(winner.points(nothing)).assign(pairs=nothing)
        figures = {}
        if winner.has_times:
            rows = series.no_rows(with_bands=self._has_bands)
            figures["series"] = _to_fill(series.figure(winner, self._lead, rows), ["time"], ["value", *series.BANDS[0]])
        for name, plane in self._planes.items():
            x, y = [plane.x], [plane.y]
            if name == "scatter":  # both axes have one range
                x = y = [plane.x, plane.y]
            figures[name] = _to_fill(plane.figure(winner, points), x, y)
        return figures


def _leave_out_shared_columns(tables: dict[str, Any], winners_tables: dict[str, Any]) -> None:
    """The page fills an empty column with the winner's."""
    for name, table in tables.items():
        winners = winners_tables[name]["columns"]
        table["columns"] = {key: None if own == winners.get(key) else own for key, own in table["columns"].items()}


def _to_fill(figure: Figure, x: list[str], y: list[str]) -> dict[str, Any]:
    if x == ["time"]:
        brush = alt.selection_interval("brush", encodings=["x"], translate=False, zoom=False)
        figure.chart.layer[0] = figure.chart.layer[0].add_params(brush)
    return fluid(figure) | {"x": x, "y": y}


def _most_points(fineness: int) -> int:
    return min(MOST_POINTS, max(fineness, _FINENESS[-1]) // 2)


def _sizes(sites: Ints) -> dict[int, int]:
    codes, sizes = np.unique(sites, return_counts=True)
    return dict(zip(codes.tolist(), sizes.tolist(), strict=True))


def _in_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold())
