"""Charts of forecasts: the score against the lead, and how well the intervals hold."""

from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.quantile_table import QuantileTable
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.scoring.grouping import NO_GROUP
from gof_tracker.evaluation.scoring.scorer import transformed
from gof_tracker.evaluation.statistics.quantile_scores import all_of
from gof_tracker.evaluation.statistics.statistic import Levels, Statistic
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.leaders import Leaders, legend_names, long_table
from gof_tracker.pictures.measure import notes_on_scoring

_MOST_LEADS = 400


def intervals(levels: Levels) -> list[Statistic]:
    """`within_80` and its kin, for the central intervals that these levels hold."""
    return [each for each in all_of(levels) if each.name.startswith("within_")]


def by_lead(leaders: Leaders) -> Figure:
    scores, revision = leaders.by(("lead",)), leaders.question.state.revision
    versions = scores.leading(len(style.COLOURS))
    known = np.flatnonzero([name != NO_GROUP for name in scores.names])
    shown = known[:: len(known) // (_MOST_LEADS + 1) + 1]
    leads = [float(scores.names[at]) for at in shown]
    frame = long_table({each: scores.values[each][shown] for each in versions}, lead=leads, pairs=scores.sizes[shown])
    unit = "months" if revision.lead_rule.counted_in == "months" else "days"
    title = "Lead" if revision.axis == "lead" else f"Lead ({unit})"
    axis = style.whole_numbers if all(lead.is_integer() for lead in leads) else style.numbers
    x, names = axis("lead", title, leads), legend_names(versions)
    chart = style.lines(frame, x, style.scores(leaders.measure.axis_title, frame["value"]), names)
    notes = [leaders.about(versions), *notes_on_scoring(scores.question)]
    if len(shown) < len(known):
        notes.append(f"{len(shown)} of the {len(known):,} leads are drawn.")
    return Figure(chart, f"{leaders.measure.title} by lead", notes, wide=True, legend=names)


def calibration(leaders: Leaders) -> Figure | None:
    """None where no ranked version has an interval."""
    question = leaders.question
    frames: dict[Version, pd.DataFrame] = {}
    for version in leaders.versions:
        if len(frames) < len(style.COLOURS) and (held := intervals(question.scope.pairs(version.members).levels)):
            shares = np.array([_share_within(leaders, version, interval) for interval in held])
            frames[version] = long_table({version: shares}, nominal=[interval.target for interval in held])
    if not frames:
        return None
    versions, frame = list(frames), pd.concat(frames.values(), ignore_index=True)
    x = style.shares("nominal", "Level of the central interval")
    y = style.shares("value", "Observed values within it")
    names = legend_names(versions)
    chart = alt.layer(style.reference_line([0, 1], [0, 1]), style.lines(frame, x, y, names))
    of_shares = replace(question, rank_by=replace(question.rank_by, baseline=None, pairwise=False))
    notes = [leaders.about(versions), "Below the dashed line the intervals are too narrow, and above it too wide."]
    return Figure(chart, "Calibration of the intervals", notes + notes_on_scoring(of_shares), legend=names)


def _share_within(leaders: Leaders, version: Version, interval: Statistic) -> float:
    """On the pairs of the basis that have the interval."""
    scope, levels = leaders.question.scope, interval.levels or ()
    pairs = scope.pairs(version.members)
    ends = pairs.table.at(levels, len(pairs))
    usable = leaders.basis[pairs.row] & ~np.isnan(transformed(ends, scope.scoring.transform)).any(axis=1)
    scores = scope.scores(Pairs(pairs.row, pairs.predicted, QuantileTable(levels, ends))[usable])
    return float(scores.evaluate(interval).values[0])
