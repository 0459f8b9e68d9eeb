"""A delivery on its own, with no database: its statistics, and the faults that show without one."""

import numpy as np

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Mask
from gof_tracker.evaluation.moments import moments_of
from gof_tracker.evaluation.pairing import censoring_applied
from gof_tracker.evaluation.statistics import all_statistics
from gof_tracker.ingest.positions import require_no_other_columns
from gof_tracker.ingest.repeats import one_per_key, own_keys
from gof_tracker.ingest.sites import require_one_spelling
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


def rehearse(delivery: Delivery, tz: str | None) -> None:
    """Meet a first delivery's faults before a database is created for it."""
    require_no_other_columns(delivery)
    if delivery.sites is not None and not delivery.roles.site_was_named:
        require_one_spelling(delivery, delivery.sites.drop_null().unique(), 0)
    keys, has_key = own_keys(delivery, tz)
    if (observed := delivery.observed) is not None:
        if not delivery.predicted:
            usable_rows(delivery, delivery.roles.observed[0], has_key, observed)
        one_per_key(delivery, keys, has_key & ~np.isnan(observed), observed, delivery.censored)
    for name, values in delivery.predicted.items():
        one_per_key(delivery, keys, usable_rows(delivery, name, has_key, values), values)


def usable_rows(delivery: Delivery, column: str, has_key: Mask, values: Floats) -> Mask:
    usable: Mask = has_key & ~np.isnan(values)
    if not usable.any():
        raise GofError(f"No row of {delivery.name} has both its key and a value for {column!r}. Check the columns.")
    return usable
