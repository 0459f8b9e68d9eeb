"""The scales of mase in a dataset. They are of all samples and all versions, so that no selection moves them."""

import numpy as np

from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.pairing.pair import scored_values
from gof_tracker.evaluation.ranking.source import one_per_digest
from gof_tracker.evaluation.scoring.naive_scale import in_steps, site_scales
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State


def stored_scales(loader: Loader, state: State, scoring: Scoring) -> Floats:
    from gof_tracker.storage.labels import IDS

    samples, settings = loader.samples(state, EVERYTHING), state.settings
    paired = np.zeros(len(samples), bool)
    for entrant in one_per_digest(entrants_at(loader.session, state)):
        paired[loader.pairs(state, entrant.id, samples).row] = True
    if not state.revision.times and (samples.time_or_id < 0).all():  # each id is a text
        samples = in_steps(
            samples, IDS.texts(loader.session, state.dataset_id).take(samples.time_or_id - IDS.first_code)
        )
    return site_scales(samples, scored_values(samples, settings), paired, scoring, settings.tz)
