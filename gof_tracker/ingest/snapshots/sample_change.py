"""What a revision changes in the samples and the settings."""

from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.evaluation.arrays import Samples, find
from gof_tracker.evaluation.pairing.pair import reach, scored_values
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.storage.state import SEVERAL_SITES, Revision, State


@dataclass(frozen=True)
class SampleChange:
    before: State
    after: State
    written: Samples  # added, corrected or, with NaN, withdrawn
    replaced: Samples  # those of them that were there, as they were

    @property
    def keeps_rules(self) -> bool:
        """Whether the other samples keep their pairs."""
        return self.before.settings == self.after.settings

    @property
    def touched(self) -> Span:
        """Where predictions may gain, lose or change a pair."""
        return self.written.span().widened(reach(self.after.settings)) if self.keeps_rules else EVERYTHING

    @property
    def rewrites_predictions(self) -> bool:
        return self.after.revision.first_event > self.before.event

    @property
    def moves_samples(self) -> bool:
        """Whether one is now at another site. That changes no pair, and so no snapshot."""
        _, at = find(self.replaced.number, self.written.number)
        return not np.array_equal(self.replaced.site, self.written.site[at])


def with_counts(revision: Revision, samples: Samples, added_only: bool) -> Revision:
    """The revision's summary of these samples, or of these and its own."""
    base = revision if added_only else Revision()
    sites = {base.sole_site} if base.n_samples else set()
    sites |= {int(samples.site.min()), int(samples.site.max())} if len(samples) else set()
    return replace(
        revision,
        n_samples=base.n_samples + len(samples),
        n_censored=base.n_censored + int(np.count_nonzero(samples.censored)),
        n_scorable=base.n_scorable + int(np.count_nonzero(~np.isnan(scored_values(samples, revision.settings)))),
        sole_site=SEVERAL_SITES if len(sites) > 1 else next(iter(sites), 0),
    )
