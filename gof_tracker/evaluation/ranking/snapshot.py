"""A version's sums, as its pairs change."""

import numpy as np

from gof_tracker.evaluation.arrays import Floats, NumberedPairs, find, run_starts
from gof_tracker.evaluation.ranking.digests import digest_of, pair_numbers
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.moments import merged, moments_of, without
from gof_tracker.evaluation.statistics.pinball import pinball_sums

LEAST_TO_CORRECT = 10_000  # pairs; a smaller version is as quick to read whole
_ERRORS_KEPT = 16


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
        largest_errors=_largest_with(entrant.largest_errors, added) if entrant.n else _largest_of(added),
    )


def corrected(entrant: Entrant, old: NumberedPairs, new: NumberedPairs) -> Entrant | None:
    """Some of its pairs have other observed values. None where only all its pairs can give its sums."""
    largest = list(entrant.largest_errors)
    for error in _errors_from(old, min(largest, default=np.inf)).tolist():
        if error in largest:
            largest.remove(error)
    if entrant.pinball or not largest:
        return None
    if (rest := without(entrant.moments, moments_of(old.observed, old.predicted), largest[0])) is None:
        return None
    moments = merged(rest, moments_of(new.observed, new.predicted))
    return entrant._replace(moments=moments, statistics=None, largest_errors=_largest_with(tuple(largest), new))


def _largest_of(pairs: NumberedPairs) -> tuple[float, ...]:
    if len(pairs) < LEAST_TO_CORRECT:
        return ()
    first = _descending(_errors_from(pairs[:LEAST_TO_CORRECT], 0))
    return _largest_with(first, pairs[LEAST_TO_CORRECT:])


def _largest_with(known: tuple[float, ...], added: NumberedPairs) -> tuple[float, ...]:
    """Below the least of the known ones, there may be others that it does not know."""
    return _descending(np.append(known, _errors_from(added, known[-1]))) if known else ()


@np.errstate(over="ignore")
def _errors_from(pairs: NumberedPairs, least: float) -> Floats:
    sizes = pairs.predicted - pairs.observed
    return np.extract(np.abs(sizes, out=sizes) >= least, sizes)


def _descending(sizes: Floats) -> tuple[float, ...]:
    return tuple(np.sort(sizes)[::-1][:_ERRORS_KEPT].tolist())
