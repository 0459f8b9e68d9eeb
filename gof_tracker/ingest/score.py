"""`score`: the statistics of a delivery on its own, with no database."""

import numpy as np

from gof_tracker.errors import GofError
from gof_tracker.evaluation.moments import moments_of
from gof_tracker.evaluation.pairing import censoring_applied
from gof_tracker.evaluation.statistics import all_statistics
from gof_tracker.ingest.repeats import one_per_key, own_keys
from gof_tracker.notices import log
from gof_tracker.reading.delivery import Delivery
from gof_tracker.records import Score
from gof_tracker.words import counted


def score_delivery(delivery: Delivery, censoring: str, tz: str | None) -> Score:
    if delivery.observed is None or delivery.censored is None or len(delivery.predicted) != 1:
        raise GofError("score takes one observed and one predicted column. To rank several, record them.")
    observed, censored, (predicted,) = delivery.observed, delivery.censored, delivery.predicted.values()
    if delivery.roles.id or delivery.roles.time:
        keys, usable = own_keys(delivery, tz)
        usable = usable & ~np.isnan(observed) & ~np.isnan(predicted)
        rows, observed = one_per_key(delivery, keys, usable, observed, censored)
        keep = delivery.duplicates == "keep"
        predicted = predicted[rows] if keep else one_per_key(delivery, keys, usable, predicted)[1]
        censored = censored[rows]
    observed = censoring_applied(observed, censored, censoring)
    if (gaps := np.isnan(observed) | np.isnan(predicted)).any():
        observed, predicted = observed[~gaps], predicted[~gaps]
    if len(observed) < len(delivery):
        log.info(f"Left out {counted(len(delivery) - len(observed), 'row')}: missing, censored or repeated.")
    return Score(*all_statistics(moments_of(observed, predicted)))
