"""`score`: the statistics of a delivery on its own, with no database."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import FileScoring, Predicting, ScoringOptions, names, one_of, several
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrangement import arrange
from gof_tracker.evaluation.arrays import Floats, Ints, Keys, Pairs, comparable, find
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.naive_scale import site_scales
from gof_tracker.evaluation.pairing import censoring_applied, look_monthly, several_in_a_period
from gof_tracker.evaluation.requirements import fails_sign_test
from gof_tracker.evaluation.scorer import Scorer, within
from gof_tracker.evaluation.scoring import groupings, require_fit, scoring_of
from gof_tracker.evaluation.settings import CENSORINGS
from gof_tracker.evaluation.statistic import Statistic
from gof_tracker.evaluation.statistics import RMSE, STORED
from gof_tracker.ingest.file_samples import file_grouping, file_labels, file_samples
from gof_tracker.ingest.fitting import fitted_for_score
from gof_tracker.ingest.matching import CLASHES
from gof_tracker.ingest.repeats import RowIndex, one_per_key, own_keys
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.steps import read
from gof_tracker.results.records import GroupScore, Score, score_fields
from gof_tracker.results.rows import Rows


def score_input(
    data: Any, censoring: str, columns: Sequence[Statistic], by: object, options: FileScoring
) -> Score | Rows[GroupScore]:
    tz = clock.zone_name(zone) if (zone := options.get("tz")) else None
    delivery = fitted_for_score(read(data, _for_reading(options, by), "score"))
    groups = groupings(by, "--by", find := partial(file_grouping, delivery))
    scoring = scoring_of(options, groups, find)
    require_fit(options, [], columns)
    rows, observed, predicted = _paired(delivery, one_of(censoring, CENSORINGS, "--censored"), tz)
    paired = ~(np.isnan(observed) | np.isnan(predicted))
    if n_left_out := len(delivery) - int(np.count_nonzero(paired)):
        logger.info(f"Left out {counted(n_left_out, 'row')}: missing, censored or repeated.")

    samples = file_samples(delivery, rows, observed, tz)
    scales = partial(site_scales, samples, observed, paired, scoring, tz)
    arranged = arrange(samples, observed, groups, scoring, partial(file_labels, delivery), tz, scales)
    words = "; ".join(scoring.in_words() + arranged.left_out_in_words()) or None
    found = _scores(arranged.scorer, predicted[arranged.order], columns, words)
    if not groups:
        return found[0]
    named = zip(found, arranged.names, strict=True)
    return Rows.of(GroupScore, [GroupScore(**vars(score), group=name) for score, name in named])


def _for_reading(options: FileScoring, by: object) -> Predicting:
    """The columns that weigh or group are no values."""
    named = [*names(options.get("weight"), "--weight"), *names(options.get("across"), "--across"), *names(by, "--by")]
    kept = [name for name in named if name.casefold().replace("_", "-") not in (*PERIODS, "site")]
    reading = {name: value for name, value in options.items() if name not in ScoringOptions.__optional_keys__}
    return cast(
        Predicting, reading | {"keep": [*several(options.get("keep")), *dict.fromkeys(kept)]} if kept else reading
    )


def _paired(delivery: Delivery, censoring: str, tz: str | None) -> tuple[RowIndex, Floats, Floats]:
    """The samples' rows, and their observed and predicted values: NaN where one cannot be scored."""
    if delivery.observed is None or delivery.censored is None or len(delivery.predicted) != 1:
        raise GofError("score takes one observed and one predicted column. To rank several, record them.")
    observed, censored, (predicted,) = delivery.observed, delivery.censored, delivery.predicted.values()
    rows: RowIndex = slice(None)
    if delivery.roles.id or delivery.roles.time:
        rows, observed, predicted = _paired_by_key(delivery, observed, censored, predicted, tz)
    return rows, censoring_applied(observed, censored[rows], censoring), predicted


def _scores(scorer: Scorer, predicted: Floats, columns: Sequence[Statistic], words: str | None) -> list[Score]:
    pairs, outside = scorer.usable(Pairs(np.arange(len(predicted)), predicted)[~np.isnan(predicted)])
    scores, further = scorer.scores(pairs), [each for each in columns if each.name not in STORED]
    added = scores.counts(RMSE) | (scorer.outside_counts(outside) if scorer.scoring.transform else {})
    found = [Score(**score_fields(statistics, words)) for statistics in scores.statistics(further, **added)]
    for position, score in enumerate(found):
        if fails_sign_test(score.sign_p, score.sign_z) and scorer.samples.time[0] != clock.NO_TIME:
            from gof_tracker.evaluation.bias import serial_p_of

            rows = slice(*scorer.bounds[position : position + 2])
            score.sign_p_serial = serial_p_of(scorer.of_group(rows), within(pairs, rows))
    return found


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
