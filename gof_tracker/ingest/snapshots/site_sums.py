"""Keep the sums at each site in step with the pairs, for the versions whose pairs would take long to read."""

from gof_tracker.evaluation.arrays import NumberedPairs, Samples
from gof_tracker.evaluation.pairing.pair import numbered_pairs
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.site_sums import SiteSums, merged_sums, site_sums
from gof_tracker.storage.labels import SITES
from gof_tracker.storage.predictions import predictions_at
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.site_sums import latest_snapshot_event, remove_site_sums, replace_site_sums, site_sums_at
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import SEVERAL_SITES, State
from gof_tracker.storage.training import trained_until

LEAST_PAIRS = 100_000
_LEAST_PER_SITE = 20  # with fewer, the sums are as large as the pairs


def sums_to_keep(state: State, entrant: Entrant, pairs: NumberedPairs, samples: Samples) -> SiteSums | None:
    """Of some or all of the entrant's pairs, where it is large enough."""
    return site_sums(pairs, samples) if _is_large(state, entrant) else None


def keep_site_sums(session: Session, state: State, entrant: Entrant, sums: SiteSums) -> None:
    """Before the entrant's snapshot is added. The sums are of all its pairs, or of those that it has gained."""
    if not _saves_room(session, state, entrant):
        return
    if sums.n < entrant.n:
        earlier = site_sums_at(session, state, entrant.id)
        sums = merged_sums(earlier, sums) if earlier else _from_all_pairs(session, state, entrant)
    replace_site_sums(session, entrant.id, state.event, sums)


def rebuild_site_sums(session: Session, state: State) -> None:
    for entrant in entrants_at(session, state):
        remove_site_sums(session, entrant.id)
        if _is_large(state, entrant) and _saves_room(session, state, entrant):
            event = latest_snapshot_event(session, state, entrant.id)
            replace_site_sums(session, entrant.id, event, _from_all_pairs(session, state, entrant))


def _is_large(state: State, entrant: Entrant) -> bool:
    return entrant.n >= LEAST_PAIRS and state.revision.sole_site == SEVERAL_SITES


def _saves_room(session: Session, state: State, entrant: Entrant) -> bool:
    return entrant.n >= _LEAST_PER_SITE * SITES.count(session, state.dataset_id)


def _from_all_pairs(session: Session, state: State, entrant: Entrant) -> SiteSums:
    samples, predictions = samples_at(session, state), predictions_at(session, state, entrant.id)
    until = trained_until(session, state, entrant.members)
    return site_sums(numbered_pairs(samples, predictions, state.settings, until), samples)
