"""The pairs that a check is about, and whether they are enough."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gof_tracker.common.clock import END, NO_TIME
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Mask, Pairs, shared
from gof_tracker.evaluation.ranking.coverage import least_variation, reaches, variation_shares
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.span import Span
from gof_tracker.query.question import Question
from gof_tracker.results.records import Criterion
from gof_tracker.standings.group import Group

_ANY_TIME = Span(NO_TIME, END)  # also none


@dataclass(frozen=True)
class Gated:
    group: Group
    sides: tuple[Pairs, ...]  # the version's pairs; with a rival, those of both where both predict
    rival_pairs: Pairs | None

    @classmethod
    def of(cls, group: Group, version: Version, rival: Version | None) -> Self:
        pairs = group.pairs(version.members)
        if rival is None:
            return cls(group, (pairs,), None)
        return cls(group, shared(pairs, rival_pairs := group.pairs(rival.members)), rival_pairs)

    def scorable(self, span: Span) -> Mask:
        """Of each sample."""
        samples = self.group.each_sample
        return span.holds(samples.time) & ~np.isnan(samples.observed)

    def paired(self) -> Mask:
        """Of each sample."""
        return np.isin(self.group.each_sample.number, self.group.samples.number[self.sides[0].row])

    def coverage(self, question: Question, span: Span = _ANY_TIME) -> Criterion:
        """As in a ranking, enough samples will not do if they are only the calm ones, or only at the short leads."""
        expected, least = self.scorable(span), self.group.rule(question.rank_by).min_coverage
        n, n_expected = int(np.count_nonzero(paired := self.paired() & expected)), int(np.count_nonzero(expected))
        value, needed = n / n_expected if n_expected else None, f">= {least:g}"
        if value and (of_rival := self._share_of_rival(span)) < value:
            value, needed = of_rival, f"{needed} (of its rival's pairs)"
        passed = value is not None and reaches(value, least)
        if passed and n < n_expected:
            variation = float(variation_shares(self.group.each_sample.observed, expected)[paired].sum())
            if not reaches(variation, least_variation(least)):
                needed += f", with {least_variation(least):.0%} of the observed variation (it has {variation:.0%})"
                passed = False
        return Criterion("coverage", value, needed, passed, n=n)

    def _share_of_rival(self, span: Span) -> float:
        if self.rival_pairs is None:
            return 1.0
        both, rival = (
            span.holds(self.group.samples.time[each.row]).sum() for each in (self.sides[0], self.rival_pairs)
        )
        return float(both / rival)


def fitting_window(question: Question, version: Version, rival: Version | None) -> str:
    """Where coverage fails: what was paired, and the selection in which that would be enough."""
    scope, revision = question.scope, question.state.revision
    whole = Gated.of(scope, version, rival)
    times = scope.each_sample.time[whole.paired()]
    who = f"{version.label} and {rival.label} both pair" if rival else f"{version.label} pairs"
    note = f"{who} {len(times):,} of the {counted(scope.n_scorable, 'sample')} that can be scored."
    if revision.axis and rival and whole.rival_pairs is not None:
        note += f" Of the {counted(len(whole.rival_pairs), 'pair')} of {rival.label}, it has {len(whole.sides[0]):,}."
    if not len(times := times[times != NO_TIME]):
        return note
    span = Span(int(times.min()), int(times.max()))
    window = f"--since {revision.time_text(span.first)} --until {revision.time_text(span.last)}"
    groups = [gated for group in scope.groups if (gated := Gated.of(group, version, rival)).scorable(span).any()]
    if all(gated.coverage(question, span) for gated in groups):
        instead = " in place of --last" if question.selection.last else ""
        return f"{note} To judge that period alone, give {window}{instead}."
    return f"{note} Even within {window}, the coverage falls short."
