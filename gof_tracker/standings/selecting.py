"""The rows that a selection takes of a dataset's samples."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Samples
from gof_tracker.evaluation.leads import AXIS_GROUPINGS, NO_AXIS
from gof_tracker.evaluation.pairing.pair import reach, scored_values
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.standings.labels import StoredLabels
from gof_tracker.standings.leads import LeadLayout, each_once
from gof_tracker.standings.selection import Selection
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.state import State


class Selected(NamedTuple):
    rows: Samples  # with an axis, a sample at each of its leads
    layout: LeadLayout | None
    unpaired: Samples | None  # where groups are of leads or repeats, the samples that belong to none
    window: Span | None  # that --last has come to
    nearby: Collection[int] | None  # of a period, the only versions that can have pairs in it


def select(loader: Loader, state: State, selection: Selection, labels: StoredLabels) -> Selected:
    revision, span, window = state.revision, selection.span(state.revision), None
    samples = loader.samples(state, span.within(selection.keys) if revision.keyed_by_time else selection.keys)
    if span != EVERYTHING:
        samples = samples[span.holds(samples.time)]
    if selection.sites:
        samples = samples[np.isin(samples.site, selection.sites)]
    for wanted in selection.where:
        values, of_sample = labels(f"={wanted.column}", samples)
        samples = samples[np.isin(values, wanted.values, invert=wanted.leaves_out)[of_sample]]
    if selection.last is not None:
        newest = int(samples.time[~np.isnan(scored_values(samples, state.settings))].max(initial=NO_TIME))
        window = None if newest == NO_TIME else Span(newest - selection.last + 1, newest)
        samples = samples[samples.time >= window.first] if window else samples[:0]
    nearby = None
    if window or span.within(selection.keys) != EVERYTHING:
        nearby = loader.versions_within(state, samples.span().widened(reach(state.settings)))
    if not revision.axis:
        return Selected(samples, None, None, window, nearby)

    layout = LeadLayout(loader, state, samples, nearby)
    rows = layout.rows
    # A backtest's sample may have only one lead, and is then not missing at the others. One that has none is.
    if selection.leads:
        rows = rows[np.isin(rows.lead, selection.leads) | (rows.axis == NO_AXIS)]
    if set(selection.by).isdisjoint(AXIS_GROUPINGS):
        return Selected(rows, layout, None, window, nearby)
    return Selected(rows[rows.axis != NO_AXIS], layout, each_once(rows[rows.axis == NO_AXIS]), window, nearby)
