"""For a field with many gaps: each entrant's score relative to every other's, on the pairs that the two share."""

from collections.abc import Sequence

import numpy as np

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.ranking.basis import Rule
from gof_tracker.evaluation.ranking.entrant import Entrant


@np.errstate(all="ignore")
def mean_ratio(own: Floats, theirs: Floats) -> Floats:
    """The geometric mean over the rivals, which lie along the last axis. A rival without a score has NaN."""
    ratios = np.where(own == theirs, 1, own / theirs)
    # Against a perfect score every ratio is infinite, and would tell the others apart no longer.
    counted = np.isfinite(ratios)
    means: Floats = np.exp(np.log(np.where(counted, ratios, 1)).sum(axis=-1) / counted.sum(axis=-1))
    return means


def relative_scores(rule: Rule, entrants: Sequence[Entrant]) -> dict[int, float]:
    """By id, the geometric mean of the ratios. Only for those that a chain of shared pairs links to the largest."""
    from scipy.sparse.csgraph import connected_components

    scored = rule.own_keys(entrants)
    if not (field := sorted((each for each in entrants if each.id in scored), key=lambda each: (-each.n, each.id))):
        return {}
    limits.at_most(len(field), limits.PAIRWISE_VERSIONS, "The number of versions for --pairwise", "Use --per model.")
    own = _scores_against(rule, field)
    _, component = connected_components(~np.isnan(own + own.T), directed=False)
    relative = mean_ratio(own, own.T)
    return {
        each.id: rule.metric.sort_key(relative[at]) for at, each in enumerate(field) if component[at] == component[0]
    }


def _scores_against(rule: Rule, field: list[Entrant]) -> Floats:
    """Each entrant's score, in a row, on the pairs that it shares with each other. NaN without one."""
    own_keys, columns = rule.own_keys(field), {}
    for digest, rival in {each.digest: each for each in field}.items():
        columns[digest] = [
            own_keys[each.id] if each.digest == digest else rule.key_against(each, rival) for each in field
        ]
    scores = np.array([columns[each.digest] for each in field], np.float64).T
    if (scores < 0).any():
        raise GofError(f"--pairwise takes ratios of scores, and {rule.metric.name} is negative. Use another metric.")
    return scores
