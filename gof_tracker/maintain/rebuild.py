"""Make derived tables again: after an upgrade or a copy, or for `verify --rebuild`."""

import shlex

from gof_tracker.common.notices import logger
from gof_tracker.ingest.keying.matching import unchosen_match
from gof_tracker.ingest.snapshots.pairs_view import rebuild_pair_arrays
from gof_tracker.ingest.snapshots.site_sums import rebuild_site_sums
from gof_tracker.standings.replay.timelines import rebuild_standings
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.runs import definitions, index_params
from gof_tracker.storage.samples import SAMPLES, samples_from_rows
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import all_datasets


def rebuild(session: Session) -> None:
    for state in all_datasets(session):
        for labels in (IDS, SITES, ATTRIBUTES):
            labels.rebuild_blocks(session, state.dataset_id)
        SAMPLES.replace(session, state.dataset_id, samples_from_rows(session, state))
        for version, definition in definitions(session, state, None).items():
            index_params(session, version, definition.params)
        rebuild_pair_arrays(session, state)
        rebuild_site_sums(session, state)
        rebuild_standings(session, state)
        if unchosen_match(session, state) == "monthly":  # earlier releases let this pass
            logger.warning(
                f"In {state.name!r}, monthly samples are paired with one day's prediction. Run"
                f" `gof configure {shlex.quote(state.name)} --match monthly`, or confirm the pairs with --match exact."
            )
