"""Keep the arrays behind the `pairs` view in step with the pairs."""

from collections.abc import Iterable
from typing import NamedTuple

from gof_tracker.common.notices import progress
from gof_tracker.evaluation.arrays import NumberedPairs, Samples
from gof_tracker.evaluation.pairing.pair import numbered_pairs
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.site_sums import SiteSums
from gof_tracker.ingest.snapshots.site_sums import keep_site_sums, sums_to_keep
from gof_tracker.storage.columns.forecast_arrays import ViewedPairs, viewed
from gof_tracker.storage.columns.pair_arrays import add_pairs, remove_pairs
from gof_tracker.storage.predictions import predictions_at
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.versions import versions_at

_PAIRS_PER_LOAD = 200_000


class Rescored(NamedTuple):
    """A version whose pairs have changed."""

    entrant: Entrant
    pairs_to_store: ViewedPairs
    site_sums: SiteSums | None
    replaces_stored: bool = False


def rescored(state: State, entrant: Entrant, pairs: NumberedPairs, samples: Samples) -> Rescored:
    """The entrant has gained these pairs, which are of some of the samples."""
    return Rescored(entrant, viewed(pairs, state.revision.lead_rule), sums_to_keep(state, entrant, pairs, samples))


def store_pairs(session: Session, state: State, results: Iterable[Rescored]) -> list[Entrant]:
    """Those of many small versions go in one load."""
    entrants, waiting, n_waiting = [], [], 0
    for result in results:
        if result.replaces_stored:
            remove_pairs(session, result.entrant.id)
        if result.site_sums:
            keep_site_sums(session, state, result.entrant, result.site_sums)
        entrants.append(result.entrant)
        waiting.append((result.entrant.id, result.pairs_to_store))
        if (n_waiting := n_waiting + len(result.pairs_to_store)) > _PAIRS_PER_LOAD:
            add_pairs(session, waiting)
            waiting, n_waiting = [], 0
    add_pairs(session, waiting)
    return entrants


def rebuild_pair_arrays(session: Session, state: State) -> None:
    samples, versions = samples_at(session, state), versions_at(session, state)
    trainings = Trainings(session, state.dataset_id)
    for version in progress(versions, f"Pairing {state.name}", len(versions)):
        remove_pairs(session, version)
        predictions, until = predictions_at(session, state, version), trainings.until(state, version)
        pairs = numbered_pairs(samples, predictions, state.settings, until)
        add_pairs(session, [(version, viewed(pairs, state.revision.lead_rule))])
