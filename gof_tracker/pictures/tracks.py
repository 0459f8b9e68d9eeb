"""What a series draws: the samples, and one prediction for each time with its intervals."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import BEGINNING, END, NO_TIME
from gof_tracker.evaluation.arrays import Columns, Floats, Ints, Samples, comparable, run_starts
from gof_tracker.evaluation.leads import LeadSamples, leads_of
from gof_tracker.evaluation.quantile_table import NO_QUANTILES, QuantileTable
from gof_tracker.evaluation.scoring.scorer import transformed
from gof_tracker.evaluation.span import Span
from gof_tracker.pictures.subject import Subject
from gof_tracker.standings.leads import each_once
from gof_tracker.storage.predictions import joined_predictions

_ENOUGH = 0.6  # of the paired samples, for one lead to make the series


@dataclass(frozen=True)
class Track(Columns):
    """Values at sites and times."""

    site: Ints
    time: Ints
    value: Floats
    table: QuantileTable = NO_QUANTILES

    def at(self, sites: Ints) -> "Track":
        """In the order of site and time."""
        some = self[np.isin(self.site, sites) & (self.time != NO_TIME)]
        site_steps, time_steps = np.diff(some.site), np.diff(some.time)
        is_ordered = ((site_steps > 0) | ((site_steps == 0) & (time_steps >= 0))).all()
        return some if is_ordered else some[np.lexsort((some.time, some.site))]


class ShownLead(NamedTuple):
    """Which of a sample's predictions is drawn. A repeat counts as a lead."""

    lead: float | None  # else the shortest that each has
    notes: list[str]

    def rows(self, sample: Ints, leads: Floats) -> Ints:
        if self.lead is not None:
            return np.flatnonzero(leads == self.lead)
        order = np.lexsort((leads, sample))
        return order[run_starts(sample[order])]


def shown_lead(subject: Subject) -> ShownLead | None:
    """The shortest that most samples have. A backtest whose windows do not overlap has no such lead."""
    if not isinstance(subject.samples, LeadSamples):
        return None
    leads, sizes = np.unique(_leads(subject.samples), return_counts=True)
    are_repeats = subject.question.state.revision.axis == "repeat"
    enough = leads[sizes >= _ENOUGH * len(np.unique(subject.samples.number))]
    if not len(enough):
        which = "first repeat" if are_repeats else "forecast with the shortest lead"
        return ShownLead(None, [f"For each time, the {which}."])
    other = "; --lead draws any other" if len(leads) > 1 and not are_repeats else ""
    return ShownLead(float(enough[0]), [f"{'Repeat' if are_repeats else 'Lead'} {enough[0]:g}{other}."])


def _leads(samples: LeadSamples) -> Floats:
    return np.where(np.isnan(samples.lead), samples.axis, samples.lead)


def _pairs_shown(subject: Subject, lead: ShownLead | None) -> Ints | slice:
    samples = subject.samples
    return lead.rows(samples.number, _leads(samples)) if lead and isinstance(samples, LeadSamples) else slice(None)


def samples_shown(subject: Subject, lead: ShownLead | None) -> Samples:
    if subject.shows_own_values:
        return each_once(subject.question.scope.samples)
    plain = np.zeros(len(subject.samples), np.int64)
    return replace(subject.samples, observed=subject.observed, censored=plain)[_pairs_shown(subject, lead)]


def predicted(subject: Subject, sites: Ints, lead: ShownLead | None) -> Track:
    """All that the version predicts, between the samples too; or else its pairs."""
    question, state = subject.question, subject.question.state
    if not state.revision.keyed_by_time or not subject.shows_own_values or (lead and not state.settings.exact):
        transform = question.selection.scoring.transform
        table = subject.quantiles.mapped(lambda values: transformed(values, transform))
        pairs = Track(subject.samples.site, subject.samples.time, subject.predicted, table)
        return pairs[_pairs_shown(subject, lead)].at(sites)
    first, last = _ends(subject, int(sites.max()))
    span = Span(int(first[sites].min()), int(last[sites].max()))
    held = joined_predictions(question.session, state, subject.version.members, span)
    if lead and held.axis is not None:
        leads = leads_of(state.revision.lead_rule, held.axis, held.time_or_id)
        leads = np.where(np.isnan(leads), held.axis, leads)
        selected = np.isin(leads, question.selection.leads) if question.selection.leads else slice(None)
        held = held[selected]
        held = held[lead.rows(comparable(held)[0], leads[selected])]
    track = Track(held.key_site, held.time_or_id, held.value, held.table).at(sites)
    return track[(track.time >= first[track.site]) & (track.time <= last[track.site])]


def _ends(subject: Subject, last_site: int) -> tuple[Ints, Ints]:
    """By the site's code: those of the selection, or else just beyond its samples. Forecasts reach further."""
    question, state = subject.question, subject.question.state
    every, chosen = question.scope.samples, question.selection.span(state.revision)
    if window := question.scope.window:
        chosen = chosen._replace(first=max(chosen.first, window.first))
    n_codes = max(int(every.site.max()), last_site) + 1
    first, last = np.full(n_codes, END), np.full(n_codes, BEGINNING)
    np.minimum.at(first, every.site, every.time)
    np.maximum.at(last, every.site, every.time)
    length = np.where(last > first, last - first, 0)
    margin = np.maximum(length // 50, state.settings.tolerance or 0)
    ahead = length // 4 if state.revision.axis else 0
    return (
        first - margin if chosen.first == BEGINNING else np.full(n_codes, chosen.first),
        last + margin + ahead if chosen.last == END else np.full(n_codes, chosen.last),
    )
