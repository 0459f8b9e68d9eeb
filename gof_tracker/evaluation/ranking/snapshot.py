"""A version's sums, as its pairs change."""

from gof_tracker.evaluation.arrays import NumberedPairs, find, run_starts
from gof_tracker.evaluation.ranking.digests import digest_of, pair_numbers
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.moments import merged, moments_of
from gof_tracker.evaluation.statistics.pinball import pinball_sums


def with_pairs(entrant: Entrant, added: NumberedPairs, nearby: NumberedPairs | None = None) -> Entrant:
    """Sums merge, so the pairs that it had need not be read: only those `nearby`, which may be of the same samples."""
    moments = merged(entrant.moments, moments_of(added.observed, added.predicted))
    covered = added.number if added.axis is None else added.number[run_starts(added.number)]
    if nearby is not None and added.axis is not None:
        covered = covered[~find(covered, nearby.number)[0]]
    return Entrant(
        entrant.version,
        moments,
        digest_of(pair_numbers(added.number, added.axis), entrant.digest),
        n_covered=entrant.n_covered + len(covered),
        pinball=pinball_sums(added.observed, added.table, entrant.pinball or ()),
    )
