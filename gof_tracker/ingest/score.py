"""`score`: the statistics of a delivery on its own, with no database."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Floats, Ints, Keys, comparable, find
from gof_tracker.evaluation.pairing import censoring_applied, look_monthly, several_in_a_period
from gof_tracker.evaluation.requirements import fails_sign_test
from gof_tracker.evaluation.scorer import GroupedPairs
from gof_tracker.ingest.matching import CLASHES
from gof_tracker.ingest.repeats import RowIndex, one_per_key, own_keys, time_keys
from gof_tracker.reading.delivery import Delivery
from gof_tracker.results.records import Score


def score_delivery(delivery: Delivery, censoring: str, tz: str | None) -> Score:
    if delivery.observed is None or delivery.censored is None or len(delivery.predicted) != 1:
        raise GofError("score takes one observed and one predicted column. To rank several, record them.")
    observed, censored, (predicted,) = delivery.observed, delivery.censored, delivery.predicted.values()
    rows: RowIndex = slice(None)
    if delivery.roles.id or delivery.roles.time:
        rows, observed, predicted = _paired_by_key(delivery, observed, censored, predicted, tz)
    observed = censoring_applied(observed, censored[rows], censoring)
    usable: RowIndex = slice(None)
    if (gaps := np.isnan(observed) | np.isnan(predicted)).any():
        usable = np.flatnonzero(~gaps)
    observed, predicted = observed[usable], predicted[usable]
    if len(observed) < len(delivery):
        logger.info(f"Left out {counted(len(delivery) - len(observed), 'row')}: missing, censored or repeated.")
    score = Score(**GroupedPairs(observed, predicted).statistics()[0])
    if delivery.roles.time and fails_sign_test(score.sign_p, score.sign_z):
        from gof_tracker.evaluation.bias import serial_sign_p

        when = time_keys(delivery, tz)[rows][usable]
        score.sign_p_serial = serial_sign_p(observed, predicted, when.key_site, when.time_or_id)
    return score


def _paired_by_key(
    delivery: Delivery, observed: Floats, censored: Ints, predicted: Floats, tz: str | None
) -> tuple[RowIndex, Floats, Floats]:
    """The samples' rows, values and predictions. As in `record`, each side settles its repeated keys alone."""
    keys, has_key = own_keys(delivery, tz)
    rows, observed = one_per_key(delivery, keys, has_key & ~np.isnan(observed), observed, censored)
    replicates = delivery.duplicates == "keep"
    settled = replace(delivery, duplicates="mean") if replicates else delivery
    predicting, values = one_per_key(settled, keys, has_key & ~np.isnan(predicted), predicted)
    samples, predictions = keys[rows], keys[predicting]
    if not delivery.roles.id:
        _refuse_monthly_samples(delivery, samples, predictions, tz)
    found, at = find(*comparable(samples, predictions))
    paired = np.full(len(samples), np.nan)
    paired[found] = values[at]
    if replicates:  # each may have a prediction of its own
        paired = np.where(np.isnan(predicted[rows]), paired, predicted[rows])
    return rows, observed, paired


def _refuse_monthly_samples(delivery: Delivery, samples: Keys, predictions: Keys, tz: str | None) -> None:
    whole_days = bool(delivery.times and delivery.times.whole_days)
    if look_monthly(samples, tz, whole_days) and several_in_a_period(samples, predictions, "monthly", tz):
        raise GofError(
            f"{CLASHES['monthly']} To pair them with the month's mean, give {delivery.name} to `gof add-samples` with"
            " --match monthly, and then to `gof record`. To score its rows as they stand, use --time none."
        )
